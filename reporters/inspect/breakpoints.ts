// Where a script stops for a place in its source, and the code that reads the values there.
import type { Binding, Place, Position, SourcePlace } from "../../protocol/inspect.ts";
import { BRIDGE, type Debugger } from "./debugger.ts";
import { compare, positionOf, type Script } from "./script.ts";

export type JavaScriptPlace = Place & { javascript: SourcePlace };

/** Without a source map, a script must be the source itself, perhaps with its types blanked out. */
export const isTraceable = (script: Script, { javascript: { ranges, word } }: JavaScriptPlace): boolean =>
  script.isMapped || ranges.slice(0, 1).every(([start]) => script.textAt(start).startsWith(word));

/** The compiled position, and the line of the source that it stands for. */
export function stopFor(script: Script, place: JavaScriptPlace, debug: Debugger): [Position, number] | undefined {
  for (const range of place.javascript.ranges) {
    const compiled = script.compiledFrom(place.file, range);
    const [first, last] = [compiled[0], compiled.at(-1)];
    if (!first || !last) continue;
    const candidates = debug
      .locations(script.locationOf(first), script.locationOf([last[0], last[1] + 1]))
      .flatMap((each) => {
        const original = script.originalOf(positionOf(each));
        const isWithin =
          original?.file === place.file &&
          compare(original.position, range[0]) >= 0 &&
          compare(original.position, range[1]) <= 0;
        return isWithin ? { compiled: positionOf(each), original: original.position } : [];
      });
    const [earliest] = candidates.sort((one, other) => compare(one.original, other.original));
    if (earliest) return [earliest.compiled, earliest.original[0]];
  }
  return undefined;
}

const REFERENCE = /^(?:\(0,\s*)?(?:__vi_import_\w+\()?([\p{ID_Continue}$]+)(?:\.([\p{ID_Continue}$]+))?/u;

/** Compilers number a name that shadows another, and turn an import or an export into a property. */
function compiledName({ name, at, key }: Binding, script: Script, file: string): string {
  for (const position of at && script.isMapped ? script.compiledFrom(file, [at, at]) : []) {
    const [, first = "", property] = REFERENCE.exec(script.textAt(position)) ?? [];
    if (key && property === key && first !== name) return `${first}.${key}`;
    if (first === name || first.replace(/^_|[_$]?\d+$/g, "") === name) return first;
    if (!key && /^(__vi(te)?_\w*import|_|import_)|_\d+$/.test(first)) return first;
  }
  return name;
}

/** It hands over a function for each value, so that one which cannot be read does not hide the others. */
export function conditionFor(
  key: number,
  script: Script,
  { file, javascript }: JavaScriptPlace,
  expressions: string[],
): string {
  // A private field that was compiled away is a syntax error, which would silence the whole condition.
  const variables = javascript.variables
    .map((each) => compiledName(each, script, file))
    .map((name) => `() => ${name.includes("#") ? `eval(${JSON.stringify(name)})` : name}`);
  const renamed = javascript.bindings
    .map((each) => [each.name, compiledName(each, script, file)] as const)
    .filter(([name, compiled]) => name !== compiled);
  const results = expressions.map((expression) => {
    const used = renamed.filter(([name]) => expression.split(/[^\p{ID_Continue}$]+/u).includes(name));
    const [names, values] = [used.map(([name]) => name), used.map(([, compiled]) => compiled)];
    return `() => ((${names}) => eval(${JSON.stringify(`(${expression}\n)`)}))(${values})`;
  });
  return `${BRIDGE}.hit(${key}, [${variables}], [${results}])`;
}
