/** One file as a coverage engine measured it. Every figure in a reply is recomputed from this. */
export interface FileCoverage {
  file: string;
  /** Executable lines, ascending. */
  covered: number[];
  uncovered: number[];
  /** For each branch or statement: its line, and whether it was taken. Absent where the engine measured none. */
  branches?: Hit[];
  statements?: Hit[];
  functions?: { name: string; line: number; entered: boolean }[];
  /** Statements of several lines, which the engine counts at their first. */
  spans?: Range[];
  /** Runs of uncovered lines, as the engines print them: a run spans the lines that cannot be executed. */
  ranges?: Range[];
  /** The text of the uncovered lines, as it was during the run. */
  source?: [line: number, text: string][];
}

export type Hit = [line: number, taken: boolean];
export type Range = [first: number, last: number];

/** What one suite's engine measured. Paths are absolute. */
export interface Measured {
  files: FileCoverage[];
  /** The project's own floor, where the runner does not hold the run to it. */
  missedFloor?: string;
}

export interface Ratio {
  covered: number;
  total: number;
}

/** To one decimal, and 100 or 0 only when it is exactly so. */
export function percentOf({ covered, total }: Ratio): number | undefined {
  if (total === 0) return undefined;
  const rounded = Math.round((covered / total) * 1000) / 10;
  return Math.min(Math.max(rounded, covered > 0 ? 0.1 : 0), covered < total ? 99.9 : 100);
}

const ratio = (hits: readonly boolean[]): Ratio => ({ covered: hits.filter(Boolean).length, total: hits.length });

export function totalsOf(
  files: readonly FileCoverage[],
): Record<"lines" | "branches" | "statements" | "functions", Ratio> {
  const covered = files.reduce((sum, file) => sum + file.covered.length, 0);
  return {
    lines: { covered, total: files.reduce((sum, file) => sum + file.uncovered.length, covered) },
    branches: ratio(files.flatMap(({ branches = [] }) => branches.map(([, taken]) => taken))),
    statements: ratio(files.flatMap(({ statements = [] }) => statements.map(([, taken]) => taken))),
    functions: ratio(files.flatMap(({ functions = [] }) => functions.map(({ entered }) => entered))),
  };
}

/** The file's coverage of just the lines that `keeps` accepts, with its ranges. */
export function narrowed(file: FileCoverage, keeps: (line: number) => boolean): FileCoverage {
  const uncovered = new Set(file.uncovered.filter(keeps));
  const ranges: Range[] = [];
  let open: Range | undefined;
  for (const line of [...file.covered, ...file.uncovered].sort((a, b) => a - b)) {
    if (!uncovered.has(line)) open = undefined;
    else if (open) open[1] = line;
    else {
      open = [line, line];
      ranges.push(open);
    }
  }
  return {
    file: file.file,
    covered: file.covered.filter(keeps),
    uncovered: [...uncovered],
    branches: file.branches?.filter(([line]) => keeps(line)),
    statements: file.statements?.filter(([line]) => keeps(line)),
    functions: file.functions?.filter(({ line }) => keeps(line)),
    ranges,
  };
}

/** One entry for each file. A line that two suites measured is covered if either covered it. */
export function merged(files: readonly FileCoverage[]): FileCoverage[] {
  const byName = new Map<string, FileCoverage>();
  for (const file of files) {
    const other = byName.get(file.file);
    if (!other) {
      byName.set(file.file, file);
      continue;
    }
    const covered = new Set([...other.covered, ...file.covered]);
    const uncovered = new Set([...other.uncovered, ...file.uncovered].filter((line) => !covered.has(line)));
    const ascending = (lines: Set<number>): number[] => [...lines].sort((a, b) => a - b);
    const better = file.covered.length > other.covered.length ? file : other;
    byName.set(file.file, { ...better, covered: ascending(covered), uncovered: ascending(uncovered) });
  }
  return [...byName.values()];
}
