// Watches which files a process reads and writes.
import childProcess from "node:child_process";
import fs from "node:fs";
import { syncBuiltinESMExports } from "node:module";
import nodePath from "node:path";
import { fileURLToPath } from "node:url";
import threads from "node:worker_threads";
import { realPathOf } from "../../protocol/real-fs.ts";
import { ANY_FILE, type Use } from "../../protocol/uses.ts";

type Callable = (...args: unknown[]) => unknown;

// Bound now, because tests patch these.
const { resolve, sep } = nodePath;
const { cwd } = process;

const PACKAGE = /^.*[\\/]node_modules[\\/](@[^\\/]*[\\/])?[^\\/]*/;
const installedPackages = new Map<string, boolean>();

/** A package that is only linked into node_modules, as a workspace's are, is the project's own. */
export function isInstalled(path: string): boolean {
  const folder = PACKAGE.exec(path)?.[0];
  if (!folder) return false;
  if (!installedPackages.has(folder)) installedPackages.set(folder, !isLinkedIn(folder));
  return Boolean(installedPackages.get(folder));
}

function isLinkedIn(folder: string): boolean {
  try {
    return !/[\\/]node_modules([\\/]|$)/.test(realPathOf(folder));
  } catch {
    return false;
  }
}

const RUNNER_ITSELF =
  /node_modules[\\/](jest-(worker|haste-map|changed-files)|fb-watchman|vitest|vite|tinypool|esbuild|rollup|rolldown)[\\/]/;
const STARTER = /^node:|node_modules[\\/](tinyexec|execa|cross-spawn)[\\/]/;
const FILE_FINDER = /node_modules[\\/](jest-haste-map|vitest|vite|fdir|tinyglobby|@nodelib|fast-glob)[\\/]/;

/** Calls `before` ahead of each named function and its Sync twin. A proxy keeps their properties. */
export function watch(owner: object, names: string[], before: (args: unknown[]) => void): void {
  const functions = owner as Record<string, Callable | undefined>;
  for (const name of names.flatMap((each) => [each, `${each}Sync`])) {
    const original = functions[name];
    if (!original) continue;
    functions[name] = new Proxy(original, {
      apply(target, self, args) {
        before(args);
        return Reflect.apply(target, self, args);
      },
      construct(target, args, derived) {
        before(args);
        return Reflect.construct(target, args, derived);
      },
    });
  }
}

interface Caller {
  file: string;
  name?: string | null;
}

/** The nearest first, without this reporter and the wrappers of `fs`. */
export function callers(): Caller[] {
  const { prepareStackTrace, stackTraceLimit } = Error;
  Error.stackTraceLimit = 20;
  Error.prepareStackTrace = (_, sites) =>
    sites.map((site): Caller => ({ file: site.getFileName() ?? "", name: site.getFunctionName() }));
  const found: unknown = new Error().stack;
  Object.assign(Error, { prepareStackTrace, stackTraceLimit });
  const isOther = ({ file }: Caller): boolean => Boolean(file) && file !== __filename && !file.includes("graceful-fs");
  return Array.isArray(found) ? found.filter(isOther) : [];
}

/** The nearest outside Node. */
export const caller = (): Caller => callers().find(({ file }) => !file.startsWith("node:")) ?? { file: "" };

/** Whether this is the runner starting its workers, or looking for files. */
export const isRunnersOwn = (path: string, how: Use): boolean =>
  path === ANY_FILE
    ? RUNNER_ITSELF.test(callers().find(({ file }) => !STARTER.test(file))?.file ?? "")
    : how === "list" && FILE_FINDER.test(caller().file);

/** Outside a test, tools look for modules and configs all over the project. Only the project's own code counts. */
export function isToolsSearch(how: Use): boolean {
  const from = how === "stat" ? caller().file : undefined;
  return from !== undefined && (!from || from.includes("node_modules"));
}

export function pathOf(given: unknown): string | undefined {
  if (typeof given === "number" || !given) return undefined;
  try {
    const text = String(given);
    return text.startsWith("file:") ? fileURLToPath(text) : resolve(cwd(), text);
  } catch {
    return undefined;
  }
}

export function traceFiles(onUse: (path: string, how: Use) => void): void {
  const note = (given: unknown, how: Use): void => {
    const path = pathOf(given);
    if (path && !isInstalled(how === "list" ? path + sep : path)) onUse(path, how);
  };
  const opened = ([path, flags = "r"]: unknown[]): void => {
    const writes = typeof flags === "number" ? (flags & 3) !== 0 : typeof flags === "string" && /[wa+]/.test(flags);
    if (writes) note(path, "written");
    if (!writes || typeof flags === "number" || /[r+]/.test(String(flags))) note(path, "read");
  };
  for (const owner of [fs, fs.promises]) {
    watch(owner, ["readFile", "createReadStream", "openAsBlob", "copyFile"], ([path]) => note(path, "read"));
    watch(owner, ["readdir", "opendir"], ([path, options]) =>
      Object(options).recursive ? onUse(ANY_FILE, "read") : note(path, "list"),
    );
    watch(owner, ["exists", "stat", "lstat", "access", "readlink"], ([path]) => note(path, "stat"));
    watch(owner, ["mkdir", "unlink", "rm", "rmdir"], ([path]) => note(path, "written"));
    watch(owner, ["open"], opened);
    watch(owner, ["writeFile", "appendFile", "createWriteStream"], ([path]) => note(path, "written"));
    watch(owner, ["rename", "copyFile"], ([, path]) => note(path, "written"));
    watch(owner, ["cp", "glob", "link"], () => onUse(ANY_FILE, "read"));
  }
  const started = (): void => onUse(ANY_FILE, "read");
  watch(childProcess.ChildProcess.prototype, ["spawn"], started);
  watch(childProcess, ["spawnSync", "execSync", "execFileSync"], started);
  watch(threads, ["Worker"], started);
  syncBuiltinESMExports();
}
