import { tmpdir } from "node:os";
import { join } from "node:path";
import * as protocol from "../../../protocol/uses.ts";
import { isFile, isInside, readText, realPath, statOf } from "../../system/files.ts";
import { reporterPath } from "../../system/installation.ts";
import type { Observation } from "../observation.ts";
import { ANY_FILE, SESSION, UNUSED_SOURCES, type Uses, unit } from "../units.ts";
import { readUnseen } from "./imports.ts";
import type * as parsing from "./sources.ts";

type Entered = Extract<protocol.RecordEvent, { type: "entered" }>;
type Seen = Record<protocol.Use, Set<string>> & { entered: Map<string, Entered[]> };

/** Gathers what JavaScript's reporters saw being used in one run. */
export class ObservedUses {
  private checksTypes = false;
  /** By test file; the runner's own has none. */
  private readonly seen = new Map<string | undefined, Seen>();
  private readonly realPaths = new Map<string, string>();
  private readonly compiled = new Map<string, parsing.CompiledModule>();
  private readonly own: string[];

  constructor(
    private readonly scratch: string,
    private readonly top: string,
  ) {
    this.own = [scratch, realPath(scratch), reporterPath(".")];
  }

  add(event: protocol.RecordEvent): void {
    if (event.type === "checksTypes") this.checksTypes = true;
    if ((event.type !== "used" && event.type !== "entered") || this.isOwn(event.path)) return;
    const seen = this.seenBy(event.file && this.real(event.file));
    const path = this.real(event.path);
    if (event.type === "entered") seen.entered.set(path, [...(seen.entered.get(path) ?? []), event]);
    // A link is an input too: it may be pointed elsewhere.
    else seen[event.how].add(path).add(event.path);
  }

  /** Every file that was loaded or read. */
  all(): string[] {
    return [...new Set([...this.seen.values()].flatMap((each) => [...each.read, ...each.served, ...modulesOf(each)]))];
  }

  observation(tools: typeof parsing, sources: parsing.Sources): Observation {
    this.forgetTemporary();
    const main = this.seenBy(undefined);
    const loaded = new Set([...this.seen].flatMap(([file, seen]) => (file ? [file, ...modulesOf(seen)] : [])));
    // What was read without being loaded as a module went into some other module, through a plugin or a compiler.
    const included = [...main.served].filter((path) => !loaded.has(path) && !sources.isOnRecord(path));
    // A source map only shapes stack traces.
    const shared = [...pathUnits(main), ...included.map(unit.read)].filter((each) => !each.endsWith(".map"));
    for (const path of new Set([...main.module, ...main.entered.keys()]))
      shared.push(...this.unitsOfModule(path, main, tools, sources));
    shared.push(...this.membersReadUnseen([...main.entered.keys()], main, sources));
    // Vite sees every module. Elsewhere, Node may load a config's or a loader's imports unseen.
    const isServed = [...this.seen].some(([file, { served }]) => file && served.has(file));
    if (!isServed && loaded.size > 0) shared.push(UNUSED_SOURCES);
    const owners = new Map<string, Uses>([[SESSION, shared]]);
    for (const [file, seen] of this.seen) {
      // It was not watched, as in a browser.
      if (!file || !(seen.read.has(file) || modulesOf(seen).includes(file))) continue;
      const uses = [unit.read(file), ...pathUnits(seen)];
      for (const path of modulesOf(seen)) uses.push(...this.unitsOfModule(path, seen, tools, sources));
      uses.push(...this.membersReadUnseen(modulesOf(seen), seen, sources));
      // Vite never read it, so Node loaded it, and its imports went unseen.
      const isNative = (path: string): boolean => !main.served.has(path) && !main.read.has(path) && isFile(path);
      if (seen.served.has(file) && [...seen.served].some(isNative)) uses.push(ANY_FILE);
      // A test that writes a missing file, such as a snapshot, may read it from now on.
      owners.set(unit.test(file), [...new Set([...uses, ...[...seen.written].filter(isSnapshot).map(unit.read)])]);
    }
    const written = new Set([...this.seen.values()].flatMap((each) => [...each.written]));
    const { checksTypes } = this;
    return {
      grain: "file",
      checksTypes,
      outlines: sources.outlines,
      names: {},
      owners,
      effects: [],
      writes: [],
      holds: new Map(),
      hidden: [],
      written,
    };
  }

  /** A temporary file that is gone by now was made by the run itself. */
  private forgetTemporary(): void {
    const folders = [tmpdir(), realPath(tmpdir())];
    const isGone = (path: string): boolean =>
      folders.some((folder) => path.startsWith(folder)) && !isInside(path, this.top) && !statOf(path);
    for (const paths of [...this.seen.values()].flatMap(({ read, list, stat }) => [read, list, stat]))
      for (const path of paths) if (isGone(path)) paths.delete(path);
  }

  private membersReadUnseen(modules: string[], { entered }: Seen, sources: parsing.Sources): string[] {
    // tsx also loads what it has compiled, from its cache or as a `data:` URL.
    const files = modules.filter((path) => entered.has(path) || (isInside(path, this.top) && isFile(path)));
    return readUnseen(files, (path) => (entered.has(path) ? sources.outline(path) : undefined)).map(unit.members);
  }

  private unitsOfModule(path: string, seen: Seen, tools: typeof parsing, sources: parsing.Sources): string[] {
    const events = seen.entered.get(path);
    const outline = events && sources.outline(path);
    if (!events || !outline) return [unit.read(path)];
    const keys = events.flatMap((event) => {
      const id = `${event.script} ${path}`;
      const code = (): string | undefined => event.script && (readText(join(this.scratch, event.script)) ?? "");
      const compiled =
        this.compiled.get(id) ?? new tools.CompiledModule(outline.functions, readText(path) ?? "", code());
      this.compiled.set(id, compiled);
      return compiled.enteredIn(event);
    });
    // Node reads JSON for an `import` in a way that cannot be seen.
    const data = outline.statements.flatMap(
      ({ loads }) => (loads?.endsWith(".json") && tools.fileFor(path, loads)) || [],
    );
    return [unit.module(path), ...keys.map((key) => unit.function(path, key)), ...data.map(unit.read)];
  }

  real(path: string): string {
    if (!this.realPaths.has(path)) this.realPaths.set(path, path === protocol.ANY_FILE ? path : realPath(path));
    return this.realPaths.get(path) ?? path;
  }

  private isOwn(path: string): boolean {
    return this.own.some((folder) => path.startsWith(folder) && isInside(path, folder));
  }

  private seenBy(file: string | undefined): Seen {
    const seen = this.seen.get(file) ?? {
      ...{ read: new Set(), list: new Set(), stat: new Set(), written: new Set() },
      ...{ module: new Set(), served: new Set(), entered: new Map() },
    };
    this.seen.set(file, seen);
    return seen;
  }
}

const isSnapshot = (path: string): boolean => path.endsWith(".snap");

const modulesOf = ({ module, served, entered }: Seen): string[] => [
  ...new Set([...module, ...served, ...entered.keys()]),
];

const pathUnits = ({ read, list, stat }: Seen): string[] => [
  ...[...read].map((path) => (path === protocol.ANY_FILE ? ANY_FILE : unit.read(path))),
  ...[...list].map(unit.list),
  ...[...stat].map(unit.stat),
];
