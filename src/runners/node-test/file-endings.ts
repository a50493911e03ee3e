import { fileURLToPath } from "node:url";
import type { ResultEvent, RunEvent } from "../../../protocol/events.ts";
import type { FileVerdict, NodeTestEvent } from "../../../protocol/node-test.ts";
import { some } from "../../model/text.ts";
import { realPath } from "../../system/files.ts";
import type { Protocol } from "../javascript/decoder.ts";
import type { Job } from "../job.ts";

/** Joins what each file's process said with what the main process saw of it. */
export class FileEndings implements Protocol<NodeTestEvent> {
  private readonly withTests = new Set<string>();
  private readonly idle = new Set<string>();
  private readonly suspects = new Map<string, ResultEvent>();
  private readonly errors = new Map<string, ResultEvent[]>();

  constructor(private readonly job: Job) {}

  *decode(event: NodeTestEvent): Generator<RunEvent> {
    switch (event.type) {
      case "declared":
        this.withTests.add(event.file);
        return;
      case "idle":
        this.idle.add(event.file);
        return;
      case "suspect":
        this.suspects.set(event.result.file, event.result);
        return;
      case "exited":
        this.suspects.delete(event.file);
        this.idle.delete(event.file);
        return;
      case "verdict":
        yield* this.judge({ ...event, file: realPath(event.file) });
        return;
      case "start":
        this.idle.delete(event.file);
        break;
      case "result":
        if (!event.outsideTests || event.name) break;
        this.errors.set(event.file, [...(this.errors.get(event.file) ?? []), event]);
        return;
    }
    yield event as RunEvent;
  }

  flush(): RunEvent[] {
    return [...this.errors.values()].flat();
  }

  diagnose(): string | undefined {
    const files = [...this.idle].map((file) => this.job.folder.project.relative(file));
    return files.length > 0
      ? `The tests had finished in ${some(files)}, but an open handle kept the process alive.`
      : undefined;
  }

  private *judge({ file, passed, signal, message, stderr }: FileVerdict): Generator<RunEvent> {
    this.idle.delete(file);
    yield { type: "loaded", file };
    const suspect = this.suspects.get(file);
    if (suspect && !passed && !signal && !this.errors.has(file)) this.errors.set(file, [suspect]);
    const [error] = this.errors.get(file) ?? [];
    if (error) {
      // Only the terminal is told where a module did not parse.
      const [, place, line] = /^(\S.*):(\d+)\n.*\n\s*\^*\n+SyntaxError\b/m.exec(stderr) ?? [];
      const path = place?.startsWith("file://") ? fileURLToPath(place) : place;
      if (path) error.problem?.frames?.push({ file: path, line: Number(line) });
    } else if (!passed) {
      const problem = { message, output: stderr };
      yield { type: "result", file, outcome: "error", phase: "crash", problem, outsideTests: true };
    } else if (!this.withTests.has(file) && !this.job.listing) {
      // To node:test, a script that declares no test is one.
      const { keywords, testNamePattern } = this.job.options;
      yield keywords || testNamePattern
        ? { type: "deselected", count: 1 }
        : { type: "result", file, outcome: "passed", outsideTests: true };
    }
  }
}
