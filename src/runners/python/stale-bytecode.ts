import { rmSync } from "node:fs";
import { join, parse } from "node:path";
import { isEnvironment, isNamedAs } from "../../project/ignore.ts";
import { attempt, entriesOf, statOf } from "../../system/files.ts";

/**
 * Python trusts bytecode whose source has the same size and the same whole second of modification, so a quick edit can
 * pass on old code. This deletes the bytecode of every source touched since, which also serves the tests' own children.
 */
export function removeStaleBytecode(
  folder: string,
  prefix: string | undefined,
  skips: (folder: string) => boolean,
): void {
  if (skips(folder)) return;
  const entries = entriesOf(folder);
  if (isEnvironment(entries)) return;
  if (prefix) removeStaleIn(join(prefix, folder.slice(parse(folder).root.length)), folder);
  for (const entry of entries) {
    if (entry.name === "__pycache__") removeStaleIn(join(folder, entry.name), folder);
    else if (entry.isDirectory() && !isNamedAs(entry.name, "state", "cache", "installed"))
      removeStaleBytecode(join(folder, entry.name), prefix, skips);
  }
}

function removeStaleIn(cache: string, sources: string): void {
  for (const { name } of entriesOf(cache)) {
    const module = /^(.+)\.(?:cpython|pypy|graalpy).*\.pyc$/.exec(name)?.[1];
    const source = module && statOf(join(sources, `${module}.py`));
    const bytecode = source && statOf(join(cache, name));
    // The change time, unlike the modification time, cannot be set back by a tool that restores files.
    if (source && bytecode && source.ctimeMs >= bytecode.mtimeMs) attempt(() => rmSync(join(cache, name)));
  }
}
