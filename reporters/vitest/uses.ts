// What each test file depends on, as Vitest's main process and its workers see it.
import { isAbsolute, resolve } from "node:path";
import { ANY_FILE, type RecordEvent, type Use } from "../../protocol/uses.ts";
import { EnteredFunctions } from "../shared/entered.ts";
import { caller, callers, isInstalled, isRunnersOwn, isToolsSearch, traceFiles, watch } from "../shared/trace.ts";

type Send = (event: RecordEvent) => void;
type Modules = Map<string, unknown>;

export const SETUP_FILE = "assay-setup.js";

export interface WorkerState {
  filepath: string;
  rpc: object;
  config: { coverage?: { enabled?: boolean; provider?: string } };
  ctx?: { environment?: { name?: string } };
  /** Before version 4, and since. */
  moduleCache?: Modules;
  evaluatedModules?: { idToModuleMap: Modules };
}

/** Filled as Vitest finds them. It reads each for its docblock, which concerns no other file. */
export const testFiles = new Set<string>();
const VITEST = /node_modules[\\/](@?vitest|vite-node)[\\/]/;
const RESOLVER = /node_modules[\\/](vite|vite-node|@vitest[\\/]mocker)[\\/]/;
const BUILT_IN_ENVIRONMENT = /^(node|jsdom|happy-dom|edge-runtime)$/;

/** Whether a file is being read as the module that it is. A plugin or a stylesheet may put it into any other. */
function isReadAsItself(): boolean {
  const { file, name } = caller();
  // Vite reads it once more for a source map that lacks its text.
  const isForMap = (): boolean => callers().some((each) => each.name === "injectSourcesContent");
  return name === "loadAndTransform" || VITEST.test(file) || isForMap();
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
    if (seen.has(`${how} ${path}`) || isRunnersOwn(path, how) || isToolsSearch(how)) return;
    if (how === "read" && testFiles.has(path) && VITEST.test(caller().file)) return;
    seen.add(`${how} ${path}`);
    send({ type: "used", path, how });
  });
}

/** Saving its snapshots is the last that a file does, after every hook. */
function afterFile(state: WorkerState, then: () => void): void {
  const { rpc } = state;
  state.rpc = new Proxy(rpc, {
    get(_, name) {
      if (name === "snapshotSaved") {
        state.rpc = rpc;
        then();
      }
      return Reflect.get(rpc, name);
    },
  });
}

/** Gives the function to call as each file begins. A worker that is used again may remember all that it has read. */
export function traceWorker(send: Send, scratch: string): (state: WorkerState) => void {
  const seen = new Map<string, { path: string; how: Use }>();
  const watched = new WeakSet<Modules>();
  const entered = new EnteredFunctions(scratch);
  let file = "";
  const note = (path: string, how: Use): void => {
    if (seen.has(`${how} ${path}`)) return;
    seen.set(`${how} ${path}`, { path, how });
    send({ type: "used", file, path, how });
  };
  const noteModule = (id: unknown): void => {
    const path = String(id).replace(/^mock:|\?.*/g, "");
    if (!isAbsolute(path) || isInstalled(path)) return;
    note(resolve(path), "served");
    // As with `?raw`, it is wanted for its text.
    if (String(id).includes("?")) note(resolve(path), "read");
  };
  traceFiles((path, how) => {
    if (how !== "stat" || seen.has(`${how} ${path}`) || !RESOLVER.test(caller().file)) note(path, how);
  });
  return (state) => {
    file = state.filepath;
    const { enabled, provider } = state.config.coverage ?? {};
    if (!(enabled && provider !== "istanbul") && entered.start()) afterFile(state, () => entered.finish(file, send));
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
