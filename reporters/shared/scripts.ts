// What the debugger knows of the scripts that this process has compiled. Only it knows the ES modules among them.
import type inspector from "node:inspector";
import { fileURLToPath } from "node:url";

/** It answers each message at once. Nothing where Node is built without it. */
export function connect(): inspector.Session | undefined {
  if (!process.features.inspector) return undefined;
  const session = new (require("node:inspector") as typeof inspector).Session();
  session.connect();
  return session;
}

export const pathOfScript = (url: string): string => (url.startsWith("file:///") ? fileURLToPath(url) : url);

export function loadedFiles(): string[] {
  const session = connect();
  if (!session) return Object.keys(require.cache);
  const files: string[] = [];
  session.on("Debugger.scriptParsed", ({ params: { url } }) => files.push(pathOfScript(url)));
  // It lists the scripts so far as it starts.
  session.post("Debugger.enable");
  session.disconnect();
  return files;
}

export function sourceOfScript(session: inspector.Session, scriptId: string): string | undefined {
  let source: string | undefined;
  session.post("Debugger.enable");
  session.post("Debugger.getScriptSource", { scriptId }, (_, found) => {
    source = found?.scriptSource;
  });
  return source;
}
