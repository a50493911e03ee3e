// A script as V8 compiled it, and the way between its positions and those of its sources.
import type { Debugger as Protocol } from "node:inspector";
import nodePath from "node:path";
import { pathToFileURL } from "node:url";
import { decodedMappings, originalPositionFor, TraceMap } from "@jridgewell/trace-mapping";
import type { Position } from "../../protocol/inspect.ts";
import { readTextFile, realPathOf } from "../../protocol/real-fs.ts";
import { pathOfScript } from "../shared/scripts.ts";
import type { Debugger } from "./debugger.ts";

// Bound now, because tests patch these.
const { isAbsolute } = nodePath;

export const LINE_END = /\r\n|[\n\r\u2028\u2029]/;

export const compare = (one: Position, other: Position): number => one[0] - other[0] || one[1] - other[1];
export const positionOf = ({ lineNumber, columnNumber = 0 }: Protocol.Location): Position => [
  lineNumber + 1,
  columnNumber,
];

function attempt<Result>(action: () => Result): Result | undefined {
  try {
    return action();
  } catch {
    return undefined;
  }
}

const realFile = (url: string): string | undefined =>
  attempt(() => {
    const path = pathOfScript(url);
    return isAbsolute(path) ? realPathOf(path.replace(/\?[^\\/]*$/, "")) : undefined;
  });

export class Script {
  readonly file: string | undefined;
  /** The real paths of the files that it was made from. */
  readonly sources: (string | undefined)[];
  private readonly map: TraceMap | undefined;
  private lines?: string[];

  constructor(
    private readonly parsed: Protocol.ScriptParsedEventDataType,
    private readonly debug: Debugger,
  ) {
    this.file = realFile(parsed.url);
    this.map = this.file && parsed.sourceMapURL ? attempt(() => mapAt(parsed.sourceMapURL, this.file)) : undefined;
    const found = this.map?.resolvedSources.map(realFile) ?? [this.file];
    // A compiler that works on one file may name it from the project's root, or not at all.
    this.sources = found.length === 1 && parsed.sourceMapURL?.startsWith("data:") ? [found[0] ?? this.file] : found;
  }

  get isMapped(): boolean {
    return Boolean(this.map);
  }

  get text(): string {
    const { scriptId } = this.parsed;
    const answer = this.debug.post<Protocol.GetScriptSourceReturnType>("Debugger.getScriptSource", { scriptId });
    return answer?.scriptSource ?? "";
  }

  /** Where its text begins, since a runner may have V8 count from elsewhere. */
  get start(): Position {
    return [this.parsed.startLine + 1, this.parsed.startColumn];
  }

  locationOf([line, columnNumber]: Position): Protocol.Location {
    return { scriptId: this.parsed.scriptId, lineNumber: line - 1, columnNumber };
  }

  /** The rest of a line of the compiled code. */
  textAt(position: Position): string {
    const [line, column] = this.inText(position);
    return this.lineAt(line).slice(column, column + 200);
  }

  /** In UTF-16 units, from the start of the text. */
  offsetOf(position: Position): number {
    const [line, column] = this.inText(position);
    const ends = [...this.text.matchAll(new RegExp(LINE_END, "g"))];
    const before = ends[line - 2];
    return (before ? before.index + before[0].length : 0) + column;
  }

  originalOf([line, column]: Position): { file: string; position: Position } | undefined {
    if (!this.map) return this.file ? { file: this.file, position: [line, column] } : undefined;
    const found = line > 0 && column >= 0 ? originalPositionFor(this.map, { line, column }) : undefined;
    const file = found?.source && this.sources[this.map.resolvedSources.indexOf(found.source)];
    return file ? { file, position: [found.line, found.column] } : undefined;
  }

  /** The positions that stand for a range of a source, in the order of the compiled code. */
  compiledFrom(file: string, [first, last]: [Position, Position]): Position[] {
    if (!this.map) return [first, last];
    const source = this.sources.indexOf(file);
    return decodedMappings(this.map).flatMap((segments, index) =>
      segments.flatMap(([column, from, line = 0, originalColumn = 0]): Position[] => {
        const isWithin = from === source && line + 1 >= first[0] && line + 1 <= last[0];
        const original: Position = [line + 1, originalColumn];
        return isWithin && compare(original, first) >= 0 && compare(original, last) <= 0 ? [[index + 1, column]] : [];
      }),
    );
  }

  private inText([line, column]: Position): Position {
    const [firstLine, firstColumn] = this.start;
    return [line - firstLine + 1, line === firstLine ? column - firstColumn : column];
  }

  private lineAt(line: number): string {
    this.lines ??= this.text.split(LINE_END);
    return this.lines[line - 1] ?? "";
  }
}

function mapAt(reference = "", file = ""): TraceMap {
  const base = pathToFileURL(file).href;
  const inline = /^data:[^,]*,/.exec(reference)?.[0];
  if (inline) return new TraceMap(Buffer.from(reference.slice(inline.length), "base64").toString(), base);
  const { href } = new URL(reference, base);
  return new TraceMap(readTextFile(pathOfScript(href), "utf8"), href);
}
