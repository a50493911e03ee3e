// Finds the hunks of a change whose undoing makes its new failures pass.

import { resolve } from "node:path";
import { RecordedReach } from "../impact/reach.ts";
import { type Blame, findCulprits, type ShownHunk } from "../model/blame.ts";
import { messageOf, Refusal } from "../model/refusal.ts";
import type { Failure, TestRun } from "../model/results.ts";
import { maskedSource } from "../model/secrets.ts";
import { plain } from "../model/text.ts";
import { failuresToTry } from "../model/try-outcomes.ts";
import { isNew } from "../model/verdict.ts";
import type { Project } from "../project/project.ts";
import { LANGUAGES } from "../runners/registry.ts";
import { isFile } from "../system/files.ts";
import type { Copy } from "../trees/copy.ts";
import { contentOf, type FileContent, type FileHunk, hunksOf } from "../trees/undoable-change.ts";
import type { Base } from "./base.ts";
import { BlameRuns } from "./blame-runs.ts";
import { doubtAboutCopy, usersIn } from "./doubts.ts";
import { isRaisedIn, suspectsFor } from "./suspects.ts";

/** Of each side of a hunk, as it is stored. */
const MOST_CHARACTERS = 100_000;

interface Prepared {
  copy: Copy;
  hunks: FileHunk[];
}

export class Blaming {
  private readonly preparing: Promise<Prepared>;

  /** The copy is made while the tests run. */
  constructor(
    private readonly base: Base,
    private readonly scope: string,
    private readonly mayStandBy: boolean,
    /** When the tests started. An older record may be of other files. */
    private readonly began = Date.now(),
  ) {
    this.preparing = this.prepare();
    this.preparing.catch(() => {});
  }

  /** It never throws: the verdict stands without it. Nothing if no test has newly failed. */
  async find(tests: TestRun): Promise<Blame | undefined> {
    const failures = tests.failures.filter(isNew);
    const found: Blame<number> = { mendings: [], unexplained: [] };
    let hunks: FileHunk[] = [];
    if (failures.length === 0) {
      const note = tests.status === "passed" ? undefined : "no test has a new failure";
      return note ? { mendings: [], unexplained: [], note } : undefined;
    }
    try {
      const prepared = await this.preparing;
      hunks = prepared.hunks;
      await this.search(failures, tests, prepared, found);
    } catch (error) {
      found.note = performance.now() < this.base.limits.deadline ? messageOf(error) : "time ran out";
    }
    const shown = (some: number[], hasLines: boolean): ShownHunk[] =>
      some.flatMap((at) => hunks.slice(at, at + 1)).map((hunk) => showHunk(hunk, this.base.project, hasLines));
    return {
      ...found,
      mendings: found.mendings.map((each) => ({ ...each, hunks: shown(each.hunks.toSorted(ascending), true) })),
      unexplained: found.unexplained.map((each) => ({
        ...each,
        suspects: each.suspects && shown(each.suspects, false),
      })),
    };
  }

  async close(): Promise<void> {
    await (await this.preparing.catch(() => {}))?.copy.remove();
  }

  private async prepare(): Promise<Prepared> {
    const { base } = this;
    const changed = base.written;
    if (!base.commit) throw new Refusal(base.lack ?? "the repository has no commit to compare with");
    if (changed.length === 0) throw new Refusal("nothing differs from the base");
    const originals = new Map<string, FileContent | undefined>();
    const copy = await base.copyWith({
      changed,
      onCheckOut(inCopy) {
        for (const path of changed) originals.set(path, contentOf(inCopy(path)));
      },
    });
    try {
      return {
        copy,
        hunks: hunksOf(originals, (path) => contentOf(copy.tree.fromWorkTree(path)), await base.patches()),
      };
    } catch (error) {
      await copy.remove();
      throw error;
    }
  }

  private async search(all: Failure[], tests: TestRun, { copy, hunks }: Prepared, found: Blame<number>): Promise<void> {
    const { base, scope, mayStandBy } = this;
    const { project } = base;
    const inFiles = all.filter(({ file }) => isFile(resolve(project.root, file)));
    if (inFiles.length === 0) throw new Refusal("the failures belong to no test file");
    const changed = new Set(base.changed);
    const isChanged = (file: string): boolean => changed.has(resolve(project.root, file));
    const failures = new Map(failuresToTry(inFiles, tests, isChanged).map((failure) => [failure.id, failure]));
    const failureOf = (id: string): Failure => failures.get(id) as Failure;
    found.untried = new Set(all.map(({ id }) => id)).size - failures.size;
    const records = RecordedReach.since(this.began, project);
    const runs = new BlameRuns(copy, { base, scope, tests, mayStandBy });
    const hunksAt = (some: readonly number[]): FileHunk[] =>
      some.toSorted(ascending).map((at) => hunks[at] as FileHunk);
    try {
      await findCulprits(
        [...failures.keys()],
        {
          run: (undone, ids) => runs.run(hunksAt(undone), ids.map(failureOf)),
          suspectsFor: (id) => suspectsFor(failureOf(id), hunks, records, base),
          isRaisedIn: (id, at) => isRaisedIn(failureOf(id), hunks[at] as FileHunk, project.root),
          waitLonger: () => runs.waitLonger(),
        },
        found,
      );
    } finally {
      await runs.close();
    }
    // A culprit is one whatever else ran, but the copy may have kept another from showing.
    const isUnmended = found.unexplained.some(({ why }) => why === "not mended" || why === "not repeated");
    const doubt = (await runs.doubt()) ?? (isUnmended ? await doubtAboutCopy(usersIn(tests, base), base) : undefined);
    if (doubt) found.note = `undoing a hunk in the copy may not change what runs, since ${doubt}`;
  }
}

const ascending = (a: number, b: number): number => a - b;

function showHunk({ file, kind, line, end, lines }: FileHunk, project: Project, hasLines: boolean): ShownHunk {
  const isCode = LANGUAGES.some(({ reads }) => reads(file.path));
  const decoded = (side: string[] = []): string =>
    plain(Buffer.from(side.join("").slice(0, MOST_CHARACTERS), "latin1").toString()).replace(/\n$/, "");
  const [old, now] = hasLines ? maskedSource([decoded(lines?.removed), decoded(lines?.added)], isCode) : [];
  const what = kind === "renamed" ? `renamed from ${project.relative(file.formerPath)}` : kind;
  return {
    ...{ file: project.relative(file.path), line, end },
    what: kind === "lines" ? undefined : what,
    ...{ old: old || undefined, new: now || undefined },
  };
}
