import type { ExitMeaning } from "../../model/status.ts";
import type { Job } from "../job.ts";
import { notInstalled } from "../python/language.ts";
import { stacksIn } from "../python/stacks.ts";
import type { Decoder } from "../runner.ts";

const EXIT_MEANINGS: Record<number, ExitMeaning> = {
  0: "success",
  2: "interrupted",
  3: "error",
  4: "error",
  5: "no_tests",
};
const HEADER = /^=+ test session starts =+\n(?:[\w -]+(?::| --) .*\n)*(?:collected .*\n?)?/gm;
const BOILERPLATE = /^(?:ERROR: usage: | {2}(?:inifile|rootdir): |=+ no tests ran ).*\n?/gm;

export const decoder = (job: Job): Decoder => ({
  decode: (event) => [event],
  flush: () => [],
  readExit(code, printed) {
    const output = printed.replace(HEADER, "").replace(BOILERPLATE, "").trim();
    const meaning = EXIT_MEANINGS[code ?? -1] ?? "failure";
    return { meaning, output, diagnosis: diagnose(output, job), stacks: stacksIn(printed) };
  },
});

function diagnose(output: string, job: Job): string | undefined {
  if (/No module named pytest$/.test(output)) return `${notInstalled("pytest", job)}, or pass interpreter.`;
  if (job.options.coverage && /No module named 'coverage'$/.test(output)) return notInstalled("coverage", job);
  if (/unrecognized arguments:.* --numprocesses=/.test(output)) return `workers: ${notInstalled("pytest-xdist", job)}`;
  if (/unrecognized arguments:.* --timeout=/.test(output)) return `timeout: ${notInstalled("pytest-timeout", job)}`;
  return /\+ Timeout \++$/.test(output) ? "pytest-timeout ended the process." : undefined;
}
