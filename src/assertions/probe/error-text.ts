import { escapeRegExp, plain } from "../../model/text.ts";
import { isStandardLibrary, lastTraceback } from "../client/rich-traceback.ts";
import { stringsIn } from "../json-values.ts";

/** SDKs turn any exception into an ordinary error result, so only its text tells a bug from a refusal. */

const STACK_FRAMES = [
  /Traceback \(most recent call last\)/,
  /^\s*File "[^"\n]+", line \d+/m,
  /^\s+at .*([a-z>]:\d+:\d+\)?|\.(java|kt|scala):\d+\)|\.cs:line \d+)$/m,
  /^goroutine \d+ \[/m,
  /\.rb:\d+:in [`']/,
];

/** The runtimes' words for a mistake in the code, wherever they stand in a message. */
const BUGS = [
  // JavaScript
  /Cannot (read|set) propert(y|ies) .*of (undefined|null)|Cannot destructure|Cannot use 'in' operator/,
  /Cannot convert undefined or null|Cannot mix BigInt|Cannot access '\w+' before init/,
  / is not (a function|a constructor|iterable)\b|Assignment to constant variable/,
  /Invalid (array|typed array|string) length|Invalid count value|Maximum call stack size|Reduce of empty array/,
  /Converting circular structure|Do not know how to serialize|The "\w+" argument must be (of type|an instance)/,
  // Python
  /(list|tuple|string|range object|list assignment|pop) index out of range|pop from (an )?empty/,
  /'[\w.]+' object (has no attribute|is not|does not support|cannot be)|object of type '\w+' has no len/,
  /unsupported operand type|not supported between instances|can only concatenate|indices must be integers/,
  /local variable '\w+'|missing \d+ required \w+ arg|\(\) got an unexpected keyword argument/,
  /\(\) (arg is an empty sequence|iterable argument is empty)|(not enough|too many) values to unpack/,
  /maximum recursion depth|range\(\) arg 3 must not be zero|slice step cannot be zero|is not JSON serializable/,
  // Go, Rust, Java and C
  /\bpanic(:| recovered)|runtime error: |' panicked at |\bjava\.lang\.\w+(Exception|Error)|NullPointerException/,
  /NullReferenceException|segmentation fault/i,
];

/** Their words for a bad value. An author may pass these on after an explanation, so they count only with none. */
const BAD_VALUES = {
  javascript: [
    /^((?!undefined |null |\d)[\w$]+ is not defined$|Invalid (time value|code point|regular expression: \/)|URI malformed)/,
    /^(.* (convert|converted) .*to a BigInt|\w+\(\) (digits |radix )?argument must be between|The value of "\w+" is out)/,
  ],
  python: [
    /^((float |integer |float floor )?(division|modulo|division or modulo) by zero$|float modulo$|\[<class 'decimal\.)/,
    /^(name '\w*' is not defined|invalid literal for int|could not convert string to float|math (domain|range) error)/,
    /^(expected a (nonneg|positive)\w* input|(Python )?int too (large|big) to convert|cannot fit 'int')/,
    /^(date value out of range|'[\w-]+' codec can't|(\S*|list\.index\(x\): x) (is )?not in list$)/,
  ],
};
/** What SDKs and catch-all handlers put before a message. */
const GENERIC_START = /^(MCP error -?\d+: |Error (calling|executing) tool \S+: |\w*(Error|Exception): )+/i;

/** Without this, "division by zero" is as likely an author's own refusal. */
const PYTHON_START = /^(Error (calling|executing) tool |[A-Z]\w+Error: )/;

/** What Python's SDKs put before an exception's message. A `KeyError` gives a bare key, and a masked one nothing. */
const WITHOUT_A_REASON = /^Error (calling|executing) tool '?[^\s']+?'?(: ?('\s*\S*'|-?\d+|None)?)?$/;
const INTERNAL = /(^|: )internal (server )?error\b/i;
/** The SDKs that check a result against its schema before they send it. */
const OWN_OUTPUT = /Output validation error|Invalid structured content|validation errors? for \w+Output\b/;

/** Enough for any message, and quick to search. */
const MOST_CHARACTERS = 4000;

/** A stack inside JSON has its line breaks escaped. */
export function hasStack(text: string): boolean {
  const lines = text.slice(0, MOST_CHARACTERS).replaceAll("\\n", "\n").replaceAll('\\"', '"');
  return STACK_FRAMES.some((pattern) => pattern.test(lines));
}

/** A message without the words that it only repeats from the arguments. */
export function withoutEchoes(text: string, args: unknown): string {
  const given = new Set(stringsIn(args).filter((value) => value.trim()));
  const asWord = (value: string): RegExp => new RegExp(`(?<!\\w)${escapeRegExp(value)}(?!\\w)`, "g");
  return [...given].reduce((rest, value) => rest.replaceAll(value.length > 100 ? value : asWord(value), ""), text);
}

export function isUnhandled(text: string, args: unknown): boolean {
  const whole = text.slice(0, MOST_CHARACTERS).trim();
  const reason = withoutEchoes(text.replace(GENERIC_START, ""), args).slice(0, MOST_CHARACTERS).trimEnd();
  const badValues = [...BAD_VALUES.javascript, ...(PYTHON_START.test(whole) ? BAD_VALUES.python : [])];
  return (
    [...BUGS, WITHOUT_A_REASON, INTERNAL].some((pattern) => pattern.test(whole)) ||
    badValues.some((pattern) => pattern.test(reason))
  );
}

/** Errors of the disk, the network and validation say what is wrong, and servers let them through on purpose. */
const TELLING = /^(\w*(OS|IO|Connection\w*|Timeout|Permission|Validation)|File\w+|\w+Directory)Error\b/;
/** So does a `ValueError` that quotes the value, as those of `Enum` and `ipaddress` do. */
const NAMES_THE_VALUE = /^ValueError: .*(['"]|is not a valid)/;

/** Whether FastMCP's log shows that Python itself raised the error, and no `raise` of the server or a package. */
export function wasNotRaisedOnPurpose(text: string, log: string): boolean {
  const traceback = text.startsWith("Error calling tool") ? lastTraceback(plain(log)) : undefined;
  const deepest = traceback?.frames.at(-1);
  if (!traceback || !deepest || [TELLING, NAMES_THE_VALUE].some((each) => each.test(traceback.exception))) return false;
  const code = deepest.source?.replace(/\s#[^"']*$/, "");
  return isStandardLibrary(deepest) || (code !== undefined && !/(^|[:;] *)(raise|assert)\b/.test(code));
}

export const isAboutOwnOutput = (text: string): boolean => OWN_OUTPUT.test(text);
