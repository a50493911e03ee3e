// A runner that has loaded its tests, and runs some of them in a fork of itself for each request.

import { mkdtempSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { ForkAnswer, ForkRequest } from "../../../protocol/mutants.ts";
import { readJson } from "../../system/files.ts";
import type { Workspace } from "./workspace.ts";

const POLL_MS = 2;
const END: ForkRequest = { tests: [], ignored: [], sources: [], seconds: 0 };

export class Forks {
  private readonly folder: string;
  private readonly ended: Promise<unknown>;
  private readonly stop = new AbortController();
  private asked = 0;

  /** The source files are to be without a mutant until `isReady` has answered. */
  constructor(workspace: Workspace, files: readonly string[]) {
    this.folder = mkdtempSync(join(workspace.scratch, ".forks"));
    const signal = AbortSignal.any([this.stop.signal, workspace.setting.base.limits.signal]);
    const end = (): void => this.stop.abort();
    this.ended = workspace.run(files, { forks: this.folder, isSerial: true, signal }).then(end, end);
  }

  async isReady(): Promise<boolean> {
    return (await this.answer())?.ended === "passed";
  }

  /** Nothing if the runner has gone. */
  ask(request: ForkRequest): Promise<ForkAnswer | undefined> {
    const path = join(this.folder, `ask-${++this.asked}`);
    writeFileSync(`${path}.partial`, JSON.stringify(request));
    renameSync(`${path}.partial`, path);
    return this.answer();
  }

  private async answer(): Promise<ForkAnswer | undefined> {
    const path = join(this.folder, `answer-${this.asked}`);
    for (; !this.stop.signal.aborted; await sleep(POLL_MS)) {
      const answer = readJson<ForkAnswer>(path);
      if (answer) return answer;
    }
    return undefined;
  }

  /** The runner gets a moment to end by itself, so that it tears down what it has set up. */
  async close(): Promise<void> {
    const timer = setTimeout(() => this.stop.abort(), 5000);
    await this.ask(END);
    await this.ended;
    clearTimeout(timer);
  }
}
