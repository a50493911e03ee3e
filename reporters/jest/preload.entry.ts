// Preloaded into Jest and its workers. Flags would replace the project's reporters and change its transform cache's key.
import Module from "node:module";
import { takeSettings } from "../shared/settings.ts";
import { observed, type TestFramework } from "./circus.ts";
import { adjustConfigs, narrowFiles } from "./configure.ts";
import type { JestExtra } from "./protocol.ts";

const CONFIG = /[\\/]jest-config[\\/]build[\\/]index\.js$/;
const CORE = /[\\/]@jest[\\/]core[\\/]build[\\/]index\.js$/;
const CIRCUS = /[\\/]jest-circus[\\/](build[\\/])?runner\.js$/;

const settings = takeSettings<JestExtra>();
const modules = Module.prototype as Module & { load(file: string): void };
const { load } = modules;

modules.load = function (file) {
  load.call(this, file);
  if (CIRCUS.test(file)) this.exports = observed((this.exports.default ?? this.exports) as TestFramework);
  else if (settings && CONFIG.test(file)) adjustConfigs(this.exports, settings);
  else if (settings && CORE.test(file)) narrowFiles(this.exports, settings);
};
