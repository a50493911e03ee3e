import { isReadOnly } from "../consent.ts";
import { FIXTURE } from "../placeholders.ts";
import { isNumeric, isWaitingTime, onlyNumber, rangeAt, sampleNumber } from "./numbers.ts";
import { listIn, numberIn, type Place } from "./place.ts";
import { MOST_ITEMS, sampleItems } from "./sample.ts";
import { asPath, formatted, isPath, LONGEST } from "./strings.ts";

/** A word that no schema expects. */
export const OTHER = "TODO_OTHER";
const MOST_CHOICES = 12;
const MANY_ITEMS = 100;
/** More than a file system allows. */
const LONG_NAME = 300;

/** The values at and just past the edges of one form. */
export function edgesOf(place: Place): unknown[] {
  const { schema } = place;
  const choices = schema.const === undefined ? listIn(schema.enum) : [schema.const];
  if (choices.length > 0) return [...choices.slice(0, MOST_CHOICES), OTHER];
  if (isNumeric(place)) return numberEdges(place);
  if (schema.type === "boolean") return [true, false];
  if (schema.type === "object") return [{}];
  if (schema.type === "null") return [];
  if (schema.type !== "array") return stringEdges(place);
  const counts = [0, 2, ...around(schema.minItems, schema.maxItems ?? MANY_ITEMS, MOST_ITEMS)];
  return counts.map((count) => sampleItems(place, count));
}

/** The sizes at and just past two limits. */
function around(least: unknown, most: unknown, largest: number): number[] {
  const [low = 0, high = largest] = [numberIn(least), numberIn(most)];
  return [low, high, low - 1, high + 1].filter((size) => size >= 0 && size <= largest);
}

function numberEdges(place: Place): number[] {
  if (onlyNumber(place)) return [];
  // A limit in between, such as 2^31, could make a server really try to fill the machine's memory.
  const { least = Number.MIN_SAFE_INTEGER, most = Number.MAX_SAFE_INTEGER, step } = rangeAt(place);
  const edges = [0, -1, 1, least, most, least - step, most + step, 0.5];
  const largest = isWaitingTime(place) ? sampleNumber(place) : Number.MAX_SAFE_INTEGER;
  return edges.filter((edge) => edge <= largest && edge >= Number.MIN_SAFE_INTEGER);
}

function stringEdges(place: Place): string[] {
  const { minLength, maxLength, pattern } = place.schema;
  const unicode = "é漢😀";
  // A long string could keep a pattern backtracking.
  const sized = pattern
    ? []
    : around(minLength, maxLength, isPath(place) ? LONG_NAME : LONGEST).map((size) => "x".repeat(size));
  // An empty path or host would mean the working folder, or this machine.
  if (isPath(place)) {
    const inFixture = place.fixtureFile ? [FIXTURE, place.fixtureFile] : [];
    return [...inFixture, ...["TODO_MISSING", unicode, ...sized.filter(Boolean)].map((word) => asPath(word, place))];
  }
  if (formatted(place)) return ["not valid"];
  const all = ["", " ", "0", unicode, ...sized, "assay sample", "TODO\nTODO"];
  // No name or description has to give a path or a host away.
  return isReadOnly(place.tool) ? all : all.filter((text) => !/^[ 0]?$/.test(text));
}
