// Preloaded into Jest and its workers. Flags would replace the project's reporters and change its transform cache's key.

import Module from "node:module";
import { openChannel } from "../../protocol/channel.ts";
import type { JestExtra } from "../../protocol/jest.ts";
import { takeSettings } from "../../protocol/settings.ts";
import type { RecordEvent } from "../../protocol/uses.ts";
import { observed, type TestFramework } from "./circus.ts";
import { adjustConfigs, endingAfterFailure, narrowFiles } from "./configure.ts";
import { watchFloor } from "./coverage.ts";
import { Uses } from "./uses.ts";

const CONFIG = /[\\/]jest-config[\\/]build[\\/]index\.js$/;
/** In Jest 27 and older, the entry is `jest.js`. */
const CORE = /[\\/]@jest[\\/]core[\\/]build[\\/](index|jest)\.js$/;
const REPORTERS = /[\\/]@jest[\\/]reporters[\\/]build[\\/]index\.js$/;
const CIRCUS = /[\\/]jest-circus[\\/](build[\\/])?runner\.js$/;

const settings = takeSettings<JestExtra>();
const uses = new Uses();
// A worker has no settings yet, and Jest copies the functions of `fs` as it loads.
if (!settings || settings.record) uses.trace();
if (settings?.record) {
  const send = openChannel<RecordEvent>(settings.events);
  process.once("exit", () => uses.flush(send));
}
const modules = Module.prototype as Module & { load(file: string): void };
const { load } = modules;

modules.load = function (file) {
  uses.share(file);
  load.call(this, file);
  if (CIRCUS.test(file)) this.exports = observed((this.exports.default ?? this.exports) as TestFramework, uses);
  else if (settings && CONFIG.test(file)) adjustConfigs(this.exports, settings);
  else if (settings && REPORTERS.test(file))
    watchFloor(this.exports.CoverageReporter.prototype, openChannel(settings.events));
  else if (settings && CORE.test(file)) {
    narrowFiles(this.exports, settings);
    this.exports = endingAfterFailure(this.exports, settings);
  }
};
