// Tries mutants. A failure counts only once the same tests have been seen to pass without the mutant.

import { OutOfTime } from "../blame.ts";
import { splitId } from "../ids.ts";
import { Refusal } from "../refusal.ts";
import { asWords } from "../text.ts";
import type { Likeliest, PlacedMutant, Selection } from "./likeliest.ts";

export interface Trial {
  /** `missing`: some of the tests are not there under these names. `refused`: a shortcut cannot tell. */
  ended: "passed" | "failed" | "hung" | "invalid" | "missing" | "refused";
  /** The one that failed, or that was running. */
  test?: string;
  message?: string;
  /** The mutant was seen to load. */
  isLoaded: boolean;
  seconds: number;
}

/** One copy of the project. */
export interface Lane {
  /** It throws `OutOfTime` at the call's deadline. */
  run(mutant: PlacedMutant | undefined, tests: Selection, seconds: number): Promise<Trial>;
  secondsLeft(): number;
  /** What a run takes apart from its tests. */
  readonly startSeconds: number;
  /** It keeps a runner up. What it cannot settle is left for another lane. */
  readonly isShortcut: boolean;
}

/** What is known of a mutant. With neither of the first two it survives, if `passed` has every test that could notice. */
export interface Known {
  noticedBy?: string;
  isInvalid?: boolean;
  hasHung?: boolean;
  passed?: string[];
}

interface Attempt {
  mutant: PlacedMutant;
  /** Tests run by name, then as whole files, then with every other file. */
  width: number;
  /** How long its tests were seen to take without it. */
  plainSeconds: number;
  allowsShortcut: boolean;
  /** Its place in the order. */
  turn: number;
}

interface Claim extends Attempt {
  trial: Trial;
  tests: Selection;
  killer: string;
  limit: number;
}

/** A run may take this many times as long as it should, and some seconds more. */
const SLOWER = 3;
const SPARE_SECONDS = 2;
const PATIENCE = 10;
const WIDEST = 2;

const lineOf = ({ file, line, table }: PlacedMutant): string => `${table ?? line} ${file}`;
/** One test failed in the usual way, and not a hook, a file or the runner. */
const isPlainFailure = ({ trial, killer }: Claim): boolean => trial.ended === "failed" && trial.test === killer;
const fileOf = (id: string): string => splitId(id).file;

export class Trials {
  private readonly survivors = new Map<string, PlacedMutant>();
  private readonly waiting: Attempt[];
  /** For each test, the selections in which it has passed. */
  private readonly passes = new Map<string, { tests: Selection; isShortcut?: boolean }[]>();

  constructor(
    mutants: readonly PlacedMutant[],
    private readonly likeliest: Likeliest,
    /** By key. It is kept up to date. */
    private readonly known: Record<string, Known>,
  ) {
    const isOpen = ({ key }: PlacedMutant): boolean => !known[key]?.noticedBy && !known[key]?.isInvalid;
    for (const { noticedBy } of Object.values(known)) if (noticedBy) likeliest.killers.add(noticedBy);
    for (const [file, { isIsolated }] of Object.entries(likeliest.reach.files)) if (isIsolated) this.notePass([file]);
    for (const mutant of mutants.filter(isOpen))
      if (known[mutant.key]?.passed && this.untried(mutant).length === 0) this.survive(mutant);
    this.waiting = mutants
      .filter((mutant) => isOpen(mutant) && !this.survivors.has(lineOf(mutant)))
      .map((mutant, turn) => ({
        turn,
        mutant,
        width: 0,
        plainSeconds: 0,
        allowsShortcut: false,
      }));
  }

  get remaining(): number {
    return this.waiting.length;
  }

  /** Gives the remaining mutants that `suits` lets a shortcut try. */
  allowShortcut(suits: (mutant: PlacedMutant) => boolean): PlacedMutant[] {
    for (const attempt of this.waiting) attempt.allowsShortcut = suits(attempt.mutant);
    return this.waiting.flatMap(({ mutant, allowsShortcut }) => (allowsShortcut ? mutant : []));
  }

  /** A line's other mutants are not tried once it has a survivor. */
  survivorOn(mutant: PlacedMutant): PlacedMutant | undefined {
    return this.survivors.get(lineOf(mutant));
  }

  /** Several lanes may work at once. */
  async work(lane: Lane): Promise<void> {
    try {
      for (let claims = await this.tryAll(lane); claims.length > 0; claims = await this.tryAll(lane))
        await this.confirm(claims, lane);
    } catch (error) {
      if (!(error instanceof OutOfTime)) throw error;
    }
  }

  /** It stops while there is still time to confirm what it found, so that the next call can go on from there. */
  private async tryAll(lane: Lane): Promise<Claim[]> {
    const claims: Claim[] = [];
    const next = (): Attempt | undefined => this.waiting.find((each) => each.allowsShortcut || !lane.isShortcut);
    for (let attempt = next(); attempt; attempt = next()) {
      const killers = [...new Set(claims.map(({ killer }) => killer))];
      const runs = new Set(claims.filter((each) => !this.hasControl(each, lane)).map(({ killer }) => killer)).size + 3;
      const needed = runs * lane.startSeconds * 1.5 + 2 * this.likeliest.secondsOf(killers);
      if (claims.length > 0 && lane.secondsLeft() < needed + this.likeliest.secondsOf(this.untried(attempt.mutant)))
        break;
      this.waiting.splice(this.waiting.indexOf(attempt), 1);
      const claim = this.survivorOn(attempt.mutant) ? undefined : await this.tryOne(attempt, lane);
      if (claim) claims.push(claim);
    }
    return claims;
  }

