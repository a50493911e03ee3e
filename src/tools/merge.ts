import * as z from "zod";
import { Refusal } from "../model/refusal.ts";
import { mergeShards } from "../model/shards.ts";
import { list } from "./arguments.ts";
import { executeTests, replyWithRun } from "./execute-tests.ts";
import { readShard } from "./shard-file.ts";
import { defineTool, ONLY_READS } from "./tool.ts";

/** A command only: its files come from other machines' command lines. */
export const merge = defineTool({
  name: "merge",
  description: "Join the results of assay test --shard I/N --json into one.",
  annotations: ONLY_READS,
  input: z.object({
    files: list().optional().describe("One file for each shard"),
    ...executeTests.input.pick({ verbosity: true, show_capture: true }).shape,
  }),
  output: executeTests.output,
  async run({ files = [], verbosity, show_capture }, caller) {
    if (files.length === 0) throw new Refusal("Give the file of each shard: assay merge shard-*.json");
    const read = files.map(readShard);
    const run = mergeShards(
      read.filter((each) => typeof each !== "string"),
      read.filter((each) => typeof each === "string"),
    );
    return replyWithRun(run, { verbosity, showCapture: show_capture }, caller);
  },
});
