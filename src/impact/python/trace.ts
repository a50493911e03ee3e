// Turns the events of Python's reporters, which speak of lines, into units.

import type { FunctionOutline, Outline, Reach, Span, Statement, TraceEvent } from "../../../protocol/uses.ts";
import type { Observation } from "../observation.ts";
import type { Imported } from "../source-changes.ts";
import { type Uses, union, unit } from "../units.ts";

export type EventOf<Type> = Extract<TraceEvent, { type: Type }>;

const spanOf = ({ span }: { span?: Span }): Span => span ?? [0, 0];
const lengthOf = (code: { span?: Span }): number => spanOf(code)[1] - spanOf(code)[0];

/** By line, the code that it lies in, innermost first. */
function byLine<Code extends { span?: Span }>(all: Code[]): Code[][] {
  const lines: Code[][] = [];
  for (const code of all.toSorted((a, b) => lengthOf(a) - lengthOf(b)))
    for (let [line, last] = spanOf(code); line <= last; line++) lines[line] = [...(lines[line] ?? []), code];
  return lines;
}

export class PythonTrace {
  readonly undeclaredSkips = new Set<string>();
  /** The first of them: every worker imports and collects the same. */
  imported?: EventOf<"imported">;
  private readonly reached: EventOf<"reached">[] = [];
  private readonly outlines = new Map<string, Outline | null>();
  private readonly lines = new Map<string, { functions: FunctionOutline[][]; statements: Statement[][] }>();
  private readonly effects = new Set<string>();
  private readonly reaches: Reach[] = [];

  /** `earlier` has the outlines of the files that are unchanged. */
  constructor(private readonly earlier: ReadonlyMap<string, Outline>) {}

  add(event: EventOf<"imported" | "reached">): void {
    for (const [file, outline] of Object.entries(event.outlines))
      if (!this.outlines.has(file)) this.outlines.set(file, outline);
    this.reaches.push(event.reach);
    if (event.type === "imported") this.imported ??= event;
    else {
      this.reached.push(event);
      for (const test of event.undeclaredSkips ?? []) this.undeclaredSkips.add(test);
    }
  }

  afterImport(): Imported {
    const statements = new Set<string>();
    for (const [file, pairs] of Object.entries(this.imported?.reach.lines ?? {})) {
      for (let index = 0; index < pairs.length; index += 2)
        for (const { hash } of this.statementsAt(file, pairs[index] ?? 0)) statements.add(unit.statement(file, hash));
    }
    return { names: this.imported?.names ?? {}, statements, outlines: this.outlines };
  }

  /** Nothing if some of the run went unseen. */
  observation(): Observation | undefined {
    const { imported, reached } = this;
    if (!imported || reached.length === 0 || !reached.every(({ isWhole }) => isWhole)) return undefined;
    const owners = new Map<string, Uses>(imported.testFiles.map((file) => [unit.collect(file), []]));
    for (const reach of this.reaches) this.addReach(reach, owners);
    const writes = reached.flatMap((event) => event.writes);
    const holds = new Map<string, Uses>();
    for (const [name, held] of reached.flatMap((event) => Object.entries(event.holds)))
      holds.set(name, union(holds.get(name), held));
    const effects = [...this.afterImport().statements].filter((node) => this.effects.has(node));
    return {
      ...{ grain: imported.byModule ? "module" : "function", checksTypes: false, names: imported.names },
      ...{
        outlines: this.outlines,
        aliases: imported.aliases,
        owners,
        effects,
        isOneProcess: reached.length === 1,
        writes,
        holds,
        hidden: reached.flatMap(({ hidden }) => hidden),
        written: new Set(reached.flatMap(({ written }) => written)),
      },
    };
  }

  private addReach({ code, sets, lines, ...reach }: Reach, owners: Map<string, Uses>): void {
    const units = new Map(Object.entries(code).map(([key, place]) => [Number(key), this.unitsOfCode(...place)]));
    const uses = sets.map((keys) => {
      const found = new Set<string>();
      for (const key of keys) {
        if (typeof key === "number") for (const each of units.get(key) ?? []) found.add(each);
        else if (!key.startsWith("imports\0")) found.add(key);
      }
      return [...found];
    });
    const add = (owner: string, more?: Uses): unknown => owners.set(owner, union(owners.get(owner) ?? more, more));
    for (const [owner, set] of Object.entries(reach.owners)) add(owner, uses[set]);
    for (const [file, pairs] of Object.entries(lines)) {
      for (let index = 0; index < pairs.length; index += 2) {
        const line = pairs[index] ?? 0;
        const around = this.statementsAt(file, line);
        for (const statement of around) {
          if (statement.kind === "effect") this.effects.add(unit.statement(file, statement.hash));
          const isOwnLine = spanOf(statement)[0] === line || lengthOf(statement) === lengthOf(around[0] ?? statement);
          add(unit.statement(file, statement.hash), isOwnLine ? uses[pairs[index + 1] ?? 0] : []);
        }
      }
    }
  }

  private unitsOfCode(file: string, line: number, hasName: boolean): string[] {
    const functions = this.linesOf(file)?.functions[line] ?? [];
    const own = hasName && functions.find(({ span }) => span[0] === line);
    if (own) return [unit.function(file, own.key)];
    // A lambda or a comprehension belongs to the code around it, which for a default is outside the function.
    const inBody = functions.findIndex(({ body = 0 }) => line > body);
    const around = (inBody < 0 ? functions : functions.slice(0, inBody + 1)).map(({ key }) => unit.function(file, key));
    if (inBody >= 0) return around;
    const statements = this.statementsAt(file, line);
    const innermost = statements.filter((each) => lengthOf(each) === lengthOf(statements[0] ?? each));
    return innermost.length > 0
      ? [...around, ...innermost.map(({ hash }) => unit.statement(file, hash))]
      : [unit.read(file)];
  }

  private statementsAt(file: string, line: number): Statement[] {
    return this.linesOf(file)?.statements[line] ?? [];
  }

  private linesOf(file: string) {
    const outline = this.outlines.has(file) ? this.outlines.get(file) : this.earlier.get(file);
    if (outline && !this.lines.has(file))
      this.lines.set(file, { functions: byLine(outline.functions), statements: byLine(outline.statements) });
    return this.lines.get(file);
  }
}
