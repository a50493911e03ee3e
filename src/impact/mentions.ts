// What a mention in an outline stands for. `Code` in protocol/uses.ts has the format.

import { basename, dirname } from "node:path";
import { ANY_NAME, LOADED, unit } from "./units.ts";

/** The name under which a file is imported. */
export function stemOf(file: string): string {
  const stem = basename(file).replace(/(?<=.)\.[^.]*$/, "");
  return stem === "__init__" || stem === "index" ? basename(dirname(file)) : stem;
}

/** Those of the files that a specifier may find. Its last part may be an ending, or part of the name. */
export const stemsOf = (specifier: string): string[] => [...new Set([stemOf(specifier), basename(specifier)])];

/** Code that mentions an attribute of this name, whether or not as a value. */
export const attribute = (name: string): string[] => [`.${name}`, `&.${name}`];

/** Code that looks up attributes by names that it works out. */
export const ANY_ATTRIBUTE = "<attributes>";

/** The tracer sees which. */
export const SOME_MODULE = "<modules>";

export const isCondition = (name: string): boolean => /^&?<(?!members>|modules>|attributes>|loaded>)/.test(name);

export function unitOfMention(file: string, mention: string): string {
  if (mention.startsWith(">")) return unit.imports(mention.slice(1));
  if (mention === "<members>") return unit.members(file);
  if ([ANY_NAME, ANY_ATTRIBUTE, LOADED].includes(mention) || /^[&@]?\./.test(mention)) return mention;
  return mention.startsWith("&") ? unit.name(file, mention.slice(1)) : unit.value(file, mention);
}
