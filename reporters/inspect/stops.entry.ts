// Reports the variables and expressions each time that a place is reached.
import type { Debugger as Protocol } from "node:inspector";
import {
  FIRST_HITS,
  type HitEvent,
  type InspectSettings,
  LAST_HITS,
  MOST_MS_LOOKING,
  type Variable,
} from "../../protocol/inspect.ts";
import type { Inspector } from "../shared/inspecting.ts";
import { BlockCounts, type Counted } from "./block-counts.ts";
import { conditionFor, isTraceable, type JavaScriptPlace, stopFor } from "./breakpoints.ts";
import { type Debugger, nowMs } from "./debugger.ts";
import { type Report, startInspector, type Watcher } from "./inspector.ts";
import { errorText, printed, stored } from "./printing.ts";
import { Script } from "./script.ts";

/** What V8 takes to compile and run a condition, which cannot be timed from inside it. */
const MS_FOR_A_CONDITION = 0.25;
const REPORT_EVERY_MS = 250;
const ROOM_FOR_A_RESULT = 2000;

type Read = () => unknown;

/** One place in one script. */
interface Stop {
  index: number;
  place: JavaScriptPlace;
  breakpoint: Breakpoint;
  /** In the test that is running. */
  hits: number;
  reported: number;
  /** In the tests before it. */
  earlier: number;
  last: Pick<HitEvent, "variables" | "results">[];
}

interface Breakpoint extends Counted {
  location: Protocol.Location;
  conditions: string[];
  id?: string;
  /** V8's count when it was taken away, unless that was wrong, as it is after a call that throws. */
  countThen?: number;
}

class Stops implements Watcher {
  private readonly stops: Stop[] = [];
  private readonly counts: BlockCounts;
  private spent = 0;
  private nextReport = 0;
  private overdue: Stop[] = [];

  constructor(
    private readonly wanted: InspectSettings,
    private readonly debug: Debugger,
    private readonly report: Report,
  ) {
    this.counts = new BlockCounts(debug);
    debug.bridge.hit = debug.guarded(this.hit.bind(this));
    debug.enable(
      (parsed) => this.addScript(parsed),
      () => this.countFromNow(),
    );
  }

  private addScript(parsed: Protocol.ScriptParsedEventDataType): void {
    const { places, expressions } = this.wanted;
    const isInstalled = (path: string): boolean => /[\\/]node_modules[\\/]/.test(path);
    if (parsed.url.startsWith("node:") || (isInstalled(parsed.url) && !places.some(({ file }) => isInstalled(file))))
      return;
    const script = new Script(parsed, this.debug);
    const breakpoints = new Map<string, Breakpoint>();
    for (const [index, { javascript, ...rest }] of places.entries()) {
      if (!javascript || !script.sources.includes(rest.file)) continue;
      const place = { ...rest, javascript };
      const state = isTraceable(script, place) ? "loaded" : "unmapped";
      const [position, line] = (state === "loaded" && stopFor(script, place, this.debug)) || [];
      this.report({ kind: "place", place: index, state: state === "loaded" && !position ? "empty" : state, line });
      if (!position) continue;
      const breakpoint = breakpoints.get(String(position)) ?? {
        ...{ location: script.locationOf(position), conditions: [] as string[] },
        ...{ scriptId: parsed.scriptId, offset: () => script.offsetOf(position), count: 0 },
      };
      breakpoints.set(String(position), breakpoint);
      breakpoint.conditions.push(conditionFor(this.stops.length, script, place, expressions));
      this.stops.push({ index, place, breakpoint, hits: 0, reported: 0, earlier: 0, last: [] });
    }
    for (const breakpoint of breakpoints.values()) {
      this.counts.watched.push(breakpoint);
      this.arm(breakpoint);
    }
  }

  private arm(breakpoint: Breakpoint): void {
    breakpoint.id ??= this.debug.breakAt(breakpoint.location, breakpoint.conditions.join(" | "));
  }

