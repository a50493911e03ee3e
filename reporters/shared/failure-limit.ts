import { join } from "node:path";
import type { RunEvent } from "../../protocol/events.ts";
import { append, openFile, statOpenFile } from "../../protocol/real-fs.ts";

/** Counts failed tests across a run's processes, as the length of a file. */
export class FailureLimit {
  private readonly descriptor: number;

  constructor(
    scratch: string,
    private readonly most: number,
  ) {
    this.descriptor = openFile(join(scratch, "failures"), "a+");
  }

  count(): void {
    append(this.descriptor, "x");
  }

  get reached(): boolean {
    return statOpenFile(this.descriptor).size >= this.most;
  }

  get stopped(): RunEvent {
    return { type: "stopped", reason: `Stopped after ${this.most} failure${this.most === 1 ? "" : "s"}.` };
  }
}
