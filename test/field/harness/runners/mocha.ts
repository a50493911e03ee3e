import { namePattern, type Runner } from "./runner.ts";

const LISTS = { passes: "passed", failures: "failed", pending: "skipped" } as const;

type Report = Record<keyof typeof LISTS, { file: string; fullTitle: string }[]>;

export const mocha: Runner = {
  reporting: (file) => ({ args: ["--reporter=json", `--reporter-option=output=${file}`] }),
  naming: (ids) => ["--grep", namePattern(ids)],
  read(text, relative) {
    const report: Report = JSON.parse(text);
    return Object.entries(LISTS).flatMap(([list, outcome]) =>
      report[list as keyof Report].map(({ file, fullTitle }) => ({ id: `${relative(file)}::${fullTitle}`, outcome })),
    );
  },
  // The report joins suites and name with spaces.
  asReported: ({ id, outcome }) => ({ id: id.replaceAll(" > ", " "), outcome }),
};
