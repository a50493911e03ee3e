import { type Check, type Finding, isFixable } from "../model/findings.ts";
import { asCommand } from "../model/text.ts";

/** Characters. */
const LONGEST_SHOWN = 500;

/** The shell lines, to run in the root, that apply the safe fixes for these findings. */
export function fixCommands({ fixers = [] }: Check, findings: readonly Finding[]): string[] {
  const left = new Set(findings.filter(isFixable).map(({ file }) => file));
  return fixers.flatMap(({ folder, words, files }) => {
    const paths = files.flatMap(([file, argument]) => (left.delete(file) ? argument : []));
    const line = asCommand([...words, ...paths]);
    return paths.length === 0 ? [] : folder === "." ? line : `(${asCommand(["cd", folder])} && ${line})`;
  });
}

export function fixCall(parts: readonly [Check, readonly Finding[]][]): string | undefined {
  const lines = parts.flatMap(([check, findings]) => fixCommands(check, findings));
  if (lines.length === 0) return undefined;
  const all = lines.join("; ");
  return all.length <= LONGEST_SHOWN ? `Safe fixes: ${all}` : "The command for the safe fixes: details {id: CHECKER}.";
}
