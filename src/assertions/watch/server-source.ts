import { homedir, tmpdir } from "node:os";
import { basename, delimiter, dirname, join, resolve, sep } from "node:path";
import { isEnvironment, isNamedAs } from "../../project/ignore.ts";
import type { Env } from "../../system/environment.ts";
import { attempt, entriesOf, isFile, isFolder, isInside, readJson, realPath, upwards } from "../../system/files.ts";
import { expanded } from "../client/server-settings.ts";
import type { Server } from "../format/assertion.ts";

const MANIFESTS = ["package.json", "deno.json", "pyproject.toml", "setup.py", "go.mod", "Cargo.toml", "Gemfile"];
const SCRIPT = /\.([cm]?[jt]sx?|py|rb|php|sh|go)$/;
const SCRIPT_RUNNER = /^(npm|pnpm|yarn|bun)(\.\w+)?$/;

/** Where a server's code is. */
export interface Source {
  /** The project's folder. It is absent for a file that belongs to none. */
  folder?: string;
  /** The file that the command runs, which may not be built yet. */
  entry?: string;
}

export const isScript = (path: string): boolean => SCRIPT.test(path);

/** What a server's command line tells of its source. Nothing for a server that is reached over HTTP. */
export function sourcesOf(server: Server, cwd: string, env: Env): Source[] {
  const { command, args = [], transport } = server;
  if (!command || transport === "http" || transport === "sse") return [];
  // `--import=./a.js` names a file, and so does `fastmcp run server.py:app`.
  const given = args.map((word) => word.replace(/^--[\w-]+=/, "").replace(/(?<=\.py):\w+$/, ""));
  // As in `uv --directory DIR`, `npm --prefix DIR` and `node DIR`.
  const named = given.flatMap((word) => (word ? resolve(cwd, word) : [])).find(hasManifest);
  const base = named ?? cwd;
  const words = [...given, ...(SCRIPT_RUNNER.test(basename(command)) ? scriptWords(given, base) : [])];
  const { PYTHONPATH = "" } = { ...env, ...expanded(server.env, env) };
  const importPath = [base, join(base, "src"), ...PYTHONPATH.split(delimiter).map((each) => resolve(base, each))];

  const entries = words.flatMap((word, at) => {
    if (words[at - 1] === "-m") return moduleFile(word, importPath) ?? [];
    if (!isScript(word) || word.includes("{{")) return [];
    return [resolve(base, word), resolve(cwd, word)].find(isFile) ?? resolve(base, word);
  });
  // With a script to run, the command is only its interpreter.
  if (entries.length === 0 && basename(command) !== command) entries.push(resolve(cwd, command));
  const sources = entries
    .map(realPath)
    .filter((entry) => !isInstalled(entry))
    .map((entry): Source => {
      const beside = isScript(entry) && !isShared(dirname(entry)) ? dirname(entry) : undefined;
      return { entry, folder: projectOf(dirname(entry)) ?? beside };
    });
  const folder = sources.some((each) => each.folder) ? undefined : projectOf(base);
  return folder ? [...sources, { folder }] : sources;
}

/** The words of the package scripts that these words name. */
function scriptWords(words: readonly string[], folder: string): string[] {
  const { scripts } = readJson<{ scripts?: Record<string, unknown> }>(join(folder, "package.json")) ?? {};
  const script = words.map((word) => scripts?.[word]).find((each) => typeof each === "string");
  // A script that builds before it starts writes its own entry in every run.
  return script && !/[&;|]/.test(script) ? script.split(/[\s"']+/) : [];
}

/** A file at the top of the module's package, so that the whole package is beside it. */
function moduleFile(module: string, importPath: readonly string[]): string | undefined {
  const [top = ""] = module.split(".");
  const candidates = importPath.flatMap((folder) => [
    join(folder, `${top}.py`),
    ...(isFolder(join(folder, top)) ? [join(folder, top, "__init__.py")] : []),
  ]);
  return candidates.find((path) => isFile(path) || basename(path) === "__init__.py");
}

const hasManifest = (folder: string): boolean => MANIFESTS.some((name) => isFile(join(folder, name)));

const projectOf = (folder: string): string | undefined =>
  upwards(folder).find((each) => hasManifest(each) && !isShared(each));

/** Such a folder holds a server by chance, among much else that changes. */
const isShared = (folder: string): boolean =>
  [attempt(homedir), tmpdir()].some((each) => each && isInside(realPath(each), folder));

const isInstalled = (file: string): boolean =>
  file.split(sep).some((name) => isNamedAs(name, "installed")) || isEnvironment(entriesOf(dirname(dirname(file))));
