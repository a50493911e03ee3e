import { readText } from "../../system/files.ts";

/** FastMCP logs each exception of a tool through rich, which draws the traceback in a box and wraps its paths. */

export interface Frame {
  file: string;
  line: number;
  /** The failing line. Rich cuts it, so it comes from the file if that is here. Absent for FastMCP's own frames. */
  source?: string;
}

export interface Traceback {
  /** The deepest is last. */
  frames: Frame[];
  /** Such as `KeyError: 'a'`. */
  exception: string;
}

/** The last one in a log, which for a chain of exceptions is the one that got out. */
export function lastTraceback(log: string): Traceback | undefined {
  const end = log.lastIndexOf("╰");
  const start = log.lastIndexOf("╭", end);
  if (start < 0 || end < 0) return undefined;
  const rows = [...log.slice(start, end).matchAll(/│ (.*) │/g)].map(([, row = ""]) => row);
  const frames: Frame[] = [];
  let heading = "";
  for (const row of [...rows, ""]) {
    // Lines of code are indented, or marked as the failing one. A row that is not full was wrapped at a space.
    if (/^[^\s❱]/.test(row)) heading += row.replace(/ +$/, " ");
    else {
      const [, file, line] = /^(.*\.py):(\d+)/.exec(heading) ?? [];
      if (file) frames.push({ file, line: Number(line) });
      heading = "";
      const last = frames.at(-1);
      if (last && row.startsWith("❱"))
        last.source = (readText(last.file)?.split("\n")[last.line - 1] ?? row.replace(/^❱ *\d+[│\s]*/, "")).trim();
    }
  }
  const exception = log.slice(end).split("\n")[1]?.trim() ?? "";
  return frames.length > 0 ? { frames, exception } : undefined;
}

const isInstalled = ({ file }: Frame): boolean => /(site|dist)-packages/.test(file);
export const isStandardLibrary = (frame: Frame): boolean =>
  /[\\/](lib(64)?[\\/]python3[\d.]*t?|Lib)[\\/]/.test(frame.file) && !isInstalled(frame);

/** The deepest frame of the server's own code, as far as its path tells. */
export const ownFrame = ({ frames }: Traceback): Frame | undefined =>
  frames.findLast((frame) => !isStandardLibrary(frame) && !isInstalled(frame)) ??
  frames.findLast((frame) => !isStandardLibrary(frame) && frame.source) ??
  frames.at(-1);
