import { homedir } from "node:os";
import { join } from "node:path";
import type { Env } from "../../system/environment.ts";
import { entriesOf, isFile, isFolder } from "../../system/files.ts";

const FILE = "claude_desktop_config.json";

/** The config that Claude Desktop reads. It need not exist yet. */
export function claudeDesktopConfig({ platform, env }: { platform: string; env: Env } = process): string {
  if (platform === "win32") return join(folderOnWindows(env), FILE);
  if (platform === "darwin") return join(homedir(), "Library/Application Support/Claude", FILE);
  return join(env.XDG_CONFIG_HOME || join(homedir(), ".config"), "Claude", FILE);
}

/** Installed as an MSIX package, the app has a private copy of `%APPDATA%`. */
function folderOnWindows({ APPDATA, LOCALAPPDATA }: NodeJS.ProcessEnv): string {
  const usual = join(APPDATA || join(homedir(), "AppData/Roaming"), "Claude");
  const packages = join(LOCALAPPDATA || join(homedir(), "AppData/Local"), "Packages");
  const packaged = entriesOf(packages)
    .filter(({ name }) => name.startsWith("Claude_"))
    .map(({ name }) => join(packages, name, "LocalCache/Roaming/Claude"));
  // Making the private folder would hide the servers of a config that the app took over from an earlier installation.
  return packaged.find(isFolder) ?? (isFile(join(usual, FILE)) ? usual : (packaged[0] ?? usual));
}
