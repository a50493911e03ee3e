import { join } from "node:path";
import { entriesOf, readText } from "../system/files.ts";

export const PYTHON_FILES = /\.(pyi?|ipynb)$/;
export const SCRIPT_FILES = /\.([cm]?[jt]sx?|vue|svelte|astro)$/;

export const hasFile = (folder: string, name: RegExp): boolean =>
  entriesOf(folder).some((entry) => name.test(entry.name));

/** Matched as text, so that a config that does not parse is still found and the checker can say what is wrong. */
export const hasToolTable = (folder: string, tool: string): boolean =>
  new RegExp(`^\\s*\\[+\\s*tool\\.${tool}\\b`, "m").test(readText(join(folder, "pyproject.toml")) ?? "");

export const textOf = (folder: string, ...names: string[]): string =>
  names.map((name) => readText(join(folder, name)) ?? "").join("\n");
