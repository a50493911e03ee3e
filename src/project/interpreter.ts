// The `interpreter` argument and setting name a Python or a Node. Each language takes the one that is its own.
import { basename, join, resolve } from "node:path";
import { isFile } from "../system/files.ts";

const PYTHON_IN_FOLDER = ["bin/python", "Scripts/python.exe", "python.exe"];
const NODE_IN_FOLDER = ["bin/node", "node.exe"];

const firstIn = (folder: string, names: string[]): string | undefined =>
  names.map((name) => join(folder, name)).find(isFile);

export const pythonIn = (folder: string | undefined): string | undefined =>
  folder ? firstIn(folder, PYTHON_IN_FOLDER) : undefined;

export const nodeIn = (folder: string): string | undefined => firstIn(folder, NODE_IN_FOLDER);

/** A conda environment may hold both. */
export function languagesOf(interpreter: string, from: string): string[] {
  const path = resolve(from, interpreter);
  if (pythonIn(path)) return nodeIn(path) ? ["python", "javascript"] : ["python"];
  return nodeIn(path) || /^node(js)?[\d.-]*(\.exe)?$/i.test(basename(path)) ? ["javascript"] : ["python"];
}
