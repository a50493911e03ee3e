import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";

/**
 * Makes a project copy a repository with one commit.
 * @param {string} root
 */
export function commit(root) {
  writeFileSync(join(root, ".gitignore"), ".venv\nnode_modules\n__pycache__\n.*_cache\n");
  const identity = ["-c", "user.name=bench", "-c", "user.email=bench@example.invalid"];
  for (const args of [
    ["init", "--quiet"],
    ["add", "--all"],
    [...identity, "commit", "--allow-empty", "--message=Base"],
  ])
    execFileSync("git", args, { cwd: root });
}

/**
 * Removes the new files that a run has left, other than ignored ones.
 * @param {string} root
 */
export const removeUntracked = (root) => void execFileSync("git", ["clean", "-d", "--force"], { cwd: root });

/**
 * Undoes every edit, and removes new files.
 * @param {string} root
 */
export function restore(root) {
  execFileSync("git", ["checkout", "--quiet", "--", "."], { cwd: root });
  removeUntracked(root);
}
