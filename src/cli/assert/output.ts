import { plain, some } from "../../model/text.ts";
import { jsonWithoutCommands, withoutCommands } from "../../render/workflow-commands.ts";
import { isGitHubActions } from "../github-actions.ts";

/** A server's text must not act on a terminal, or as a command in a workflow's log. */
const inert = (text: string): string => (isGitHubActions() ? withoutCommands(plain(text)) : plain(text));

export const print = (text: string): void => console.log(inert(text));
export const printError = (text: string): void => console.error(inert(text));
export const printJson = (value: unknown): void => console.log(jsonWithoutCommands(JSON.stringify(value, null, 2)));

export const leftOutLine = (names: readonly string[]): string =>
  `Not called, because they are not marked readOnlyHint: ${some(names, 50)}. To call them, pass --include-writes or --include-tools a,b.`;
