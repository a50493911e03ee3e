// Where a program is looked for, and under which names.
import { extname, isAbsolute } from "node:path";

/** What the search for a program depends on. */
export interface Host {
  platform: NodeJS.Platform;
  env: NodeJS.ProcessEnv;
}

/** PATHEXT also lists scripts, such as `.js`, that Windows would open with some other program. */
const WINDOWS_PROGRAMS = [".com", ".exe", ".bat", ".cmd"];

/** Relative entries are passed over, and so is the working folder, which Windows would try first. */
export function pathFolders({ platform, env }: Host): string[] {
  const folders =
    platform === "win32" ? windowsVariable("PATH", env).replaceAll('"', "").split(";") : (env.PATH ?? "").split(":");
  return folders.filter(isAbsolute);
}

/** On Windows a file with no ending is never the program: npm puts a POSIX script beside each `.cmd`. */
export function programNames(name: string, { platform, env }: Host): string[] {
  if (platform !== "win32" || WINDOWS_PROGRAMS.includes(extname(name).toLowerCase())) return [name];
  const listed = windowsVariable("PATHEXT", env).toLowerCase().split(";");
  const endings = listed.filter((ending) => WINDOWS_PROGRAMS.includes(ending));
  return (endings.length > 0 ? endings : WINDOWS_PROGRAMS).map((ending) => name + ending);
}

/** Names have no case there, but a copy of `process.env` keeps the one that each came in. Node passes on the first. */
function windowsVariable(name: string, env: NodeJS.ProcessEnv): string {
  const spellings = Object.keys(env).filter((each) => each.toUpperCase() === name);
  return env[spellings.sort()[0] ?? name] ?? "";
}
