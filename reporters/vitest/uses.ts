// What each test file depends on, as Vitest's main process and its workers see it.
import { isAbsolute, resolve } from "node:path";
import { ANY_FILE, type RecordEvent, type Use } from "../../protocol/uses.ts";
import { caller, isInstalled, isRunnersOwn, traceFiles, watch } from "../shared/trace.ts";

type Send = (event: RecordEvent) => void;
type Modules = Map<string, unknown>;

export const SETUP_FILE = "assay-setup.js";

export interface WorkerState {
  filepath: string;
  ctx?: { environment?: { name?: string } };
  /** Before version 4, and since. */
  moduleCache?: Modules;
  evaluatedModules?: { idToModuleMap: Modules };
}

/** Filled as Vitest finds them. It reads each for its docblock, which concerns no other file. */
export const testFiles = new Set<string>();
const VITEST = /node_modules[\\/](@?vitest|vite-node)[\\/]/;
const BUILT_IN_ENVIRONMENT = /^(node|jsdom|happy-dom|edge-runtime)$/;

/** Whether a file is being read as the module that it is. A plugin or a stylesheet may put it into any other. */
function isReadAsItself(): boolean {
  const { file, name } = caller();
  return name === "loadAndTransform" || VITEST.test(file);
}

/** All that is read before a worker asks for the first setup file is for the config, global setup or an environment. */
export function traceMain(channel: () => Send | undefined): void {
  const seen = new Set<string>();
  let serving = false;
  traceFiles((path, use) => {
    const send = channel();
    if (!send) return;
    serving ||= use === "read" && path.endsWith(SETUP_FILE);
    const how = serving && use === "read" && isReadAsItself() ? "served" : use;
    if (seen.has(`${how} ${path}`) || isRunnersOwn(path)) return;
    if (how === "read" && testFiles.has(path) && VITEST.test(caller().file)) return;
    seen.add(`${how} ${path}`);
    send({ type: "used", path, how });
  });
}

/** Gives the function to call as each file begins. A worker that is used again may remember all that it has read. */
export function traceWorker(send: Send): (state: WorkerState) => void {
  const seen = new Map<string, { path: string; how: Use }>();
  const watched = new WeakSet<Modules>();
  let file = "";
  const note = (path: string, how: Use): void => {
    if (seen.has(`${how} ${path}`)) return;
    seen.set(`${how} ${path}`, { path, how });
    send({ type: "used", file, path, how });
  };
  const noteModule = (id: unknown): void => {
    const path = String(id).replace(/^mock:|\?.*/g, "");
    if (isAbsolute(path) && !isInstalled(path)) note(resolve(path), "module");
  };
  traceFiles(note);
  return (state) => {
    file = state.filepath;
    for (const use of seen.values()) send({ type: "used", file, ...use });
    // An environment's imports are evaluated apart from the file's, unseen.
    if (!BUILT_IN_ENVIRONMENT.test(state.ctx?.environment?.name ?? "node")) note(ANY_FILE, "read");
    const modules = state.evaluatedModules?.idToModuleMap ?? state.moduleCache;
    for (const id of modules?.keys() ?? []) noteModule(id);
    if (!modules || watched.has(modules)) return;
    watched.add(modules);
    watch(modules, ["set", "setByModuleId", "getByModuleId"], ([id]) => noteModule(id));
  };
}
