import { readdirSync, readFileSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { messageOf, Refusal } from "../model/refusal.ts";
import { isNamedAs } from "../project/ignore.ts";
import { decodeText, isFolder, realPath, statOf } from "../system/files.ts";
import { type Assertion, assertionShape } from "./format/assertion.ts";
import { FormatError, parseTree, type Tree } from "./format/yaml-tree.ts";
import { inByteOrder } from "./stored-json.ts";

const MOST_BYTES = 1024 * 1024;
const YAML_FILE = /\.ya?ml$/i;

/** A file of a suite. One that cannot be read has a fault in place of its assertion, and fails by itself. */
export type Case = { file: string; name: string; title?: string; line: number } & (
  | { assertion: Assertion; fault?: undefined }
  | { assertion?: undefined; fault: string }
);

/** The YAML files of a suite at any depth, in byte order, without those in its fixture. */
export function suiteFiles(suite: string, fixture?: string): string[] {
  if (!statOf(suite)) throw new Refusal(`the suite ${suite} does not exist`);
  const seen = new Set(fixture && resolve(fixture) !== resolve(suite) ? [realPath(fixture)] : []);
  const walk = (path: string): string[] => {
    if (!isFolder(path)) return YAML_FILE.test(path) ? [path] : [];
    if (seen.has(realPath(path))) return [];
    seen.add(realPath(path));
    const names = readdirSync(path).filter((name) => !isNamedAs(name, "state", "installed"));
    return names.sort(inByteOrder).flatMap((name) => walk(join(path, name)));
  };
  const files = walk(suite);
  if (files.length === 0) throw new Refusal(`the suite ${suite} has no .yaml or .yml file`);
  return files;
}

export function loadCase(file: string): Case {
  let tree: Tree | undefined;
  const common = (): { file: string; name: string; title?: string } => {
    const named = tree?.kind === "map" ? tree.entries.get("name")?.tree : undefined;
    const title = (named?.kind === "scalar" && named.value !== null && named.spelling) || undefined;
    return { file, name: title ?? basename(file), title };
  };
  try {
    tree = parseTree(readSource(file));
    const block = tree.kind === "map" ? [...tree.entries].find(([key]) => /^(assert|trajectory)/.test(key)) : undefined;
    return { ...common(), line: block?.[1].line ?? 1, assertion: assertionShape.read(tree, "") };
  } catch (error) {
    const line = error instanceof FormatError ? error.line : 1;
    return { ...common(), line, fault: `${file}:${line}: ${messageOf(error)}` };
  }
}

function readSource(file: string): string {
  if ((statOf(file)?.size ?? 0) > MOST_BYTES) throw new Error("the file is over the limit of 1 MiB");
  const bytes = readFileSync(file);
  try {
    return decodeText(bytes, true).replace(/\r\n?/g, "\n");
  } catch {
    throw new Error("the file is not UTF-8. Save it in that encoding");
  }
}

/** Those whose name or file name holds `text`, in any case. A file that cannot be read may be one of them, and stays. */
export function filterCases(cases: readonly Case[], text = ""): Case[] {
  const holds = (name: string): boolean => name.toLowerCase().includes(text.toLowerCase());
  const kept = cases.filter(({ name, file, fault }) => fault || holds(name) || holds(basename(file)));
  if (kept.length === 0) throw new Refusal(`no assertion has "${text}" in its name or its file's name`);
  return kept;
}

/** What a test framework calls a case: its name, or its file's stem. */
export const testName = ({ title, file }: Case): string => title ?? basename(file).replace(YAML_FILE, "");
