// Reads and changes a set of environment variables. Only the fronts take them from `process.env`.
import { delimiter, isAbsolute, join } from "node:path";
import pathKey from "path-key";
import which from "which";

export type Env = NodeJS.ProcessEnv;

/** A setting under Assay's name or python-mcp's. */
export function setting(name: string, env: Env): { variable: string; value: string } | undefined {
  const variable = [`ASSAY_${name}`, `PYTHON_MCP_${name}`].find((each) => env[each] !== undefined);
  return variable ? { variable, value: env[variable] ?? "" } : undefined;
}

export function withPath(env: Env, folders: readonly string[]): Env {
  const key = pathKey({ env });
  return { ...env, [key]: [...folders, env[key]].filter(Boolean).join(delimiter) };
}

/** The program in the first of `folders` that has it. Given a bare name, Windows would try the working folder first. */
export function findProgram(program: string, folders: readonly string[], env: Env): string | undefined {
  // PATHEXT also lists scripts, such as `.js`, that Windows would open with some other program.
  const pathExt = env.PATHEXT?.match(/\.(com|exe|bat|cmd)\b/gi)?.join(delimiter);
  for (const folder of folders.filter(isAbsolute)) {
    const found = which.sync(join(folder, program), { nothrow: true, pathExt });
    if (found) return found;
  }
  return undefined;
}

export const findOnPath = (program: string, env: Env): string | undefined =>
  findProgram(program, (env[pathKey({ env })] ?? "").replaceAll('"', "").split(delimiter), env);
