// Chooses the tests for a mutant, and the order of the runs that they are split into.

import { basename, extname } from "node:path";
import { MUTANT_KINDS, type Mutant } from "../../../protocol/mutants.ts";
import { groupBy } from "../group-by.ts";
import { splitId } from "../ids.ts";
import type { ProbedTest, Reach } from "./reach.ts";

export interface PlacedMutant extends Mutant {
  file: string;
  /** It stays the same for as long as the code does. */
  key: string;
  /** The probe that shows whether its line runs. */
  lineProbe: string;
}

/** Ids of tests, or of whole files, in the order that they usually run. */
export type Selection = readonly string[];

/** What a run of the next stage may take, as a multiple of the runner's start. */
const STAGES = [0.5, 4];
/** What it takes to load a test file, in the same unit. */
const PER_FILE = 0.2;
/** Seconds. The runner's own work for a test is not in the test's time. */
const PER_TEST = 0.001;
/** An isolated file whose tests take less runs whole, exactly as it did without a mutant. */
const QUICK_FILE = 0.3;

const byKeys = <Item>(items: readonly Item[], keysOf: (item: Item) => (number | boolean)[]): Item[] =>
  items
    .map((item) => ({ item, keys: keysOf(item).map(Number) }))
    .sort((a, b) => a.keys.map((key, at) => (b.keys[at] ?? 0) - key).find(Boolean) ?? 0)
    .map(({ item }) => item);

export class Likeliest {
  /** The tests that have noticed a mutant. */
  readonly killers = new Set<string>();
  private readonly turns: Map<string, number>;

  constructor(
    readonly reach: Reach,
    /** 2 for a new test, 1 for another in a changed file. */
    private readonly novelty: (id: string) => number,
  ) {
    this.turns = new Map(reach.tests.map(({ id }, turn) => [id, turn]));
  }

  /** Every line gets its first mutant before any gets a second. One that no test can notice comes first. */
  inOrder(mutants: readonly PlacedMutant[]): PlacedMutant[] {
    const lines = [...groupBy(mutants, ({ file, line }) => `${line} ${file}`).values()].map((all) => {
      const strong = all.filter(({ kind }) => kind !== "value");
      const sorted = byKeys(strong.length > 0 ? strong : all.slice(0, 2), (each) => [
        this.reach.of(each.differs ?? each.probe).size === 0,
        -MUTANT_KINDS.indexOf(each.kind),
      ]);
      return sorted.map((mutant, round) => ({ mutant, round }));
    });
    return byKeys(lines.flat(), ({ round }) => [-round]).map(({ mutant }) => mutant);
  }

  /** Those that could notice it, less those that it has `passed`. If none could, one that runs its line, to show that it compiles and loads. */
  testsFor(
    { probe, differs, same, isPure, lineProbe, file }: PlacedMutant,
    passed: readonly string[] = [],
  ): ProbedTest[] {
    const { reach } = this;
    const [reaching, differing] = [reach.of(probe), reach.of(differs)];
    // A test with neither outcome threw on the way.
    const could = ({ id }: ProbedTest): boolean =>
      reaching.has(id) && !(isPure && reach.firedIn(same).has(id) && !differing.has(id));
    const able = reach.tests.filter(could);
    const stem = basename(file, extname(file));
    const ranked = byKeys(
      able.length > 0 ? able : reach.tests.filter(({ id }) => reach.of(lineProbe).has(id)),
      (test) => [
        reach.firedIn(differs).has(test.id),
        reach.firedIn(probe).has(test.id),
        this.killers.has(test.id),
        this.novelty(test.id),
        basename(splitId(test.id).file).includes(stem),
        test.probes.length > 0,
        -test.seconds,
      ],
    );
    const done = new Set(passed);
    return able.length > 0 ? ranked.filter(({ id }) => !done.has(id)) : ranked.slice(0, done.size > 0 ? 0 : 1);
  }

  /** The likeliest tests run on their own, since the runner keeps its usual order within a run. */
  stages(tests: readonly ProbedTest[], startSeconds: number): Selection[] {
    const stages: Map<string, number>[] = [];
    const placed = new Set<string>();
    const files = new Set<string>();
    let spent = 0;
    for (const test of tests) {
      const { file } = splitId(test.id);
      const isIsolated = this.reach.files[file]?.isIsolated;
      const id = isIsolated && this.secondsOf([file]) < QUICK_FILE ? file : test.id;
      if (placed.has(id)) continue;
      const isLoaded = files.has(file);
      const cost = this.secondsOf([id]) + (isLoaded ? 0 : startSeconds * PER_FILE);
      if (stages.length === 0 || spent + cost > startSeconds * (STAGES[stages.length - 1] ?? Infinity)) {
        stages.push(new Map());
        files.clear();
        spent = 0;
      }
      spent += cost;
      placed.add(id);
      files.add(file);
      stages.at(-1)?.set(id, this.turns.get(test.id) ?? 0);
    }
    return stages.map((stage) => [...stage].sort((a, b) => a[1] - b[1]).map(([id]) => id));
  }

  testsIn(selection: Selection): ProbedTest[] {
    const { files, tests } = this.reach;
    return selection.flatMap((id) => files[id]?.tests ?? tests[this.turns.get(id) ?? -1] ?? []);
  }

  secondsOf(selection: Selection): number {
    return this.testsIn(selection).reduce((sum, { seconds }) => sum + seconds + PER_TEST, 0);
  }

  inTurn(ids: Iterable<string>): Selection {
    return byKeys([...new Set(ids)], (id) => [-(this.turns.get(this.testsIn([id])[0]?.id ?? "") ?? 0)]);
  }
}
