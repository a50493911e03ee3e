import { type Caller, limitsFor } from "../../engine/run-tests.ts";
import { findSuites } from "../../engine/suites.ts";
import { OutOfTime } from "../../model/blame.ts";
import { splitId } from "../../model/ids.ts";
import { Likeliest } from "../../model/mutants/likeliest.ts";
import { isNewTest } from "../../model/mutants/outlines.ts";
import { Reach } from "../../model/mutants/reach.ts";
import { type Mutation, NO_MUTATION } from "../../model/mutants/result.ts";
import { Trials } from "../../model/mutants/trials.ts";
import { Refusal } from "../../model/refusal.ts";
import { some } from "../../model/text.ts";
import { isInside } from "../../system/files.ts";
import { Tree } from "../../trees/tree.ts";
import { Base } from "../base.ts";
import { changedWorkTrees } from "../work-trees.ts";
import { passingAtBase } from "./at-base.ts";
import { readChange } from "./change.ts";
import { tryInLanes } from "./lanes.ts";
import { refuseOtherCode } from "./loading.ts";
import { type Findings, Memory } from "./memory.ts";
import { probe, TestsFail } from "./probing.ts";
import { recordedTestsFor } from "./recorded.ts";
import { mutantsOf, reportOn } from "./report.ts";
import { canMutate, type Setting, Workspace } from "./workspace.ts";

const DEFAULT_SECONDS = 60;
const NO_CHANGE = "Nothing differs from HEAD. If you have committed your change, pass base.";
const NO_CODE =
  "Nothing to mutate: the change adds no Python or JavaScript code, other than tests, types, comments and logging.";
const TOO_SLOW = "Time ran out before the tests had passed without a mutant. Raise timeout.";
const RECORD_FIRST = "Or run verify first, so that Assay knows which tests to run.";
const SKIP_BUILD =
  'The test script builds before every run. If the tests load the source itself, set "pretest": false under "assay" in package.json.';

export interface MutateRequest {
  path?: string;
  base?: string;
  timeoutSeconds?: number;
}

/** Tries mutants of the lines that have changed since the base, in copies of the work tree. */
export async function mutateChange(request: MutateRequest, caller: Caller): Promise<Mutation> {
  const started = performance.now();
  const limits = limitsFor(request, caller, DEFAULT_SECONDS);
  const scope = await caller.project.resolve(request.path ?? ".", "path", limits);
  const base = await Base.of(request.base, scope, caller.project, limits);
  if (!base.commit)
    throw new Refusal(`mutate needs a commit to compare with: ${base.lack ?? "the repository has none yet"}.`);
  const change = await readChange(base, scope);
  const excused = change.sources.reduce((sum, each) => sum + each.excused.length, 0);
  const sources = change.sources.filter(({ lines }) => lines.length > 0);
  let found: Partial<Mutation>;
  if (sources.length > 0) {
    const mayStandBy = Boolean(caller.standbys);
    found = await new Mutating({ base, change: { ...change, sources }, scope, mayStandBy }).find();
  } else {
    const elsewhere = await changedWorkTrees(base, request.base);
    if (elsewhere) throw new Refusal(elsewhere);
    found = { notes: [base.changed.length === 0 && !request.base ? NO_CHANGE : NO_CODE] };
  }
  const notes = [
    ...(found.notes ?? []),
    ...(change.leftOut.length > 0 ? [`Not mutated: ${some(change.leftOut, 2)}.`] : []),
  ];
  return { ...NO_MUTATION, ...found, excused, notes, seconds: (performance.now() - started) / 1000 };
}

class Mutating {
  private readonly workspaces: Promise<Workspace>[] = [];
  private anyTest?: string;

  constructor(private readonly setting: Setting) {}

  async find(): Promise<Partial<Mutation>> {
    try {
      const memory = await Memory.of(this.setting);
      const findings = await this.findings(memory);
      const found = await this.judge(findings, () => memory.keep(findings));
      const isCutShort = found.mutants?.some(({ fate }) => fate === "untried");
      return { ...found, notes: [...(found.notes ?? []), ...(isCutShort ? await this.buildAdvice() : [])] };
    } catch (error) {
      if (error instanceof TestsFail) return { stopped: "error", failing: error.run };
      if (!(error instanceof OutOfTime)) throw error;
      const advice = await this.buildAdvice();
      return { stopped: "timeout", notes: advice.length > 0 ? [TOO_SLOW, ...advice] : [`${TOO_SLOW} ${RECORD_FIRST}`] };
    } finally {
      await Promise.allSettled(this.workspaces.map(async (each) => (await each).close(this.anyTest)));
    }
  }

