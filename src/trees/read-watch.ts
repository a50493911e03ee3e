// Tells whether any process has read some of a copy's files, by their access times.

import { readFileSync, utimesSync, writeFileSync } from "node:fs";
import { attempt, statOf } from "../system/files.ts";

/** Systems note a read at least when the last one is older than the last write. To a build, the file is out of date. */
const [ACCESSED, WRITTEN] = [new Date("1990-01-01"), new Date("1991-01-01")];
/** A build writes such a file whole. Data, such as a database, keeps what it held. */
export const BUILT_CODE = /\.([cm]?[jt]sx?|css|map|wasm|node|pyi?|pyd|so|dylib|dll)$/;

export class ReadWatch {
  private files: string[];
  /** A volume can be mounted not to note reads, and then any file may have been read. */
  private readonly notesReads: boolean;

  constructor(files: readonly string[], probe: string) {
    this.files = [...files];
    writeFileSync(probe, "probe");
    utimesSync(probe, ACCESSED, WRITTEN);
    readFileSync(probe);
    this.notesReads = wasRead(probe);
  }

  start(): void {
    for (const file of this.files) attempt(() => utimesSync(file, ACCESSED, WRITTEN));
  }

  /** The files that were read since `start`, other than code that was built anew. */
  end(): string[] {
    const isRebuilt = (file: string): boolean => {
      const stats = statOf(file);
      return !stats || (BUILT_CODE.test(file) && stats.mtimeMs !== WRITTEN.getTime());
    };
    this.files = this.files.filter((file) => !isRebuilt(file));
    return this.files.filter((file) => !this.notesReads || wasRead(file));
  }
}

const wasRead = (file: string): boolean => statOf(file)?.atimeMs !== ACCESSED.getTime();
