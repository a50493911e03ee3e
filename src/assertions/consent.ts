import type { Tool } from "@modelcontextprotocol/client";
import { Refusal } from "../model/refusal.ts";
import { some } from "../model/text.ts";

/** The tools that the user lets Assay call, besides those that are read-only. */
export type Consent = "all" | readonly string[];

/** By the protocol's defaults, any other tool may be destructive. One that claims both is taken at its worse word. */
export const isReadOnly = ({ annotations }: Tool): boolean =>
  annotations?.readOnlyHint === true && annotations.destructiveHint !== true;

/** A call reaches a tool by name, so every tool of that name must be read-only. */
export function mayCall(name: string, tools: readonly Tool[], consent: Consent): boolean {
  if (consent === "all" || consent.includes(name)) return true;
  const named = tools.filter((tool) => tool.name === name);
  return named.length > 0 && named.every(isReadOnly);
}

export function refuseUnknownTools(names: Consent, tools: readonly Tool[]): void {
  const known = tools.map(({ name }) => name);
  const unknown = names === "all" ? undefined : names.find((name) => !known.includes(name));
  if (unknown !== undefined) throw new Refusal(`the server has no tool "${unknown}". It has: ${some(known, 30)}`);
}
