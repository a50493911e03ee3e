// npm workspaces that have never been built. The root's script builds them, then runs them as Vitest projects.
import { agreesWithNative, vitest } from "../harness/index.ts";
import { breakPrice } from "./price.ts";
import { workspacePackages } from "./workspace-packages.ts";

const scripts = { build: "npm run build --workspaces", test: "npm run build && vitest run" };

agreesWithNative({
  name: "npm-workspaces",
  ci: true,
  install: [
    {
      "package.json": JSON.stringify({ private: true, workspaces: ["packages/*"], scripts }),
      "vitest.config.mjs": 'export default { test: { projects: ["packages/*"] } };\n',
      ...workspacePackages({ build: "tsc --build" }, "*"),
    },
    "npm install --save-dev vitest@4.1.4 typescript@5.9.3",
  ],
  runner: vitest,
  command: ["npm", "test", "--"],
  one: { id: "packages/till/test/receipt.test.ts::includes tax" },
  edit: breakPrice("packages/price/src/index.ts"),
});
