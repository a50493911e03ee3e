// Shares out the time for following calls, so that one hot function or one long call does not take it all.
import { type Focus, MOST_MS_LOOKING } from "../../protocol/inspect.ts";
import type { Followed } from "./followed.ts";
import type { Report } from "./inspector.ts";
import type { Call, Outermost } from "./open-calls.ts";

/** The rest is kept for the calls that the test makes itself. */
const MS_IN_DEPTH = MOST_MS_LOOKING * 0.7;
/** In a second look. That may well time the test out, since only the calls are taken from it. */
const MS_IN_FOCUS = 3000;
const MS_FOR_ALL_TESTS = 20_000;
/** What V8 takes to compile and run a condition, which cannot be timed from inside it. */
const MS_FOR_A_CONDITION = 0.08;
/** Of one function, in each third of an outermost call's time. The last is kept for functions that are new. */
const MOST_CALLS = [12, 3, 1];
/** By then its conditions have cost more than taking its breakpoints away and setting them again. */
const MOST_COUNTED = 40;

export class Allowance {
  private spent = 0;
  outermostCalls = 0;
  private spentBefore = 0;

  constructor(
    private readonly focus: Focus | undefined,
    private readonly report: Report,
  ) {}

  get isSpent(): boolean {
    return this.spent >= MOST_MS_LOOKING + (this.focus ? MS_IN_FOCUS : 0);
  }

  restart(): void {
    this.spentBefore += this.spent;
    this.spent = this.spentBefore < MS_FOR_ALL_TESTS ? 0 : MS_FOR_ALL_TESTS;
    this.outermostCalls = 0;
  }

  spend(ms: number): void {
    this.spent += ms;
  }

  /** Each condition asks, and pays for itself. */
  isOver(): boolean {
    this.spent += MS_FOR_A_CONDITION;
    return this.isSpent;
  }

  /** Each outermost call leaves time for those after it. */
  open(id: string, from: number | undefined): Outermost {
    const isFocus = ++this.outermostCalls === this.focus?.number || (from && from === this.focus?.from);
    const share = this.focus ? (isFocus ? MS_IN_FOCUS : 0) : (MS_IN_DEPTH - this.spent) / 3;
    return { id, share, until: this.spent + share, counts: new Map(), unfollowed: new Set(), skipped: new Set() };
  }

  allows({ share, until, counts }: Outermost, fn: Followed): boolean {
    const third = Math.floor((1 - (until - this.spent) / share) * MOST_CALLS.length);
    return this.spent < until && (counts.get(fn) ?? 0) < (MOST_CALLS[Math.max(third, 0)] ?? 0);
  }

  count({ outermost: { counts }, fn }: Pick<Call, "outermost" | "fn">): void {
    counts.set(fn, (counts.get(fn) ?? 0) + 1);
  }

  /** Says whether the function is called so often that its breakpoints should go. */
  skip(outermost: Outermost, fn: Followed): boolean {
    const isRepeated = this.spent < outermost.until && (outermost.counts.get(fn) ?? 0) >= Math.max(...MOST_CALLS);
    const name = isRepeated ? fn.shape.name : undefined;
    if (!outermost.unfollowed.has(name)) this.report({ kind: "unfollowed", id: outermost.id, name });
    outermost.unfollowed.add(name);
    outermost.skipped.add(fn);
    this.count({ outermost, fn });
    return (outermost.counts.get(fn) ?? 0) > MOST_COUNTED;
  }
}
