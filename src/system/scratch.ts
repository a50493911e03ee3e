import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";

const WHOLE = { recursive: true, force: true, maxRetries: 3 };

export const makeScratch = (): string => realpathSync(mkdtempSync(join(tmpdir(), "assay-")));

/** For one that may be large. */
export const removeScratch = (folder: string): Promise<void> => rm(folder, WHOLE);

/** Lends `work` a private folder. */
export async function withScratch<T>(work: (folder: string) => Promise<T>): Promise<T> {
  const folder = makeScratch();
  try {
    return await work(folder);
  } finally {
    rmSync(folder, WHOLE);
  }
}
