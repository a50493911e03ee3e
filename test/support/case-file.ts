// Reads `.case` files; test/README.md describes them.
import { readFileSync } from "node:fs";
import type { Files } from "./project.ts";
import { isAtLeast, type Versions } from "./toolchains.ts";

export interface Expectation {
  isError?: boolean;
  result?: Record<string, unknown>;
  mentions?: string[];
  omits?: string[];
  maxChars?: number;
  withinSeconds?: number;
  after?: string;
}

/** The versions on which the native tool behaves as expected: at least `needs`, and less than `below`. */
export interface VersionRange {
  needs?: Partial<Versions>;
  below?: Partial<Versions>;
}

export interface Step extends VersionRange {
  before?: string;
  tool: string;
  arguments?: Record<string, unknown>;
  expect?: Expectation;
}

export interface Case extends VersionRange {
  about: string;
  setup?: string;
  serverArgs?: string[];
  steps: Step[];
  files: Files;
}

export function readCase(file: string): Case {
  const [header = "", ...parts] = readFileSync(file, "utf8").split(/^-- (.+) --\n/m);
  const files: Files = {};
  for (let i = 0; i < parts.length; i += 2) files[parts[i] ?? ""] = parts[i + 1] ?? "";
  return { ...JSON.parse(header), files };
}

export function appliesTo(versions: Versions, { needs = {}, below = {} }: VersionRange): boolean {
  const reached = ([tool, version]: [string, string]) => isAtLeast(versions[tool as keyof Versions], version);
  return Object.entries(needs).every(reached) && !Object.entries(below).some(reached);
}

/** Whether `actual` holds everything in `expected`. Array order is free, and an absent count is 0. */
export function holds(actual: unknown, expected: unknown): boolean {
  if (Array.isArray(expected)) {
    return Array.isArray(actual) && expected.every((want) => actual.some((got) => holds(got, want)));
  }
  if (expected && typeof expected === "object") {
    if (!actual || typeof actual !== "object") return false;
    return Object.entries(expected).every(([key, want]) => holds(Reflect.get(actual, key), want));
  }
  return actual === expected || (expected === 0 && actual === undefined);
}
