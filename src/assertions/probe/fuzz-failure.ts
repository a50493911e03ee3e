import type { Tool } from "@modelcontextprotocol/client";
import type { FuzzFailure } from "../../model/probe-results.ts";
import { detailOf, type Fault, type FaultKind } from "../../model/server-faults.ts";
import { firstLine } from "../../model/text.ts";
import { type Input, labelOf } from "../inputs/boundaries.ts";
import { misfitOf } from "../inputs/fit.ts";
import type { Arguments } from "../inputs/sample.ts";
import { shrink } from "../inputs/shrink.ts";
import { withoutEchoes } from "./error-text.ts";
import type { Outcome, Probe } from "./probe.ts";

const STATUSES: Record<FaultKind, FuzzFailure["status"]> = {
  died: "crash",
  exception: "crash",
  hang: "timeout",
  leaked_stack: "protocol",
  output_schema: "protocol",
  stray_output: "protocol",
  invalid_answer: "protocol",
};
/** These may follow an answer, and so be seen only at the next call. */
const MAY_BE_LATE: FaultKind[] = ["died", "stray_output"];
const SHRINKING = { milliseconds: 10_000, calls: 300 };

/** The same for the faults that one bug gives on different inputs. */
export function causeOf({ kind, message, output = "" }: Fault, args: Arguments): string {
  if (kind === "stray_output" || kind === "invalid_answer") return kind;
  const thrown = output
    .match(/\b\w+(Error|Exception)(?=:)/g)
    ?.filter((name) => !name.endsWith("ToolError"))
    .at(-1);
  const words = firstLine(withoutEchoes(message, args))
    .replace(/x{20,}….*/, "")
    .replace(/, in [[{].*/, "")
    .replace(/(?<!\w)(["'`]).*?(\1|$)/g, "")
    .replace(/-?\d[\d.e+-]*/g, "");
  // What follows a colon is often the input.
  return `${kind} ${thrown} ${words.split(": ").slice(0, 3).join(": ").slice(0, 120)}`;
}

/** Finds which of the last two inputs caused a fault, and makes it as simple as it can. */
export async function failureOf(
  probe: Probe,
  tool: Tool,
  seen: Outcome & { fault: Fault },
  [latest, previous]: [Input, Input | undefined],
  sample: Arguments,
): Promise<FuzzFailure> {
  const mayBeLate = MAY_BE_LATE.includes(seen.fault.kind);
  let { fault } = seen;
  let calls = 0;
  async function causes(args: Arguments): Promise<boolean | undefined> {
    if (!(await probe.connects())) return undefined;
    calls++;
    const again = (await probe.call(tool, args, mayBeLate)).fault;
    const isSame = again !== undefined && causeOf(again, args) === causeOf(seen.fault, latest.args);
    if (isSame) fault = again;
    return isSame;
  }
  const failure = ({ label, args }: Input): FuzzFailure => ({
    label,
    status: STATUSES[fault.kind],
    detail: detailOf(fault),
    duration_ms: seen.duration_ms,
    fault: fault.kind,
    args,
    count: 1,
  });

  let guilty = latest;
  if (mayBeLate && (await causes(latest.args)) === false) {
    if (!previous || !(await causes(previous.args))) return { ...failure(latest), unconfirmed: true };
    guilty = previous;
  }
  const deadline = performance.now() + SHRINKING.milliseconds;
  const isValid = !misfitOf(tool, guilty.args);
  const args = await shrink(guilty.args, sample, async (candidate) => {
    if (performance.now() > deadline || calls > SHRINKING.calls) return undefined;
    // A valid input makes the stronger case.
    return !(isValid && misfitOf(tool, candidate)) && causes(candidate);
  });
  return failure(args === guilty.args ? guilty : { label: labelOf(args, sample), args });
}
