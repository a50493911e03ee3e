// Finds the functions of a source file that V8's ranges, which are of compiled code, stand for.

import { originalPositionFor, TraceMap } from "@jridgewell/trace-mapping";
import type { FunctionOutline } from "../../../protocol/uses.ts";
import { attempt } from "../../system/files.ts";

const INLINE_MAP = /\/\/# sourceMappingURL=data:application\/json[^,\n]*,(\S+)/g;

const lineStarts = (text: string): number[] => [
  0,
  ...[...text.matchAll(/\r\n|[\n\r\u2028\u2029]/g)].map(({ index, 0: end }) => index + end.length),
];

/** Of sorted numbers, the index of the last that is at most `value`. */
function lastUpTo(numbers: number[], value: number): number {
  let [low, high] = [-1, numbers.length - 1];
  while (low < high) {
    const middle = (low + high + 1) >> 1;
    if ((numbers[middle] ?? 0) <= value) low = middle;
    else high = middle - 1;
  }
  return low;
}

type ToSource = (offset: number) => number | undefined;

/** Nothing if the compiled code cannot be traced to this very source. */
function mappingOf(source: string, compiled: string | undefined): ToSource | undefined {
  if (compiled === undefined) return (offset) => offset;
  const shift = compiled.indexOf(source);
  if (shift >= 0) return (offset) => offset - shift;
  const encoded = [...compiled.matchAll(INLINE_MAP)].at(-1)?.[1] ?? "";
  const map = attempt(() => new TraceMap(Buffer.from(encoded, "base64").toString()));
  // A map may lead further back, to what this file was built from.
  if (map?.sources.length !== 1 || (map.sourcesContent?.[0] ?? source).length !== source.length) return undefined;
  const [compiledLines, sourceLines] = [lineStarts(compiled), lineStarts(source)];
  return (offset) => {
    const index = lastUpTo(compiledLines, offset);
    const { line, column } = originalPositionFor(map, {
      line: index + 1,
      column: offset - (compiledLines[index] ?? 0),
    });
    return line === null ? undefined : (sourceLines[line - 1] ?? 0) + (column ?? 0);
  };
}

export class CompiledModule {
  private readonly toSource?: ToSource;
  private readonly functions: FunctionOutline[];
  private readonly starts: number[];
  private readonly outer = new Map<FunctionOutline, FunctionOutline | undefined>();
  private readonly found = new Map<number, FunctionOutline | undefined>();

  constructor(functions: FunctionOutline[], source: string, compiled?: string) {
    this.toSource = mappingOf(source, compiled);
    this.functions = functions.toSorted((a, b) => a.span[0] - b.span[0] || b.span[1] - a.span[1]);
    this.starts = this.functions.map(({ span }) => span[0]);
    for (const [index, each] of this.functions.entries())
      this.outer.set(each, this.around(this.functions[index - 1], each.span[0]));
  }

  /**
   * The keys of the functions that may have been entered. One is idle only if an idle range ends in it, and no entered range
   * begins or ends there. The ranges are pairs of offsets.
   */
  enteredIn(ranges: { entered: number[]; idle: number[] }): string[] {
    const endsOf = (offsets: number[], index: number) => [
      this.at(offsets[index] ?? 0),
      this.at((offsets[index + 1] ?? 0) - 1),
    ];
    const [idle, entered] = [new Set<FunctionOutline | undefined>(), new Set<FunctionOutline | undefined>()];
    for (let index = 0; index < ranges.idle.length; index += 2) {
      const [first, last] = endsOf(ranges.idle, index);
      const whole = last && this.spannedBy(first, last);
      if (whole) idle.add(whole);
    }
    for (let index = 0; index < ranges.entered.length; index += 2)
      for (let each of endsOf(ranges.entered, index))
        for (; each && !entered.has(each); each = this.outer.get(each)) entered.add(each);
    // V8 says nothing of the functions inside an idle one.
    for (const each of this.functions)
      if (idle.has(this.outer.get(each)) && !entered.has(this.outer.get(each))) idle.add(each);
    return this.functions.filter((each) => entered.has(each) || !idle.has(each)).map(({ key }) => key);
  }

  /** The function that a range stands for, given the innermost ones at its two ends. */
  private spannedBy(first: FunctionOutline | undefined, last: FunctionOutline): FunctionOutline | undefined {
    const outer = this.outer.get(last);
    // Compilers may map the start of a function to what comes before it, such as its `export`.
    if (first === last || first === outer) return last;
    // The steps of `a => b => c` all end in one place.
    return outer?.span[1] === last.span[1] ? this.spannedBy(first, outer) : undefined;
  }

  /** The innermost function at an offset of the compiled code. */
  private at(offset: number): FunctionOutline | undefined {
    if (!this.found.has(offset)) {
      const position = this.toSource?.(offset) ?? -1;
      this.found.set(offset, this.around(this.functions[lastUpTo(this.starts, position)], position));
    }
    return this.found.get(offset);
  }

  private around(nearest: FunctionOutline | undefined, position: number): FunctionOutline | undefined {
    return !nearest || position < nearest.span[1] ? nearest : this.around(this.outer.get(nearest), position);
  }
}
