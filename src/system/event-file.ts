import { closeSync, openSync, readSync } from "node:fs";
import { StringDecoder } from "node:string_decoder";
import { attempt } from "./files.ts";

/** A file of JSON lines that is read while other processes append to it. */
export class EventFile<Event> {
  /** Lines that were not JSON. */
  damaged = 0;
  private readonly descriptor: number;
  private readonly buffer = Buffer.allocUnsafe(64 * 1024);
  private readonly decoder = new StringDecoder();
  private position = 0;
  private unfinished = "";

  constructor(readonly path: string) {
    this.descriptor = openSync(path, "a+");
  }

  /** The whole lines written since the last call. */
  *read(): Generator<Event> {
    for (;;) {
      const length = readSync(this.descriptor, this.buffer, 0, this.buffer.length, this.position);
      if (length === 0) return;
      this.position += length;
      const lines = this.decoder.write(this.buffer.subarray(0, length)).split("\n");
      lines[0] = this.unfinished + lines[0];
      this.unfinished = lines.pop() ?? "";
      for (const line of lines) {
        const event: Event | undefined = attempt(() => JSON.parse(line));
        if (event === undefined) this.damaged++;
        else if (event) yield event;
      }
    }
  }

  close(): void {
    closeSync(this.descriptor);
  }
}
