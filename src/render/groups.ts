import { groupBy } from "../model/group-by.ts";
import type { Failure } from "../model/results.ts";
import { firstLine } from "../model/text.ts";

/** More failures than this are grouped by cause. */
export const MOST_LISTED = 10;

export interface Group {
  /** The failure that stands for the rest. */
  example: Failure;
  members: Failure[];
}

/** Those with an origin first, since that line is the likely fault; then the larger. */
export function groupByCause(failures: readonly Failure[]): Group[] {
  const groups = new Map<string, Group>();
  const main = mainCause(failures);
  for (const failure of main ? [main.example, ...failures.filter((each) => each !== main.example)] : failures) {
    const key = main?.isQuotedIn(failure) ? main.example.causeKey : failure.causeKey;
    const group = groups.get(key);
    if (!group) groups.set(key, { example: failure, members: [failure] });
    else {
      group.members.push(failure);
      if (key === failure.causeKey && swallowedIn(group.example) && !failure.abridged && !swallowedIn(failure))
        group.example = failure;
    }
  }
  const hasOrigin = (group: Group): number => Number(group.example.origin !== undefined);
  return [...groups.values()]
    .flatMap(setOddOnesApart)
    .sort((a, b) => hasOrigin(b) - hasOrigin(a) || b.members.length - a.members.length);
}

const SHORTEST_QUOTE = 20;

/** The origin of most failures. A test that fails indirectly, as on a status 500, has often logged its message. */
function mainCause(
  failures: readonly Failure[],
): { example: Failure; isQuotedIn(failure: Failure): boolean } | undefined {
  const sizes = new Map<string, number>();
  for (const { causeKey, origin } of failures) if (origin) sizes.set(causeKey, (sizes.get(causeKey) ?? 0) + 1);
  const example = failures.find(
    ({ causeKey }) => (sizes.get(causeKey) ?? 0) > Math.max(MOST_LISTED, failures.length / 2),
  );
  const quote =
    example && firstLine(swallowedIn(example) ?? example.message).replace(/^[\w.]+: |\. Did you mean.*/g, "");
  if (!example || !quote || quote.length < SHORTEST_QUOTE) return undefined;
  return { example, isQuotedIn: ({ message, output }) => message.includes(quote) || Boolean(output?.includes(quote)) };
}

const MOST_ODD_ONES = 3;

/** Many failures on one line and a stray one elsewhere have two causes, even if `assert 1 == 2` words both. */
function setOddOnesApart(group: Group): Group[] {
  if (group.example.origin || group.members.length <= MOST_LISTED) return [group];
  const lineOf = ({ file, at }: Failure): string => `${file}:${at?.line}`;
  const byLine = groupBy(group.members, lineOf);
  const odd = group.members.filter((member) => byLine.get(lineOf(member))?.length === 1);
  const members = group.members.filter((member) => byLine.get(lineOf(member))?.length !== 1);
  if (odd.length === 0 || odd.length > MOST_ODD_ONES || !members[0]) return [group];
  return [{ example: members[0], members }, ...eachAlone(odd)];
}

export const swallowedIn = (failure: Failure): string | undefined =>
  failure.causes?.find((cause) => cause.swallowed)?.message;

export const eachAlone = (failures: readonly Failure[]): Group[] =>
  failures.map((failure) => ({ example: failure, members: [failure] }));

/** `count` of the ranked groups. Up to half the places go to the rarest, so that common causes cannot crowd them out. */
export function choose(groups: readonly Group[], count: number): Group[] {
  if (groups.length <= count) return [...groups];
  const leading = groups.slice(0, Math.ceil(count / 2));
  const rarest = groups.slice(leading.length).sort((a, b) => a.members.length - b.members.length);
  const chosen = new Set([...leading, ...rarest.slice(0, count - leading.length)]);
  return groups.filter((group) => chosen.has(group));
}
