// node preloaded.mjs LIST ENTRY [args...]
// Imports the modules in LIST, says so, and starts the runner at ENTRY once its input closes. Where LIST is missing,
// it writes there the CommonJS modules that the run loaded, in order.
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { resolve } from "node:path";
import { text } from "node:stream/consumers";
import { pathToFileURL } from "node:url";

const [list = "", entry = "", ...args] = process.argv.slice(2);
const require = createRequire(resolve("package.json"));
const library = /vitest/.test(entry) ? "vitest/node" : /mocha/.test(entry) ? "mocha" : "jest";

await import(pathToFileURL(require.resolve(library)).href);
if (existsSync(list)) for (const path of JSON.parse(readFileSync(list, "utf8"))) require(path);
else process.once("exit", () => writeFileSync(list, JSON.stringify(Object.keys(require.cache))));
console.log("ready");
await text(process.stdin);
process.argv.splice(1, Number.POSITIVE_INFINITY, resolve(entry), ...args);
await import(pathToFileURL(resolve(entry)).href);
