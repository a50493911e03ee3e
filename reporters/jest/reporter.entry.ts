// Runs in Jest's main process, and reports what happens to whole files and to the run.

import { openChannel } from "../../protocol/channel.ts";
import type { Outcome, TestRef } from "../../protocol/events.ts";
import type { JestEvent } from "../../protocol/jest.ts";
import { listed, nameOf, Selection } from "../../protocol/selection.ts";
import { readSettings, type Settings } from "../../protocol/settings.ts";
import { containFaults } from "../shared/own-faults.ts";
import type { ErrorLike } from "../shared/problem.ts";
import { type SnapshotSummary, snapshotsIn } from "../shared/snapshots.ts";
import { describe, problemIn } from "./problems.ts";
import { fileRef, type GlobalConfig, idOf, type ProjectConfig, REPORTED, unitOf } from "./types.ts";

interface TestFile {
  path: string;
  context: { config: ProjectConfig };
}

interface TestResult {
  ancestorTitles: string[];
  title: string;
  status: string;
  duration?: number | null;
  failureMessages: string[];
}

interface FileResult {
  testResults: TestResult[];
  testExecError?: ErrorLike;
  [REPORTED]?: boolean;
}

interface RunResult {
  numTotalTestSuites: number;
  runExecError?: ErrorLike;
  snapshot: SnapshotSummary;
}

const OUTCOMES: Record<string, Outcome> = { passed: "passed", failed: "failed" };
const titlesOf = ({ ancestorTitles, title }: TestResult): string[] => [...ancestorTitles, title];

export default class Reporter {
  private readonly settings: Settings;
  private readonly send: (event: JestEvent) => void;
  private filesDone = 0;

  constructor({ randomize, seed }: GlobalConfig, { settingsPath }: { settingsPath: string }) {
    this.settings = readSettings(settingsPath);
    this.send = openChannel(this.settings.events);
    containFaults(this, this.send);
    if (randomize && seed !== undefined) this.send({ type: "seed", value: seed, flag: `--seed=${seed}` });
  }

  onTestFileStart({ path }: TestFile): void {
    this.send({ type: "loading", file: path });
  }

  onTestFileResult({ path, context: { config } }: TestFile, result: FileResult): void {
    this.filesDone++;
    const test = fileRef(path, config);
    const error = result[REPORTED] ? undefined : result.testExecError;
    if (this.settings.listing) {
      for (const each of result.testResults) this.send(listed(path, titlesOf(each), test.project));
    } else if (!result[REPORTED] && result.testResults.length > 0) {
      this.reportTests(test, config, result.testResults);
    }
    this.send({ type: "closed", unit: unitOf(path, config), test, problem: error && describe(error) });
  }

  onRunComplete(_contexts: unknown, { numTotalTestSuites, runExecError, snapshot }: RunResult): void {
    if (runExecError) this.send({ type: "fatal", message: "Jest could not run", problem: describe(runExecError) });
    if (!this.settings.listing) this.send(snapshotsIn(snapshot));
    this.send({ type: "end", reachedAll: this.filesDone >= numTotalTestSuites });
  }

  /** For a project that has replaced jest-circus. Its files run whole. */
  private reportTests(file: TestRef, config: ProjectConfig, tests: TestResult[]): void {
    for (const event of new Selection(this.settings).missingIn(file.file, tests.map(titlesOf))) this.send(event);
    this.send({ type: "selected", count: tests.length });
    for (const [index, test] of tests.entries()) {
      const outcome = OUTCOMES[test.status] ?? "skipped";
      const ref = { ...file, name: nameOf(titlesOf(test)), key: `${idOf(config)} ${index}` };
      const problem = outcome === "failed" ? problemIn(test.failureMessages) : undefined;
      this.send({ type: "result", ...ref, outcome, seconds: (test.duration ?? 0) / 1000, problem });
    }
  }
}
