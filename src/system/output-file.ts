import { closeSync, fstatSync, openSync, readSync, truncateSync } from "node:fs";

const KEPT_BYTES = 64 * 1024;
const MOST_BYTES_ON_DISK = 8 * 1024 * 1024;

/** Takes what a process prints, and keeps only the end of it. */
export class OutputFile {
  readonly descriptor: number;
  private earlier = "";

  constructor(private readonly path: string) {
    this.descriptor = openSync(path, "a+");
  }

  /** Keeps a flood from filling the disk. Writers append, so they go on at the new end. */
  trim(): void {
    if (fstatSync(this.descriptor).size < MOST_BYTES_ON_DISK) return;
    this.earlier = this.end();
    truncateSync(this.path);
  }

  end(): string {
    const { size } = fstatSync(this.descriptor);
    const buffer = Buffer.alloc(Math.min(size, KEPT_BYTES));
    readSync(this.descriptor, buffer, 0, buffer.length, size - buffer.length);
    return (this.earlier + buffer.toString()).slice(-KEPT_BYTES);
  }

  close(): void {
    closeSync(this.descriptor);
  }
}
