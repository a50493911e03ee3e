import { splitId } from "../model/ids.ts";
import type { Failure, TestRecord, TestRun } from "../model/results.ts";
import { isGreen } from "../model/status.ts";
import { firstLine } from "../model/text.ts";
import { failureBody } from "./run-details.ts";
import { element, xmlDocument, xmlText } from "./xml.ts";

/** A run as JUnit XML. A run that went wrong with no failing test gets an error of its own, so it never reads as green. */
export function junitXml(run: TestRun): string {
  const cases = run.tests.map((test) => testCase(test, run.failures[test.failure ?? -1]));
  const isUnexplained = run.status === "failed" ? run.failures.length === 0 : !isGreen(run.status);
  if (isUnexplained) {
    const error = element("error", { message: run.status }, xmlText(run.message ?? ""));
    cases.push(element("testcase", { classname: "assay", name: "the run as a whole" }, error));
  }
  const { failed, errors, skipped, xfailed } = run.counts;
  const totals = {
    tests: cases.length,
    failures: failed,
    errors: errors + Number(isUnexplained),
    skipped: skipped + xfailed,
    time: run.seconds.toFixed(3),
  };
  const suite = element("testsuite", { name: run.framework, ...totals }, `\n${cases.join("\n")}\n`);
  return xmlDocument(element("testsuites", totals, suite));
}

function testCase(test: TestRecord, failure: Failure | undefined): string {
  const { file, name = file } = splitId(test.id);
  const attributes = {
    classname: file,
    name: test.project ? `${name} [${test.project}]` : name,
    file,
    time: test.seconds.toFixed(3),
  };
  return element("testcase", attributes, outcomeXml(test, failure));
}

function outcomeXml({ outcome }: TestRecord, failure: Failure | undefined): string {
  if (!failure) return outcome === "skipped" || outcome === "xfailed" ? element("skipped", {}) : "";
  const tag = outcome === "error" ? "error" : "failure";
  const output = failure.output ? element("system-out", {}, xmlText(failure.output)) : "";
  return element(tag, { message: firstLine(failure.message) }, xmlText(failureBody(failure))) + output;
}
