// Preloaded into a worker thread. All that the thread does counts for the test that started it.
import { inspectorFor } from "../shared/inspecting.ts";
import { PRELOAD, toldByParent } from "./threads.ts";

// A process that the thread forks would inherit the flag.
process.execArgv = process.execArgv.filter((flag) => flag !== PRELOAD);
const { test, ...settings } = toldByParent();
const inspector = inspectorFor(settings);
if (test) inspector?.begin(test);
