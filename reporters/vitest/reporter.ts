import { writeFileSync } from "node:fs";
import { join } from "node:path";
import type { RunEvent } from "../../src/model/events.ts";
import { openChannel } from "../shared/channel.ts";
import { MOST_TEXT } from "../shared/problem.ts";
import { listed, Selection } from "../shared/selection.ts";
import type { Settings } from "../shared/settings.ts";
import {
  hasTags,
  problemIn,
  refOf,
  resultOf,
  type Task,
  testsIn,
  titlesOf,
  type VitestError,
  type VitestExtra,
} from "./tasks.ts";

type Found = string[] | Record<string, string[]>;

interface Project {
  config: { setupFiles: string[]; browser?: { enabled?: boolean } };
  globTestFiles(...args: unknown[]): Promise<Found>;
}

interface Vitest {
  projects: Project[];
  config: { testNamePattern?: RegExp; root: string };
  state: { idMap: Map<string, Task>; getFiles(): Task[] };
}

/** Has the hooks of Vitest 2 and those of 3 and later. Where both fire, the second changes nothing. */
export class Reporter {
  private readonly send: (event: RunEvent) => void;
  private readonly selection: Selection;
  private readonly reported = new Set<string>();
  private readonly printed = new Map<string, string>();
  private vitest!: Vitest;
  private filesFound?: number;
  private failures = 0;
  private ended = false;

  constructor(private readonly settings: Settings<VitestExtra> & { path: string }) {
    this.send = openChannel(settings.events);
    this.selection = new Selection(settings);
  }

  onInit(vitest: Vitest): void {
    this.vitest = vitest;
    // Vitest 2 exits without a word to its reporters when it finds no file.
    process.once("exit", () => this.filesFound === 0 && this.onFinished([]));
    const setupFile = join(this.settings.scratch, "assay-setup.js");
    writeFileSync(setupFile, setupSource(this.settings.path));
    for (const project of vitest.projects) {
      this.narrowFiles(project);
      if (!project.config.browser?.enabled) project.config.setupFiles = [setupFile, ...project.config.setupFiles];
    }
  }

  /** Vitest's own file filters match substrings. */
  private narrowFiles(project: Project): void {
    const glob = project.globTestFiles.bind(project);
    const narrow = (files: string[]): string[] => {
      const kept = files.filter((file) => this.selection.keepsFile(file));
      this.filesFound = (this.filesFound ?? 0) + kept.length;
      return kept;
    };
    project.globTestFiles = async (...args) => {
      const found = await glob(...args);
      if (Array.isArray(found)) return narrow(found);
      return Object.fromEntries(Object.entries(found).map(([kind, files]) => [kind, narrow(files)]));
    };
  }

  onTestModuleQueued({ moduleId }: { moduleId: string }): void {
    this.send({ type: "loading", file: moduleId });
  }

  onCollected(files: Task[] = []): void {
    for (const file of files) this.collected(file);
  }

  onTestModuleCollected({ task }: { task: Task }): void {
    this.collected(task);
  }

  onUserConsoleLog({ taskId = "", content }: { taskId?: string; content: string }): void {
    this.printed.set(taskId, ((this.printed.get(taskId) ?? "") + content).slice(-MOST_TEXT));
  }

  onTaskUpdate(packs: [string, ...unknown[]][]): void {
    for (const [id] of packs) {
      const task = this.vitest.state.idMap.get(id);
      if (task) this.report(task);
    }
  }

  onTestCaseResult({ task }: { task: Task }): void {
    this.report(task);
  }

  onFinished(_files: unknown, unhandled: readonly VitestError[] = []): void {
    if (this.ended) return;
    this.ended = true;
    const reportAll = (task: Task): void => {
      for (const child of task.tasks ?? []) reportAll(child);
      this.report(task);
    };
    for (const file of this.vitest.state.getFiles()) {
      this.collected(file);
      reportAll(file);
    }
    for (const error of unhandled) {
      const file = error.VITEST_TEST_PATH ?? this.vitest.config.root;
      const test = { file, name: undefined, phase: error.type?.toLowerCase() ?? "unhandled error" };
      this.send({ type: "result", ...test, outcome: "error", problem: problemIn([error]), outsideTests: true });
    }
    this.send({ type: "end" });
  }

  onTestRunEnd(modules: unknown, unhandled: readonly VitestError[]): void {
    this.onFinished(modules, unhandled);
  }

  private isFirst(key: string): boolean {
    return !this.reported.has(key) && Boolean(this.reported.add(key));
  }

  private collected(task: Task): void {
    if (!this.isFirst(`collected ${task.id}`)) return;
    const { filepath: file, projectName } = task.file ?? task;
    const tests = testsIn(task);
    this.send({ type: "loaded", file });
    if (this.settings.listing) {
      for (const test of tests) this.send(listed(file, titlesOf(test), projectName));
      return;
    }
    if (!task.result?.errors?.length)
      for (const event of this.selection.missingIn(file, tests.map(titlesOf))) this.send(event);
    const count = tests.filter((test) => this.isSelected(test)).length;
    this.send({ type: "selected", count });
    this.send({ type: "deselected", count: tests.length - count });
  }

  private isSelected(test: Task): boolean {
    const titles = titlesOf(test);
    const pattern = this.vitest.config.testNamePattern;
    // Vitest joins titles with a space, and from version 5 with " > ".
    const matches = !pattern || [" ", " > "].some((joint) => titles.join(joint).match(pattern));
    const named = matches || test.mode === "run" || test.mode === "queued";
    return named && this.selection.keepsTest(test.file.filepath, titles) && hasTags(test, this.settings.extra.tags);
  }

  private report(task: Task): void {
    if (task.tasks) this.reportSuite(task);
    else if (!this.settings.listing && !this.reported.has(task.id)) this.reportTest(task);
  }

  private reportSuite(suite: Task): void {
    const errors = suite.result?.errors ?? [];
    if (suite.result?.state !== "fail" || errors.length === 0 || !this.isFirst(suite.id)) return;
    const phase = suite === suite.file && suite.tasks?.length === 0 ? "load" : "hook";
    const problem = { ...problemIn(errors), output: this.printed.get(suite.id) };
    this.send({ type: "result", ...refOf(suite), outcome: "error", phase, problem, outsideTests: true });
  }

  private reportTest(test: Task): void {
    const result = resultOf(test);
    if (!result) return;
    this.reported.add(test.id);
    const bailed = this.failures >= Number(this.settings.extra.options.bail);
    if (result.outcome === "skipped" && (bailed || !this.isSelected(test))) return;
    if (result.outcome === "failed") this.failures++;
    if (result.outcome === "passed" && test.result?.retryCount) {
      this.send({ type: "retry", ...refOf(test), problem: problemIn(test.result.errors ?? []) });
    }
    if (result.problem) result.problem.output = this.printed.get(test.id);
    this.printed.delete(test.id);
    this.send(result);
  }
}

/** A file outside node_modules, so that Vitest evaluates it for every test file and resolves `vitest` to its own copy. */
function setupSource(settingsPath: string): string {
  const worker = JSON.stringify(join(__dirname, "worker.cjs"));
  return `import { beforeAll, beforeEach } from "vitest";
const hooks = process.getBuiltinModule("module").createRequire(${worker})(${worker}).hooksFor(${JSON.stringify(settingsPath)});
beforeAll(() => hooks.beforeFile(globalThis.__vitest_worker__.current.file));
beforeEach(({ task }) => hooks.beforeTest(task));
`;
}
