import { basename, dirname, isAbsolute, join, resolve } from "node:path";
import { Refusal } from "../model/refusal.ts";
import { capture, type Limits } from "../system/capture.ts";
import { type Env, findOnPath, withPath } from "../system/environment.ts";
import { isFile, isFolder, readText, realPath } from "../system/files.ts";
import type { Folder } from "./folder.ts";
import { isEnvironment } from "./ignore.ts";
import { type Interpreter, namedInterpreter, pythonIn } from "./interpreter.ts";
import type { Project } from "./project.ts";
import { variablesFor } from "./settings.ts";

interface Manager {
  program: string;
  manages(folder: Folder): boolean;
  /** Arguments that make it print the project's interpreter or environment, and create nothing. */
  ask?: string[];
  addPackage: string;
}

const MANAGERS: Manager[] = [
  { program: "uv", manages: (folder) => folder.has("uv.lock"), addPackage: "uv add --dev" },
  {
    program: "poetry",
    manages: (folder) => folder.has("poetry.lock") || folder.hasToolTable("poetry"),
    ask: ["env", "info", "--path"],
    addPackage: "poetry add --group dev",
  },
  {
    program: "pdm",
    manages: (folder) => folder.has("pdm.lock") || folder.has(".pdm-python"),
    addPackage: "pdm add -d",
  },
  { program: "pipenv", manages: (folder) => folder.has("Pipfile"), ask: ["--py"], addPackage: "pipenv install --dev" },
];

/** Asking a manager or probing an interpreter can take longer than the tests. */
const remembered = new Map<string, Interpreter>();

export const findPython = async (folder: Folder, limits: Limits, given?: string): Promise<Interpreter> =>
  (await findEnvironment(folder, limits, given)) ?? pythonOnPath(folder, limits);

/** The Python that the call or a setting names, the project's own environment, or the active one. */
export async function findEnvironment(
  folder: Folder,
  limits: Limits,
  given?: string,
): Promise<Interpreter | undefined> {
  const { env } = folder.project;
  const named = namedInterpreter("python", folder, given);
  if (named) {
    const { name, from, reason, refusal } = named;
    const path = pythonAt(resolve(from, name)) ?? (basename(name) === name ? findOnPath(name, env) : undefined);
    if (path) return { path, reason };
    throw refusal("was not found. Give a Python executable or an environment's folder.");
  }
  for (const each of folder.upwards()) {
    const found = localEnvironment(each) ?? (await managedEnvironment(each, limits));
    if (found) return found;
  }
  for (const variable of ["VIRTUAL_ENV", "CONDA_PREFIX"]) {
    const path = pythonIn(env[variable]);
    if (path) return { path, reason: `$${variable}` };
  }
  return undefined;
}

const pythonAt = (path: string): string | undefined =>
  isFolder(path) ? pythonIn(path) : isFile(path) ? path : undefined;

const environmentsIn = (folder: Folder): Folder[] => [".venv", "venv", "env"].map((name) => folder.at(name));

export const brokenEnvironmentsIn = (folder: Folder): Folder[] =>
  environmentsIn(folder).filter((each) => each.has("pyvenv.cfg") && !pythonIn(each.path));

export function localEnvironment(folder: Folder): Interpreter | undefined {
  const path = environmentsIn(folder)
    .map((each) => pythonIn(each.path))
    .find(Boolean);
  return path ? { path, reason: "the project's environment" } : undefined;
}

async function managedEnvironment(folder: Folder, limits: Limits): Promise<Interpreter | undefined> {
  const manager = MANAGERS.find((each) => each.manages(folder));
  if (!manager) return undefined;
  const known = remembered.get(folder.path);
  if (known && isFile(known.path)) return known;

  const { env } = folder.project;
  const program = manager.ask && findOnPath(manager.program, env);
  const command = program && manager.ask && { program, args: manager.ask, cwd: folder.path, env };
  const recorded = manager.program === "uv" ? env.UV_PROJECT_ENVIRONMENT : folder.text(".pdm-python");
  const answer = (command ? (await capture(command, limits)).stdout : recorded)?.trim().split("\n").at(-1);
  const path = answer && pythonAt(resolve(folder.path, answer));
  if (!path) return undefined;
  const python = { path, reason: `${manager.program}'s environment` };
  if (command) remembered.set(folder.path, python);
  return python;
}

/** `python`, unless only `python3` has pytest. */
async function pythonOnPath(folder: Folder, limits: Limits): Promise<Interpreter> {
  const [first, second] = ["python", "python3"].flatMap((name) => findOnPath(name, folder.project.env) ?? []);
  if (!first) throw new Refusal("No Python was found. Create .venv in the project, or pass interpreter.");
  const reason = "first on PATH; the project has no environment";
  if (!second || realPath(first) === realPath(second)) return { path: first, reason };
  const known = remembered.get(`PATH ${folder.path}`);
  if (known) return known;
  for (const path of [first, second]) {
    if (!(await canImport("pytest", path, folder, limits))) continue;
    remembered.set(`PATH ${folder.path}`, { path, reason });
    return { path, reason };
  }
  return { path: second, reason };
}

export async function canImport(module: string, program: string, folder: Folder, limits: Limits): Promise<boolean> {
  const args = ["-c", "import importlib.util as u, sys; sys.exit(not u.find_spec(sys.argv[1]))", module];
  const env = { ...folder.project.env, ...variablesFor(folder) };
  return (await capture({ program, args, cwd: folder.path, env }, limits)).exitCode === 0;
}

/** What `conda activate` puts on the path on Windows, where python.exe is at the top of the environment. */
const CONDA_FOLDERS = [".", "Library/mingw-w64/bin", "Library/usr/bin", "Library/bin", "Scripts", "bin"];

/** The variables for a process in `folder`, with this Python's environment activated so that tests find its scripts. */
export function activated({ path }: Interpreter, folder: Folder): Env {
  const [scripts, prefix] = [folder.at(dirname(path)), folder.at(dirname(dirname(path)))];
  const atTop = scripts.has("conda-meta") && CONDA_FOLDERS.map((each) => join(scripts.path, each));
  const env = withPath(folder.project.env, atTop || (isEnvironment(prefix.entries) ? [scripts.path] : []));
  return { ...env, ...(prefix.has("pyvenv.cfg") && { VIRTUAL_ENV: prefix.path }), ...variablesFor(folder) };
}

/** The command that installs a package the way this project does. */
export function installCommand(name: string, python: string, folder: Folder): string {
  const manager = MANAGERS.find((each) => folder.upwards().some(each.manages));
  if (manager) return `${manager.addPackage} ${name}`;
  const shown = shownPython(python, folder.project);
  // `uv venv` leaves pip out.
  const isByUv = isAbsolute(python) && /^uv = /m.test(readText(join(python, "../../pyvenv.cfg")) ?? "");
  return isByUv ? `uv pip install --python ${shown} ${name}` : `${shown} -m pip install ${name}`;
}

export const shownPython = (path: string, project: Project): string =>
  isAbsolute(path) && project.areaOf(path) ? project.relative(path) : path;
