#!/usr/bin/env node
import { setLogLevel } from "./system/log.ts";
import { sweepScratch } from "./system/scratch.ts";

setLogLevel(process.env);
void sweepScratch();
const args = process.argv.slice(2);
// `assay assert` has another program's flags and exit codes, and neither half needs the other loaded.
if (args[0] === "assert") await (await import("./cli/assert/main.ts")).main(args.slice(1));
else await (await import("./cli/program.ts")).main(args);
