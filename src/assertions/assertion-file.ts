import { existsSync } from "node:fs";
import { Document, type Scalar, visit } from "yaml";
import { writeText } from "../system/writing.ts";
import { withoutMark } from "./exact-integers.ts";
import type { Assertion } from "./format/assertion.ts";

/** Writes assertion files that read back as the same assertion. */

export const headerVariable = (header: string): string => header.toUpperCase().replace(/\W/g, "_");

/** Returns whether it wrote. */
export function writeUnlessThere(path: string, text: string, overwrite = false): boolean {
  if (existsSync(path) && !overwrite) return false;
  writeText(path, text);
  return true;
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

/** A header's value may be a secret, so a stub names a variable in its place. */
function withoutSecret([name, value]: [string, string]): [string, string] {
  return [name, /^(\w+ )?\$(\w+|\{\w+\})$/.test(value) ? value : `$${headerVariable(name)}`];
}
