import { allOf } from "../../protocol/selection.ts";
import { Refusal } from "../model/refusal.ts";
import { escapeRegExp } from "../model/text.ts";
import type { RunOptions } from "./options.ts";

/** These filters become regular expressions, which read the same in JavaScript and in Python. */

const anywhere = (pattern: string): string => `(?=[\\s\\S]*${pattern})`;

/** Matches `text` in any case, and whether a runner joins titles with a space or with " > ". */
const literal = (text: string): string =>
  text
    .trim()
    .split(/ > | /)
    .map((word) =>
      escapeRegExp(word).replace(/\p{L}/gu, (letter) => `(?:${letter.toLowerCase()}|${letter.toUpperCase()})`),
    )
    .join(" (?:> )?");

/** Text in a test's full name. Parts may be joined by `and` and `or`, and start with `not`. */
export function keywordsPattern(keywords: string): string {
  const term = (text: string): string =>
    /^not /.test(text) ? `(?!${anywhere(literal(text.slice(4)))})` : anywhere(literal(text));
  const alternatives = keywords
    .trim()
    .split(/ or |\|/)
    .filter((part) => part.trim())
    .map((part) => part.trim().split(" and ").map(term).join(""));
  // A title may itself hold those words.
  return `^(?:${[anywhere(literal(keywords)), ...alternatives].join("|")})`;
}

/** The one pattern that `keywords` and `testNamePattern` come to. */
export function namePattern({ keywords, testNamePattern }: RunOptions): string | undefined {
  if (!testNamePattern) return keywords && keywordsPattern(keywords);
  try {
    new RegExp(testNamePattern);
  } catch {
    throw new Refusal(`"${testNamePattern}" is not a regular expression. Escape its brackets.`);
  }
  return allOf(keywords && keywordsPattern(keywords), testNamePattern);
}

/** A pytest marker expression, as a pattern over text in which tags are written `@tag`. */
export function tagsPattern(markers: string): string {
  const tokens: string[] = markers.match(/[()]|[^\s()]+/g) ?? [];
  const malformed = (): Refusal =>
    new Refusal(`markers: "${markers}" is malformed. Join tags with and, or, not and brackets.`);
  const take = (token: string): boolean => tokens[0] === token && Boolean(tokens.shift());
  const joined = (operator: string, operand: () => string, joint: string): string => {
    const parts = [operand()];
    while (take(operator)) parts.push(operand());
    return `(?:${parts.join(joint)})`;
  };
  const expression = (): string => joined("or", () => joined("and", operand, ""), "|");
  function operand(): string {
    if (take("not")) return `(?!${operand()})`;
    if (take("(")) {
      const inner = expression();
      if (!take(")")) throw malformed();
      return inner;
    }
    const tag = tokens.shift();
    if (!tag || /^(and|or|\))$/.test(tag)) throw malformed();
    return anywhere(`@${escapeRegExp(tag.replace(/^@/, ""))}(?!\\S)`);
  }
  const pattern = expression();
  if (tokens.length > 0) throw malformed();
  return `^${pattern}`;
}
