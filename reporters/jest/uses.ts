// What each test file depends on. Jest reads every module anew for each file, so watching reads is enough.

import type { RecordEvent, Use } from "../../protocol/uses.ts";
import { EnteredFunctions } from "../shared/entered.ts";
import { caller, isInstalled, isRunnersOwn, isToolsSearch, traceFiles } from "../shared/trace.ts";

/** It reads every file, to index it. */
const INDEXER = /node_modules[\\/]jest-haste-map[\\/]/;
/** These remember what they read from one test file to the next. */
const COMPILER = /node_modules[\\/](typescript|ts-jest|@babel|babel-[^\\/]+)[\\/]/;
const TYPE_CHECKER = /node_modules[\\/](typescript|ts-jest)[\\/]/;
const LOADER = /node_modules[\\/](jest-(runtime|resolve|util)|@jest[\\/]transform|resolve)[\\/]/;
const OWN_CACHE = /[\\/](jest-transform-cache|haste-map|perf-cache)-/;

export class Uses {
  /** Buffered, because a worker learns where to report only with its first file. */
  private readonly shared = new Map<string, { path: string; how: Use }>();
  private current?: { file: string; seen: Set<string>; send(event: RecordEvent): void };
  private entered?: EnteredFunctions;
  private checksTypes = false;

  trace(): void {
    traceFiles((path, how) => {
      const { current } = this;
      if (OWN_CACHE.test(path) || current?.seen.has(`${how} ${path}`)) return;
      const from = caller().file;
      const isSearch = how === "stat" || how === "list";
      if (TYPE_CHECKER.test(from) && (isSearch || /\.[cm]?[jt]sx?$/.test(path))) {
        if (how === "read") this.share(path, "served");
      } else if (current && !COMPILER.test(from)) {
        const use = LOADER.test(from) ? how === "read" && "module" : how;
        if (!use || current.seen.has(`${use} ${path}`)) return;
        current.seen.add(`${use} ${path}`);
        current.send({ type: "used", file: current.file, path, how: use });
      } else if (!INDEXER.test(from) && !isRunnersOwn(path, how) && !isToolsSearch(how)) this.share(path, how);
    });
  }

  /** Also for what Node itself loads, which it does once for all files. */
  share(path: string, how: Use = "read"): void {
    this.checksTypes ||= /node_modules[\\/]ts-jest[\\/]/.test(path);
    if (!isInstalled(path)) this.shared.set(`${how} ${path}`, { path, how });
  }

  /** With no `scratch`, the functions that it enters are not counted. */
  async during<T>(
    file: string,
    send: (event: RecordEvent) => void,
    scratch: string | undefined,
    run: () => Promise<T>,
  ): Promise<T> {
    // Jest has just read the test file, for its docblock.
    this.shared.delete(`read ${file}`);
    send({ type: "used", file, path: file, how: "read" });
    this.current = { file, send, seen: new Set() };
    if (scratch) this.entered ??= new EnteredFunctions(scratch);
    this.entered?.start();
    try {
      return await run();
    } finally {
      this.current = undefined;
      this.entered?.finish(file, send);
      this.flush(send);
    }
  }

  flush(send: (event: RecordEvent) => void): void {
    for (const use of this.shared.values()) send({ type: "used", ...use });
    this.shared.clear();
    if (this.checksTypes) send({ type: "checksTypes" });
  }
}