  /** The tests that could notice it, and that it has not passed. */
  untried(mutant: PlacedMutant): string[] {
    return this.likeliest.testsFor(mutant, this.known[mutant.key]?.passed).map(({ id }) => id);
  }

  private async tryOne(attempt: Attempt, lane: Lane): Promise<Claim | undefined> {
    const { likeliest } = this;
    const { mutant, width, plainSeconds } = attempt;
    const ids = this.untried(mutant);
    const files = width === WIDEST ? Object.keys(likeliest.reach.files) : ids.map(fileOf);
    const stages =
      width === 0 ? likeliest.stages(likeliest.testsIn(ids), lane.startSeconds) : [likeliest.inTurn(files)];
    let isLoaded = false;
    for (const tests of stages) {
      const expected = Math.max(plainSeconds, lane.startSeconds + likeliest.secondsOf(tests));
      const limit = SLOWER * expected + SPARE_SECONDS;
      const trial = await lane.run(mutant, tests, limit);
      if (trial.ended === "refused") return void this.putBack({ ...attempt, width: 0, allowsShortcut: false });
      if (trial.ended === "missing" && width === 0) return this.tryOne({ ...attempt, width: 1 }, lane);
      if (trial.ended !== "passed" && trial.ended !== "missing") {
        const [named] = likeliest.testsIn(trial.test ? [trial.test] : []);
        const killer = (named ?? likeliest.testsIn(tests)[0])?.id ?? "";
        if (trial.ended === "failed") likeliest.killers.add(killer);
        return { ...attempt, trial, tests, killer, limit };
      }
      isLoaded ||= trial.isLoaded;
      this.notePass(tests, lane);
    }
    if (!isLoaded) throw new Refusal(`The tests passed without loading the mutant of ${mutant.file}:${mutant.line}.`);
    this.known[mutant.key] = { passed: [...(this.known[mutant.key]?.passed ?? []), ...ids] };
    this.survive(mutant);
    return undefined;
  }

  private putBack(attempt: Attempt): void {
    this.waiting.splice(this.waiting.findLastIndex(({ turn }) => turn < attempt.turn) + 1, 0, attempt);
  }

  private survive(mutant: PlacedMutant): void {
    if (!this.survivorOn(mutant)) this.survivors.set(lineOf(mutant), mutant);
  }

  /** A pass in a shortcut says nothing of a new process, which loads fewer files. */
  private notePass(tests: Selection, lane?: Lane): void {
    for (const { id } of this.likeliest.testsIn(tests))
      this.passes.set(id, [...(this.passes.get(id) ?? []), { tests, isShortcut: lane?.isShortcut }]);
  }

  /** A test that passes among all the tests, and among fewer than these, does not fail for lack of the others. */
  private hasControl(claim: Claim, { isShortcut }: Lane): boolean {
    const { trial, tests, killer } = claim;
    if (trial.ended === "invalid") return true;
    if (!isPlainFailure(claim)) return false;
    const given = new Set(tests);
    const isIsolated = this.likeliest.reach.files[fileOf(killer)]?.isIsolated;
    const isGiven = (id: string): boolean =>
      given.has(id) || given.has(fileOf(id)) || Boolean(isIsolated && fileOf(id) !== fileOf(killer));
    return (this.passes.get(killer) ?? []).some(
      (each) => (each.isShortcut ?? isShortcut) === isShortcut && each.tests.every(isGiven),
    );
  }

  private async confirm(claims: readonly Claim[], lane: Lane): Promise<void> {
    const controls = new Map<string, Trial>();
    const control = async (tests: Selection): Promise<Trial> => {
      // A shortcut may itself make a test hang.
      const limit = lane.isShortcut ? PATIENCE * (lane.startSeconds + this.likeliest.secondsOf(tests) + 1) : Infinity;
      const trial = controls.get(`${tests}`) ?? (await lane.run(undefined, tests, limit));
      controls.set(`${tests}`, trial);
      if (trial.ended === "passed") this.notePass(tests, lane);
      return trial;
    };
    // A mutant may have left something behind that makes every later run fail.
    const isSound = (await control(this.likeliest.inTurn(claims.map(({ killer }) => killer)))).ended === "passed";
    for (const claim of claims) {
      const { mutant, trial, tests, killer, limit } = claim;
      // The test on its own is the control that serves the most claims.
      if (isSound && isPlainFailure(claim) && !this.hasControl(claim, lane)) await control([killer]);
      const plain = isSound && this.hasControl(claim, lane) ? undefined : await control(tests);
      const failsAnyway = plain && plain.ended !== "passed";
      const wasOnlySlow = plain && trial.ended === "hung" && (plain.seconds + SPARE_SECONDS / 2) * 2 > limit;
      if (failsAnyway) this.widen(claim, plain, lane);
      else if (wasOnlySlow) this.putBack({ ...claim, plainSeconds: plain.seconds });
      else if (trial.ended === "invalid") this.known[mutant.key] = { isInvalid: true };
      else this.known[mutant.key] = { noticedBy: killer, hasHung: trial.ended === "hung" || undefined };
    }
  }

  private widen(claim: Claim, plain: Trial, lane: Lane): void {
    if (lane.isShortcut && claim.width > 0) this.putBack({ ...claim, width: 0, allowsShortcut: false });
    else if (claim.width < WIDEST) this.putBack({ ...claim, width: claim.width + 1 });
    else
      throw new Refusal(
        asWords([
          `${plain.test ?? "A test"} passed at first, and now fails without a mutant.`,
          "It may be flaky, or depend on something that a run leaves behind.",
          plain.message,
        ]),
      );
  }
}
