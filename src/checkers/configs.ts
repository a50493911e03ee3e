import { join } from "node:path";
import { entriesOf, readText } from "../system/files.ts";

export const PYTHON_FILES = /\.(pyi?|ipynb)$/;
export const SCRIPT_FILES = /\.([cm]?[jt]sx?|vue|svelte|astro)$/;

export const hasFile = (folder: string, name: RegExp): boolean =>
  entriesOf(folder).some((entry) => name.test(entry.name));

export const textOf = (folder: string, ...names: string[]): string =>
  names.map((name) => readText(join(folder, name)) ?? "").join("\n");