  private async buildAdvice(): Promise<string[]> {
    return (await this.workspaces[0])?.copy.tree.hasBuilt ? [SKIP_BUILD] : [];
  }

  /** A copy is made when it is first needed. */
  private workspace(at = 0): Promise<Workspace> {
    this.workspaces[at] ??= Workspace.of(this.setting);
    return this.workspaces[at];
  }

  private async findings(memory: Memory): Promise<Findings> {
    if (memory.earlier && memory.changed.length === 0) return memory.earlier;
    const isOfAll = !memory.earlier || !memory.mayNameChanged;
    // The copy is made while the record is read.
    const [workspace, { ids, isNarrowed }] = await Promise.all([
      this.workspace(),
      isOfAll ? this.firstTests() : { ids: memory.changed, isNarrowed: false },
    ]);
    this.anyTest = ids[0];
    workspace.skipsTypes = memory.earlier?.skipsTypes ?? true;
    const findings = memory.with(await probe(workspace, ids), isOfAll);
    // The record has seen them load, if only in other tests.
    if (isNarrowed) findings.loaded = this.setting.change.sources.map(({ file }) => file);
    await refuseOtherCode(workspace, findings.loaded);
    return findings;
  }

  /** Code is tested by the whole suite of its package, and by any other in the call's path. */
  private async firstTests(): Promise<{ ids: string[]; isNarrowed: boolean }> {
    const { base, change, scope } = this.setting;
    const suites = await findSuites([{ path: scope }], { tree: new Tree(base.project), limits: base.limits, scope });
    const able = suites.filter(({ runner }) => canMutate(runner, change));
    if (able.length === 0)
      throw new Refusal(`No runner that mutate can use was found for ${some(change.sources.map(({ file }) => file))}.`);
    const recorded = able.map((suite) => recordedTestsFor(suite, this.setting));
    if (recorded.every((each) => each !== undefined)) return { ids: recorded.flat(), isNarrowed: true };
    const folders = able.map(({ folder }) => (isInside(folder.path, scope) ? scope : folder.path));
    return { ids: [...new Set(folders)].map((path) => base.project.relative(path)), isNarrowed: false };
  }

  private async judge(findings: Findings, keep: () => void): Promise<Partial<Mutation>> {
    const { base, change } = this.setting;
    const reach = new Reach(findings.files);
    if (reach.tests.length === 0)
      return { stopped: "no_tests", notes: ["No test passed, so none could notice a mutant."] };
    this.anyTest = reach.tests[0]?.id;
    const { today, atBase } = change.tests;
    const isNew = (id: string): boolean => isNewTest(id, atBase, today);
    const likeliest = new Likeliest(reach, (id) => (splitId(id).file in today ? 1 + Number(isNew(id)) : 0));
    const mutants = likeliest.inOrder(mutantsOf(change.sources, reach));
    const trials = new Trials(mutants, likeliest, findings.known);
    await tryInLanes({ trials, likeliest, findings, setting: this.setting }, (at) => this.workspace(at));

    const unasked = reach.tests.flatMap(({ id }) => (isNew(id) && !(id in findings.atBase) ? id : []));
    if (unasked.length > 0) await this.askBase(unasked, findings.startSeconds + likeliest.secondsOf(unasked), findings);
    if (!base.limits.signal.aborted) keep();
    const passesAtBase = reach.tests.flatMap(({ id }) => (findings.atBase[id] ? id : []));
    return { ...reportOn({ sources: change.sources, mutants, trials, likeliest, findings }), passesAtBase };
  }

  /** The answer on the mutants stands without it. */
  private async askBase(ids: string[], expected: number, findings: Findings): Promise<void> {
    try {
      const workspace = await this.workspace();
      workspace.skipsTypes = findings.skipsTypes;
      const passing = new Set(await passingAtBase(workspace, ids, expected));
      for (const id of ids) findings.atBase[id] = passing.has(id);
    } catch (error) {
      if (!(error instanceof OutOfTime)) throw error;
    }
  }
}
