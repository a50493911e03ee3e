import { type Comparison, compareSnapshots } from "../../assertions/snapshots/compare.ts";
import type { Difference } from "../../assertions/snapshots/entry.ts";
import { Refusal } from "../../model/refusal.ts";
import { asLines, head, indent, plural } from "../../model/text.ts";
import type { Flags } from "./flags.ts";
import { print } from "./output.ts";

const PARTS: Record<string, string> = { text: "", structured: "structuredContent ", media: "other content " };
const EXCERPT = { characters: 500, lines: 10 };
const CONTEXT = 60;

export async function snapshot(flags: Flags, signal: AbortSignal): Promise<void> {
  const update = flags.isOn("update");
  const options = { ...flags.runOptions(signal), update, consent: flags.consent(), filter: flags.text("filter") };
  const comparisons = await compareSnapshots(flags.needed("suite"), flags.allCases(), options);
  if (signal.aborted) throw new Refusal("interrupted");
  if (comparisons.length === 0) throw new Refusal("the suite has no tool call to take a snapshot of");
  reportSnapshots(comparisons, update);
  if (comparisons.every(({ state }) => state === "SKIP")) throw new Refusal("every tool call was left out");
}

export function reportSnapshots(comparisons: readonly Comparison[], update: boolean): void {
  for (const { name, state, detail = "", differences = [] } of comparisons) {
    const note = state === "REFUSED" ? head(detail, { characters: 200, lines: 3 }) : detail;
    const more = asLines([...differences.map(wasAndNow), note]);
    print(asLines([`  ${state.padEnd(7)} ${name}`, indent(more, "          ")]));
  }
  const count = (wanted: Comparison["state"]): number => comparisons.filter(({ state }) => state === wanted).length;
  const partial = comparisons.filter(({ isPartial }) => isPartial).length;
  const lines = asLines([
    `Snapshots${update ? " updated" : ""}: ${count("NEW")} new, ${count("CHANGED")} changed, ${count("MATCH")} matching`,
    count("SKIP") > 0 &&
      `${count("SKIP")} left out. --include-writes or --include-tools a,b allows tools that may write.`,
    count("REFUSED") > 0 &&
      `${count("REFUSED")} not stored: the server refused the made-up arguments. Edit them, then run snapshot --update.`,
    partial > 0 &&
      (update
        ? `structuredContent or images were added to ${plural(partial, "snapshot")}.`
        : `Only the text was compared for ${plural(partial, "older snapshot")}. --update adds structuredContent and images.`),
  ]);
  print(`\n${lines}`);
  if (count("ERROR") > 0)
    throw new Refusal(`${plural(count("ERROR"), "assertion")} got no answer. Their snapshots are kept`);
  if (!update && count("NEW") + count("CHANGED") > 0)
    throw new Refusal("snapshots are missing or differ. Accept them with --update");
}

/** Both sides, from just before the place where they part. */
function wasAndNow({ part, was, now }: Difference): string {
  let same = 0;
  while (same < was.length && was[same] === now[same]) same++;
  const from = same > 2 * CONTEXT ? same - CONTEXT : 0;
  const shown = (text: string): string => `${from > 0 ? "…" : ""}${head(text.slice(from), EXCERPT)}`;
  const label = PARTS[part] ?? `${part} `;
  return `${label}was: ${shown(was)}\n${label}now: ${shown(now)}`;
}
