import { cut, head, plain, tail } from "../../model/text.ts";
import { lastTraceback, ownFrame } from "./rich-traceback.ts";
import type { SupervisedStdio } from "./stdio-transport.ts";

/** What a server wrote besides its messages, as lines of a failure's report. */

type Redact = (text: string) => string;

const NODE_NOISE = /^at .*(node:|node_modules)|^Node\.js v/;

export function stderrLine(server: SupervisedStdio | undefined, redact: Redact): string | undefined {
  const log = plain(redact(server?.stderr ?? ""));
  const traceback = lastTraceback(log);
  const frame = traceback && ownFrame(traceback);
  const shown = frame
    ? `${frame.file}:${frame.line} ${cut(redact(frame.source ?? ""), 120)}\n${traceback.exception}`
    : log;
  const lines = shown
    .split("\n")
    .map((line) => line.trim())
    .filter((line) => line && !NODE_NOISE.test(line));
  return lines.length > 0 ? `server stderr: ${tail(lines.join("\n"), { characters: 500, lines: 6 })}` : undefined;
}

export function strayLine(server: SupervisedStdio | undefined, redact: Redact): string | undefined {
  const text = plain(redact(server?.strayOutput ?? "")).trim();
  return text ? `stray text on stdout: ${head(text, { characters: 300, lines: 3 })}` : undefined;
}
