import type inspector from "node:inspector";
import { fileURLToPath } from "node:url";

/** Every file whose code this process has compiled. Only the debugger knows the ES modules among them. */
export function loadedFiles(): string[] {
  if (!process.features.inspector) return Object.keys(require.cache);
  const files: string[] = [];
  const session = new (require("node:inspector") as typeof inspector).Session();
  session.connect();
  session.on("Debugger.scriptParsed", ({ params: { url } }) => {
    files.push(url.startsWith("file:///") ? fileURLToPath(url) : url);
  });
  // It answers at once, and lists the scripts so far as it does.
  session.post("Debugger.enable");
  session.disconnect();
  return files;
}
