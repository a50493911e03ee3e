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

/** A stream's lines as they came, each with its line feed. The last may have none. */
export async function* rawLinesOf(stream: Readable): AsyncGenerator<Buffer> {
  let unfinished: Buffer[] = [];
  for await (const chunk of stream as AsyncIterable<Buffer>) {
    let from = 0;
    for (let at = chunk.indexOf("\n"); at >= 0; at = chunk.indexOf("\n", from)) {
      yield Buffer.concat([...unfinished, chunk.subarray(from, at + 1)]);
      unfinished = [];
      from = at + 1;
    }
    if (from < chunk.length) unfinished.push(chunk.subarray(from));
  }
  if (unfinished.length > 0) yield Buffer.concat(unfinished);
}
