import type { Folder } from "../project/folder.ts";
import type { Project } from "../project/project.ts";
import type { PackageScript } from "../project/scripts/statements.ts";
import { nodeWorkspaces } from "../project/workspaces.ts";
import type { ScriptStep } from "../runners/job.ts";
import { Confidence, type Detection, type Language, looksLikeTest } from "../runners/runner.ts";
import { isInside } from "../system/files.ts";
import type { AnyRunner } from "./suite.ts";

export const DEEPEST_TEST = 6;

/** A runner that could take a folder. */
export interface Candidate extends Detection {
  runner: AnyRunner;
  folder: Folder;
  inner?: boolean;
}

export interface ScriptedStep {
  runner: AnyRunner;
  step: ScriptStep;
}

export const withRunner = (runner: AnyRunner, steps: ScriptStep[] = []): ScriptedStep[] =>
  steps.map((step) => ({ runner, step }));

export const detect = (runner: AnyRunner, folder: Folder): Detection =>
  folder.memo(runner, () => runner.detect(folder));

/** Finds the packages whose runners cover a path: for each language, the one around it or the ones inside it. */
export class PackageFinder {
  private readonly candidates = new Map<Folder, Candidate[]>();
  private readonly languages: Language[];

  constructor(
    private readonly runners: readonly AnyRunner[],
    private readonly project: Project,
    /** The runners that a folder's settings name. */
    private readonly chosenIn: (folder: Folder) => AnyRunner[],
    /** The scripts that the packages around the targets call. */
    private readonly called: readonly PackageScript[],
  ) {
    this.languages = [...new Set(runners.map((runner) => runner.language))];
  }

  /** `insist`: the caller chose the runner, so it is tried even where nothing speaks for it. */
  packagesOf(path: string, insist: boolean): Candidate[] {
    const folder = this.project.folderOf(path);
    const withOwners = (each: Folder) => this.candidatesAt(each).some(({ owns }) => owns) && this.candidatesAt(each);
    const owner = folder.nearest(withOwners)?.find((each) => each.folder.path !== path && each.owns?.(path));
    if (owner) return [owner];
    const isFile = folder.path !== path;
    const found = isFile ? this.ofFile(path) : this.ofFolder(folder);
    const hasOthers =
      !isFile && found.some((each) => isInside(each.folder.path, path) || holdsTests(each.runner.language, folder));
    const alone = hasOthers
      ? undefined
      : this.runners.find(({ language }) => language.standsAlone?.(path, this.project));
    if (alone) return [this.undetected(alone, path)];
    return found.length > 0 || !insist
      ? found
      : this.runners.slice(0, 1).map((runner) => this.undetected(runner, path));
  }

  /** Every command of a package's own test script that starts a runner. */
  stepsAt(folder: Folder): ScriptedStep[] {
    return namedWhereNeeded(this.candidatesAt(folder).flatMap(({ runner, steps }) => withRunner(runner, steps?.())));
  }

  /** Every command that starts a runner, of scripts that another package calls. */
  stepsOf(scripts: readonly PackageScript[]): ScriptedStep[] {
    const steps = scripts.flatMap((called) => {
      const folder = this.project.folder(called.folder);
      const chosen = this.chosenIn(folder);
      const runners = chosen.length > 0 ? this.runners.filter((each) => chosen.includes(each)) : this.runners;
      return runners.flatMap((runner) => withRunner(runner, detect(runner, folder).steps?.(called)));
    });
    return namedWhereNeeded(steps);
  }

  /** The commands that start a runner, in the scripts of this package that others call. */
  calledAt({ path }: Folder): ScriptedStep[] {
    return this.stepsOf(this.called.filter(({ folder }) => folder === path));
  }

  /** The runners that may take over a package. A setting leaves only the one that it names. */
  runnersFor({ runner, folder }: Candidate): AnyRunner[] {
    return this.chosenIn(folder).includes(runner)
      ? [runner]
      : this.runners.filter((each) => each.language === runner.language);
  }

  private ofFile(file: string): Candidate[] {
    const reader = this.runners.find(({ language }) => language.reads(file));
    // A file in no runner's language may be a doctest, or belong to a custom collector.
    const languages = reader ? [reader.language] : this.languages;
    const found = languages.flatMap((each) => this.enclosing(this.project.folderOf(file), each) ?? []);
    if (found.length > 0) return found.slice(0, 1);
    return reader && !reader.language.needsPackage ? [this.undetected(reader, file)] : [];
  }

