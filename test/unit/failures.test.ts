import { expect, test } from "vitest";
import { combineRuns } from "../../src/model/combine.ts";
import { type ProjectFiles, toFailure } from "../../src/model/failures.ts";
import { noCounts, type TestRun } from "../../src/model/results.ts";

const files: ProjectFiles = { relative: (path) => path, locate: (frame) => frame, tidy: (text) => text };

test("the page that waitFor adds after a diff is set apart", () => {
  const diff = "- Expected\n+ Received\n\n- 1\n+ 2\n\nIgnored nodes: comments, script, style\n<html>\n</html>";
  expect(toFailure({ file: "a.js" }, { message: "toEqual", diff }, files)).toMatchObject({
    diff: "- Expected\n+ Received\n\n- 1\n+ 2",
    dom: expect.stringContaining("<html>"),
  });
});

test("errors that differ only in a path have one cause", () => {
  const keyOf = (path: string) => toFailure({ file: "." }, { message: `No worker for ${path}.` }, files).causeKey;
  expect(keyOf("./tests/a.test.ts")).toBe(keyOf("./tests/deep/b.test.ts"));
});

test("a note that several suites end with is said once", () => {
  const run = (folder: string, message: string): TestRun => ({
    ...combineRuns([]),
    suites: [{ folder, message, framework: "jest", status: "failed", counts: noCounts() }],
  });
  expect(combineRuns([run("a", "Cut off.\nRan everything."), run("b", "Ran everything.")]).message).toBe(
    "a (jest): Cut off.\na (jest), b (jest): Ran everything.",
  );
});
