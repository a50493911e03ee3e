// Which of the JavaScript modules on record a specifier may stand for. It reads no file.

import { basename, dirname, join, resolve } from "node:path";
import { groupBy } from "../model/group-by.ts";

/** Without endings, since a runner may pick `a.ts` or `a.browser.js` for `./a.js`, and a folder's index for the folder. */
function placeOf(path: string): string {
  const name = basename(path).replace(/(?<=.)\..*/, "");
  return name === "index" ? dirname(path) : join(dirname(path), name);
}

export class Specifiers {
  private readonly files: Map<string, string[]>;

  constructor(files: string[]) {
    this.files = groupBy(files, placeOf);
  }

  /** Nothing where only the runner knows, as for a package or a path alias. */
  filesFor(importer: string, specifier: string): string[] | undefined {
    return specifier.startsWith(".") ? this.files.get(placeOf(resolve(dirname(importer), specifier))) : undefined;
  }
}
