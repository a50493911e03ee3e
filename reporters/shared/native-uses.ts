// What a process depends on, where Node itself loads the modules.
import { isAbsolute } from "node:path";
import { openChannel } from "../../protocol/channel.ts";
import type { Settings } from "../../protocol/settings.ts";
import { ANY_FILE, type RecordEvent, type Use } from "../../protocol/uses.ts";
import { EnteredFunctions } from "./entered.ts";
import { loadedFiles } from "./scripts.ts";
import { callers, isInstalled, isToolsSearch, traceFiles } from "./trace.ts";

const LOADER = /^node:internal[\\/]modules|node_modules[\\/](tsx|ts-node|typescript|pirates|@swc-node|@babel)[\\/]/;
const TYPE_CHECKER = /node_modules[\\/]ts-node[\\/]/;

/** tsx starts esbuild, which a test may also do for itself. */
const isLoadersCompiler = (): boolean =>
  LOADER.test(callers().find(({ file }) => !/^node:|node_modules[\\/]esbuild[\\/]/.test(file))?.file ?? "");

/** For the test `file` that it runs, or else for all. Gives the function to call as the process exits. */
export function traceNativeUses(file: string | undefined, { events, scratch }: Settings): () => void {
  const send = openChannel<RecordEvent>(events);
  const entered = new EnteredFunctions(scratch, true);
  const counts = entered.start();
  const seen = new Set<string>();
  let isOver = false;
  const note = (path: string, how: Use): void => {
    if (!seen.has(`${how} ${path}`)) send({ type: "used", file, path, how });
    seen.add(`${how} ${path}`);
  };
  if (file) note(file, "read");
  traceFiles((path, how) => {
    if (
      isOver ||
      seen.has(`${how} ${path}`) ||
      (path === ANY_FILE && isLoadersCompiler()) ||
      (!file && isToolsSearch(how))
    )
      return;
    const isLoading = LOADER.test(callers().find((each) => !/^node:(internal\/)?fs/.test(each.file))?.file ?? "");
    if (!isLoading) note(path, how);
    else if (how === "read" && isAbsolute(path)) note(path, "module");
  });
  return () => {
    isOver = true;
    if (counts) entered.finish(file, send);
    else for (const path of loadedFiles()) if (isAbsolute(path) && !isInstalled(path)) note(path, "read");
    if (Object.keys(require.cache).some((path) => TYPE_CHECKER.test(path))) send({ type: "checksTypes" });
  };
}