  private ofFolder(folder: Folder): Candidate[] {
    const found = this.languages.flatMap((language) => this.inLanguage(folder, language));
    if (found.length < 2) return found;
    const promising = found.filter(({ runner: { language }, confidence, folder: own }) =>
      isInside(own.path, folder.path)
        ? confidence >= Confidence.configured || holdsTests(language, own)
        : holdsTests(language, folder),
    );
    const unasked = promising.filter(({ onRequest }) => !onRequest);
    return [unasked, promising].find((some) => some.length > 0) ?? found;
  }

  private inLanguage(folder: Folder, language: Language): Candidate[] {
    const at = (each: Folder): Candidate | undefined => this.candidateAt(each, language);
    const enclosing = this.enclosing(folder, language);
    const declared = nodeWorkspaces(folder).filter((each) => at(each)?.confidence === Confidence.scripted);
    const members = language.members?.(folder) ?? [];
    const nestedFolders = new Set([...folder.innerPackages((each) => Boolean(at(each))), ...declared, ...members]);
    const nested = [...nestedFolders].flatMap((each) => at(each) ?? []);
    const inner = nested
      .filter(
        ({ folder: own, confidence }) =>
          confidence === Confidence.scripted ||
          ((confidence === Confidence.configured || members.includes(own)) && holdsTests(language, own)),
      )
      .map((each) => ({ ...each, inner: true }));
    if (enclosing && enclosing.confidence >= Confidence.configured) return [enclosing, ...inner];
    const loose = language.needsPackage ? undefined : this.runners.find((runner) => runner.language === language);
    const outer = enclosing ?? (loose && this.undetected(loose, folder.path));
    if (!outer) return nested;
    if (enclosing && nested.length === 0) return [enclosing];
    // Tests that lie in no inner package make the folder one suite, as the bare command there would.
    const except = nested.map((each) => each.folder.path);
    return holdsTests(language, folder, except) ? [outer, ...inner] : nested;
  }

  private undetected(runner: AnyRunner, path: string): Candidate {
    const folder = this.project.folder(this.project.areaOf(path) ?? this.project.root);
    return { runner, folder, confidence: Confidence.none };
  }

  private enclosing(folder: Folder, language: Language): Candidate | undefined {
    return folder.nearest((each) => this.candidateAt(each, language));
  }

  private candidateAt(folder: Folder, language: Language): Candidate | undefined {
    return this.candidatesAt(folder).find(({ runner }) => runner.language === language);
  }

  /** The preferred one first. */
  private candidatesAt(folder: Folder): Candidate[] {
    const known = this.candidates.get(folder);
    if (known) return known;
    const rank = ({ onRequest, confidence }: Candidate): number => (onRequest ? 0 : confidence);
    const chosen = this.chosenIn(folder);
    const scripted = [...chosen, ...this.calledAt(folder).map(({ runner }) => runner)];
    const all = this.runners
      .map((runner): Candidate => ({ ...detect(runner, folder), runner, folder }))
      .filter(({ runner, onRequest }) => chosen.length === 0 || onRequest || chosen.includes(runner))
      .map((each) => (scripted.includes(each.runner) ? { ...each, confidence: Confidence.scripted } : each))
      .filter(({ confidence }) => confidence > Confidence.none)
      .sort((a, b) => rank(b) - rank(a));
    this.candidates.set(folder, all);
    return all;
  }
}

/** A runner's name is enough for its only command in a folder. */
function namedWhereNeeded(steps: ScriptedStep[]): ScriptedStep[] {
  return steps.map(({ runner, step }) => {
    const isAlone = steps.filter((each) => each.runner === runner && each.step.cwd === step.cwd).length === 1;
    return { runner, step: isAlone ? { ...step, command: undefined } : step };
  });
}

/** `counts` can rule out files that only look like tests. */
export function holdsTests(
  language: Language,
  folder: Folder,
  except: readonly string[] = [],
  counts = (_: string) => true,
): boolean {
  if (except.includes(folder.path)) return false;
  // An example's own tests do not make the folder around it a suite.
  for (const file of folder.walk(DEEPEST_TEST, (each) => each.isNodePackage || except.includes(each.path)))
    if (counts(file) && looksLikeTest(language, file)) return true;
  return false;
}
