// What each test file depends on. Jest reads every module anew for each file, so watching reads is enough.

import type { RecordEvent, Use } from "../../protocol/uses.ts";
import { caller, isInstalled, isRunnersOwn, traceFiles } from "../shared/trace.ts";

/** It reads every file, to index it. */
const INDEXER = /node_modules[\\/]jest-haste-map[\\/]/;
/** These remember what they read from one test file to the next. */
const COMPILER = /node_modules[\\/](typescript|ts-jest|@babel|babel-[^\\/]+)[\\/]/;
const OWN_CACHE = /[\\/](jest-transform-cache|haste-map|perf-cache)-/;

export class Uses {
  /** Buffered, because a worker learns where to report only with its first file. */
  private readonly shared = new Map<string, { path: string; how: Use }>();
  private current?: { file: string; seen: Set<string>; send(event: RecordEvent): void };

  trace(): void {
    traceFiles((path, how) => {
      const { current } = this;
      if (OWN_CACHE.test(path) || current?.seen.has(`${how} ${path}`)) return;
      const from = caller().file;
      if (current && !COMPILER.test(from)) {
        current.seen.add(`${how} ${path}`);
        current.send({ type: "used", file: current.file, path, how });
      } else if (!INDEXER.test(from) && !isRunnersOwn(path)) this.share(path, how);
    });
  }

  /** Also for what Node itself loads, which it does once for all files. */
  share(path: string, how: Use = "read"): void {
    if (!isInstalled(path)) this.shared.set(`${how} ${path}`, { path, how });
  }

  async during<T>(file: string, send: (event: RecordEvent) => void, run: () => Promise<T>): Promise<T> {
    // Jest has just read the test file, for its docblock.
    this.shared.delete(`read ${file}`);
    send({ type: "used", file, path: file, how: "read" });
    this.current = { file, send, seen: new Set() };
    try {
      return await run();
    } finally {
      this.current = undefined;
      this.flush(send);
    }
  }

  flush(send: (event: RecordEvent) => void): void {
    for (const use of this.shared.values()) send({ type: "used", ...use });
    this.shared.clear();
  }
}
