import { filesOf, namePattern, type Runner, type TestOutcome } from "./runner.ts";

interface Report {
  testResults: {
    name: string;
    status: string;
    assertionResults: { ancestorTitles: string[]; title: string; status: string }[];
  }[];
}

export const jest: Runner = {
  reporting: (file) => ({ args: ["--json", `--outputFile=${file}`] }),
  naming: (ids) => [...filesOf(ids), "-t", namePattern(ids)],
  read: (report, relative) =>
    (JSON.parse(report) as Report).testResults.flatMap(({ name, status, assertionResults }): TestOutcome[] => {
      if (status === "failed" && assertionResults.length === 0) return [{ id: relative(name), outcome: "error" }];
      return assertionResults.map(({ ancestorTitles, title, status }) => ({
        id: `${relative(name)}::${[...ancestorTitles, title].join(" > ")}`,
        outcome: status === "passed" || status === "failed" ? status : "skipped",
      }));
    }),
};
