import { parseXml, XmlElement, type XmlNode } from "@rgrove/parse-xml";
import type { Outcome } from "../../../../protocol/events.ts";
import type { Runner } from "./runner.ts";

const elementsIn = (node: { children: XmlNode[] }): XmlElement[] =>
  node.children.filter((child) => child instanceof XmlElement).flatMap((child) => [child, ...elementsIn(child)]);

function outcomeOf(testCase: XmlElement): Outcome {
  for (const { name, attributes } of elementsIn(testCase)) {
    if (name === "failure") return "failed";
    if (name === "error") return "error";
    if (name === "skipped") return attributes.type === "pytest.xfail" ? "xfailed" : "skipped";
  }
  return "passed";
}

/** JUnit has `tests.test_a.TestB.test_c[x]` for the node id `tests/test_a.py::TestB::test_c[x]`. */
function dotted(id: string): string {
  const [, address = "", parameters = ""] = /^([^[]*)(.*)$/s.exec(id) ?? [];
  return address.replace(/\.py(?=::|$)/, "").replace(/\/|::/g, ".") + parameters;
}

export const pytest: Runner = {
  reporting: (file) => ({ args: [`--junitxml=${file}`] }),
  naming: (ids) => ids,
  lastFailed: ["--last-failed"],
  read: (report) =>
    elementsIn(parseXml(report))
      .filter(({ name }) => name === "testcase")
      .map((testCase) => ({
        id: [testCase.attributes.classname, testCase.attributes.name].filter(Boolean).join("."),
        outcome: outcomeOf(testCase),
      })),
  // JUnit has no word for an unexpected pass.
  asReported: ({ id, outcome }) => ({ id: dotted(id), outcome: outcome === "xpassed" ? "passed" : outcome }),
};
