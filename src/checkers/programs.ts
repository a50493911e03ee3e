import { dirname, join } from "node:path";
import { parse } from "shell-quote";
import { Refusal } from "../model/refusal.ts";
import { findNode } from "../project/node.ts";
import { findPackage, notInstalled } from "../project/node-package.ts";
import { activated, findEnvironment, installCommand } from "../project/python.ts";
import { scriptEnvironment } from "../project/script-environment.ts";
import { variablesFor } from "../project/settings.ts";
import { cacheFolder } from "../system/cache.ts";
import { capture } from "../system/capture.ts";
import { findOnPath, findProgram, isFile, upwards } from "../system/files.ts";
import { setting } from "../system/variables.ts";
import type { Place, Program } from "./checker.ts";

function runnerOf([program = "", ...lead]: string[], base: NodeJS.ProcessEnv, { home, limits }: Place): Program["run"] {
  return async (args, env) => {
    const result = await capture(
      { program, args: [...lead, ...args], cwd: home, env: { ...base, NO_COLOR: "1", ...env } },
      limits,
    );
    if (result.startError) throw new Refusal(`${program} could not be started: ${result.startError}`);
    if (result.stoppedFor === "timeout")
      throw new Refusal("Stopped at the time limit. ASSAY_COMMAND_TIMEOUT raises it.");
    return result;
  };
}

/** Through the command prefix if one is set; else from the project's environment, through uv, or from PATH. */
export async function pythonProgram(name: string, job: Place, variables = {}): Promise<Program> {
  const { home, workspace, limits } = job;
  const python = await findEnvironment(home, workspace, limits);
  // Neither uv nor a checker's own imports may leave files in the project.
  const env = {
    ...(python ? activated(python, home, workspace) : { ...process.env, ...variablesFor(home, workspace) }),
    UV_NO_SYNC: "1",
    PYTHONDONTWRITEBYTECODE: "1",
  };
  const using = (source: string, words: string[], more = {}): Program => ({
    source,
    run: runnerOf(words, { ...env, ...variables, ...more }, job),
    python: python?.path,
  });

  const prefix = commandPrefix();
  if (prefix?.length) return using("the command prefix", [...prefix, name]);
  const scripts = python && !prefix ? [dirname(python.path), join(dirname(python.path), "Scripts")] : [];
  const own = findProgram(name, scripts);
  if (own) return using("the Python environment", [own]);
  const onPath = findOnPath(name);
  const uv =
    !prefix && upwards(home, workspace.topOf(home)).some((each) => isFile(join(each, "uv.lock"))) && findOnPath("uv");
  if (uv && onPath)
    return using(
      "uv run",
      [uv, "run", "--no-sync", name],
      python ? {} : { UV_PROJECT_ENVIRONMENT: cacheFolder("empty-environment") },
    );
  if (onPath) return using("PATH", [onPath]);
  const install = installCommand(name, python ?? { path: "python", reason: "" }, home, workspace);
  throw new Refusal(`${name} is neither in the project's environment nor on PATH. Install it with: ${install}`);
}

/** Split as a shell would split it, and never given to one. */
function commandPrefix(): string[] | undefined {
  const prefix = setting("COMMAND_PREFIX");
  if (!prefix) return undefined;
  return parse(prefix.value, (name) => `$${name}`, process.platform === "win32" ? { escape: "^" } : {}).map((word) => {
    if (typeof word === "string") return word;
    if ("pattern" in word) return word.pattern;
    throw new Refusal(`${prefix.variable} is run without a shell, so it cannot hold operators or comments.`);
  });
}

export function nodeProgram(packageName: string, command: string, job: Place): Program {
  const found = findPackage(packageName, job.home);
  if (!found) throw new Refusal(notInstalled(packageName, job.home));
  const node = findNode(job.home, job.workspace);
  return {
    run: runnerOf([node.path, found.bin(command)], scriptEnvironment(job.home, job.workspace, node), job),
    source: "node_modules",
  };
}

/** A checker's JSON report, or nothing if that is not what it printed. */
export function fromJson<Parsed, Result>(text: string, convert: (parsed: Parsed) => Result): Result | undefined {
  try {
    return convert(JSON.parse(text));
  } catch {
    return undefined;
  }
}
