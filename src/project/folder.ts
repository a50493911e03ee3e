import type { Dirent } from "node:fs";
import { basename, join, resolve } from "node:path";
import { entriesOf, readText, realPath, upwards } from "../system/files.ts";
import { GitIgnore } from "./git-ignore.ts";
import { isEnvironment, isForeign, isNamedAs } from "./ignore.ts";
import { type Manifest, parseManifest } from "./node-package.ts";
import type { Project } from "./project.ts";

const DEEPEST_PACKAGE = 4;

/** One folder of a project's index. It reads its listing and its files when first asked, and remembers them. */
export class Folder {
  private readonly known = new Map<unknown, unknown>();

  constructor(
    readonly path: string,
    readonly project: Project,
  ) {}

  /** Works a fact about this folder out once. */
  memo<Value>(key: unknown, compute: () => Value): Value {
    if (!this.known.has(key)) this.known.set(key, compute());
    return this.known.get(key) as Value;
  }

  /** As replies give it. */
  get shown(): string {
    return this.project.relative(this.path);
  }

  /** The top of its repository, or else of the root or allowed folder that holds it. */
  get top(): string {
    return this.memo("top", () => this.project.topOf(this.path));
  }

  /** That of its repository. */
  get gitIgnore(): GitIgnore {
    return this.project.folder(this.top).memo(GitIgnore, () => new GitIgnore(realPath(this.top)));
  }

  get entries(): Dirent[] {
    return this.memo("entries", () => entriesOf(this.path));
  }

  has(name: string | RegExp): boolean {
    return this.entries.some((entry) => (typeof name === "string" ? entry.name === name : name.test(entry.name)));
  }

  /** The text of its files, joined. A missing one is empty. */
  text(...names: string[]): string {
    return names.map((name) => this.memo(`text ${name}`, () => readText(join(this.path, name)) ?? "")).join("\n");
  }

  /** Matched as text, so that a config that does not parse is still found and the tool can say what is wrong. */
  hasToolTable(tool: string): boolean {
    return new RegExp(`^\\s*\\[+\\s*tool\\.${tool}\\b`, "m").test(this.text("pyproject.toml"));
  }

  /** Its package.json. */
  get manifest(): Manifest | undefined {
    return this.memo("manifest", () => parseManifest(this.text("package.json")));
  }

  get isNodePackage(): boolean {
    return this.has("package.json");
  }

  get isPackage(): boolean {
    return this.isNodePackage || this.has("pyproject.toml");
  }

  at(path: string): Folder {
    return this.project.folder(resolve(this.path, path));
  }

  /** This folder and those above it, as far as `top`. An empty one stands for the top of the file system. */
  upwards(top = this.top): Folder[] {
    return upwards(this.path, top).map((path) => this.project.folder(path));
  }

  /** The first answer of this folder or one above it. */
  nearest<Value>(ask: (folder: Folder) => Value | undefined | false, top = this.top): Value | undefined {
    return this.upwards(top).map(ask).find(Boolean) || undefined;
  }

  /** The subfolders that may hold the project's own files. */
  get children(): Folder[] {
    return this.memo("children", () =>
      isEnvironment(this.entries)
        ? []
        : this.entries.filter((each) => each.isDirectory() && !isForeign(each.name)).map(({ name }) => this.at(name)),
    );
  }

  get files(): string[] {
    return this.entries.filter((entry) => !entry.isDirectory()).map(({ name }) => join(this.path, name));
  }

  /** Its files and those of its children, down to `depth`, without the children that `skips` accepts. */
  *walk(depth = Infinity, skips: (folder: Folder) => boolean = () => false): Generator<string> {
    yield* this.files;
    if (depth > 0) for (const child of this.children) if (!skips(child)) yield* child.walk(depth - 1, skips);
  }

  /** The outermost folders below this one that `isPackage` accepts. Examples and fixtures are not the project's own. */
  innerPackages(isPackage: (folder: Folder) => boolean, depth = DEEPEST_PACKAGE): Folder[] {
    if (depth === 0) return [];
    return this.children
      .filter(({ path }) => !isNamedAs(basename(path), "tests", "side", "demos"))
      .flatMap((child) => (isPackage(child) ? child : child.innerPackages(isPackage, depth - 1)));
  }
}
