// Asks the project's own Python to parse its files.

import { writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { groupBy } from "../../model/group-by.ts";
import { Refusal } from "../../model/refusal.ts";
import { tail } from "../../model/text.ts";
import { findPython } from "../../project/python.ts";
import { capture } from "../../system/capture.ts";
import { reporterPath } from "../../system/installation.ts";
import { withScratch } from "../../system/scratch.ts";
import type { Base } from "../base.ts";

/** With `text`, it asks for the outline of a test file. Otherwise, for the mutants of `lines`. */
export interface ParseRequest {
  path: string;
  text?: string;
  /** The file at the base. */
  before?: string;
  lines?: number[];
  name?: string;
}

export interface Parsed<Value = unknown> {
  value?: Value;
  /** Why the file does not parse. */
  problem?: string;
}

export async function parseWithPython(
  requests: readonly ParseRequest[],
  { project, limits }: Base,
): Promise<Map<ParseRequest, Parsed>> {
  const pythons = new Map<string, string>();
  for (const folder of new Set(requests.map(({ path }) => dirname(path))))
    pythons.set(folder, (await findPython(project.folder(folder), limits)).path);
  const answers = new Map<ParseRequest, Parsed>();
  for (const [program = "", asked] of groupBy(requests, ({ path }) => pythons.get(dirname(path)))) {
    const args = ["-I", "-S", "-Wignore", reporterPath("python/assay_mutants.py")];
    const { exitCode, stdout, stderr, startError } = await withScratch((scratch) => {
      writeFileSync(join(scratch, "requests"), JSON.stringify(asked));
      return capture({ program, args, cwd: project.root, env: project.env }, limits, join(scratch, "requests"));
    });
    const why = startError ?? tail(stderr.trim() || "it was stopped", { characters: 600, lines: 6 });
    if (exitCode !== 0) throw new Refusal(`Python could not parse the changed files: ${why}`);
    const parsed: Parsed[] = JSON.parse(stdout);
    for (const [at, request] of asked.entries()) answers.set(request, parsed[at] ?? {});
  }
  return answers;
}
