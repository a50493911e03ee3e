import type { Code } from "../../model/lint-findings.ts";
import { cut, some } from "../../model/text.ts";
import { listIn, numberIn, type Schema, schemaIn } from "../inputs/place.ts";
import { alternativesOf, holds, isSubtype, itemsOf } from "./alternatives.ts";
import { validatorOfPart } from "./compile.ts";
import { tightenedLimits } from "./limits.ts";

interface Break {
  code: Code;
  field: string;
  detail?: string;
}

/** A definition that is used in many places would otherwise be reported by every path to it. */
const MOST_BREAKS = 100;

/**
 * One question serves both sides: does the receiver take all that the sender may send?
 * Arguments go from an earlier caller to the present server, and outputs from the present server to an earlier caller.
 */
export function schemaBreaks(side: "args" | "output", was: Schema, now: Schema): Break[] {
  const [sender, receiver] = side === "args" ? [was, now] : [now, was];
  return under(side, new Comparison(side === "args", sender, receiver).breaks(sender, receiver));
}

const under = (step: string, breaks: readonly Break[]): Break[] =>
  breaks.map((each) => ({ ...each, field: step + each.field }));

const shown = (values: readonly unknown[]): string[] => values.map((value) => cut(JSON.stringify(value), 60));

class Comparison {
  private readonly known = new Map<string, Break[]>();

  constructor(
    private readonly isInput: boolean,
    private readonly senderRoot: Schema,
    private readonly receiverRoot: Schema,
  ) {}

  /** Their fields are relative to this place. */
  breaks(sent: unknown = true, taken: unknown = true): Break[] {
    const key = JSON.stringify([sent, taken]);
    const known = this.known.get(key);
    if (known) return known;
    // A recursive schema that comes back here has nothing to add.
    this.known.set(key, []);
    const all = this.compare(alternativesOf(sent, this.senderRoot), alternativesOf(taken, this.receiverRoot));
    const distinct = [...new Map(all.map((each) => [JSON.stringify(each), each])).values()].slice(0, MOST_BREAKS);
    this.known.set(key, distinct);
    return distinct;
  }

  private compare(sent: readonly Schema[], taken: readonly Schema[]): Break[] {
    const refused: string[] = [];
    const inner: Break[] = [];
    for (const each of sent) {
      const open = taken.filter((other) => !other.enum && isSubtype(each.type, other.type));
      if (each.enum) refused.push(...this.refusedValues(each, taken));
      else if (open.length > 0) inner.push(...this.fewestBreaks(each, open));
      else {
        const kept = taken.flatMap((other) => (other.type === each.type ? listIn(other.enum) : []));
        refused.push(kept.length > 0 ? `${each.type} other than ${some(shown(kept), 5)}` : String(each.type));
      }
    }
    if (refused.length === 0) return inner;
    const what = some([...new Set(refused)], 6);
    const detail = this.isInput ? `no longer takes ${what}` : `may now be ${what}`;
    return [{ code: this.isInput ? "E404" : "E407", field: "", detail }, ...inner];
  }

  private refusedValues({ type, enum: values }: Schema, taken: readonly Schema[]): string[] {
    const isNumber = (each: unknown): boolean => isSubtype(each, "number");
    const alike = taken.filter((other) => other.type === type || (isNumber(other.type) && isNumber(type)));
    if (type === "boolean" && alike.length === 0) return [type];
    const validators = alike.flatMap((other) => (other.enum ? [] : validatorOfPart(other, this.receiverRoot)));
    const isTaken = (value: unknown): boolean =>
      alike.some((other) => holds(other.enum, value)) || validators.some((misfit) => !misfit(value));
    return shown(listIn(values).filter((value) => !isTaken(value)));
  }

  /** Of several alternatives, the nearest is taken to be the same one after the change. */
  private fewestBreaks(sent: Schema, candidates: readonly Schema[]): Break[] {
    let fewest: Break[] | undefined;
    for (const taken of candidates) {
      const breaks = [
        ...(this.isInput ? tightenedLimits(sent, taken) : []).map(
          (detail): Break => ({ code: "E404", field: "", detail: cut(detail, 200) }),
        ),
        ...(sent.type === "array" ? this.inItems(sent, taken) : []),
        ...(sent.type === "object" ? this.inProperties(sent, taken) : []),
      ];
      if (breaks.length === 0) return [];
      if (!fewest || breaks.length < fewest.length) fewest = breaks;
    }
    return fewest ?? [];
  }

  private *inItems(sent: Schema, taken: Schema): Generator<Break> {
    const [from, to] = [itemsOf(sent), itemsOf(taken)];
    const fixed = Math.max(from.first.length, to.first.length);
    for (let index = 0; index <= fixed && index < (numberIn(sent.maxItems) ?? Infinity); index++) {
      const breaks = this.breaks(from.first[index] ?? from.rest, to.first[index] ?? to.rest);
      yield* under(index < fixed ? `[${index}]` : "[]", breaks);
    }
  }

  private *inProperties(sent: Schema, taken: Schema): Generator<Break> {
    const [was, now] = this.isInput ? [sent, taken] : [taken, sent];
    const present = schemaIn(now.properties);
    const takesAnyKey = this.isInput && !now.properties && now.additionalProperties !== false;
    const removed = new Set<unknown>();
    // A map allowed every property that is declared now.
    const isMap = !was.properties && was.additionalProperties !== false;
    for (const name of Object.keys(isMap ? present : schemaIn(was.properties))) {
      const earlier = isMap ? was.additionalProperties : schemaIn(was.properties)[name];
      const isDeclared = Object.hasOwn(present, name);
      const later = isDeclared ? present[name] : now.additionalProperties;
      if (isDeclared || takesAnyKey)
        yield* under(`.${name}`, this.isInput ? this.breaks(earlier, later) : this.breaks(later, earlier));
      else removed.add(name);
    }
    for (const name of removed) yield { code: this.isInput ? "E402" : "E405", field: `.${name}` };
    for (const name of listIn(taken.required))
      if (!holds(sent.required, name) && !removed.has(name))
        yield { code: this.isInput ? "E403" : "E406", field: `.${name}` };
    // An object with declared properties is sent with others only if it says so. A caller ignores a new output field.
    const others = sent.additionalProperties ?? !sent.properties;
    if (!this.isInput && taken.additionalProperties === false) return;
    if (others && taken.additionalProperties === false)
      yield { code: "E404", field: "", detail: "no longer takes undeclared keys" };
    else yield* under(".*", this.breaks(others, taken.additionalProperties));
  }
}
