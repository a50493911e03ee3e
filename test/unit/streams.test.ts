// Recorded event streams, through each runner's decoder, the decision and the reply.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { Results } from "../../src/engine/results.ts";
import { afterRetry } from "../../src/engine/retries.ts";
import type { Ending } from "../../src/model/status.ts";
import { statusOfNew } from "../../src/model/verdict.ts";
import { OWN_NODE } from "../../src/project/node.ts";
import { renderRun } from "../../src/render/run-view.ts";
import { RUNNERS } from "../../src/runners/registry.ts";
import { limitsOf } from "../../src/system/capture.ts";
import { Tree } from "../../src/trees/tree.ts";
import { folderWith } from "../support/in-process.ts";
import { type Recorded, ROOT, SCENARIOS } from "./streams/projects.ts";

/** `replay` may cut the stream short, and end the process in another way. */
function recording(name: string) {
  const { runner: framework, files } = SCENARIOS[name] ?? { files: {} };
  const runner = RUNNERS.find((each) => each.name === framework);
  if (!runner) throw new Error(`No scenario ${name}`);
  const folder = folderWith(files);
  const text = readFileSync(join(import.meta.dirname, `streams/${name}.jsonl`), "utf8");
  const lines = text.replaceAll(`${ROOT}/`, `${folder.path}/`).trim().split("\n");
  const [head, ...events] = lines.map((line) => JSON.parse(line));
  const { exitCode, output }: Recorded = head;

  const replay = (length = events.length, ending: Ending = { exitCode }) => {
    const settings = {
      tree: new Tree(folder.project),
      limits: limitsOf(30, new AbortController().signal),
      options: {},
    };
    const scope = { folder, targets: [] };
    const decoder = runner.decoder({ ...settings, ...scope, interpreter: OWN_NODE, scratch: "", cleanUps: [] });
    const results = new Results({ ...scope, runner }, settings);
    for (const raw of events.slice(0, length)) for (const event of decoder.decode(raw)) results.tally.add(event);
    for (const event of decoder.flush()) results.tally.add(event);
    return results.conclude({ ending, output }, decoder);
  };
  return { events, replay };
}

const FAILING = [
  ["pytest", "test_till.py::test_totals", "test_till.py:3"],
  ["unittest", "tests.py::Till::test_totals", "tests.py:3"],
  ["jest", "till.test.js::totals", "till.test.js:3"],
  ["vitest", "till.test.js::totals", "till.test.js:3"],
  ["mocha", "till.test.js::totals", "till.test.js:3"],
  ["node-test", "till.test.js::totals", "till.test.js:3"],
  ["playwright", "till.test.js::totals", "till.test.js:3"],
] as const;
const NAMES = FAILING.map(([name]) => name);

test("every runner that has a reporter has recordings", () => {
  const recorded = new Set(Object.values(SCENARIOS).map(({ runner }) => runner));
  expect(RUNNERS.map(({ name }) => name).filter((name) => !recorded.has(name))).toEqual(["assertions"]);
});

test.for(NAMES)("%s: a green run is one line", (name) => {
  const { text } = renderRun(recording(`${name}-passes`).replay().run, {});
  expect(text).toMatch(/^passed: 2 passed, 1 skipped \([\w:]+, [\d.]+s\)$/);
});

test.for(FAILING)("%s: a failure has its id and line", ([name, id, place]) => {
  const { text, data } = renderRun(recording(`${name}-fails`).replay().run, {});
  expect(data).toMatchObject({ status: "failed", passed: 1, failed: 1, skipped: 1, failures: [{ id, line: 3 }] });
  expect(text).toContain(`\n${id}\n`);
  expect(text).toContain(place);
});

test.for(NAMES)("%s: a stream that stops before its end never passes, though the process exits 0", (name) => {
  const { events, replay } = recording(`${name}-passes`);
  const end = events.findIndex(({ type }) => type === "end");
  expect(end).toBeGreaterThan(2);
  for (let length = 0; length <= end; length++) expect(replay(length).run.status, `${length} events`).toBe("crashed");
});

test.for(NAMES)("%s: neither a failure with exit 0 nor a pass with a bad ending is green", (name) => {
  expect(recording(`${name}-fails`).replay(undefined, { exitCode: 0 }).run.status).toBe("failed");
  const endings: Ending[] = [{ exitCode: 1 }, { signal: "SIGSEGV" }, { stoppedFor: "timeout" }];
  const { replay } = recording(`${name}-passes`);
  expect(endings.map((ending) => replay(undefined, ending).run.status)).toEqual(["failed", "crashed", "timeout"]);
});

test("pytest: a file that does not load is an error that names the line", () => {
  const { text } = renderRun(recording("pytest-does-not-load").replay().run, {});
  expect(text).toMatch(/^error: .*No module named 'nowhere'.*test_till\.py:1/s);
});

test.for([
  ...NAMES.map((name) => [`${name}-fails`, `${name}-passes`, "passed"]),
  ["jest-floor-met", "jest-passes", "passed"],
  ["jest-floor-missed", "jest-passes", "failed"],
  ["jest-bails", "jest-passes", "failed"],
] as [string, string, string][])("%s, with its failure excused (%s), is %s", ([failing, passing, status]) => {
  const first = recording(failing).replay();
  const ids = first.run.failures.map(({ id }) => id);
  expect(ids).toHaveLength(1);
  expect(afterRetry(first, recording(passing).replay(), ids).run).toMatchObject({ status, counts: { flaky: 1 } });

  for (const failure of first.run.failures) failure.since = "base";
  expect(statusOfNew({ tests: first.run, checks: [], notes: [] })).toBe(status);
});
