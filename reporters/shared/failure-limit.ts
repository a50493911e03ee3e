import fs from "node:fs";
import { join } from "node:path";
import type { RunEvent } from "../../src/model/events.ts";
import { plural } from "../../src/model/text.ts";

// Bound now, because tests patch these.
const { fstatSync, openSync, writeSync } = fs;

/** Counts failed tests across a run's processes, as the length of a file. */
export class FailureLimit {
  private readonly descriptor: number;

  constructor(
    scratch: string,
    private readonly most: number,
  ) {
    this.descriptor = openSync(join(scratch, "failures"), "a+");
  }

  count(): void {
    writeSync(this.descriptor, "x");
  }

  get reached(): boolean {
    return fstatSync(this.descriptor).size >= this.most;
  }

  get stopped(): RunEvent {
    return { type: "stopped", reason: `Stopped after ${plural(this.most, "failure")}.` };
  }
}
