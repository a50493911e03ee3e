// Finds a checker's program.

import { basename, delimiter, dirname, join, relative, resolve, sep } from "node:path";
import { parse } from "shell-quote";
import { Refusal } from "../model/refusal.ts";
import { some } from "../model/text.ts";
import { installRecords } from "../project/installed-python.ts";
import { findNode, nodeIfAny } from "../project/node.ts";
import { dependsOn, findPackage, managerName, notInstalled } from "../project/node-package.ts";
import { pnpFileOf } from "../project/plug-n-play.ts";
import { findEnvironment, installCommand } from "../project/python.ts";
import { scriptEnvironment } from "../project/script-environment.ts";
import { variablesFor } from "../project/settings.ts";
import { capture } from "../system/capture.ts";
import { type Env, findOnPath, findProgram, setting, withPath } from "../system/environment.ts";
import { isInside } from "../system/files.ts";
import type { Place } from "../trees/tree.ts";
import type { CheckCommand, Program } from "./checker.ts";
import { hookEnvironment } from "./hook-environments.ts";

/** The checker is not installed. */
export class Missing extends Refusal {}

type Wanted = Pick<CheckCommand, "checker" | "hook" | "env" | "launcher">;

function started(source: string, words: string[], base: Env, { folder, limits }: Place): Program {
  const [program = "", ...lead] = words;
  const isOwn = isInside(program, folder.top) && program.includes(sep);
  return {
    source,
    words: [isOwn ? relative(folder.path, program) : program, ...lead],
    async run(args, { env, input, cwd = folder.path } = {}) {
      const command = { program, args: [...lead, ...args], cwd, env: { ...base, NO_COLOR: "1", ...env } };
      const result = await capture(command, limits, input);
      if (result.startError) throw new Refusal(`${program} could not be started: ${result.startError}`);
      if (result.stoppedFor === "timeout")
        throw new Refusal("Stopped at the time limit. The timeout argument or ASSAY_COMMAND_TIMEOUT raises it.");
      return result;
    },
  };
}

/** From the project's environment, from pre-commit's, or from PATH. Refuses with the command that installs it. */
export async function programFor(wanted: Wanted, place: Place): Promise<Program> {
  const { name, npm, isPython, ownArguments } = wanted.checker;
  if (ownArguments || wanted.launcher) return ownProgram(wanted.launcher ?? [name], place);
  const { folder, tree } = place;
  const found = npm && findPackage(npm, folder);
  if (isPython && !found) return pythonProgram(wanted, place);
  const env = withStated(scriptEnvironment(folder, nodeIfAny(tree.original(folder))), wanted.env);
  if (found) {
    const node = findNode(tree.original(folder));
    const words = pnpFileOf(folder.path)
      ? ["yarn", name]
      : managerName(folder) === "pnpm"
        ? ["pnpm", "exec", name]
        : ["npx", name];
    return { ...started("node_modules", [node.path, found.bin(name)], env, place), words };
  }
  // Another copy would not find the packages that are missing with it.
  const isDeclared = folder.upwards().some(({ manifest }) => dependsOn(manifest, npm ?? name));
  const other = !isDeclared && ((await ofHook(wanted, env, place)) ?? onPath(name, env, place));
  if (other) return other;
  throw wanted.hook && !isDeclared ? missingHook(name) : new Missing(notInstalled(npm ?? name, folder));
}

/** Assay has found the program, so it keeps its own PATH. */
function withStated(env: Env, { PATH, PYTHONPATH, ...rest }: Env = {}): Env {
  const folders = PYTHONPATH && { PYTHONPATH: [PYTHONPATH, env.PYTHONPATH].filter(Boolean).join(delimiter) };
  return { ...env, ...rest, ...folders };
}

function onPath(name: string, env: Env, place: Place): Program | undefined {
  const path = findOnPath(name, place.folder.project.env);
  return path ? { ...started("PATH", [path], env, place), words: [name] } : undefined;
}

async function ofHook({ checker, hook }: Wanted, env: Env, place: Place): Promise<Program | undefined> {
  const found = await hookEnvironment(checker.name, hook, place);
  return (
    found &&
    started(
      "pre-commit's environment",
      [found.program],
      { ...withPath(env, [dirname(found.program)]), ...found.env },
      place,
    )
  );
}

