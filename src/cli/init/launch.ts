import { join } from "node:path";
import { findOnPath } from "../../system/environment.ts";
import { realPath } from "../../system/files.ts";
import { executablePath } from "../../system/installation.ts";
import type { Client } from "./clients.ts";

/**
 * The words that start this installation. They are absolute, since a desktop client has neither the shell's PATH nor
 * its folder. The flags of an `earlier` command are kept.
 */
export function launchFor(client: Client, root: string, earlier: readonly string[]): [string, ...string[]] {
  const flags = serverFlagsIn(earlier);
  if (client.root && (client.servesOneProject || !flags.some(isNamed("--root")))) {
    const at = flags.findIndex(isNamed("--root"));
    flags.splice(at < 0 ? flags.length : at, 1, ["--root", client.root(root)]);
  }
  if (client.maxWait && !flags.some(isNamed("--max-wait"))) flags.push(["--max-wait", String(client.maxWait)]);
  if (earlier[0] === "assay" && realPath(findOnPath("assay", process.env) ?? "") === realPath(executablePath()))
    return ["assay", "serve", ...flags.flat()];
  const inProject = join(root, "node_modules", "assay-mcp", "dist", "assay.js");
  const node = preferLink(process.execPath, findOnPath("node", process.env));
  return [node, preferLink(executablePath(), inProject), "serve", ...flags.flat()];
}

const isNamed =
  (name: string) =>
  ([flag = ""]: string[]): boolean =>
    flag.split("=")[0] === name;

/** Each with its values, whatever launcher's words stand around them. */
function serverFlagsIn(words: readonly string[]): string[][] {
  return words.flatMap((word, at) => {
    if (/^--(no-(standby|record)$|(root|allow|tools|max-wait|timeout)=)/.test(word)) return [[word]];
    if (!/^--(root|allow|tools|max-wait|timeout)$/.test(word)) return [];
    const end = words.findIndex((each, index) => index > at + 1 && (word !== "--tools" || each.startsWith("-")));
    return [words.slice(at, end < 0 ? undefined : end)];
  });
}

/** A link to a file outlives an upgrade, unless a version manager made it for one shell. */
const preferLink = (path: string, link: string | undefined): string =>
  link && realPath(link) === realPath(path) && !link.includes("multishell") ? link : path;
