import { startsChecker } from "../../project/scripts/known-commands.ts";
import { programName, withoutLauncher } from "./command.ts";

const wordIn = (names: string): RegExp => new RegExp(`(^|[:_.,/{-])(${names})([:_.,/}-]|$)`, "i");

export const MAIN =
  /^(lint|check|types?[:-]?check|check[:-]?(types|format)|(format|fmt|prettier)[:-]check|test|ci|validate|verify)$/;
export const CHECKING = wordIn(
  "lint\\w*|check\\w*|types?|type?check\\w*|typing|format\\w*|fmt|style|qa|quality|static|fix|" +
    "(es|ox)lint|prettier|biome|(vue-)?tsc|mypy|(based)?pyright|ty|ruff|flake8?|pep8|black|isort",
);
/** It rewrites files, so it shows what the project checks only if nothing else does. */
export const WRITING = new RegExp(`${wordIn("fix|write|apply").source}|^(format|fmt)$`);
/** Another form of a check, for some files or another purpose. */
export const VARIANT = wordIn("watch|w|staged|changed|diff|report|debug|inspect|dev|commit|release|publish|update");
/** These scripts do other things too. */
const MIXED = /^(pre|post)?(tests?|ci|validate|verify|build)$|(^|:)(build|gen\w*)(:|$)/;
const OTHER_CHECKER =
  /^(pylint|pyflakes|pycodestyle|pydocstyle|pyrefly|pytype|bandit|vulture|deptry|codespell|lint-imports|yapf|tsgo|yamllint|djlint|shellcheck)$/;
export const isChecker = (words: readonly string[]): boolean =>
  startsChecker({ words: withoutLauncher(words) }) || OTHER_CHECKER.test(programName(words));

export const isOnlyForChecks = (name: string): boolean => (MAIN.test(name) || CHECKING.test(name)) && !MIXED.test(name);
