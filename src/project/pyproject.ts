import { join } from "node:path";
import { readText } from "../system/files.ts";

/** Matched as text, so that a config that does not parse is still found and the tool can say what is wrong. */
export const hasToolTable = (folder: string, tool: string): boolean =>
  new RegExp(`^\\s*\\[+\\s*tool\\.${tool}\\b`, "m").test(readText(join(folder, "pyproject.toml")) ?? "");
