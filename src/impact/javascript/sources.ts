// JavaScript sources as they are now. This is loaded only when one is to be parsed.

import { isBuiltin } from "node:module";
import { dirname, resolve } from "node:path";
import type { Outline } from "../../../protocol/uses.ts";
import { isFile, readText, realPath } from "../../system/files.ts";
import { isSource } from "../file-changes.ts";
import { type Edit, lackingIn, NOTHING } from "../source-changes.ts";
import { outlineOf } from "./outline.ts";

export { CompiledModule } from "./entered.ts";

const ENDINGS = ["js", "ts", "jsx", "tsx", "mjs", "mts", "cjs", "cts", "json"];
const MOST_INERT_MODULES = 50;
/** A bundle takes long to parse, and is not edited by function. */
const MOST_CHARACTERS = 2_000_000;

export class Sources {
  readonly outlines = new Map<string, Outline | null>();

  /** `earlier` has the outlines of the files that are unchanged. */
  constructor(private readonly earlier: ReadonlyMap<string, Outline>) {}

  isOnRecord(file: string): boolean {
    return this.earlier.has(file);
  }

  outline(file: string): Outline | null {
    if (!this.outlines.has(file)) {
      const text = this.earlier.has(file) || !isSource(file, "file") ? undefined : readText(file);
      const isParsed = text !== undefined && text.length <= MOST_CHARACTERS;
      this.outlines.set(file, isParsed ? outlineOf(file, text) : (this.earlier.get(file) ?? null));
    }
    return this.outlines.get(file) ?? null;
  }

  editOf(file: string, before: Outline): Edit {
    const outline = this.outline(file);
    const { statements } = outline ?? NOTHING;
    const moved = [...lackingIn(statements, before.statements), ...lackingIn(before.statements, statements)];
    const staying = before.statements.filter((each) => !moved.includes(each)).map(({ loads }) => loads);
    const inert: Edit["inert"] = new Map();
    for (const specifier of moved.flatMap(({ loads }) => loads ?? [])) {
      const modules = new Map<string, Outline>();
      if (this.addInert(file, specifier, { importer: file, staying, modules })) inert.set(specifier, modules);
    }
    return { outline, inert };
  }

  /** Whether an import only defines things, in modules that do not lead back to the importer. */
  private addInert(
    from: string,
    specifier: string,
    walk: { importer: string; staying: (string | undefined)[]; modules: Map<string, Outline> },
  ): boolean {
    if (!specifier.startsWith("."))
      return isBuiltin(specifier) || (from !== walk.importer && walk.staying.includes(specifier));
    const file = fileFor(from, specifier);
    if (file && walk.modules.has(file)) return true;
    const outline = file && file !== walk.importer && walk.modules.size < MOST_INERT_MODULES && this.outline(file);
    if (!outline) return false;
    walk.modules.set(file, outline);
    return outline.statements.every(
      ({ kind, loads }) => kind !== "effect" && (!loads || this.addInert(file, loads, walk)),
    );
  }
}

/** Nothing unless exactly one file fits a relative specifier, since runners differ in which they prefer. */
export function fileFor(importer: string, specifier: string): string | undefined {
  const path = resolve(dirname(importer), specifier);
  const guesses = ENDINGS.flatMap((ending) => [`${path}.${ending}`, resolve(path, `index.${ending}`)]);
  const found = [...new Set([path, path.replace(/js(x?)$/, "ts$1"), ...guesses])].filter(isFile);
  return found.length === 1 ? realPath(found[0] ?? "") : undefined;
}
