// One file's changed lines, and the probes and mutants found for them.

import { type Edit, EXCUSE, type MutableSource, type Mutant, type Wrap } from "../../../../protocol/mutants.ts";
import type { Node } from "../../../../protocol/syntax.ts";
import { parseSource } from "../../../impact/javascript/parse.ts";
import { cut } from "../../../model/text.ts";
import { unchangedNodes } from "./unchanged.ts";

/** The function through which probed code reaches the probes. */
export const PROBES = "__assay";
const LONGEST_SHOWN = 40;
const HAS_BLOCK = /^(If|For\w*|While|Switch|Try|Block)Statement$/;
const IGNORES_NEXT = /^\s*(istanbul|c8|v8) ignore next\b/;

/** Code that runs as a whole. */
export interface Region {
  probe: string;
  /** It runs once for many tests. */
  isShared: boolean;
}

export interface Place {
  start: number;
  end: number;
  /** By default, the line of `start`. */
  line?: number;
}

export interface ChangedFile {
  path: string;
  text: string;
  /** Its text at the base. */
  before?: string;
  lines: readonly number[];
  /** It sets this file's probes apart from another's. */
  name: string;
}

type Facts = Pick<Mutant, "differs" | "same" | "isPure">;

export class Source {
  readonly program: Node;
  private readonly text: string;
  private readonly name: string;
  private readonly unchanged: Set<Node>;
  private readonly starts: number[];
  private readonly comments: Node[];
  private readonly changed: Set<number>;
  /** The lines with an excuse, and whether it covers the block of a branch or a loop. */
  private readonly marked = new Map<number, boolean>();
  private readonly excused: number[] = [];
  private readonly owners = new Map<number, string>();
  private readonly found = {
    mutants: [] as Mutant[],
    wraps: [] as Wrap[],
    edits: [] as Edit[],
    shared: [] as string[],
  };
  private probes = 0;

  constructor({ path, text, before, lines, name }: ChangedFile) {
    [this.text, this.name] = [text, name];
    const file = parseSource(path, text);
    [this.program, this.comments] = [file.program, file.comments ?? []];
    this.starts = [0, ...[...text.matchAll(/\n/g)].map(({ index }) => index + 1)];
    this.changed = new Set(lines);
    this.unchanged = unchangedNodes(this.program, path, before);
    for (const { value, start, end } of this.comments) {
      if (EXCUSE.test(value)) this.marked.set(this.lineAt(start), false);
      if (IGNORES_NEXT.test(value)) this.marked.set(this.lineAt(end + text.slice(end).search(/\S/)), true);
    }
    for (const line of this.marked.keys()) this.excuse(line, line);
  }

  /** As git counts them. The parser also ends a line at other characters. */
  lineAt(offset: number): number {
    let [low, high] = [0, this.starts.length];
    while (high - low > 1) {
      const middle = (low + high) >> 1;
      if ((this.starts[middle] ?? 0) <= offset) low = middle;
      else high = middle;
    }
    return low + 1;
  }

  codeOf({ start, end }: Place): string {
    return this.text.slice(start, end);
  }

  shown(node: Place): string {
    return cut(this.codeOf(node).replace(/\s+/g, " "), LONGEST_SHOWN);
  }

  /** The place of a binary node's operator. */
  operatorOf({ left, operator }: Node): Place {
    let start = this.text.indexOf(operator, left.end);
    for (const comment of this.comments)
      if (comment.start <= start && start < comment.end) start = this.text.indexOf(operator, comment.end);
    return { start, end: start + operator.length };
  }

  isChanged({ start, line = this.lineAt(start) }: Place): boolean {
    return this.changed.has(line);
  }

  touches(node: Place): boolean {
    const { start, end } = node;
    if (this.unchanged.has(node)) return false;
    for (let line = this.lineAt(start), last = this.lineAt(end); line <= last; line++)
      if (this.changed.has(line)) return true;
    return false;
  }

  /** Whether a comment on its first line excuses all of a statement. */
  excuses({ start, end, type }: Node): boolean {
    const first = this.lineAt(start);
    const isExcused = this.marked.get(first) || (this.marked.has(first) && !HAS_BLOCK.test(type));
    if (isExcused) this.excuse(first, this.lineAt(end));
    return isExcused;
  }

  private excuse(first: number, last: number): void {
    for (let line = first; line <= last; line++) if (this.changed.delete(line)) this.excused.push(line);
  }

  region(isShared: boolean): Region {
    const probe = `${this.name}:${this.probes++}`;
    if (isShared) this.found.shared.push(probe);
    return { probe, isShared };
  }

  /** A line belongs to the first code that begins on it. */
  own({ start }: Place, { probe }: Region): void {
    const line = this.lineAt(start);
    if (this.changed.has(line) && !this.owners.has(line)) this.owners.set(line, probe);
  }

  ownAll({ start, end }: Place, region: Region): void {
    for (let line = this.lineAt(start); line <= this.lineAt(end); line++)
      this.own({ start: this.starts[line - 1] ?? 0, end }, region);
  }

  ownsAny({ start, end }: Place): boolean {
    const [first, last] = [this.lineAt(start), this.lineAt(end)];
    return [...this.owners.keys()].some((line) => first <= line && line <= last);
  }

  /** Where the line above has no semicolon, a mutant that begins this statement with a bracket would continue it. */
  guard({ start }: Place): void {
    for (const mutant of this.found.mutants)
      if (mutant.start === start && /^[([`]/.test(mutant.text)) mutant.text = `;${mutant.text}`;
  }

  wrap({ start, end }: Place, before: string, after: string): void {
    this.found.wraps.push({ start, end, before, after });
  }

  edit({ start, end }: Place, text: string): void {
    this.found.edits.push({ start, end, text });
  }

  add(kind: Mutant["kind"], place: Place, text: string, change: string, { probe }: Region, facts?: Facts): void {
    const { start, end, line = this.lineAt(start) } = place;
    if (this.changed.has(line)) this.found.mutants.push({ kind, start, end, text, line, change, probe, ...facts });
  }

  /** Marks the constants that `visit` finds as entries of one table. */
  inTable({ start }: Place, visit: () => void): void {
    const before = this.found.mutants.length;
    visit();
    for (const mutant of this.found.mutants.slice(before))
      if (mutant.kind === "constant" || mutant.kind === "value") mutant.table = this.lineAt(start);
  }

  result(): MutableSource {
    const at: number = this.program.body[0]?.start ?? this.text.length;
    const opening = { start: at, end: at, before: ";", after: ";" };
    return { ...this.found, text: this.text, lines: [...this.owners], excused: this.excused, opening };
  }
}
