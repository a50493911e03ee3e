import { biomeFormat, biomeLint } from "./biome.ts";
import type { Checker } from "./checker.ts";
import { eslint } from "./eslint.ts";
import { mypy } from "./mypy.ts";
import { prettier } from "./prettier.ts";
import { pyright } from "./pyright.ts";
import { ruffCheck, ruffFormat } from "./ruff.ts";
import { tsc } from "./tsc.ts";
import { ty } from "./ty.ts";

/** The first of each kind is the one for a project that configures none. */
export const CHECKERS: readonly Checker[] = [
  ruffCheck,
  eslint,
  biomeLint,
  ruffFormat,
  prettier,
  biomeFormat,
  ty,
  mypy,
  pyright,
  tsc,
];
