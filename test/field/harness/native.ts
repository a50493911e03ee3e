import { spawnSync } from "node:child_process";
import { rmSync } from "node:fs";
import { basename, relative } from "node:path";
import type { Project } from "../../support/index.ts";
import type { FieldProject } from "./field-project.ts";
import { pathsIn } from "./files-left.ts";
import { installed } from "./install.ts";
import type { TestOutcome } from "./runners/runner.ts";

/** A relative name, so that each package of a workspace writes its own. */
const REPORT = "native-report.out";

export interface NativeRun {
  exitCode: number | null;
  tests: TestOutcome[];
  /** The end of what it printed. */
  output: string;
}

/** Runs the project's own test command, with a report added. `narrowing` holds the arguments that pick tests. */
export function runNatively(field: FieldProject, project: Project, narrowing?: string[]): NativeRun {
  const { command, folder = "" } = (narrowing && field.narrowed) || { command: field.command };
  const { args = [], env } = field.runner.reporting(REPORT);
  const picks = (narrowing ?? []).map((word) => (folder ? word.replace(`${folder}/`, "") : word));
  const [program = "", ...words] = [...command, ...args, ...picks];
  const { status, stdout, stderr, error } = spawnSync(program, words, {
    cwd: project.path(folder),
    env: { ...project.env, ...env },
    stdio: ["ignore", "pipe", "pipe"],
    encoding: "utf8",
    maxBuffer: 2 ** 28,
    timeout: 300_000,
  });
  if (error) throw error;

  const reports = pathsIn(project.root, installed(field)).filter((path) => basename(path) === REPORT);
  const tests = reports.flatMap((file) =>
    field.runner.read(project.read(file), (path) => relative(project.root, path)),
  );
  for (const file of reports) rmSync(project.path(file));
  return { exitCode: status, tests, output: `${stdout.slice(-2000)}${stderr.slice(-2000)}` };
}
