import type { Tool } from "@modelcontextprotocol/client";
import { attempt } from "../../system/files.ts";
import { validatorOf } from "../validator.ts";
import type { Arguments } from "./sample.ts";
import { asSent } from "./strings.ts";

/** How arguments break a tool's schema, if they do. A schema that is itself broken is for `lint` to report. */
export const misfitOf = (tool: Tool, args: Arguments): string | undefined =>
  attempt(() => validatorOf(tool.inputSchema)(asSent(args)));
