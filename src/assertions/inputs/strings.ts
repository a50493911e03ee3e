import { generateSync } from "json-schema-faker";
import { attempt } from "../../system/files.ts";
import { numberIn, type Place, wordsOf } from "./place.ts";

/** A server may hand a string to a shell, a database, the disk or the network. Those made here do no harm there. */

export const LONGEST = 10_000;
export const FIXTURE = "{{fixture}}";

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
    byte: "YXNzYXk=",
    base64: "YXNzYXk=",
  }),
);
/** The format that the last word of a name suggests. */
const BY_NAME: [RegExp, string][] = [
  [/^(urls?|uris?|links?|href|endpoint|webhook)$/, "uri"],
  [/^(hosts?|hostnames?|domains?)$/, "hostname"],
  [/^ips?$/, "ipv4"],
  [/^emails?$/, "email"],
  [/^dates?$/, "date"],
  [/^(datetime|timestamp)$/, "date-time"],
  [/^uuids?$/, "uuid"],
];
const PATH = /^(paths?|files?|filenames?|filepaths?|dirs?|director(y|ies)|folders?|root|cwd)$/;
const FOLDER = /^(dirs?|director(y|ies)|folders?|root|cwd|tree|list|search)$/;

const lastWord = ({ name }: Place): string => wordsOf(name).at(-1) ?? "";

export const isPath = (place: Place): boolean => PATH.test(lastWord(place)) || /path$/.test(`${place.schema.format}`);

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
  const wantsFolder = [lastWord(place), ...(/^path/.test(lastWord(place)) ? wordsOf(tool.name) : [])].some((word) =>
    FOLDER.test(word),
  );
  const path = isPath(place) && fixtureFile ? (wantsFolder ? FIXTURE : fixtureFile) : undefined;
  const wanted = path ?? formatted(place) ?? fitted;
  const pattern = typeof schema.pattern === "string" ? attempt(() => new RegExp(`${schema.pattern}`, "u")) : undefined;
  if (!pattern || pattern.test(wanted)) return wanted;
  const known = [...BY_FORMAT.values()].find((each) => pattern.test(each));
  return known ?? forPattern(place) ?? wanted;
}

const TRIES = 20;

/** Versions, times and codes need a little punctuation. No host or path gets it. */
export const isHarmlessFor = (text: string, place: Place): boolean =>
  isHarmless(text) ||
  (!isPath(place) && !formatted(place) && /^#?[\w+-]+((?<=\d)[.:]\d[\w+-]*){0,2}$/.test(text) && text[0] !== "-");

function forPattern(place: Place): string | undefined {
  const { pattern, minLength, maxLength } = place.schema;
  const schema = {
    type: "string",
    pattern: `${pattern}`,
    minLength: numberIn(minLength),
    maxLength: numberIn(maxLength),
  };
  for (let seed = 1; seed <= TRIES; seed++) {
    const made = attempt(() => generateSync(schema, { seed }));
    if (typeof made === "string" && isHarmlessFor(made, place)) return made;
  }
  return undefined;
}
