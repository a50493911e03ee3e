import { join } from "node:path";
import type { RunEvent } from "../../src/model/events.ts";
import { plural } from "../../src/model/text.ts";
import { append, openFile, statOpenFile } from "./real-fs.ts";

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
    return { type: "stopped", reason: `Stopped after ${plural(this.most, "failure")}.` };
  }
}
