// The `interpreter` argument and setting name a Python or a Node. Each language takes the one that is its own.

import { basename, join, resolve } from "node:path";
import { Refusal } from "../model/refusal.ts";
import { isFile } from "../system/files.ts";
import type { Folder } from "./folder.ts";
import { type Settings, settingsFor } from "./settings.ts";

export interface Interpreter {
  path: string;
  /** Why this one. */
  reason: string;
  /** Known for a Node. */
  version?: string;
  /** What to say if the project asks for another version. */
  mismatch?: string;
  /** PATH finds it already, so its folder need not come first there. */
  isOnPath?: boolean;
}

/** As `interpreter`, it asks for the Node that came with Assay's wheel. */
export const BUNDLED_NODE = "bundled-node";

const PYTHON_IN_FOLDER = ["bin/python", "Scripts/python.exe", "python.exe"];
const NODE_IN_FOLDER = ["bin/node", "node.exe"];

const firstIn = (folder: string, names: string[]): string | undefined =>
  names.map((name) => join(folder, name)).find(isFile);

export const pythonIn = (folder: string | undefined): string | undefined =>
  folder ? firstIn(folder, PYTHON_IN_FOLDER) : undefined;

export const nodeIn = (folder: string): string | undefined => firstIn(folder, NODE_IN_FOLDER);

/** A conda environment may hold both. */
export function languagesOf(interpreter: string, from: string): string[] {
  if (interpreter === BUNDLED_NODE) return ["javascript"];
  const path = resolve(from, interpreter);
  if (pythonIn(path)) return nodeIn(path) ? ["python", "javascript"] : ["python"];
  return nodeIn(path) || /^node(js)?[\d.-]*(\.exe)?$/i.test(basename(path)) ? ["javascript"] : ["python"];
}

/** The interpreter for a language that the call names, or else the nearest setting. */
export function namedInterpreter(
  language: string,
  folder: Folder,
  given = folder.project.interpreter,
): { name: string; from: string; reason: string; refusal(why: string): Refusal } | undefined {
  const asked = { interpreter: given, folder: folder.project.root, place: undefined };
  const fits = ({ interpreter, folder: from }: Pick<Settings, "interpreter" | "folder">): boolean =>
    interpreter !== undefined && languagesOf(interpreter, from).includes(language);
  const { interpreter: name, folder: from = "", place } = (fits(asked) ? asked : settingsFor(folder).find(fits)) ?? {};
  if (name === undefined) return undefined;
  const refusal = (why: string): Refusal => new Refusal(`${place ? `${place}: ` : ""}interpreter: "${name}" ${why}`);
  return { name, from, reason: place ?? "the interpreter argument", refusal };
}
