import { basename, dirname } from "node:path";
import { innerPackages, sourceFolders } from "../project/folders.ts";
import { workspacePackages } from "../project/node-package.ts";
import { uvMembers } from "../project/pyproject.ts";
import type { Workspace } from "../project/workspace.ts";
import { entriesOf, isFolder, isInside, upwards } from "../system/files.ts";
import { Claim, type PackageScript, type Runner, type ScriptStep } from "./runner.ts";

const DEEPEST_TEST = 6;

export interface Home {
  runner: Runner;
  home: string;
  claim: Claim;
  inner?: boolean;
}

export interface ScriptedStep {
  runner: Runner;
  step: ScriptStep;
}

/** Finds the packages whose runners cover a path: for each language, the one around it or the ones inside it. */
export class HomeFinder {
  private readonly claims = new Map<string, Home[]>();
  private readonly steps = new Map<string, ScriptedStep[]>();
  private readonly calledSteps = new Map<string, ScriptedStep[]>();
  private readonly languages: string[];

  constructor(
    private readonly runners: readonly Runner[],
    private readonly workspace: Workspace,
    /** The runners that a folder's settings name. */
    private readonly chosenIn: (folder: string) => Runner[],
    /** The scripts that the packages around the targets call. */
    private readonly called: readonly PackageScript[],
  ) {
    this.languages = [...new Set(runners.map((runner) => runner.language))];
  }

  /** `insist`: the caller chose the runner, so it is tried even where nothing speaks for it. */
  homesOf(path: string, insist: boolean): Home[] {
    const folder = isFolder(path) ? path : dirname(path);
    const owner = upwards(folder, this.workspace.topOf(folder))
      .map((each) => this.homesAt(each))
      .find((homes) => homes.some(({ runner }) => runner.owns))
      ?.find(({ runner, home }) => home !== path && runner.owns?.(path, home));
    if (owner) return [owner];
    const homes = folder === path ? this.homesOfFolder(path) : this.homesOfFile(path);
    const hasOthers =
      folder === path && homes.some(({ runner, home }) => isInside(home, path) || holdsTests(runner, path));
    const alone = hasOthers ? undefined : this.runners.find((runner) => runner.standsAlone?.(path));
    if (alone) return [this.unclaimed(alone, path)];
    return homes.length > 0 || !insist ? homes : this.runners.slice(0, 1).map((runner) => this.unclaimed(runner, path));
  }

  /** Every command of a home's own test script that starts a runner. */
  stepsAt(home: string): ScriptedStep[] {
    const steps =
      this.steps.get(home) ??
      namedWhereNeeded(
        this.homesAt(home).flatMap(({ runner }) => runner.steps?.(home).map((step) => ({ runner, step })) ?? []),
      );
    this.steps.set(home, steps);
    return steps;
  }

  /** Every command that starts a runner, of scripts that another package calls. */
  stepsOf(scripts: readonly PackageScript[]): ScriptedStep[] {
    const steps = scripts.flatMap((called) => {
      const chosen = this.chosenIn(called.folder);
      return this.runners
        .filter((runner) => chosen.length === 0 || chosen.includes(runner))
        .flatMap((runner) => runner.steps?.(called.folder, called).map((step) => ({ runner, step })) ?? []);
    });
    return namedWhereNeeded(steps);
  }

  /** The commands that start a runner, in the scripts of this home that other packages call. */
  calledAt(home: string): ScriptedStep[] {
    const steps = this.calledSteps.get(home) ?? this.stepsOf(this.called.filter(({ folder }) => folder === home));
    this.calledSteps.set(home, steps);
    return steps;
  }

  private homesOfFile(file: string): Home[] {
    const reader = this.runners.find((runner) => runner.reads(file));
    // A file in no runner's language may be a doctest, or belong to a custom collector.
    const homes = (reader ? [reader.language] : this.languages).flatMap(
      (each) => this.enclosing(dirname(file), each) ?? [],
    );
    if (homes.length > 0) return homes.slice(0, 1);
    return reader && !reader.needsPackage ? [this.unclaimed(reader, file)] : [];
  }

