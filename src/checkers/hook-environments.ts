// The environments that pre-commit has installed for its hooks.

import { homedir } from "node:os";
import { join } from "node:path";
import { findPython } from "../project/python.ts";
import { capture } from "../system/capture.ts";
import { type Env, findProgram } from "../system/environment.ts";
import { attempt, entriesOf, isFile } from "../system/files.ts";
import type { Place } from "../trees/tree.ts";
import type { Hook } from "./checker.ts";
import { hookLines } from "./stated/pre-commit.ts";

/** Node 20 cannot read SQLite, and whoever has pre-commit has Python. */
const LIST = `import json, pathlib, sqlite3, sys
database = sqlite3.connect(pathlib.Path(sys.argv[1]).as_uri() + "?mode=ro", uri=True)
print(json.dumps(database.execute("SELECT repo, ref, path FROM repos").fetchall()))`;

type Row = [repo: string, ref: string, path: string];

/** The program in the environment of `hook`, or else of another of the project's hooks. */
export async function hookEnvironment(
  name: string,
  hook: Hook | undefined,
  { tree, folder: given, limits }: Place,
): Promise<{ program: string; env: Env } | undefined> {
  const folder = tree.original(given);
  const { env } = folder.project;
  const home = env.PRE_COMMIT_HOME || join(env.XDG_CACHE_HOME || join(attempt(homedir) ?? "", ".cache"), "pre-commit");
  const database = join(home, "db.db");
  const hooks = hook
    ? [hook]
    : folder
        .upwards()
        .flatMap(hookLines)
        .flatMap((line) => line.hook ?? []);
  if (hooks.length === 0 || !isFile(database)) return undefined;

  const rows = await folder.project.folder(home).memo(LIST, async (): Promise<Row[]> => {
    const python = await findPython(folder, limits).catch(() => undefined);
    const command = python && { program: python.path, args: ["-I", "-c", LIST, database], cwd: home, env };
    const printed = command ? (await capture(command, limits)).stdout : "";
    return attempt(() => JSON.parse(printed)) ?? [];
  });
  const environments = hooks
    .flatMap((each) => rows.filter((row) => isFor(row, each)))
    .flatMap(([, , path]) =>
      entriesOf(path).flatMap((each) => (/^(py|node)_env-/.test(each.name) ? join(path, each.name) : [])),
    );
  for (const environment of environments) {
    const program = findProgram(name, [join(environment, "bin"), join(environment, "Scripts")], env);
    if (program) return { program, env: { NODE_PATH: join(environment, "lib", "node_modules") } };
  }
  return undefined;
}

/** Older versions of pre-commit sort the dependencies. */
const isFor = ([stored, ref]: Row, { repo, rev, dependencies }: Hook): boolean =>
  ref === rev &&
  [dependencies, dependencies.toSorted()].some(
    (list) => stored === (list.length > 0 ? `${repo}:${list.join()}` : repo),
  );
