import type { Readable } from "node:stream";

/** A stream's lines. Newer versions of `readline` also break at U+2028, which JSON may hold. */
export async function* linesOf(stream: Readable): AsyncGenerator<string> {
  let unfinished = "";
  for await (const text of stream.setEncoding("utf8")) {
    const lines: string[] = text.split("\n");
    lines[0] = unfinished + lines[0];
    unfinished = lines.pop() ?? "";
    yield* lines;
  }
  if (unfinished) yield unfinished;
}
