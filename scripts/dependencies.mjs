import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const repository = fileURLToPath(new URL("..", import.meta.url));

/**
 * Runs the npm that started this script, which needs no shell on Windows.
 * @param {string[]} args
 * @param {string} cwd
 */
export function npm(args, cwd) {
  const script = process.env.npm_execpath;
  const [command, ...lead] = script?.endsWith("npm-cli.js") ? [process.execPath, script] : ["npm"];
  // During `npm install --global` or `npm pack`, these would redirect the inner command too.
  const inherited = /^npm_config_(global|prefix|location|dry_run|json|omit|production)$/i;
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !inherited.test(name)));
  execFileSync(command, [...lead, ...args], { cwd, env, stdio: ["ignore", 2, 2] });
}

/** Installs the pinned development dependencies unless they are all there. */
export function ensureDependencies() {
  /** @param {string} folder */
  const manifest = (folder) => JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
  const current = Object.entries(manifest(repository).devDependencies).every(([name, version]) => {
    const folder = join(repository, "node_modules", name);
    return existsSync(folder) && manifest(folder).version === version;
  });
  if (!current) npm(["install", "--ignore-scripts", "--include=dev", "--no-audit", "--no-fund"], repository);
}
