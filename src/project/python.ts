import { existsSync } from "node:fs";
import { basename, delimiter, dirname, isAbsolute, join, resolve } from "node:path";
import { Refusal } from "../model/refusal.ts";
import { capture, type Limits } from "../system/capture.ts";
import { findOnPath, isFile, isFolder, moved, readText, realPath, upwards } from "../system/files.ts";
import { withPath } from "./environment.ts";
import { importingFromCopy } from "./installed-python.ts";
import { languagesOf, pythonIn } from "./interpreter.ts";
import { hasToolTable } from "./pyproject.ts";
import { settingsFor, variablesFor } from "./settings.ts";
import type { Workspace } from "./workspace.ts";

export interface Python {
  path: string;
  /** Why this one. */
  reason: string;
}

interface Manager {
  program: string;
  manages(folder: string): boolean;
  /** Arguments that make it print the project's interpreter or environment, and create nothing. */
  ask?: string[];
  addPackage: string;
}

const has = (folder: string, name: string): boolean => existsSync(join(folder, name));

const MANAGERS: Manager[] = [
  { program: "uv", manages: (folder) => has(folder, "uv.lock"), addPackage: "uv add --dev" },
  {
    program: "poetry",
    manages: (folder) => has(folder, "poetry.lock") || hasToolTable(folder, "poetry"),
    ask: ["env", "info", "--path"],
    addPackage: "poetry add --group dev",
  },
  {
    program: "pdm",
    manages: (folder) => has(folder, "pdm.lock") || has(folder, ".pdm-python"),
    addPackage: "pdm add -d",
  },
  { program: "pipenv", manages: (folder) => has(folder, "Pipfile"), ask: ["--py"], addPackage: "pipenv install --dev" },
];

/** Asking a manager or probing an interpreter can take longer than the tests. */
const remembered = new Map<string, Python>();

export async function findPython(
  folder: string,
  given: string | undefined,
  workspace: Workspace,
  limits: Limits,
): Promise<Python> {
  const { original } = workspace;
  if (original) return findPython(moved(folder, original.copy, original.top), given, original.workspace, limits);
  if (isPython(given, workspace.root)) return givenPython(given, workspace);
  return (await findEnvironment(folder, workspace, limits)) ?? pythonOnPath(folder, limits);
}

/** The project's own environment, or the active one. */
export async function findEnvironment(
  folder: string,
  workspace: Workspace,
  limits: Limits,
): Promise<Python | undefined> {
  const { original } = workspace;
  if (original) return findEnvironment(moved(folder, original.copy, original.top), original.workspace, limits);
  if (isPython(workspace.interpreter, workspace.root)) return givenPython(workspace.interpreter, workspace);
  const set = settingsFor(folder, workspace).find((each) => isPython(each.interpreter, each.folder));
  if (set?.interpreter) return namedPython(set.interpreter, set.folder, set.place, `${set.place}: `);
  const folders = upwards(folder, workspace.topOf(folder));
  for (const each of folders) {
    const found = localEnvironment(each) ?? (await managedEnvironment(each, limits));
    if (found) return found;
  }
  for (const variable of ["VIRTUAL_ENV", "CONDA_PREFIX"]) {
    const path = pythonIn(process.env[variable]);
    if (path) return { path, reason: `$${variable}` };
  }
  return undefined;
}

const isPython = (interpreter: string | undefined, from: string): interpreter is string =>
  interpreter !== undefined && languagesOf(interpreter, from).includes("python");

const pythonAt = (path: string): string | undefined =>
  isFolder(path) ? pythonIn(path) : isFile(path) ? path : undefined;

const givenPython = (given: string, { root }: Workspace): Python =>
  namedPython(given, root, "the interpreter argument");

function namedPython(given: string, from: string, reason: string, place = ""): Python {
  const path = pythonAt(resolve(from, given)) ?? (basename(given) === given ? findOnPath(given) : undefined);
  if (path) return { path, reason };
  throw new Refusal(
    `${place}interpreter: "${given}" was not found. Give a Python executable or an environment's folder.`,
  );
}

const ENVIRONMENTS = [".venv", "venv", "env"];

