// What `inspect` asks of a reporter, and what the reporter saw. Paths are real ones.
import type { TestRef } from "./events.ts";

/** A line from 1, and a column from 0. */
export type Position = [line: number, column: number];

/** A JavaScript name. A compiler may have renamed it, so the source map is asked what stands `at` one of its uses. */
export interface Binding {
  name: string;
  at?: Position;
  /** Of an import or an export: the property that a compiler may have made of it. */
  key?: string;
}

export interface Variable extends Binding {
  /** It is declared outside the function, and is shown only if it holds data. */
  isOuter?: boolean;
  /** The stored properties that the line reads from it, each as a path such as `options.depth`. */
  paths?: string[];
}

/** What a JavaScript line holds, which only a parser of the source can tell. */
export interface SourcePlace {
  /** The run stops at the first position in the first of these that has one. */
  ranges: [Position, Position][];
  /** How the first range begins, to tell whether a script with no source map is the source itself. */
  word: string;
  variables: Variable[];
  /** The names that the expressions use. */
  bindings: Binding[];
}

export interface Place {
  file: string;
  line: number;
  javascript?: SourcePlace;
}

export interface InspectSettings {
  /** The top of the repository. */
  top: string;
  /** With none, calls are followed. */
  places: Place[];
  expressions: string[];
  focus?: Focus;
}

/** Only the outermost call with this number, or those from this line of the test, are followed in depth. */
export type Focus = Pick<CallEvent, "number" | "from">;

/** Each is reported as it happens, so that a hang or a crash loses little. Past that many, only the last few are. */
export const FIRST_HITS = 100;
export const LAST_HITS = 3;

/** What looking may add to one JavaScript test. */
export const MOST_MS_LOOKING = 1500;

/** The result of a call that has ended unobserved. */
export const UNSEEN = "(result not seen)";

export interface HitEvent {
  /** An index into the places. */
  place: number;
  /** How many hits this stands for: itself, and those before it that were not reported. */
  count: number;
  /** Absent where hits were only counted. */
  variables?: Record<string, string>;
  /** In the order of the expressions. */
  results?: string[];
  /** To save time, only numbers, strings and the like were read. */
  isBrief?: boolean;
  /** More may have followed, uncounted. */
  isOpenEnded?: boolean;
}

export interface CallEvent {
  id: string;
  parent?: string;
  name: string;
  file: string;
  /** The function's first and last lines. */
  span: [number, number];
  args: Record<string, string>;
  /** For an outermost call: its number, and the line of the test's file that made it. */
  number?: number;
  from?: number;
}

export type Seen =
  | ({ kind: "hit" } & HitEvent)
  /** `line` is where the run stops. A place is `unmapped` if its file ran as compiled code with no source map. */
  | { kind: "place"; place: number; state: "loaded" | "unmapped" | "empty"; line?: number }
  | ({ kind: "call" } & CallEvent)
  | { kind: "returned" | "raised" | "yielded"; id: string; value: string }
  /** Some calls under the outermost call `id` were not followed: those of `name`, or for lack of time, any. */
  | { kind: "unfollowed"; id?: string; name?: string };

/** With no `test`, it happened outside any, as on import. */
export type InspectEvent = { type: "seen"; test?: TestRef } & Seen;
