import type { FuzzedTool, FuzzFailure } from "../../model/probe-results.ts";
import { cut, plural, some } from "../../model/text.ts";
import type { Input } from "../inputs/boundaries.ts";
import { isRefusal } from "./faults.ts";
import type { Outcome } from "./probe.ts";

/** Each costs a time limit or a restart, so a tool is left after this many. */
const MOST = { waits: 2, deaths: 8 };

/** What the calls of one tool have come to. */
export class Tally {
  /** By cause. */
  readonly failures = new Map<string, FuzzFailure>();
  private runs = 0;
  private answered = 0;
  private deaths = 0;
  private refusal?: string;
  private readonly slow: (Input & Outcome)[] = [];
  private readonly acceptedInvalid: (Input & Outcome)[] = [];

  /** `excerpt` makes a server's text fit for a report. */
  constructor(private readonly excerpt: (text: string) => string) {}

  get isSpent(): boolean {
    return this.slow.length >= MOST.waits || this.deaths >= MOST.deaths;
  }

  /** Another value in the same place may well be as slow, and a generated input has values in all places. */
  mayBeSlow({ path, isGenerated }: Input): boolean {
    return this.slow.some((each) => isGenerated || (path !== undefined && path === each.path));
  }

  add(input: Input, outcome: Outcome, mustRefuse: boolean): void {
    const { answer, fault, stillWorking } = outcome;
    const isResult = answer !== undefined && !isRefusal(answer);
    this.runs++;
    if (isResult) this.answered++;
    else this.refusal ??= answer?.text;
    if (fault?.kind === "died") this.deaths++;
    if (stillWorking || fault?.kind === "hang") this.slow.push({ ...input, ...outcome });
    if (isResult && mustRefuse && !fault) this.acceptedInvalid.push({ ...input, ...outcome });
  }

  /** With `strict`, it is a failure to accept invalid input. */
  result(wantedRuns: number, strict: boolean): Omit<FuzzedTool, "tool" | "duration_ms"> {
    const { runs, answered } = this;
    const lenience = this.lenience();
    const failures = [...this.failures.values(), ...(strict && lenience ? [lenience] : [])];
    const refusal = cut(this.excerpt(this.refusal ?? "").replace(/\s+/g, " "), 160);
    const warnings = [
      ...this.slow.map(
        (each) => each.stillWorking && `still reporting progress when its time was up, for ${each.label}`,
      ),
      !strict && lenience?.detail,
      answered + failures.length + this.slow.length === 0 &&
        `refused every input, so only its refusals were tested: ${refusal}`,
      runs < wantedRuns &&
        `got ${runs} of ${wantedRuns} inputs, since more could have ${this.slow.length > 0 ? "kept it busy" : "ended the server"} again`,
    ].flatMap((warning) => warning || []);
    const passed = Math.max(runs - failures.reduce((sum, { count }) => sum + count, 0), 0);
    return { runs, passed, answered, failures: failures.length > 0 ? failures : undefined, warnings };
  }

  private lenience(): FuzzFailure | undefined {
    const [first] = this.acceptedInvalid;
    if (!first) return undefined;
    const { label, args, duration_ms } = first;
    const labels = this.acceptedInvalid.map((each) => each.label);
    const detail = `accepted ${plural(labels.length, "input")} that its schema forbids: ${some(labels, 5)}`;
    return { label, status: "protocol", detail, duration_ms, fault: "accepted_invalid", args, count: labels.length };
  }
}
