import { dirname, join } from "node:path";
import { parse } from "shell-quote";
import { Refusal } from "../model/refusal.ts";
import { findNode } from "../project/node.ts";
import { requirePackage } from "../project/node-package.ts";
import { findEnvironment, installCommand } from "../project/python.ts";
import { scriptEnvironment } from "../project/script-environment.ts";
import { variablesFor } from "../project/settings.ts";
import { capture } from "../system/capture.ts";
import { type Env, findOnPath, findProgram, setting } from "../system/environment.ts";
import { attempt } from "../system/files.ts";
import type { Place } from "../trees/tree.ts";
import type { Program } from "./checker.ts";

function runnerOf([program = "", ...lead]: string[], base: Env, { folder, limits }: Place): Program["run"] {
  return async (args, env) => {
    const command = { program, args: [...lead, ...args], cwd: folder.path, env: { ...base, NO_COLOR: "1", ...env } };
    const result = await capture(command, limits);
    if (result.startError) throw new Refusal(`${program} could not be started: ${result.startError}`);
    if (result.stoppedFor === "timeout")
      throw new Refusal("Stopped at the time limit. ASSAY_COMMAND_TIMEOUT raises it.");
    return result;
  };
}

/** Through the command prefix if one is set; else from the project's environment, through uv, or from PATH. */
export async function pythonProgram(name: string, job: Place, variables = {}): Promise<Program> {
  const { tree, folder, limits } = job;
  const { env: inherited, cache } = folder.project;
  const python = await findEnvironment(tree.original(folder), limits);
  // Neither uv nor a checker's own imports may leave files in the project.
  const env = {
    ...(python ? tree.pythonVariables(python, folder) : { ...inherited, ...variablesFor(folder) }),
    UV_NO_SYNC: "1",
    PYTHONDONTWRITEBYTECODE: "1",
  };
  const using = (source: string, words: string[], more = {}): Program => ({
    source,
    run: runnerOf(words, { ...env, ...variables, ...more }, job),
    python: python?.path,
  });

  const prefix = commandPrefix(inherited);
  if (prefix?.length) return using("the command prefix", [...prefix, name]);
  const scripts = python && !prefix ? [dirname(python.path), join(dirname(python.path), "Scripts")] : [];
  const own = findProgram(name, scripts, inherited);
  if (own) return using("the Python environment", [own]);
  const onPath = findOnPath(name, inherited);
  const uv = !prefix && folder.upwards().some((each) => each.has("uv.lock")) && findOnPath("uv", inherited);
  const forUv = python ? {} : { UV_PROJECT_ENVIRONMENT: cache.folder("empty-environment") };
  if (uv && onPath) return using("uv run", [uv, "run", "--no-sync", name], forUv);
  if (onPath) return using("PATH", [onPath]);
  const install = installCommand(name, python?.path ?? "python", folder);
  throw new Refusal(`${name} is neither in the project's environment nor on PATH. Install it with: ${install}`);
}

/** Split as a shell would split it, and never given to one. */
function commandPrefix(env: Env): string[] | undefined {
  const prefix = setting("COMMAND_PREFIX", env);
  if (!prefix) return undefined;
  return parse(prefix.value, (name) => `$${name}`, process.platform === "win32" ? { escape: "^" } : {}).map((word) => {
    if (typeof word === "string") return word;
    if ("pattern" in word) return word.pattern;
    throw new Refusal(`${prefix.variable} is run without a shell, so it cannot hold operators or comments.`);
  });
}

export function nodeProgram(packageName: string, command: string, job: Place): Program {
  const found = requirePackage(packageName, job.folder);
  const node = findNode(job.tree.original(job.folder));
  const run = runnerOf([node.path, found.bin(command)], scriptEnvironment(job.folder, node), job);
  return { run, source: "node_modules" };
}

/** A checker's JSON report, or nothing if that is not what it printed. */
export const fromJson = <Parsed, Result>(text: string, convert: (parsed: Parsed) => Result): Result | undefined =>
  attempt(() => convert(JSON.parse(text)));
