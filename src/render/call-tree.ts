// A call tree as indented lines, folded down to the calls that say most about a failure.

import { groupBy } from "../model/group-by.ts";
import { type Call, type CallTree, everyCall } from "../model/inspection.ts";
import { asWords, cut, plural, some } from "../model/text.ts";

/** Characters of one argument, and of a result. */
export interface Room {
  argument: number;
  result: number;
}

export const ALL_ROOM: Room = { argument: Infinity, result: Infinity };

/** A call, and the same calls that followed it at once. */
interface Node {
  call: Call;
  times: number;
  parent?: Node;
  children: Node[];
  cost: number;
}

/** More calls of one function say little, even where there is room. */
const MOST_OF_ONE = 8;
const RECEIVER = /^(self|cls|this)$/;

const outcomeOf = ({ returned, raised, yielded }: Call, room: number): string =>
  asWords([
    yielded && `yields ${cut(yielded.join(", "), room)}`,
    raised !== undefined
      ? `raised ${cut(raised, room * 1.5)}`
      : returned !== undefined
        ? `→ ${cut(returned, room)}`
        : !yielded && "→ (no end seen)",
  ]);

const signatureOf = (call: Call): string =>
  JSON.stringify([call.name, call.span, call.args, call.from, outcomeOf(call, Infinity)]);

function folded(calls: readonly Call[], parent?: Node): Node[] {
  const nodes: Node[] = [];
  for (const call of calls) {
    const last = nodes.at(-1);
    if (last && signatureOf(last.call) === signatureOf(call)) Object.assign(last, { call, times: last.times + 1 });
    else nodes.push({ call, times: 1, parent, children: [], cost: 0 });
  }
  for (const node of nodes) node.children = folded(node.call.calls, node);
  return nodes;
}

export class FoldedTree {
  private readonly roots: Node[];
  /** Most telling first, and each after those that lead to it. */
  private readonly ranked: Node[];

  /** `nearest` is the outermost call that the failure most likely came from. */
  constructor(
    private readonly tree: CallTree,
    nearest?: Call,
  ) {
    this.roots = folded(tree.calls);
    const anchor = Math.max(
      this.roots.findIndex(({ call }) => call === nearest),
      0,
    );
    const all: Node[] = [];
    const visit = (node: Node, cost: number, base: number, seen: Map<string, number>): void => {
      const times = seen.get(node.call.name) ?? 0;
      seen.set(node.call.name, times + 1);
      // A function that has been shown says less each time, and a changed one is worth the way down to it.
      const usual = cost + Math.log2(times + 1) * 0.9 + (saysNothing(node) ? 1.5 : 0);
      node.cost = node.call.isChanged ? Math.min(usual, base + 0.5 + times * 0.7) : usual;
      if (times < MOST_OF_ONE || !node.parent || node.call.raised !== undefined) all.push(node);
      for (const child of outsideIn(node.children)) {
        const isOnTheWay = child.call.raised !== undefined && child.call.raised === node.call.raised;
        visit(child, node.cost + (isOnTheWay ? 0.1 : 0.8 + Math.log2(node.children.length) * 0.15), base, seen);
      }
    };
    const byDistance = [...this.roots.entries()].map(([index, root]) => ({
      root,
      distance: index > anchor ? (index - anchor) * 4 : anchor - index,
    }));
    const seen = new Map<string, number>();
    for (const { root, distance } of byDistance.sort((one, other) => one.distance - other.distance)) {
      // Fixtures and hooks come from no line of the test.
      const base = Math.log2(distance + 1) * 1.2 + (root.call.from === undefined && distance > 0 ? 2 : 0);
      visit(root, base, base, seen);
    }
    const withParents = (node: Node | undefined): Node[] => (node ? [...withParents(node.parent), node] : []);
    this.ranked = [...new Set(all.sort((one, other) => one.cost - other.cost).flatMap(withParents))];
  }

  get size(): number {
    return this.ranked.length;
  }

