import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Tool } from "@modelcontextprotocol/client";
import { stringify } from "yaml";
import { writeText } from "../system/writing.ts";
import type { Server } from "./format/assertion.ts";
import { isRecord } from "./json-values.ts";

export interface StubOptions {
  overwrite?: boolean;
  includeWrites?: boolean;
  fixture?: string;
}

const TEMPLATE = `# One assertion to a file. The name is what a report shows.
name: read_text_file gives the greeting

# How to start your server. {{fixture}} is a fresh copy of the --fixture folder.
server:
  command: npx
  args: ["-y", "@modelcontextprotocol/server-filesystem", "{{fixture}}"]

# The call, and what must hold for its result.
assert:
  tool: read_text_file
  args:
    path: "{{fixture}}/hello.txt"
  expect:
    not_error: true
    contains: ["Hello, world!"]
`;

export const headerVariable = (header: string): string => header.toUpperCase().replace(/\W/g, "_");

/** Returns whether it wrote. */
function writeUnlessThere(path: string, text: string, overwrite = false): boolean {
  if (existsSync(path) && !overwrite) return false;
  writeText(path, text);
  return true;
}

export function writeTemplate(folder: string): { file: string; written: boolean }[] {
  const files = {
    [join(folder, "read_file.yaml")]: TEMPLATE,
    [join(folder, "fixtures", "hello.txt")]: "Hello, world!\n",
  };
  return Object.entries(files).map(([file, text]) => ({ file, written: writeUnlessThere(file, text) }));
}

/** One `not_error` assertion for each tool. Those that may write are marked `skip`. */
export function writeStubs(
  tools: readonly Tool[],
  server: Server,
  folder: string,
  options: StubOptions,
): { file: string; written: boolean; skip: boolean }[] {
  const taken = new Set<string>();
  const headers = server.headers && Object.fromEntries(Object.entries(server.headers).map(withoutSecret));
  return tools.map(({ name, inputSchema, annotations }) => {
    // The server chooses the tool's name, which must not lead out of the folder.
    let stem = name.replace(/[^\w-]/g, "_").slice(0, 100);
    while (taken.has(stem.toLowerCase())) stem += "_";
    taken.add(stem.toLowerCase());
    const skip =
      !options.includeWrites && (annotations?.destructiveHint === true || annotations?.readOnlyHint === false);
    const stub = {
      name: `${name} returns expected result`,
      server: { ...server, headers },
      assert: { tool: name, args: sampleOf(inputSchema, "", options), expect: { not_error: true } },
      timeout: "30s",
      skip: skip || undefined,
    };
    const file = join(folder, `${stem}.yaml`);
    return { file, skip, written: writeUnlessThere(file, stringify(stub, { version: "1.1" }), options.overwrite) };
  });
}

/** A header's value may be a secret, so a stub names a variable in its place. */
function withoutSecret([name, value]: [string, string]): [string, string] {
  return [name, /^(\w+ )?\$(\w+|\{\w+\})$/.test(value) ? value : `$${headerVariable(name)}`];
}

function sampleOf(schema: unknown, name: string, options: StubOptions): unknown {
  if (!isRecord(schema)) return null;
  const suggested = schema.default ?? (Array.isArray(schema.enum) ? schema.enum[0] : undefined);
  if (suggested !== undefined) return suggested;
  const { type, required, properties } = schema;
  if (type === "object" || !name) {
    const names: string[] = Array.isArray(required) ? required : [];
    return Object.fromEntries(
      names.map((key) => [key, sampleOf((isRecord(properties) && properties[key]) || {}, key, options)]),
    );
  }
  if (type === "array") return [];
  if (type === "boolean") return false;
  if (type === "number" || type === "integer") return schema.minimum ?? 1;
  return options.fixture && /path|file|dir/i.test(name) ? "{{fixture}}/TODO" : `TODO_${name.toUpperCase()}`;
}
