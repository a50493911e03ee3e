import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Tool } from "@modelcontextprotocol/client";
import { Document, type Scalar, visit } from "yaml";
import { writeText } from "../system/writing.ts";
import { type Consent, mayCall } from "./consent.ts";
import { withoutMark } from "./exact-integers.ts";
import { fileInFixture } from "./fixture.ts";
import type { Assertion, Server } from "./format/assertion.ts";
import { sampleArguments } from "./inputs/sample.ts";

export interface StubOptions {
  overwrite?: boolean;
  consent: Consent;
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
export function writeUnlessThere(path: string, text: string, overwrite = false): boolean {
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

/** The server chooses a tool's name, which must not lead out of the folder, or to a file that is `taken`. */
export function stemFor(name: string, taken: Set<string>): string {
  let stem = name.replace(/[^\w-]/g, "_").slice(0, 100);
  while (taken.has(stem.toLowerCase())) stem += "_";
  taken.add(stem.toLowerCase());
  return stem;
}

/** An assertion as a file, without its headers' values. */
export function assertionText({ name, server, ...rest }: Assertion): string {
  const headers = server?.headers && Object.fromEntries(Object.entries(server.headers).map(withoutSecret));
  const document = new Document(
    { name, server: server && { ...server, headers }, ...rest },
    { version: "1.1", aliasDuplicateObjects: false },
  );
  visit(document, { Scalar: (_, scalar) => spellExactly(scalar) });
  return document.toString({ lineWidth: 0, doubleQuotedAsJSON: true });
}

/** Text that Go might read as a number or a date, or whose white space or control characters need escapes. */
const NEEDS_QUOTES = /^[-+.\d\s]|\s$|[^\S\n]\n|(?!\n)[\p{C}\u2028\u2029]/u;

/** The library's own spelling is not always read back as the same value. */
function spellExactly(scalar: Scalar): void {
  const { value } = scalar;
  if (typeof value === "number" && Math.abs(value) > Number.MAX_SAFE_INTEGER) scalar.format = "EXP";
  if (typeof value !== "string") return;
  const digits = withoutMark(value);
  if (digits !== value && /^-?\d{16,}$/.test(digits)) scalar.value = BigInt(digits);
  else if (NEEDS_QUOTES.test(value)) scalar.type = "QUOTE_DOUBLE";
}

/** One assertion for each tool. Those that may write are marked `skip`. */
export function writeStubs(
  tools: readonly Tool[],
  server: Server,
  folder: string,
  { overwrite, consent, fixture }: StubOptions,
): { tool: string; file: string; written: boolean; skip: boolean }[] {
  const taken = new Set<string>();
  const fixtureFile = fileInFixture(fixture);
  return tools.map((tool) => {
    const { name, outputSchema } = tool;
    const skip = !mayCall(name, tools, consent);
    const expect = { not_error: true, matches_output_schema: outputSchema && true };
    const stub = assertionText({
      name: `${name} returns expected result`,
      server,
      assert: { tool: name, args: sampleArguments(tool, fixtureFile), expect },
      timeout: "30s",
      skip: skip || undefined,
    });
    const file = join(folder, `${stemFor(name, taken)}.yaml`);
    return { tool: name, file, skip, written: writeUnlessThere(file, stub, overwrite) };
  });
}

/** A header's value may be a secret, so a stub names a variable in its place. */
function withoutSecret([name, value]: [string, string]): [string, string] {
  return [name, /^(\w+ )?\$(\w+|\{\w+\})$/.test(value) ? value : `$${headerVariable(name)}`];
}
