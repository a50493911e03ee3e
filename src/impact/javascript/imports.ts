// Which of the modules on record an import leads to. It reads no file.

import { basename, dirname, join, resolve } from "node:path";
import type { Outline, Statement } from "../../../protocol/uses.ts";
import { groupBy } from "../../model/group-by.ts";
import { stemOf, stemsOf } from "../mentions.ts";
import { ANY_NAME, unit } from "../units.ts";

const NO_CODE = /\.(json|css|s[ac]ss|less|svg|png|jpe?g|gif|webp|txt|html|ya?ml|snap|map|node|wasm)$/;

/** Without endings, since a runner may pick `a.ts` or `a.browser.js` for `./a.js`, and a folder's index for the folder. */
function placeOf(path: string): string {
  const name = basename(path).replace(/(\.(browser|web|native|ios|android|node))?(\.[cm]?[jt]sx?)?$/, "");
  return name === "index" ? dirname(path) : join(dirname(path), name);
}

const placeFor = (importer: string, specifier: string): string => placeOf(resolve(dirname(importer), specifier));

const imported = new WeakMap<Outline, string[]>();

/**
 * Of the modules that one test file loaded, those whose exports may be read by code that has no outline: a library, a
 * runner that puts a mock in a module's place, or a component in another language.
 */
export function readUnseen(modules: string[], outlineOf: (path: string) => Outline | null | undefined): string[] {
  const found = new Set<string>();
  for (const path of modules) {
    const outline = outlineOf(path);
    if (!outline && !NO_CODE.test(path)) return modules;
    if (!outline) continue;
    const specifiers = () => outline.statements.flatMap(({ loads }) => loads ?? []);
    const places =
      imported.get(outline) ?? specifiers().flatMap((each) => (each[0] === "." ? placeFor(path, each) : stemsOf(each)));
    imported.set(outline, places);
    for (const place of places) found.add(place);
  }
  return modules.filter((path) => !found.has(placeOf(path)) && !found.has(stemOf(path)));
}

export class Imports {
  private readonly files: Map<string, string[]>;

  constructor(private readonly outlines: ReadonlyMap<string, Outline>) {
    this.files = groupBy([...outlines.keys()], placeOf);
  }

  /** The units for all the exports that an import or an `export *` takes. */
  allExports(importer: string, { from, loads, mentions }: Statement): string[] {
    // From CommonJS, the default export is all of them.
    const takesAll = (file: string): boolean => !(mentions.includes(".default") && this.outlines.get(file)?.hasDefault);
    const files = this.filesFor(importer, from ?? loads);
    return files?.filter(takesAll).map(unit.members) ?? [ANY_NAME];
  }

  /** The modules whose export of this name an alias takes. Nothing if it may be any module's. */
  exporters(importer: string, { from }: Statement, name: string): string[] | undefined {
    const files = this.filesFor(importer, from);
    const exportsIt = (file: string): boolean =>
      Boolean(this.outlines.get(file)?.statements.some(({ binds }) => binds.includes(name)));
    return files?.every(exportsIt) ? files : undefined;
  }

  /** Nothing where only the runner knows, as for a package or a path alias. */
  private filesFor(importer: string, specifier = ""): string[] | undefined {
    return specifier.startsWith(".") ? this.files.get(placeFor(importer, specifier)) : undefined;
  }
}
