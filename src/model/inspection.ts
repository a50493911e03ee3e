// What `inspect` saw, gathered from a run's events in bounded space.

import type { RunEvent, TestRef } from "../../protocol/events.ts";
import { FIRST_HITS, type HitEvent, type InspectEvent, LAST_HITS } from "../../protocol/inspect.ts";
import type { ProjectFiles } from "./failures.ts";
import { joinId } from "./ids.ts";
import type { TestRun } from "./results.ts";
import { SecretMask } from "./secrets.ts";

export type Values = Record<string, string>;

export interface Hit {
  /** From 1, within its test. */
  number: number;
  variables: Values;
  expressions: Values;
  isBrief?: boolean;
}

/** The hits of one place in one test, or with no `test`, outside any. */
export interface Visit {
  test?: string;
  count: number;
  hits: Hit[];
  /** There may have been more than `count`. */
  isOpenEnded?: boolean;
}

export interface Stop {
  file: string;
  line: number;
  source: string;
  /** Absent if no code of the file ran. */
  state?: "loaded" | "unmapped" | "empty";
  /** Where the run stopped, if that is another line. */
  movedTo?: number;
  visits: Visit[];
}

export interface Call {
  name: string;
  file: string;
  span: [number, number];
  args: Values;
  returned?: string;
  raised?: string;
  yielded?: string[];
  calls: Call[];
  /** The function differs from the last commit. */
  isChanged?: boolean;
  /** Of an outermost call: its number, and the line of the test that made it. */
  number?: number;
  from?: number;
  /** Of an outermost call: the functions of which only the first calls under it were followed. */
  repeated?: string[];
  isShortOfTime?: boolean;
}

export interface CallTree {
  test: string;
  calls: Call[];
  /** Calls after these were not followed. */
  isShortOfTime?: boolean;
}

export interface Inspection {
  stops: Stop[];
  trees: CallTree[];
}

export interface InspectedRun extends TestRun {
  inspection: Inspection;
}

/** Of later tests, only the counts are kept. */
const MOST_TESTS = { passed: 10, other: 30 };
const MOST_CALLS = 10_000;

export const everyCall = (calls: readonly Call[]): Call[] => calls.flatMap((call) => [call, ...everyCall(call.calls)]);

export class InspectionTally {
  private readonly trees = new Map<string, CallTree & { byId: Map<string, Call> }>();
  private readonly mask = new SecretMask();
  private readonly ended = { passed: 0, other: 0 };
  private readonly dropped = new Set<string | undefined>();

  constructor(
    private readonly stops: Stop[],
    private readonly expressions: readonly string[],
    private readonly files: Pick<ProjectFiles, "relative" | "tidy">,
  ) {}

  add(event: RunEvent): void {
    if (event.type === "seen") this.see(event);
    // The run starts again, and loads the same modules.
    else if (event.type === "stale") for (const stop of this.stops) stop.visits = [];
    else if (event.type === "result") {
      // What the failure masks must not show in the values beside it.
      for (const { values, locals } of event.problem?.frames ?? []) this.masked({ ...values, ...locals });
      const kind = /^(failed|error)$/.test(event.outcome) ? "other" : "passed";
      if (event.outcome !== "skipped" && ++this.ended[kind] > MOST_TESTS[kind]) this.drop(this.idOf(event));
    }
  }

  /** A secret that was found by its name in one place is masked in every other. */
  result(): Inspection {
    const text = (value: string): string => this.mask.text(value);
    const maskAll = (values: Values): void => {
      for (const [name, value] of Object.entries(values)) values[name] = text(value);
    };
    const trees = [...this.trees.values()].map(({ byId, ...tree }) => ({ ...tree, calls: bounded(tree.calls) }));
    for (const call of everyCall(trees.flatMap(({ calls }) => calls))) {
      maskAll(call.args);
      call.returned &&= text(call.returned);
      call.raised &&= text(call.raised);
      call.yielded &&= call.yielded.map(text);
    }
    for (const stop of this.stops) {
      stop.source = text(stop.source);
      for (const hit of stop.visits.flatMap(({ hits }) => hits))
        for (const values of [hit.variables, hit.expressions]) maskAll(values);
    }
    return { stops: this.stops, trees };
  }

