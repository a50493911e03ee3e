export { source } from "../../support/index.ts";
export { jest } from "./runners/jest.ts";
export { mocha } from "./runners/mocha.ts";
export { nodeTest } from "./runners/node-test.ts";
export { pytest } from "./runners/pytest.ts";
export { unittest } from "./runners/unittest.ts";
export { vitest } from "./runners/vitest.ts";
export { agreesWithNative } from "./scenarios.ts";
export { allBut, PYTEST, pytestOptions, sourceRelease } from "./source-release.ts";
