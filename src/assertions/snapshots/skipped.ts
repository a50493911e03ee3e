import type { Tool } from "@modelcontextprotocol/client";
import { firstLine } from "../../model/text.ts";
import { toolBlockOf } from "../blocks.ts";
import { type Consent, mayCall } from "../consent.ts";
import type { Assertion } from "../format/assertion.ts";
import { type SuiteOptions, serverOf } from "../judge.ts";
import { toolsOf } from "../server-tools.ts";

/** Gives a function that says why a skipped assertion must not run for a first snapshot, if it must not. */
export function skipReasons(
  consent: Consent,
  options: SuiteOptions,
): (assertion: Assertion) => Promise<string | undefined> {
  const listings = new Map<string, Tool[] | Error>();
  return async (assertion) => {
    const needed = assertion.skip_unless_env;
    const isSkipped = assertion.skip || (needed && !options.env[needed]);
    if (!isSkipped || consent === "all") return undefined;
    const server = serverOf(assertion, options);
    const key = JSON.stringify(server);
    const tools = listings.get(key) ?? (await toolsOf(server, options).catch((error: Error) => error));
    listings.set(key, tools);
    if (tools instanceof Error) return `it is skipped, and its server listed no tools: ${firstLine(tools.message)}`;
    const called = [...(assertion.setup ?? []), toolBlockOf(assertion)].map((call) => call?.tool ?? "");
    const unsafe = called.find((name) => !mayCall(name, tools, consent));
    return unsafe === undefined ? undefined : `it is skipped, and ${unsafe} is not marked readOnlyHint`;
  };
}
