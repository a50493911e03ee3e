import { join } from "node:path";
import { findOnPath, realPath } from "../../system/files.ts";
import { executablePath } from "../../system/installation.ts";
import type { Client } from "./clients.ts";

/**
 * The words that start this installation. They are absolute, since a desktop client has neither the shell's PATH nor
 * its folder. The flags of an `earlier` command are kept.
 */
export function launchFor(client: Client, root: string, earlier: readonly string[]): [string, ...string[]] {
  const program = earlier.findIndex((word) => /(^|[\\/])assay(-mcp)?(\.js|\.cmd|@[^\\/]*)?$/.test(word));
  const flags = program < 0 ? [] : earlier.slice(program + 1).filter((word, at) => at > 0 || word !== "serve");
  const find = (flag: string): number => flags.findIndex((word) => word === flag || word.startsWith(`${flag}=`));
  if (client.root) {
    const at = find("--root");
    flags.splice(at < 0 ? flags.length : at, flags[at] === "--root" ? 2 : 1, "--root", client.root(root));
  }
  if (client.maxWait && find("--max-wait") < 0) flags.push("--max-wait", String(client.maxWait));
  const inProject = join(root, "node_modules", "assay-mcp", "dist", "assay.js");
  return [lasting(process.execPath, findOnPath("node")), lasting(executablePath(), inProject), "serve", ...flags];
}

/** A link to a file outlives an upgrade, unless a version manager made it for one shell. */
const lasting = (path: string, link: string | undefined): string =>
  link && realPath(link) === realPath(path) && !link.includes("multishell") ? link : path;
