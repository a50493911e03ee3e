export interface SplitArguments {
  /** Each flag with its values. */
  flags: string[][];
  positionals: string[];
}

/** `valuesOf` says how many of the following words a flag takes, at most. */
export function splitArguments(args: readonly string[], valuesOf: (flag: string) => number): SplitArguments {
  const split: SplitArguments = { flags: [], positionals: [] };
  let room = 0;
  for (const word of args.filter((each) => each !== "--")) {
    if (word.startsWith("-")) {
      split.flags.push([word]);
      room = word.includes("=") ? 0 : valuesOf(word);
    } else if (room-- > 0) split.flags.at(-1)?.push(word);
    else split.positionals.push(word);
  }
  return split;
}

/** A flag for each setting that is given. */
export const flagsFor = (settings: Record<string, string | number | boolean | undefined>): string[] =>
  Object.entries(settings).flatMap(([name, value]) =>
    value === undefined || value === false ? [] : value === true ? `--${name}` : `--${name}=${value}`,
  );
