import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";

/**
 * A temporary folder, removed on exit unless `keep`.
 * @param {boolean} keep
 */
export function scratchFolder(keep) {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "assay-bench-")));
  process.once("SIGINT", () => process.exit(130));
  process.once("exit", () => {
    if (keep) console.error(`Kept ${folder}`);
    else rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
  });
  return folder;
}

/**
 * @param {string} root
 * @param {Record<string, string>} files Contents by relative path.
 */
export function writeFiles(root, files) {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(root, name)), { recursive: true });
    writeFileSync(join(root, name), content);
  }
}