export const brokenEnvironmentsIn = (folder: string): string[] =>
  ENVIRONMENTS.map((name) => join(folder, name)).filter((each) => has(each, "pyvenv.cfg") && !pythonIn(each));

function localEnvironment(folder: string): Python | undefined {
  const path = ENVIRONMENTS.map((name) => pythonIn(join(folder, name))).find(Boolean);
  return path ? { path, reason: "the project's environment" } : undefined;
}

async function managedEnvironment(folder: string, limits: Limits): Promise<Python | undefined> {
  const manager = MANAGERS.find((each) => each.manages(folder));
  if (!manager) return undefined;
  const known = remembered.get(folder);
  if (known && isFile(known.path)) return known;

  const program = manager.ask && findOnPath(manager.program);
  const command = program && manager.ask && { program, args: manager.ask, cwd: folder, env: process.env };
  const recorded =
    manager.program === "uv" ? process.env.UV_PROJECT_ENVIRONMENT : readText(join(folder, ".pdm-python"));
  const answer = (command ? (await capture(command, limits)).stdout : recorded)?.trim().split("\n").at(-1);
  const path = answer && pythonAt(resolve(folder, answer));
  if (!path) return undefined;
  const python = { path, reason: `${manager.program}'s environment` };
  if (command) remembered.set(folder, python);
  return python;
}

/** `python`, unless only `python3` has pytest. */
async function pythonOnPath(cwd: string, limits: Limits): Promise<Python> {
  const [first, second] = ["python", "python3"].flatMap((name) => findOnPath(name) ?? []);
  if (!first) throw new Refusal("No Python was found. Create .venv in the project, or pass interpreter.");
  const reason = "first on PATH; the project has no environment";
  const sameProgram = !second || realPath(first) === realPath(second);
  if (sameProgram) return { path: first, reason };
  const known = remembered.get(`PATH ${cwd}`);
  if (known) return known;
  const probe = ["-c", "import importlib.util as u, sys; sys.exit(not u.find_spec('pytest'))"];
  for (const path of [first, second]) {
    if ((await capture({ program: path, args: probe, cwd, env: process.env }, limits)).exitCode !== 0) continue;
    remembered.set(`PATH ${cwd}`, { path, reason });
    return { path, reason };
  }
  return { path: second, reason };
}

/** The environment with this Python's own activated, so that tests find its console scripts. */
export function activated(python: Python, folder: string, workspace: Workspace): NodeJS.ProcessEnv {
  const { original } = workspace;
  const env = { ...withOwnScripts(python), ...variablesFor(folder, workspace) };
  return original ? importingFromCopy(env, python.path, original) : env;
}

/** What `conda activate` puts on the path on Windows, where python.exe is at the top of the environment. */
const CONDA_FOLDERS = [".", "Library/mingw-w64/bin", "Library/usr/bin", "Library/bin", "Scripts", "bin"];

function withOwnScripts({ path }: Python): NodeJS.ProcessEnv {
  const scripts = dirname(path);
  if (has(scripts, "conda-meta")) return withPath(CONDA_FOLDERS.map((each) => join(scripts, each)).join(delimiter));
  const environment = dirname(scripts);
  const isVirtual = has(environment, "pyvenv.cfg");
  if (!isVirtual && !has(environment, "conda-meta")) return { ...process.env };
  return { ...withPath(scripts), ...(isVirtual && { VIRTUAL_ENV: environment }) };
}

/** The command that installs a package the way this project does. */
export function installCommand(name: string, python: Python, folder: string, workspace: Workspace): string {
  const folders = upwards(folder, workspace.topOf(folder));
  const manager = MANAGERS.find((each) => folders.some(each.manages));
  if (manager) return `${manager.addPackage} ${name}`;
  const shown = shownPython(python, workspace);
  // `uv venv` leaves pip out.
  const isByUv = isAbsolute(python.path) && /^uv = /m.test(readText(join(python.path, "../../pyvenv.cfg")) ?? "");
  return isByUv ? `uv pip install --python ${shown} ${name}` : `${shown} -m pip install ${name}`;
}

export const shownPython = ({ path }: Python, workspace: Workspace): string =>
  isAbsolute(path) && workspace.areaOf(path) ? workspace.relative(path) : path;