const missingHook = (name: string): Missing =>
  new Missing(`${name} is not installed. Install it with: pre-commit install-hooks`);

async function pythonEnvironment({ tree, folder, limits }: Place): Promise<{ python?: string; env: Env }> {
  const python = await findEnvironment(tree.original(folder), limits);
  const env = python ? tree.pythonVariables(python, folder) : { ...folder.project.env, ...variablesFor(folder) };
  // Neither uv nor a checker's own imports may leave files in the project.
  return { python: python?.path, env: { ...env, UV_NO_SYNC: "1", PYTHONDONTWRITEBYTECODE: "1" } };
}

/** The command prefix, if one is set, comes before any search. */
async function pythonProgram(wanted: Wanted, place: Place): Promise<Program> {
  const { name } = wanted.checker;
  const { folder, tree } = place;
  const { env: inherited, cache } = folder.project;
  const { python, ...base } = await pythonEnvironment(place);
  const env = { ...withStated(base.env, wanted.env), PYRIGHT_PYTHON_IGNORE_WARNINGS: "1" };
  const using = (source: string, words: string[], more = {}): Program => ({
    ...started(source, words, { ...env, ...more }, place),
    python,
  });

  const prefix = commandPrefix(inherited);
  if (prefix?.length) return using("the command prefix", [...prefix, name]);
  const scriptsOf = (environment: string): string[] => ["bin", "Scripts"].map((each) => join(environment, each));
  const own = python && !prefix && findProgram(name, [dirname(python), ...scriptsOf(dirname(python))], inherited);
  const absent = python ? pluginsAbsent(wanted, python) : [];
  const hooked = !prefix && (!own || absent.length > 0) && (await ofHook(wanted, env, place));
  const note =
    absent.length > 0 ? `It ran without its hook's ${some(absent)}. pre-commit install-hooks adds that.` : undefined;
  if (own && !hooked) return { ...using("the Python environment", [own]), note };
  // A hook sees only the packages that it lists, and any other command sees the project's.
  if (hooked) return { ...hooked, python: wanted.hook ? undefined : python };
  const sessions = [".tox", ".nox"].map((each) => tree.original(folder).at(each));
  const inSessions = sessions.flatMap(({ path, entries }) =>
    entries.flatMap((each) => scriptsOf(join(path, each.name))),
  );
  const ofSession = !prefix && findProgram(name, inSessions, inherited);
  if (ofSession) return started("the environment of tox or nox", [ofSession], env, place);

  const fromPath = onPath(name, env, place);
  const uv = !prefix && folder.upwards().some((each) => each.has("uv.lock")) && findOnPath("uv", inherited);
  const forUv = python ? {} : { UV_PROJECT_ENVIRONMENT: cache.folder("empty-environment") };
  if (uv && fromPath) return using("uv run", [uv, "run", "--no-sync", name], forUv);
  if (fromPath) return { ...fromPath, python };
  const install =
    installCommand(name, python ?? "python", folder) + (wanted.hook ? " (or pre-commit install-hooks)" : "");
  throw new Missing(`${name} is neither in the project's environment nor on PATH. Install it with: ${install}`);
}

/** The packages that a hook adds to its checker, such as flake8's plugins, and that the project's environment lacks. */
function pluginsAbsent({ hook }: Wanted, python: string): string[] {
  const nameOf = (text: string): string => (/^[\w.-]+/.exec(text)?.[0] ?? "").replace(/[-_.]+/g, "-").toLowerCase();
  const installed = hook?.dependencies.length
    ? installRecords(python).map((path) => nameOf(basename(path).split("-")[0] ?? ""))
    : [];
  return (hook?.dependencies ?? []).map(nameOf).filter((name) => name && !installed.includes(name));
}

/** With the package's Python environment activated, and its `node_modules/.bin` on the path. */
async function ownProgram([name = "", ...lead]: string[], place: Place): Promise<Program> {
  const { folder, tree } = place;
  const { python, env: forPython } = await pythonEnvironment(place);
  const env = scriptEnvironment(folder, nodeIfAny(tree.original(folder)), forPython);
  const path = /[\\/]/.test(name) ? resolve(folder.path, name) : findOnPath(name, env);
  if (!path) throw new Refusal(`commands: ${name} is neither in the package's environment nor on PATH.`);
  return { ...started("the package's environment", [path, ...lead], env, place), words: [name, ...lead], python };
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