  /** Says whether to pause, which is the only time that a breakpoint can be taken away. */
  private hit(key: number, variables: Read[], expressions: Read[]): boolean {
    const started = nowMs();
    const stop = this.stops[key] as Stop;
    stop.hits++;
    stop.last.push({
      variables: shown(stop.place.javascript.variables, variables),
      results: expressions.map(resultOf),
    });
    if (stop.last.length > LAST_HITS) stop.last.shift();
    if (stop.hits <= FIRST_HITS || started > this.nextReport) {
      this.flush(stop);
      this.nextReport = started + REPORT_EVERY_MS;
    }
    this.spent += nowMs() - started + MS_FOR_A_CONDITION;
    if (this.spent < MOST_MS_LOOKING || stop.hits <= LAST_HITS) return false;
    this.overdue = this.stops.filter(({ breakpoint }) => breakpoint === stop.breakpoint);
    return true;
  }

  private countFromNow(): void {
    if (this.overdue.length > 0) this.counts.update();
    for (const stop of this.overdue.splice(0)) {
      const { breakpoint } = stop;
      this.debug.remove(breakpoint.id);
      breakpoint.id = undefined;
      breakpoint.countThen = breakpoint.count === stop.earlier + stop.hits ? breakpoint.count : undefined;
      this.flush(stop);
      this.report({ kind: "hit", place: stop.index, count: 0, isOpenEnded: true });
    }
  }

  private flush(stop: Stop): void {
    const skipped = stop.hits - stop.reported - stop.last.length;
    for (const [rank, values] of stop.last.splice(0).entries())
      this.report({ kind: "hit", place: stop.index, count: rank === 0 ? skipped + 1 : 1, ...values });
    stop.reported = stop.hits;
  }

  restart(): void {
    const counted = this.stops.filter(({ breakpoint }) => !breakpoint.id && breakpoint.countThen !== undefined);
    if (counted.length > 0) this.counts.update();
    for (const stop of counted) {
      const count = stop.breakpoint.count - (stop.breakpoint.countThen ?? 0);
      this.report({ kind: "hit", place: stop.index, count });
      stop.earlier += count;
    }
    for (const stop of this.stops) {
      this.flush(stop);
      stop.earlier += stop.hits;
      stop.hits = stop.reported = 0;
      this.arm(stop.breakpoint);
    }
    this.spent = 0;
  }
}

function resultOf(read: Read): string {
  try {
    return printed(read(), ROOM_FOR_A_RESULT);
  } catch (error) {
    return errorText(error);
  }
}

/** What the line reads, as far as it is stored data, and the variables that it reads it from. */
function shown(variables: Variable[], reads: Read[]): Record<string, string> {
  const values: Record<string, string> = Object.create(null);
  for (const [index, { name, isOuter, paths = [] }] of variables.entries()) {
    let value: unknown;
    try {
      value = reads[index]?.();
    } catch {
      continue; // V8 keeps an outer variable only if some inner function uses it
    }
    if (name === "this" && (value === undefined || stored(value, "globalThis"))) continue;
    const parts = paths.map((path) => storedPart(name, value, path)).filter(([, part]) => typeof part !== "function");
    for (const [path, part] of parts) values[path] = printed(part);
    if (!isOuter || (paths.length === 0 && typeof value !== "function")) values[name] ??= printed(value);
  }
  return values;
}

function storedPart(name: string, whole: unknown, path: string): [string, unknown] {
  let [reached, value] = [name, whole];
  for (const key of path.split(".")) {
    const found = stored(value, key);
    if (!found || typeof found.value === "function") break;
    [reached, value] = [`${reached}.${key}`, found.value];
  }
  return [reached, value];
}

export const start = (events: string, wanted: InspectSettings): Inspector =>
  startInspector(events, wanted, (debug, report) => new Stops(wanted, debug, report));
