import { head, plain, tail } from "../../model/text.ts";
import type { SupervisedStdio } from "./stdio-transport.ts";

/** What a server wrote besides its messages, as lines of a failure's report. */

type Redact = (text: string) => string;

/** Frames of Node and of packages, and the box and the neighbouring lines that rich draws around a Python frame. */
const NOISE = /^at .*(node:|node_modules)|^Node\.js v|^[╭╰]|^│(?!.*(❱|\.py:\d+ in ))/;

export function stderrLine(server: SupervisedStdio | undefined, redact: Redact): string | undefined {
  const all = plain(redact(server?.stderr ?? ""))
    .split("\n")
    .map((line) => line.trim())
    .filter((line) => line && !NOISE.test(line));
  // Rich wraps the long paths of the outer frames into fragments, so its traceback is shown from the last frame on.
  const lastFrame = all.findLastIndex((line) => line.startsWith("│") && !line.includes("❱"));
  const lines = all
    .slice(Math.max(lastFrame, 0))
    .map((line) => (line.startsWith("│") ? line.replace(/❱ *\d+|[│\s]+/g, " ").trim() : line));
  return lines.length > 0 ? `server stderr: ${tail(lines.join("\n"), { characters: 500, lines: 6 })}` : undefined;
}

export function strayLine(server: SupervisedStdio | undefined, redact: Redact): string | undefined {
  const text = plain(redact(server?.strayOutput ?? "")).trim();
  return text ? `stray text on stdout: ${head(text, { characters: 300, lines: 3 })}` : undefined;
}
