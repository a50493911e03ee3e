// Which calls say most about a failure. A lower cost means that a call is shown sooner.

import type { Call, CallTree } from "./inspection.ts";
import type { Failure } from "./results.ts";

/** More calls of one function say little, even where there is room. */
const MOST_OF_ONE = 8;
const BLANK = /^(None|True|False|undefined|null|true|false|\W*)$/;
export const RECEIVER = /^(self|cls|this)$/;

/** The outermost call that a failure most likely came from: the last at its line of the test, or the nearest above. */
function nearestTo(calls: Call[], failure: Failure | undefined): Call | undefined {
  const line = failure?.at?.line ?? Infinity;
  // A statement's later lines may make the call.
  const distance = ({ from = -Infinity }: Call): number => (from > line ? (from - line) * 3 : line - from);
  const raised =
    failure?.origin && calls.findLast((call) => call.raised && failure.message.includes(call.raised.slice(-40)));
  return (
    raised ||
    calls.reduce<Call | undefined>((best, call) => (best && distance(best) < distance(call) ? best : call), undefined)
  );
}

/** The outermost calls, nearest the failure first. One that does little, such as a getter, is hardly in the way. */
export function byDistance({ calls }: CallTree, failure: Failure | undefined): [Call, number][] {
  const anchor = calls.indexOf(nearestTo(calls, failure) as Call);
  let distance = 0;
  const before = calls
    .slice(0, anchor + 1)
    .toReversed()
    .map((call): [Call, number] => {
      const own = distance;
      distance += call.calls.length > 0 || call.isShortOfTime ? 1 : 0.25;
      return [call, own];
    });
  const after = calls.slice(anchor + 1).map((call, index): [Call, number] => [call, (index + 1) * 4]);
  return [...before, ...after].sort((one, other) => one[1] - other[1]);
}

/** A result as it would stand inside a longer text, unless it is too common to mean anything there. */
function coreOf({ returned = "" }: Call): string | undefined {
  const core = returned.replace(/^b?(['"])(.*?)(\\n)*\1$/s, "$2");
  return core.length > 1 && !BLANK.test(core) ? core : undefined;
}

const saysNothing = ({ args, returned, calls }: Call): boolean =>
  calls.length === 0 &&
  (/^(None|undefined)$/.test(returned ?? "") || Object.keys(args).every((name) => RECEIVER.test(name)));

/** A call that made its caller's result or exception is on the way to the cause. */
function stepTo(child: Call, parent: Call): number {
  if (child.raised !== undefined && parent.raised !== undefined) return child.raised === parent.raised ? 0.1 : 0.3;
  const [part, whole] = [coreOf(child), coreOf(parent)];
  const isHandedUp = part && whole?.includes(part) && part.length * 3 > whole.length;
  return isHandedUp ? 0.2 : 0.8 + Math.log2(parent.calls.length) * 0.15;
}

/** The last and the first of a row of calls say more than those between. */
const outsideIn = (calls: Call[]): Call[] => [
  ...calls.slice(-1),
  ...calls.slice(0, -1).slice(0, 1),
  ...calls.slice(1, -1).reverse(),
];

/** Those that are worth showing, most telling first. */
export function tellingCalls(tree: CallTree, failure: Failure | undefined): Call[] {
  const said = failure?.message.split("\n", 1)[0] + (failure?.diff ?? "");
  /** What the failure quotes only once is in the actual value and not in the expected, so it is where they differ. */
  const isQuoted = (call: Call): boolean => {
    const core = coreOf(call) ?? "";
    const isPassedOn = Object.values(call.args).includes(call.returned ?? "");
    return core.length > 3 && !isPassedOn && said.split(core, 3).length === 2;
  };
  const costs = new Map<Call, number>();
  const seen = new Map<string, number>();
  const visit = (call: Call, cost: number, base: number): void => {
    const times = seen.get(call.name) ?? 0;
    seen.set(call.name, times + 1);
    // A function that has been shown says less each time, and a suspect is worth the way down to it.
    const usual = cost + Math.log2(times + 1) * 0.9 + (saysNothing(call) ? 1.5 : 0);
    const asQuoted = isQuoted(call) ? 0.8 + times * 0.7 + (call.returned?.length ?? 0) / 100 : Infinity;
    const asSuspect = call.isChanged ? 0.5 + times * 0.7 : asQuoted;
    const own = Math.min(usual, (call.isChanged ? Math.min(base, 2) : base) + asSuspect);
    if (times < MOST_OF_ONE || call.raised !== undefined || own < usual) costs.set(call, own);
    for (const child of outsideIn(call.calls)) visit(child, own + stepTo(child, call), base);
  };
  for (const [call, distance] of byDistance(tree, failure)) {
    // Fixtures and hooks come from no line of the test.
    const base = Math.log2(distance + 1) * 1.2 + (call.from === undefined && distance > 0 ? 2 : 0);
    visit(call, base, base);
  }
  return [...costs].sort((one, other) => one[1] - other[1]).map(([call]) => call);
}
