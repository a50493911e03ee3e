// Lists the mutants of the lines that tests run, and says in the end what became of each.

import { linesOf } from "../../model/edited-files.ts";
import { changeOf } from "../../model/mutants/edits.ts";
import type { Likeliest, PlacedMutant } from "../../model/mutants/likeliest.ts";
import type { Reach } from "../../model/mutants/reach.ts";
import { type MutantResult, type Mutation, rangesOf, type UncoveredLines } from "../../model/mutants/result.ts";
import type { Trials } from "../../model/mutants/trials.ts";
import { maskedSource } from "../../model/secrets.ts";
import { cut, plain, plural, some } from "../../model/text.ts";
import type { SourceFile } from "./change.ts";
import type { Findings } from "./memory.ts";

const LONGEST_LINE = 300;

export const mutantsOf = (sources: readonly SourceFile[], reach: Reach): PlacedMutant[] =>
  sources.flatMap(({ file, name, text, mutants, lines }) => {
    const probes = new Map(lines);
    return mutants
      .map((each, at) => ({
        ...each,
        change: changeOf(each, text),
        file,
        key: `${name}.${at}`,
        lineProbe: probes.get(each.line) ?? each.probe,
      }))
      .filter(({ lineProbe }) => reach.of(lineProbe).size > 0);
  });

interface Done {
  sources: readonly SourceFile[];
  mutants: readonly PlacedMutant[];
  trials: Trials;
  likeliest: Likeliest;
  findings: Findings;
}

export function reportOn(done: Done): Pick<Mutation, "mutants" | "uncovered" | "notes"> {
  const { sources, mutants, findings } = done;
  const { loaded, setAside } = findings;
  const counted = sources.filter(({ file, isAside }) => !isAside || loaded.includes(file));
  const unloaded = counted.flatMap(({ file }) => (loaded.includes(file) ? [] : file));
  const notes = [
    unloaded.length > 0 && `No test loads ${some(unloaded)}.`,
    setAside.length > 0 &&
      `Left out ${plural(setAside.length, "test")} that can tell nothing, failing at the base or on any edit: ${some(setAside, 1)}.`,
  ];
  return {
    mutants: sources.flatMap((source) => {
      const lines = linesOf(source.text);
      const own = mutants.filter(({ file }) => file === source.file).sort((a, b) => a.line - b.line);
      return own.map((each) => resultOf(each, lines[each.line - 1] ?? "", done));
    }),
    uncovered: counted.map((each) => uncoveredIn(each, done)).filter(({ count }) => count > 0),
    notes: notes.flatMap((each) => each || []),
  };
}

function resultOf(mutant: PlacedMutant, whole: string, { trials, likeliest, findings }: Done): MutantResult {
  const { file, line, start, end, text, key } = mutant;
  const [source = "", change = ""] = maskedSource([cut(whole.trim(), LONGEST_LINE), mutant.change], true).map(plain);
  const shown = { file, line, source, change, edit: { start, end, text } };
  const { noticedBy, hasHung, isInvalid } = findings.known[key] ?? {};
  if (noticedBy) return { ...shown, fate: hasHung ? "hung" : "noticed", test: noticedBy };
  if (isInvalid) return { ...shown, fate: "invalid" };
  if (trials.survivorOn(mutant) === mutant)
    return { ...shown, fate: "survived", test: likeliest.testsFor(mutant)[0]?.id };
  return { ...shown, fate: trials.survivorOn(mutant) ? "skipped" : "untried" };
}

/** Where a test cannot run with probes, a line's mutants show whether it is tested. */
function uncoveredIn({ file, lines }: SourceFile, { likeliest, mutants }: Done): UncoveredLines {
  const mutated = new Set(mutants.flatMap((each) => (each.file === file ? each.line : [])));
  const unrun = new Set(
    lines.flatMap(([line, probe]) => (likeliest.reach.hasFired(probe) || mutated.has(line) ? [] : line)),
  );
  const ranges = rangesOf(
    lines.map(([line]) => line),
    (line) => unrun.has(line),
  );
  return { file, ranges, count: unrun.size };
}
