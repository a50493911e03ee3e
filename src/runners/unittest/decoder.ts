import type { Job } from "../job.ts";
import { notInstalled } from "../python/language.ts";
import { stacksIn } from "../python/stacks.ts";
import type { Decoder } from "../runner.ts";

/** From Python 3.12. */
const NO_TESTS = 5;

export function decoder(job: Job): Decoder {
  let hasSuite = false;
  return {
    decode(event) {
      hasSuite ||= event.type === "selected";
      return [event];
    },
    flush: () => [],
    readExit(code, output) {
      const lacking = /No module named '(coverage|django)'$/.exec(output)?.[1];
      return {
        // Bad arguments and Django's system checks end it with the code of a failed test.
        meaning: !hasSuite ? "error" : code === 0 ? "success" : code === NO_TESTS ? "no_tests" : "failure",
        diagnosis: lacking && notInstalled(lacking, job),
        ...{ output, stacks: stacksIn(output) },
      };
    },
  };
}
