import { generateSync } from "json-schema-faker";
import { attempt } from "../../system/files.ts";
import { withStrings } from "../json-values.ts";
import { FIXTURE } from "../placeholders.ts";
import { inTime } from "../validator.ts";
import { numberIn, type Place, wordsOf } from "./place.ts";

/** A server may hand a string to a shell, a database, the disk or the network. Those made here do no harm there. */

export const LONGEST = 10_000;

/** The hosts and addresses are reserved, and lead nowhere. */
const URL_SAMPLE = "https://assay.invalid/sample";
const BY_FORMAT = new Map(
  Object.entries({
    "date-time": "2024-01-02T03:04:05Z",
    date: "2024-01-02",
    time: "03:04:05Z",
    duration: "PT1S",
    email: "sample@assay.invalid",
    "idn-email": "sample@assay.invalid",
    hostname: "assay.invalid",
    "idn-hostname": "assay.invalid",
    ipv4: "192.0.2.1",
    ipv6: "2001:db8::1",
    uri: URL_SAMPLE,
    iri: URL_SAMPLE,
    url: URL_SAMPLE,
    "uri-reference": URL_SAMPLE,
    uuid: "3f2b8c1e-5d4a-4b6c-8e7f-9a0b1c2d3e4f",
    timezone: "UTC",
    byte: "YXNzYXk=",
    base64: "YXNzYXk=",
  }),
);
/** The format that the last word of a name suggests. */
const BY_NAME: [RegExp, string][] = [
  [/^(urls?|uris?|links?|href|endpoint|webhook)$/, "uri"],
  [/^emails?$/, "email"],
  [/^ips?$/, "ipv4"],
  [/^(hosts?|hostnames?|domains?|address|addr)$/, "hostname"],
  [/^dates?$/, "date"],
  [/^(datetime|timestamp)$/, "date-time"],
  [/^(timezones?|tz)$/, "timezone"],
  [/^uuids?$/, "uuid"],
];
const PATH = /^(files?|filenames?|root|cwd|source|src|destination|dest)$|(path|dir|folder)s?$|director(y|ies)$/;
/** As in "Absolute path to the file", and not as in "A pattern that a path must match". */
const DESCRIBED_AS_PATH = /^(\w+ ){0,3}(path|directory|folder|file ?name)s?\b/i;
const FOLDER = /^(root|cwd|tree|list|search|repo|repository|project|workspace)$|(dir|folder)s?$|director(y|ies)$/;

/** The word that says what a name stands for: `file` in `input_file` and in `file_name`, `email` in `email_address`. */
function lastWord({ name }: Place): string {
  const [last = "", before = ""] = wordsOf(name).reverse();
  const isKnown = PATH.test(before) || BY_NAME.some(([pattern]) => pattern.test(before));
  return isKnown && /^(names?|address)$/.test(last) ? before : last;
}

export const isPath = (place: Place): boolean =>
  PATH.test(lastWord(place)) ||
  /path$/.test(`${place.schema.format}`) ||
  DESCRIBED_AS_PATH.test(`${place.schema.description}`);

/** A value as a schema would see it, with an absolute path in place of `{{fixture}}`. */
export const asSent = <Value>(value: Value): Value => withStrings(value, (text) => text.replace(FIXTURE, "/fixture"));

/** The one value for a string that names a host, or has another known format. */
export function formatted(place: Place): string | undefined {
  const suggested = BY_NAME.find(([pattern]) => pattern.test(lastWord(place)))?.[1];
  return BY_FORMAT.get(String(place.schema.format)) ?? BY_FORMAT.get(suggested ?? "");
}

/** One word, with nothing in it that could lead to another folder or host, or end a command or a quotation. */
export const isHarmless = (text: string): boolean => /^[\p{L}\p{N}][\p{L}\p{N}_+-]*$/u.test(text);

/** A word as a path that cannot leave the fixture. */
export const asPath = (word: string, { fixtureFile }: Place): string => `${fixtureFile ? `${FIXTURE}/` : ""}${word}`;

export function sampleString(place: Place): string {
  const { schema, name, tool, fixtureFile } = place;
  const least = Math.min(numberIn(schema.minLength) ?? 0, LONGEST);
  const todo = `TODO_${wordsOf(name).join("_").toUpperCase()}`;
  const fitted = todo.padEnd(least, "X").slice(0, numberIn(schema.maxLength));
  const wantsFolder = [lastWord(place), ...(/^path/.test(lastWord(place)) ? wordsOf(`${name} ${tool.name}`) : [])].some(
    (word) => FOLDER.test(word),
  );
  const path = isPath(place) && fixtureFile ? (wantsFolder ? FIXTURE : fixtureFile) : undefined;
  const wanted = path ?? formatted(place) ?? fitted;
  const pattern = typeof schema.pattern === "string" ? attempt(() => new RegExp(`${schema.pattern}`, "u")) : undefined;
  if (!pattern) return wanted;
  const made = madeFor(place);
  const others = isPath(place) ? made.map((word) => asPath(word, place)) : [...BY_FORMAT.values(), ...made];
  return attempt(() => inTime(() => [wanted, ...others].find((each) => pattern.test(asSent(each))))) ?? wanted;
}

const TRIES = 20;
const generated = new Map<string, unknown[]>();

/** Versions, times and codes need a little punctuation. No host or path gets it. */
export const isHarmlessFor = (text: string, place: Place): boolean =>
  isHarmless(text) ||
  (!isPath(place) && !formatted(place) && /^#?[\w+-]+((?<=\d)[.:]\d[\w+-]*){0,2}$/.test(text) && text[0] !== "-");

/** Harmless strings from a pattern. */
function madeFor(place: Place): string[] {
  const { pattern, minLength, maxLength } = place.schema;
  const lengths = { minLength: numberIn(minLength), maxLength: numberIn(maxLength) };
  const schema = { type: "string", pattern: `${pattern}`, ...lengths };
  const key = JSON.stringify(schema);
  const all =
    generated.get(key) ??
    Array.from({ length: TRIES }, (_, at) => attempt(() => generateSync(schema, { seed: at + 1 })));
  generated.set(key, all);
  return all.filter((made): made is string => typeof made === "string" && isHarmlessFor(made, place));
}
