import { isAbsolute, resolve } from "node:path";
import type { Frame } from "../../protocol/events.ts";
import type { ProjectFiles } from "../model/failures.ts";
import { cut, escapeRegExp, plain } from "../model/text.ts";
import { isInside, readText } from "../system/files.ts";
import type { Folder } from "./folder.ts";

const INSTALLED = /^.*[\\/](?:node_modules|(?:site|dist)-packages|lib[\\/]python[\d.]+t?)[\\/]/;
const COMPILED = /\.([cm]?ts|[jt]sx)$/;

/** The project's files as one run sees them. Sources are read when a failure arrives, before they can be edited. */
export class SourceFiles implements ProjectFiles {
  /** Files in which a stack named a place that does not exist, so that its lines are those of the compiled code. */
  readonly unmapped = new Set<string>();
  private readonly relativePaths = new Map<string, string>();
  private readonly lines = new Map<string, string[] | undefined>();
  private readonly rootPrefix: RegExp;

  constructor(private readonly folder: Folder) {
    this.rootPrefix = new RegExp(`(?<![\\w./-])(?:file://)?${escapeRegExp(folder.project.root)}[\\\\/]`, "g");
  }

  relative(path: string): string {
    let known = this.relativePaths.get(path);
    if (known === undefined) {
      known = this.folder.project.relative(resolve(this.folder.path, path));
      this.relativePaths.set(path, known);
    }
    return known;
  }

  locate(frame: Frame): Frame {
    const path = resolve(this.folder.path, frame.file);
    const lines = this.linesOf(path);
    const source = cut(plain(frame.source ?? lines?.[frame.line - 1] ?? "").trim(), 1000) || undefined;
    const installed = INSTALLED.test(path);
    if (lines && !frame.library && !installed && isInside(path, this.folder.top)) {
      const file = this.relative(path);
      if (COMPILED.test(file) && !canHold(lines, frame)) this.unmapped.add(file);
      return { ...frame, file, source: this.unmapped.has(file) ? undefined : source };
    }
    const file = installed || !isAbsolute(frame.file) ? frame.file.replace(INSTALLED, "") : this.tidy(frame.file);
    return { ...frame, file, source, library: true };
  }

  /** The root becomes `./` and not nothing, so that a comparison of an absolute and a relative path still differs. */
  tidy(text: string): string {
    return plain(text).replace(this.rootPrefix, "./").trimEnd();
  }

  private linesOf(path: string): string[] | undefined {
    if (!this.lines.has(path)) this.lines.set(path, readText(path)?.split(/\r\n?|\n/));
    return this.lines.get(path);
  }
}

/** A module's wrapper shifts the columns of its first line. */
const canHold = (lines: readonly string[], { line, column }: Frame): boolean =>
  column === undefined || line === 1 || column <= (lines[line - 1]?.length ?? -1) + 1;
