import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";

/** Files whose content differs between two native runs. They hold times or random inputs. */
const CONTENT_VARIES = [
  /\.pyc$/,
  /(^|\/)\.coverage$/,
  /(^|\/)\.hypothesis\//,
  /node_modules\/\.vite\/vitest\/.*results\.json$/,
  /(^|\/)coverage\/tmp\//,
];

/** Parts of paths that differ between two native runs, and what stands for them. */
const NAME_VARIES: [RegExp, string][] = [
  // V8 names raw coverage by process id and time.
  [/coverage-\d+-\d+-\d+\.json$/, "coverage-*.json"],
  // Hypothesis names what it stores by a hash of the inputs that it happened to try.
  [/(\.hypothesis\/(examples|patches)\/).*/, "$1*"],
];

/** The paths of a copy's files, but for git's and the packages that `original` has installed. */
export function pathsIn(root: string, original: string, folder = ""): string[] {
  return readdirSync(join(root, folder), { withFileTypes: true }).flatMap((entry) => {
    const path = folder + entry.name;
    const isPackage = basename(folder) === "node_modules" && existsSync(join(original, path));
    if (isPackage || path === ".git" || path === ".venv") return [];
    return entry.isDirectory() ? pathsIn(root, original, `${path}/`) : entry.isFile() ? [path] : [];
  });
}

/** Each file's path, with a digest of its content where two native runs would agree on it. */
export function filesLeft(root: string, original: string): string[] {
  const lines = pathsIn(root, original).map((path) => {
    const name = NAME_VARIES.reduce((text, [part, standIn]) => text.replace(part, standIn), path);
    if (CONTENT_VARIES.some((pattern) => pattern.test(path))) return name;
    const text = readFileSync(join(root, path), "latin1").replaceAll(root, "");
    // pytest lists failures as they came, and workers and shuffling vary that order.
    const content = path.endsWith("v/cache/lastfailed") ? Object.keys(JSON.parse(text)).sort().join("\n") : text;
    return `${name} ${createHash("sha256").update(content).digest("hex").slice(0, 8)}`;
  });
  return [...new Set(lines)];
}
