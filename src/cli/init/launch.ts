import { join } from "node:path";
import { findOnPath } from "../../system/environment.ts";
import { moved, realPath } from "../../system/files.ts";
import { executablePath } from "../../system/installation.ts";
import type { Client } from "./clients.ts";
import { isBare, shellCommand } from "./shell.ts";
import type { Context } from "./step.ts";

/** The words that start this installation. They are absolute, since a desktop client lacks the shell's PATH. */
export function thisInstallation({ root, env, copy }: Context): [node: string, script: string] {
  const inProject = join(root, "node_modules", "assay-mcp", "dist", "assay.js");
  const node = preferLink(process.execPath, findOnPath("node", env));
  const script = preferLink(executablePath(), inProject);
  return copy ? [moved(node, copy.from, copy.to), moved(script, copy.from, copy.to)] : [node, script];
}

/** Whether `words` begin as those of `thisInstallation` do, on any machine. */
export const startsAnInstallation = ([node = "", script = ""]: readonly string[]): boolean =>
  /^(node|([a-z]:)?[\\/](.*[\\/])?node[^\\/]*)$/is.test(node) && /^([a-z]:)?[\\/](.*[\\/])?assay\.js$/is.test(script);

/** The same as the start of a hook's command line. */
export function thisInstallationInShell(context: Context): string {
  const [node, script] = thisInstallation(context);
  // Windows has no quoting of a program that all its shells accept, and Node is usually under "Program Files".
  const isByName = context.platform === "win32" && !isBare(node) && node === findOnPath("node", context.env);
  return shellCommand([isByName ? "node" : node, script], context.platform);
}

/** The server's flags for a client. Those of an `earlier` command are kept. */
export function serverFlags(client: Client, root: string, earlier: readonly string[]): string[] {
  const flags = serverFlagsIn(earlier);
  if (client.root && (client.servesOneProject || !flags.some(isNamed("--root")))) {
    const at = flags.findIndex(isNamed("--root"));
    flags.splice(at < 0 ? flags.length : at, 1, ["--root", client.root(root)]);
  }
  if (client.maxWait && !flags.some(isNamed("--max-wait"))) flags.push(["--max-wait", String(client.maxWait)]);
  return flags.flat();
}

const isNamed =
  (name: string) =>
  ([flag = ""]: string[]): boolean =>
    flag.split("=")[0] === name;

/** Each with its values, whatever launcher's words stand around them. */
export function serverFlagsIn(words: readonly string[]): string[][] {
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
