/** SDKs turn any exception into an ordinary error result, so only its text tells a bug from a refusal. */

const STACK_FRAMES = [
  /Traceback \(most recent call last\)/,
  /^\s*File "[^"\n]+", line \d+/m,
  /^\s+at .*([a-z>]:\d+:\d+\)?|\.(java|kt|scala):\d+\)|\.cs:line \d+)$/m,
  /^goroutine \d+ \[/m,
  /\.rb:\d+:in [`']/,
];

/** The words of the runtimes themselves, which an author who refuses an input would not choose. */
const RUNTIME_ERRORS = [
  // JavaScript
  /Cannot (read|set) propert(y|ies) .*of (undefined|null)|Cannot destructure|Cannot use 'in' operator/,
  /Cannot convert undefined or null|(convert|converted) .*to a BigInt|Cannot mix BigInt|Cannot access '\w+' before init/,
  / is not (a function|a constructor|iterable)\b|(^|: )[\w$]+ is not defined$|Assignment to constant variable/,
  /Invalid (array length|typed array length|count value|string length|time value|code point)|Invalid regular expression: \//,
  /Maximum call stack size|Reduce of empty array|\(\) (digits |radix )?argument must be between|URI malformed/,
  /Converting circular structure|Do not know how to serialize|RangeError: Division by zero/,
  /The "\w+" argument must be (of type|an instance)|The value of "\w+" is out of range/,
  // Python
  /(^|: )(float |integer |float floor )?(division|modulo|division or modulo) by zero$|: float modulo$|\[<class 'decimal\./,
  /(list|tuple|string|range object|list assignment|pop) index out of range|pop from (an )?empty/,
  /'[\w.]+' object (has no attribute|is not|does not support|cannot be)|object of type '\w+' has no len/,
  /unsupported operand type|not supported between instances|can only concatenate|indices must be integers/,
  /name '\w+' is not defined|local variable '\w+'|missing \d+ required \w+ arg|unexpected keyword argument '/,
  /invalid literal for int|could not convert string to float|math (domain|range) error|expected a (nonneg|positive)\w* input/,
  /\(\) (arg is an empty sequence|iterable argument is empty)|(not enough|too many) values to unpack/,
  /maximum recursion depth|int too (large|big) to convert|cannot fit 'int'|range\(\) arg 3 must not be zero/,
  /slice step cannot be zero|date value out of range|codec can't (en|de)code|is not JSON serializable|(: \S+|') (is )?not in list$/,
  // Go, Rust, Java and C
  /\bpanic(:| recovered)|runtime error: |' panicked at |\bjava\.lang\.\w+(Exception|Error)|NullPointerException/,
  /NullReferenceException|segmentation fault/i,
];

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

export function isUnhandled(text: string): boolean {
  const start = text.slice(0, MOST_CHARACTERS).trim();
  return [...RUNTIME_ERRORS, WITHOUT_A_REASON, INTERNAL].some((pattern) => pattern.test(start));
}

export const isAboutOwnOutput = (text: string): boolean => OWN_OUTPUT.test(text);
