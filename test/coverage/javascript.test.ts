import { expect, test } from "vitest";
import { connect, expectMentions, expectOmits, Project, runCli, source } from "../support/index.ts";

const BODY = source`
  function clamp(n) {
    if (n < 0) {
      return 0;
    }
    return n;
  }
  function refund(n) {
    return -n;
  }
`;
const CHECK = 'it("keeps", () => { if (clamp(4) !== 4) throw new Error("lost"); });';
const commonJs = (test: string, lead = "") => ({
  "package.json": JSON.stringify({ scripts: { test } }),
  "tool.config.js": "module.exports = {};\n",
  "src/till.js": `${BODY}module.exports = { clamp, refund };\n`,
  "src/unused.js": "exports.rate = 3;\n",
  "test/till.test.js": `${lead}const { clamp } = require("../src/till");\n${CHECK}`,
});

const PROJECTS = {
  vitest: {
    ...commonJs("vitest --globals"),
    "src/till.js": `${BODY}export { clamp, refund };\n`,
    "test/till.test.js": `import { clamp } from "../src/till";\n${CHECK}`,
  },
  jest: commonJs("jest"),
  mocha: commonJs("mocha"),
  "node:test": commonJs("node --test", 'const { it } = require("node:test");\n'),
};

test.for(Object.entries(PROJECTS))(
  "%s counts unloaded files, names unentered functions and writes only what is asked for",
  async ([framework, files]) => {
    const project = new Project(files, ["node"]);
    const { stdout } = await runCli(project, "coverage", "--json", "--html", "site", "--lcov", "out/l.info");
    const result = JSON.parse(stdout);
    expect(result).toMatchObject({ status: "passed", framework });
    expect(result.files).toMatchObject([
      { file: "src/till.js", uncovered: expect.stringMatching(/^3\b.*[89]$/), unentered: "refund" },
      { file: "src/unused.js", percent: 0 },
    ]);
    expect(project.has("site/index.html")).toBe(true);
    expect(project.read("out/l.info")).toContain("DA:3,0");
    expect(project.has("coverage")).toBe(false);
  },
);

test("c8's own floor and reports apply as in the test script", async () => {
  const project = new Project(commonJs("c8 --check-coverage --lines 95 -r lcov mocha"), ["node"]);
  const reply = await (await connect(project)).call("coverage", { all: false });
  expect(reply.data).toMatchObject({ status: "failed", passed: 1, percent: 50 });
  expectMentions(reply, "50%", "95%");
  expect(project.has("coverage/lcov.info")).toBe(true);
});

test("a file that does not load is an error with no percentage", async () => {
  const project = new Project({ ...PROJECTS.jest, "test/broken.test.js": 'require("./absent");' }, ["node"]);
  const reply = await (await connect(project)).call("coverage");
  expect(reply.data.status).toBe("error");
  expectMentions(reply, "./absent");
  expectOmits(reply, "%");
});
