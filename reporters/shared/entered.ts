// Which functions a test file enters, from V8's own coverage.
import { createHash } from "node:crypto";
import type inspector from "node:inspector";
import nodePath from "node:path";
import vm from "node:vm";
import { readTextFile, writeNewFile } from "../../protocol/real-fs.ts";
import type { RecordEvent } from "../../protocol/uses.ts";
import { connect, pathOfScript, sourceOfScript } from "./scripts.ts";
import { isInstalled, watch } from "./trace.ts";

// Bound now, because tests patch these.
const { isAbsolute, join, resolve } = nodePath;

/** Starting throws all optimised code away, and until it stops V8 keeps what it has learnt of every function. */
const FILES_PER_START = 20;

const isOwn = (path: string): boolean => isAbsolute(path) && !isInstalled(path);

export class EnteredFunctions {
  private files = 0;
  private session?: inspector.Session;
  /** By path and length, the code that a runner compiled itself. The debugger has it too, but is slow to start. */
  private readonly compiled = new Map<string, string>();
  private readonly stored = new Set<string>();

  /** With `isNative`, Node compiles the modules. */
  constructor(
    private readonly scratch: string,
    private readonly isNative = false,
  ) {
    if (isNative) return;
    watch(
      vm,
      ["Script", "SourceTextModule", "compileFunction", "runInThisContext", "runInContext"],
      ([code, ...rest]) => {
        const { filename, identifier } = Object(rest.at(-1));
        const name = filename ?? identifier;
        if (this.session && typeof code === "string" && typeof name === "string" && isOwn(pathOfScript(name)))
          this.compiled.set(`${resolve(pathOfScript(name))} ${code.length}`, code);
      },
    );
  }

  /** Says whether it could. */
  start(): boolean {
    if (this.session) return true;
    // V8 has one set of counters, which the project's own coverage needs.
    if (!process.env.NODE_V8_COVERAGE) this.session = connect();
    this.session?.post("Profiler.enable");
    this.session?.post("Profiler.startPreciseCoverage", { callCount: false, detailed: false });
    return Boolean(this.session);
  }

  finish(file: string | undefined, send: (event: RecordEvent) => void): void {
    let scripts: inspector.Profiler.ScriptCoverage[] = [];
    this.session?.post("Profiler.takePreciseCoverage", (_, taken) => {
      scripts = taken?.result ?? [];
    });
    for (const script of scripts) {
      const path = pathOfScript(script.url);
      if (isOwn(path)) send(this.eventFor(file, resolve(path), script));
    }
    this.compiled.clear();
    if (++this.files % FILES_PER_START === 0) this.stop();
  }

  private eventFor(
    file: string | undefined,
    path: string,
    { scriptId, functions }: inspector.Profiler.ScriptCoverage,
  ): RecordEvent {
    const [whole, ...ranges] = functions.flatMap((each) => each.ranges.slice(0, 1));
    // It was loaded before the counting began, or for an earlier file: V8 reports each function once.
    if (!whole?.count || whole.startOffset > 0) return { type: "used", file, path, how: "read" };
    const offsets = (isEntered: boolean): number[] =>
      ranges.flatMap(({ count, startOffset, endOffset }) => (count > 0 === isEntered ? [startOffset, endOffset] : []));
    const event = { type: "entered", file, path, entered: offsets(true), idle: offsets(false) } as const;
    if (this.isNative && attemptToRead(path)?.length === whole.endOffset) return event;
    const code =
      this.isNative && this.session
        ? sourceOfScript(this.session, scriptId)
        : this.compiled.get(`${path} ${whole.endOffset}`);
    return code === undefined ? { type: "used", file, path, how: "read" } : { ...event, script: this.store(code) };
  }

  /** Each is stored once for all test files and workers. */
  private store(code: string): string {
    const name = `script-${createHash("sha1").update(code).digest("hex")}`;
    if (!this.stored.has(name)) writeNewFile(join(this.scratch, name), code);
    this.stored.add(name);
    return name;
  }

  private stop(): void {
    this.session?.post("Profiler.stopPreciseCoverage");
    this.session?.disconnect();
    this.session = undefined;
  }
}

function attemptToRead(path: string): string | undefined {
  try {
    return readTextFile(path, "utf8");
  } catch {
    return undefined;
  }
}
