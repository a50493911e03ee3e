import { existsSync } from "node:fs";
import { join } from "node:path";
import { claudeDesktopConfig } from "./claude-desktop.ts";

export interface Client {
  file(root: string): string;
  /** The keys that lead to its servers. By default, `mcpServers`. */
  servers?(config: unknown): string[];
  entry(command: string, args: string[]): Record<string, unknown>;
  /** Seconds, a little under the time after which it gives up on a call. */
  maxWait?: number;
  /** For a client that does not start its servers in the project. */
  root?(root: string): string;
  /** Its config is not the project's, so `init` moves it here. */
  servesOneProject?: boolean;
  next: string;
}

const plain = (command: string, args: string[]) => ({ command, args });
const typed = (command: string, args: string[]) => ({ type: "stdio", command, args });

export const CLIENTS: Record<string, Client> = {
  "claude-code": {
    file: (root) => join(root, ".mcp.json"),
    entry: typed,
    next: "Start Claude Code in this folder, and approve the server.",
  },
  "claude-desktop": {
    file: () => claudeDesktopConfig(),
    entry: plain,
    maxWait: 50,
    root: (root) => root,
    servesOneProject: true,
    next: "Quit Claude Desktop and start it again. It serves this project until you run init in another.",
  },
  cursor: {
    file: (root) => join(root, ".cursor", "mcp.json"),
    entry: typed,
    maxWait: 50,
    // biome-ignore lint/suspicious/noTemplateCurlyInString: Cursor fills it in
    root: () => "${workspaceFolder}",
    next: "Turn the server on in Cursor's MCP settings.",
  },
  vscode: {
    file: (root) => join(root, ".vscode", "mcp.json"),
    servers: () => ["servers"],
    entry: typed,
    next: 'Start it with "MCP: List Servers" in VS Code.',
  },
  codex: {
    file: (root) => join(root, ".codex", "config.toml"),
    servers: () => ["mcp_servers"],
    entry: plain,
    maxWait: 50,
    next: "Start Codex in this folder. It reads the file only in a project that you trust.",
  },
  gemini: {
    file: (root) => join(root, ".gemini", "settings.json"),
    entry: plain,
    maxWait: 550,
    next: "Start Gemini CLI in this folder, and trust the folder.",
  },
  opencode: {
    file: (root) => [join(root, "opencode.jsonc")].find(existsSync) ?? join(root, "opencode.json"),
    // Version 2 nests them one level deeper.
    servers(config) {
      const { servers } = Object(Object(config).mcp);
      return servers && typeof servers.type !== "string" ? ["mcp", "servers"] : ["mcp"];
    },
    entry: (command, args) => ({ type: "local", command: [command, ...args] }),
    maxWait: 50,
    next: "Start opencode in this folder.",
  },
};