  /** With the `count` most telling calls, or with `Infinity`, all. */
  lines(count: number, room: Room): string[] {
    const telling = new Set(this.ranked.slice(0, count));
    const isShown = (node: Node): boolean => count === Infinity || telling.has(node);
    const placed = new Set<string>();
    const linesOf = (nodes: Node[], depth: number): string[] => {
      const lines: string[] = [];
      const hidden: Node[] = [];
      const pad = " ".repeat(depth);
      const closeGap = (): unknown => hidden.length > 0 && lines.push(pad + gapText(hidden.splice(0)));
      for (const node of nodes) {
        if (!isShown(node)) hidden.push(node);
        else {
          closeGap();
          const isOpen = node.children.some(isShown);
          lines.push(pad + callText(node, room, isOpen, placed), ...(isOpen ? linesOf(node.children, depth + 1) : []));
          if (isOpen) lines.push(...unfollowedText(node.call).map((text) => `${pad} ${text}`));
        }
      }
      closeGap();
      return lines;
    };
    return [
      ...linesOf(this.roots, 0),
      ...(this.tree.isShortOfTime ? ["(To save time, later calls were not followed.)"] : []),
    ];
  }
}

/** The last and the first of a row of calls say more than those between. */
const outsideIn = (nodes: Node[]): Node[] => [
  ...nodes.slice(-1),
  ...nodes.slice(0, -1).slice(0, 1),
  ...nodes.slice(1, -1).reverse(),
];

const saysNothing = ({ call: { args, returned }, children }: Node): boolean =>
  children.length === 0 &&
  (/^(None|undefined)$/.test(returned ?? "") || Object.keys(args).every((name) => RECEIVER.test(name)));

function callText({ call, times, parent }: Node, room: Room, isOpen: boolean, placed: Set<string>): string {
  const { name, file, span, from, isChanged } = call;
  const isWhole = room === ALL_ROOM;
  const args = Object.entries(call.args).filter(([each]) => isWhole || !RECEIVER.test(each));
  // What is only handed down has been shown above.
  const isHandedDown = (each: string, value: string): boolean =>
    !isWhole && value.length > 8 && parent?.call.args[each] === value;
  const shownArgs = args.map(([each, value]) =>
    isHandedDown(each, value) ? each : `${each}=${cut(value, room.argument)}`,
  );
  const place = `${file}:${span[0]}`;
  const isFirst = !placed.has(place);
  placed.add(place);
  const inside = !isOpen && everyCall(call.calls).length;
  return asWords([
    from !== undefined && `line ${from}:`,
    `${cut(name, 80)}(${cut(shownArgs.join(", "), room.argument * 3)})`,
    outcomeOf(call, room.result),
    times > 1 && `×${times}`,
    inside && `(+${inside})`,
    (isFirst || isWhole) &&
      `[${parent?.call.file === file && !isWhole ? `:${span[0]}` : place}${isChanged ? " changed" : ""}]`,
  ]);
}

function gapText(nodes: Node[]): string {
  const counts = [...groupBy(nodes, ({ call }) => call.name)].map(([name, same]) => {
    const times = same.reduce((sum, node) => sum + node.times, 0);
    return cut(name, 60) + (times > 1 ? ` ×${times}` : "");
  });
  return `… ${some(counts, 3)}`;
}

function unfollowedText({ repeated = [], isShortOfTime }: Call): string[] {
  if (isShortOfTime) return ["(To save time, later calls in it were not followed.)"];
  return repeated.length > 0 ? [`(Not followed: later calls of ${some(repeated, 3)}.)`] : [];
}

/** Every call of the functions with a name, each with the calls that it made. */
export function callsNamed(tree: CallTree, wanted: string): string[] {
  const calls = everyCall(tree.calls).filter(({ name }) => name === wanted || name.endsWith(`.${wanted}`));
  const shallow = calls.map((call) => ({ ...call, calls: call.calls.map((inner) => ({ ...inner, calls: [] })) }));
  const lines = new FoldedTree({ test: tree.test, calls: shallow }).lines(Infinity, ALL_ROOM);
  return calls.length > 0 ? [`${plural(calls.length, "call")} in ${tree.test}:`, ...lines] : [];
}
