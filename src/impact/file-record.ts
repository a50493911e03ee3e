import { digest } from "../system/cache.ts";
import { readText } from "../system/files.ts";
import { writeOrForget } from "../system/writing.ts";
import type { FileState, Snapshot } from "./snapshot.ts";

export interface TestFile {
  /** Files, and folders that it listed, which end in a separator. */
  uses: Set<string>;
  /** How many tests it has, for as long as its last pass stands. */
  passed?: number;
  failed?: boolean;
}

/** What each test file depends on. Every pass in it holds for the files as `snapshot` has them. */
export interface FileRecord {
  environment: string;
  snapshot: Snapshot;
  tests: Map<string, TestFile>;
  /** What the runner used for all test files. */
  shared: Set<string>;
  /** Those of `shared` that lie outside the repository. The snapshot has them too. */
  outside: string[];
  /** Every test file of the suite, where that is known for this snapshot. */
  suite?: string[];
}

interface Stored extends Pick<FileRecord, "environment" | "outside" | "suite"> {
  snapshot: [string, FileState][];
  paths: string[];
  tests: (Omit<TestFile, "uses"> & { file: string; uses: number[] })[];
  shared: string[];
}

/** Raised when the shape or the meaning of a record changes. */
const VERSION = 3;
const sealOf = (body: string): string => `${VERSION} ${digest(body)}`;

export function readRecord(path: string): FileRecord | "missing" | "damaged" {
  const text = readText(path);
  if (text === undefined) return "missing";
  const [seal, body = ""] = text.split("\n");
  if (seal !== sealOf(body)) return "damaged";
  const { snapshot, paths, tests, shared, ...rest }: Stored = JSON.parse(body);
  const pathsAt = (indexes: number[]): Set<string> => new Set(indexes.map((index) => paths[index] ?? ""));
  return {
    ...rest,
    snapshot: new Map(snapshot),
    tests: new Map(tests.map(({ file, ...test }) => [file, { ...test, uses: pathsAt(test.uses) }])),
    shared: new Set(shared),
  };
}

export function writeRecord(path: string, record: FileRecord): void {
  const indexes = new Map<string, number>();
  const indexOf = (used: string): number => indexes.get(used) ?? indexes.set(used, indexes.size).size - 1;
  const tests = [...record.tests].map(([file, test]) => ({ ...test, file, uses: [...test.uses].map(indexOf) }));
  const stored: Stored = {
    ...record,
    tests,
    paths: [...indexes.keys()],
    snapshot: [...record.snapshot],
    shared: [...record.shared],
  };
  const body = JSON.stringify(stored);
  writeOrForget(path, [`${sealOf(body)}\n`, body]);
}
