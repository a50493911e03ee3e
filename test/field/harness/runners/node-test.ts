import { filesOf, namePattern, type Runner, type TestOutcome } from "./runner.ts";

const REPORTER = new URL("node-test-reporter.mjs", import.meta.url).href;

export const nodeTest: Runner = {
  // Node takes no flags after the files that a test script names.
  reporting: (file) => ({ env: { NODE_OPTIONS: `--test-reporter=${REPORTER} --test-reporter-destination=${file}` } }),
  naming: (ids) => [`--test-name-pattern=${namePattern(ids)}`, ...filesOf(ids)],
  read: (report, relative) =>
    report
      .split("\n")
      .filter(Boolean)
      .map((line): TestOutcome => {
        const { file, names, outcome } = JSON.parse(line);
        return { id: `${relative(file)}::${names.join(" > ")}`, outcome };
      }),
};
