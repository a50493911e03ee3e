import { MOST_TEXT } from "../shared/problem.ts";

let printed = "";
let capturing = false;

/** Forgets what was printed so far, and copies what follows. */
export function restartCapture(): void {
  printed = "";
  if (capturing) return;
  capturing = true;
  for (const stream of [process.stdout, process.stderr]) {
    const { write } = stream;
    stream.write = function (this: unknown, ...args: unknown[]) {
      const [chunk] = args;
      printed += chunk instanceof Uint8Array ? Buffer.from(chunk.subarray(-MOST_TEXT)).toString() : String(chunk);
      if (printed.length > 2 * MOST_TEXT) printed = printed.slice(-MOST_TEXT);
      return Reflect.apply(write, this, args);
    };
  }
}

export const captured = (): string | undefined => printed.slice(-MOST_TEXT) || undefined;