  private see(event: InspectEvent): void {
    const test = event.test && this.idOf(event.test);
    if (event.kind === "hit") this.addHit(event, test);
    else if (event.kind === "place") {
      const stop = this.stops[event.place];
      // One copy of a file that stops there is enough.
      if (stop && stop.state !== "loaded")
        Object.assign(stop, { state: event.state, movedTo: event.line === stop.line ? undefined : event.line });
    } else if (test && !this.dropped.has(test)) this.addToTree(event, test);
  }

  private addHit(
    { place, count, variables, results = [], isBrief, isOpenEnded }: HitEvent,
    test: string | undefined,
  ): void {
    const { visits = [] } = this.stops[place] ?? {};
    const visit = visits.findLast((each) => each.test === test) ?? { test, count: 0, hits: [] };
    if (!visits.includes(visit)) visits.push(visit);
    visit.count += count;
    visit.isOpenEnded = isOpenEnded;
    if (!variables || this.dropped.has(test)) return;
    const expressions = Object.fromEntries(this.expressions.map((text, index) => [text, results[index] ?? ""]));
    visit.hits.push({
      number: visit.count,
      variables: this.masked(variables),
      expressions: this.masked(expressions),
      isBrief,
    });
    if (visit.hits.length > FIRST_HITS + LAST_HITS) visit.hits.splice(FIRST_HITS, 1);
  }

  private addToTree(event: Exclude<InspectEvent, { kind: "hit" | "place" }>, test: string): void {
    const tree = this.trees.get(test) ?? { test, calls: [], byId: new Map<string, Call>() };
    this.trees.set(test, tree);
    if (event.kind === "call") {
      const { name, file, span, args, number, from } = event;
      const call = { name, file: this.files.relative(file), span, args: this.masked(args), number, from, calls: [] };
      (tree.byId.get(event.parent ?? "") ?? tree).calls.push(call);
      tree.byId.set(event.id, call);
      return;
    }
    const call = tree.byId.get(event.id ?? "");
    if (event.kind === "unfollowed") {
      if (call && event.name) call.repeated = [...(call.repeated ?? []), event.name];
      else Object.assign(call ?? tree, { isShortOfTime: true });
    } else if (call) {
      // Its class's name says little about a method's result.
      const value = this.mask.stored(call.name.replace(/.*\./, ""), this.files.tidy(event.value));
      if (event.kind === "yielded") call.yielded = [...(call.yielded ?? []), value];
      // A promise's outcome follows the promise.
      else Object.assign(call, { returned: undefined, [event.kind]: value });
    }
  }

  private drop(test: string): void {
    this.dropped.add(test);
    this.trees.delete(test);
    for (const visit of this.stops.flatMap(({ visits }) => visits)) if (visit.test === test) visit.hits = [];
  }

  private masked(values: Values): Values {
    return Object.fromEntries(
      Object.entries(values).map(([name, value]) => [name, this.mask.stored(name, this.files.tidy(value))]),
    );
  }

  private idOf({ file, name }: TestRef): string {
    return joinId(this.files.relative(file), name);
  }
}

/** A test ends at its failure, so the last calls are kept. */
function bounded(calls: Call[]): Call[] {
  let room = MOST_CALLS;
  for (const call of calls.toReversed()) {
    if (room <= 0 && call.calls.length > 0) Object.assign(call, { calls: [], isShortOfTime: true });
    room -= everyCall([call]).length;
  }
  return calls;
}

/** The failing tests first, in their order. */
export function failingFirst<Item extends { test?: string }>(items: readonly Item[], { failures }: TestRun): Item[] {
  const failing = new Set(failures.map(({ id }) => id));
  const rank = ({ test }: Item): number => (test === undefined ? 2 : failing.has(test) ? 0 : 1);
  return items.toSorted((one, other) => rank(one) - rank(other));
}