  private homesOfFolder(folder: string): Home[] {
    const homes = this.languages.flatMap((language) => this.homesInLanguage(folder, language));
    if (homes.length < 2) return homes;
    const promising = homes.filter(({ runner, home, claim }) =>
      isInside(home, folder) ? claim >= Claim.configured || holdsTests(runner, home) : holdsTests(runner, folder),
    );
    const unasked = promising.filter(({ runner }) => !runner.onRequest);
    return [unasked, promising].find((some) => some.length > 0) ?? homes;
  }

  private homesInLanguage(folder: string, language: string): Home[] {
    const enclosing = this.enclosing(folder, language);
    const found = innerPackages(folder, (each) => Boolean(this.homeAt(each, language)));
    const declared = workspacePackages(folder).filter((each) => this.homeAt(each, language)?.claim === Claim.scripted);
    const members = language === "python" ? uvMembers(folder) : [];
    const nested = [...new Set([...found, ...declared, ...members])].flatMap(
      (each) => this.homeAt(each, language) ?? [],
    );
    const inner = nested
      .filter(
        ({ runner, home, claim }) =>
          claim === Claim.scripted ||
          ((claim === Claim.configured || members.includes(home)) && holdsTests(runner, home)),
      )
      .map((home) => ({ ...home, inner: true }));
    if (enclosing && enclosing.claim >= Claim.configured) return [enclosing, ...inner];
    const loose = this.runners.find((runner) => runner.language === language && !runner.needsPackage);
    const outer = enclosing ?? (loose && this.unclaimed(loose, folder));
    const nestedHomes = nested.map(({ home }) => home);
    if (!outer) return nested;
    if (enclosing && nested.length === 0) return [enclosing];
    // Tests that lie in no inner package make the folder one suite, as the bare command there would.
    return holdsTests(outer.runner, folder, nestedHomes) ? [outer, ...inner] : nested;
  }

  private unclaimed(runner: Runner, path: string): Home {
    return { runner, home: this.workspace.areaOf(path) ?? this.workspace.root, claim: Claim.none };
  }

  private enclosing(folder: string, language: string): Home | undefined {
    for (const each of upwards(folder, this.workspace.topOf(folder))) {
      const home = this.homeAt(each, language);
      if (home) return home;
    }
    return undefined;
  }

  private homeAt(folder: string, language: string): Home | undefined {
    return this.homesAt(folder).find(({ runner }) => runner.language === language);
  }

  /** The runners that claim a folder, the preferred one first. */
  private homesAt(home: string): Home[] {
    let homes = this.claims.get(home);
    if (!homes) {
      const rank = ({ runner, claim }: Home): number => (runner.onRequest ? 0 : claim);
      const names = entriesOf(home).map(({ name }) => name);
      const chosen = this.chosenIn(home);
      const scripted = [...chosen, ...this.calledAt(home).map(({ runner }) => runner)];
      homes = this.runners
        .filter((runner) => chosen.length === 0 || runner.onRequest || chosen.includes(runner))
        .filter((runner) => chosen.includes(runner) || names.some((name) => runner.signFile.test(name)))
        .map((runner) => ({ runner, home, claim: scripted.includes(runner) ? Claim.scripted : runner.claim(home) }))
        .filter(({ claim }) => claim > Claim.none)
        .sort((a, b) => rank(b) - rank(a));
      this.claims.set(home, homes);
    }
    return homes;
  }
}

/** A runner's name is enough for its only command in a folder. */
function namedWhereNeeded(steps: ScriptedStep[]): ScriptedStep[] {
  return steps.map(({ runner, step }) => {
    const isAlone = steps.filter((each) => each.runner === runner && each.step.home === step.home).length === 1;
    return { runner, step: isAlone ? { ...step, command: undefined } : step };
  });
}

export function holdsTests(
  runner: { testFile: Pick<RegExp, "test"> },
  folder: string,
  except: readonly string[] = [],
  depth = DEEPEST_TEST,
): boolean {
  if (except.includes(folder)) return false;
  const entries = entriesOf(folder);
  // An example's own tests do not make the folder around it a suite.
  if (depth < DEEPEST_TEST && entries.some(({ name }) => name === "package.json")) return false;
  if (entries.some(({ name }) => runner.testFile.test(`${basename(folder)}/${name}`))) return true;
  return depth > 0 && sourceFolders(folder).some((child) => holdsTests(runner, child, except, depth - 1));
}
