// The reporters run on the project's Node, which may be older than Assay's. `npm run test:matrix` provides one.
import { expect, test } from "vitest";
import { connect } from "../support/index.ts";
import { LAYOUTS, projectFor, RUNNER_NAMES } from "../support/javascript-projects.ts";

const interpreter = process.env.ASSAY_TEST_OLDER_NODE;

test.runIf(interpreter).for(RUNNER_NAMES)("%s runs, lists and selects on it", async (runner) => {
  const tests = 'it("passes", () => {});\nit("fails", () => { throw new Error("on " + process.version); });';
  const server = await connect(projectFor(runner, tests));
  const whole = await server.call("execute_tests", { interpreter });
  expect(whole.data, whole.text).toMatchObject({ status: "failed", passed: 1, failed: 1 });
  expect(whole.data.failures?.[0]?.message).toContain("on v18.");
  expect((await server.call("discover_tests", { interpreter })).data).toMatchObject({ status: "ok", total: 2 });
  const one = await server.call("execute_tests", { interpreter, node_ids: [`${LAYOUTS[runner].file}::passes`] });
  expect(one.data, one.text).toMatchObject({ status: "passed", passed: 1, total: 1 });
});
