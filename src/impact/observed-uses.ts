import { sep } from "node:path";
import { ANY_FILE, type RecordEvent, type Use } from "../../protocol/uses.ts";
import { isFile, isFolder, isInside, realPath } from "../system/files.ts";
import { reporterPath } from "../system/installation.ts";

const SYSTEM = /^\/(proc|sys|dev|etc|usr)\//;

/** Gathers what the reporters saw being used in one run. */
export class ObservedUses {
  readonly written = new Set<string>();
  private readonly byFile = new Map<string | undefined, Record<Use, Set<string>>>();
  private readonly realPaths = new Map<string, string>();
  private readonly own: string[];

  constructor(scratch: string) {
    this.own = [scratch, realPath(scratch), reporterPath(".")];
  }

  add({ file, path, how }: Extract<RecordEvent, { type: "used" }>): void {
    this.usesOf(file && this.real(file))
      [how].add(path)
      .add(this.real(path));
    if (how === "written") this.written.add(path).add(this.real(path));
  }

  /** Every file that was loaded or read. */
  all(): string[] {
    const paths = [...this.byFile.values()].flatMap(({ read, module, served }) => [...read, ...module, ...served]);
    return [...new Set(paths)].filter((path) => !path.endsWith(sep));
  }

  writtenBy(file: string): Set<string> {
    return this.usesOf(file).written;
  }

  /** Nothing for a test file that was not watched, as in a browser. */
  of(file: string): Set<string> | undefined {
    const { read, module } = this.usesOf(file);
    if (!read.has(file) && !module.has(file)) return undefined;
    const main = this.usesOf(undefined);
    const uses = new Set([...read, ...module].filter((path) => !this.isOwn(path)));
    // Vite never read it, so Node loaded it, and its imports went unseen.
    const isNative = (path: string): boolean => !main.served.has(path) && !main.read.has(path) && isFile(path);
    if ([...module].some((path) => uses.has(path) && isNative(path))) uses.add(ANY_FILE);
    return uses;
  }

  /** What Vite read without serving it as a module went into some other module, through a plugin. */
  shared(): string[] {
    const { read, served } = this.usesOf(undefined);
    const modules = new Set([...this.byFile.values()].flatMap(({ module }) => [...module]));
    return [...read, ...[...served].filter((path) => !modules.has(path))].filter((path) => !this.isOwn(path));
  }

  /** Whether a path that no snapshot covers is an input whose edits would go unnoticed. */
  isUnwatchedInput(path: string, top: string): boolean {
    if (path.endsWith(sep)) return !isInside(path, top) && !SYSTEM.test(path) && isFolder(path);
    return !this.written.has(path) && !SYSTEM.test(path) && !path.includes(`${sep}node_modules${sep}`) && isFile(path);
  }

  real(path: string): string {
    if (path === ANY_FILE) return path;
    const real = this.realPaths.get(path) ?? realPath(path).replace(/[\\/]$/, "") + (path.endsWith(sep) ? sep : "");
    this.realPaths.set(path, real);
    return real;
  }

  private isOwn(path: string): boolean {
    return this.own.some((folder) => path.startsWith(folder) && isInside(path, folder));
  }

  private usesOf(file: string | undefined) {
    const uses = this.byFile.get(file) ?? { read: new Set(), module: new Set(), served: new Set(), written: new Set() };
    this.byFile.set(file, uses);
    return uses;
  }
}
