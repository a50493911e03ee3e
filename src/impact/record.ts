// The record on disk: a seal, a head that answers a call with no edit, and a body that is parsed only if needed.

import { dirname, join } from "node:path";
import type { Outline } from "../../protocol/uses.ts";
import { digest, prune } from "../system/cache.ts";
import { readText } from "../system/files.ts";
import { writeOrForget } from "../system/writing.ts";
import type { Knowledge, KnownTest, SharedState } from "./knowledge.ts";
import type { FileState, Snapshot } from "./snapshot.ts";
import type { Uses } from "./units.ts";
import type { Variables } from "./variables.ts";

/** Raised when the shape or the meaning of a record changes. */
const VERSION = 6;

export interface Head {
  /** Names the suite, if the runs were of all of it and with no arguments. */
  suite?: string;
  /** Its version. */
  interpreter?: string;
  variables: Variables;
  /** Every outcome in the record holds for the files as they are here. */
  snapshot: Snapshot;
  /** Present if every test of the suite is known and holds. */
  whole?: { count: number; skipped: number };
}

export interface SuiteRecord {
  head: Head;
  knowledge(): Knowledge;
}

/** Each unit is spelled once, and each list of units too, so the size follows what tests reach. */
interface Body extends Pick<Knowledge, "grain" | "checksTypes" | "names" | "aliases" | "effects" | "turns"> {
  outlines: [string, Outline][];
  units: string[];
  lists: number[][];
  owners: [string, number][];
  tests: [string, number, Omit<KnownTest, "uses">][];
  state: [string, Omit<SharedState, "writes">, [number[], string][]][];
}

const sealOf = (head: string, body: string): string => `${VERSION} ${digest(head)} ${digest(body)}`;

export function readRecord(path: string): SuiteRecord | "missing" | "damaged" {
  const text = readText(path);
  if (text === undefined) return "missing";
  const [seal, head = "", body = ""] = text.split("\n");
  if (seal !== sealOf(head, body)) return "damaged";
  const stored: Head & { snapshot: [string, FileState][] } = JSON.parse(head);
  let knowledge: Knowledge | undefined;
  return {
    head: { ...stored, snapshot: new Map(stored.snapshot) },
    knowledge() {
      knowledge ??= unpacked(JSON.parse(body));
      return knowledge;
    },
  };
}

export function writeRecord(path: string, head: Head, knowledge: Knowledge): void {
  const [first, second] = [
    JSON.stringify({ ...head, snapshot: [...head.snapshot] }),
    JSON.stringify(packed(knowledge)),
  ];
  writeOrForget(path, [`${sealOf(first, second)}\n${first}\n`, second]);
  // The last two are where the first release kept its records, and one also has the notes for standbys.
  for (const name of ["records", "pytest", "javascript"]) prune(join(dirname(path), "..", name));
}

class Numbering<Item> extends Map<Item, number> {
  of(item: Item): number {
    return this.get(item) ?? this.set(item, this.size).size - 1;
  }
}

function packed({ outlines, owners, tests, state, ...rest }: Knowledge): Body {
  const [units, lists] = [new Numbering<string>(), new Numbering<string>()];
  const numbered = new Map<Uses, number>();
  const numbersOf = (uses: Uses): number[] => uses.map((each) => units.of(each));
  function listOf(uses: Uses): number {
    const number = numbered.get(uses) ?? lists.of(JSON.stringify(numbersOf(uses).sort((a, b) => a - b)));
    numbered.set(uses, number);
    return number;
  }
  return {
    ...rest,
    outlines: [...outlines],
    owners: [...owners].map(([owner, uses]) => [owner, listOf(uses)]),
    tests: [...tests].map(([id, { uses, ...test }]) => [id, listOf(uses), test]),
    state: [...state].map(([name, { writes, ...facts }]) => [
      name,
      facts,
      writes.map(({ writers, value }) => [numbersOf(writers), value]),
    ]),
    units: [...units.keys()],
    lists: [...lists.keys()].map((list) => JSON.parse(list)),
  };
}

function unpacked({ outlines, units, lists, owners, tests, state, ...rest }: Body): Knowledge {
  const unitsAt = (numbers: number[]): string[] => numbers.map((number) => units[number] ?? "");
  const uses = lists.map(unitsAt);
  const stateOf = ([name, facts, writes]: Body["state"][number]): [string, SharedState] => [
    name,
    { ...facts, writes: writes.map(([writers, value]) => ({ writers: unitsAt(writers), value })) },
  ];
  return {
    ...rest,
    outlines: new Map(outlines),
    owners: new Map(owners.map(([owner, list]) => [owner, uses[list] ?? []])),
    tests: new Map(tests.map(([id, list, test]) => [id, { ...test, uses: uses[list] ?? [] }])),
    state: new Map(state.map(stateOf)),
  };
}
