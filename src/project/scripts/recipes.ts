// Reads a Makefile or a justfile.

import type { Folder } from "../folder.ts";
import { type Labelled, unfolded, withoutDash } from "./task-text.ts";

/** The recipe of each wanted target, with those of the targets that it depends on. */
export function fromRecipes(
  folder: Folder,
  file: string,
  isWanted: (label: string) => boolean,
  unknown: string,
): Labelled[] {
  const isMake = file === "Makefile";
  // A conditional does not end a recipe.
  const joined = `${unfolded(folder.text(file))}\n`.replace(/^(ifn?(def|eq)|else|endif)\b.*/gm, "");
  const assigned = [...joined.matchAll(/^(export +)?(\w+) *([:?+]?)= *([^#\n]*)/gm)];
  const values = new Map([["CURDIR", "$$ASSAY_ROOT"]]);
  for (const [, , name = "", how, written = ""] of assigned) {
    const earlier = values.get(name);
    // A justfile has its values in quotes.
    const value = written.trim().replace(/^(["'])([^"']*)\1$/, isMake ? "$&" : "$2");
    const extended = how === "+" ? `${earlier ?? ""} ${value}` : value.replace(`$(${name})`, () => earlier ?? "");
    // Of several plain assignments, the later ones are mostly for another system.
    if (earlier === undefined || extended !== value) values.set(name, extended);
  }
  const hasIncludes = /^-?(include|import) /m.test(joined);
  const lookUp = (name: string): string =>
    values.get(name) ?? (/^python/i.test(name) ? "python" : hasIncludes ? unknown : "");
  const expand = (line: string, depth = 3): string =>
    line.replace(/(?<!\$)\$[({](\w+)[)}]|\{\{ *(\w+) *\}\}/g, (_, make, just) =>
      depth > 0 ? expand(lookUp(make ?? just), depth - 1) : "",
    );
  const targets = [...joined.matchAll(/^@?([\w./-]+)[^:=\n]*:(?!=)([^#\n]*).*\n((?:[ \t].*\n|#.*\n|\n)*)/gm)];
  const recipeOf = (name: string, depth = 3): string[] => {
    const rules = targets.filter((each) => each[1] === name);
    const [needs, recipe] = [rules.map((each) => each[2]).join(" "), rules.map((each) => each[3]).join("")];
    const before = depth > 0 ? (needs.match(/\S+/g) ?? []).flatMap((each) => recipeOf(each, depth - 1)) : [];
    return [...before, ...recipe.split("\n").map((line) => withoutDash(line.replace(/^\s*@*/, "")))];
  };
  const exported = assigned.filter((each) => each[1]).map(([, , name, , value]) => `export ${name}=${value}; `);
  const linesOf = (name: string): string[] =>
    recipeOf(name).map((line) => expand(exported.join("") + line).replaceAll("$$", "$"));
  const names = new Set(targets.map(([, name = ""]) => name));
  return [...names].filter(isWanted).map((name) => [name, linesOf(name)]);
}
