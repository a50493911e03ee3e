// fastify-cli's application on node:test, under `c8 --100` as Fastify's own plugins are.
import { agreesWithNative, nodeTest, source } from "../harness/index.ts";

agreesWithNative({
  name: "fastify",
  ci: true,
  install: [
    "npx fastify-cli@7.4.1 generate .",
    "npm install --save-dev c8@10.1.3",
    "npm pkg set scripts.test='c8 --100 node --test test/**/*.test.js'",
  ],
  files: {
    "test/routes/missing.test.js": source`
      const assert = require("node:assert");
      const { test } = require("node:test");
      const { build } = require("../helper");

      test("an unknown route is not found", async (t) => {
        const app = await build(t);
        assert.equal((await app.inject({ url: "/nowhere" })).statusCode, 404);
      });

      test("a known route refuses other methods", async (t) => {
        const app = await build(t);
        for (const method of ["PUT", "DELETE"]) {
          await t.test(method, async () => assert.equal((await app.inject({ method, url: "/" })).statusCode, 404));
        }
      });

      test("redirects", { skip: true }, () => {});
    `,
  },
  runner: nodeTest,
  command: ["npm", "test", "--"],
  // By design, Assay does not hold a few tests to the whole suite's coverage floor.
  narrowed: { command: ["npx", "c8", "node", "--test"] },
  one: { id: "test/routes/missing.test.js::an unknown route is not found" },
  edit: { file: "routes/example/index.js", from: "this is an example", to: "this is a sample" },
});
