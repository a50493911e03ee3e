// A call tree as indented lines, folded down to the calls that say most about a failure.

import { groupBy } from "../model/group-by.ts";
import { type Call, type CallTree, everyCall } from "../model/inspection.ts";
import type { Failure } from "../model/results.ts";
import { RECEIVER, tellingCalls } from "../model/telling-calls.ts";
import { asWords, cut, plural, some } from "../model/text.ts";

/** Characters of one argument, and of a result. */
export interface Room {
  argument: number;
  result: number;
}

export const ALL_ROOM: Room = { argument: Infinity, result: Infinity };
const ROOM_BY_NAME: Room = { argument: 120, result: 160 };

/** A call, and the same calls that followed it at once. */
interface Node {
  call: Call;
  times: number;
  parent?: Node;
  children: Node[];
}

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

function folded(calls: readonly Call[], byCall: Map<Call, Node>, parent?: Node): Node[] {
  const nodes: Node[] = [];
  for (const call of calls) {
    const last = nodes.at(-1);
    if (last && signatureOf(last.call) === signatureOf(call)) Object.assign(last, { call, times: last.times + 1 });
    else nodes.push({ call, times: 1, parent, children: [] });
  }
  for (const node of nodes) {
    byCall.set(node.call, node);
    node.children = folded(node.call.calls, byCall, node);
  }
  return nodes;
}

export class FoldedTree {
  private readonly roots: Node[];
  /** Most telling first, and each after those that lead to it. */
  private readonly ranked: Node[];

  constructor(
    private readonly tree: CallTree,
    failure?: Failure,
  ) {
    const nodes = new Map<Call, Node>();
    this.roots = folded(tree.calls, nodes);
    const withParents = (node: Node | undefined): Node[] => (node ? [...withParents(node.parent), node] : []);
    this.ranked = [...new Set(tellingCalls(tree, failure).flatMap((call) => withParents(nodes.get(call))))];
  }

  get size(): number {
    return this.ranked.length;
  }

  /** With the `count` most telling calls, or with `Infinity`, all. */
  lines(count: number, room: Room): string[] {
    const telling = new Set(this.ranked.slice(0, count));
    const isShown = (node: Node): boolean => count === Infinity || telling.has(node);
    const placed = new Set<string>();
    const linesOf = (nodes: Node[], depth: number, isApart = false): string[] => {
      const lines: string[] = [];
      const hidden: Node[] = [];
      const pad = " ".repeat(depth);
      const closeGap = (): unknown => hidden.length > 0 && lines.push(pad + gapText(hidden.splice(0)));
      for (const node of nodes) {
        if (!isShown(node)) hidden.push(node);
        else {
          closeGap();
          const way = count < this.size && node.parent ? passage(node, isShown) : [];
          const [end] = way.at(-1)?.children.filter(isShown) ?? [];
          if (end && way.length > 1) {
            const names = way.map(({ call }) => cut(call.name.replace(/^.*\./, ""), 40));
            lines.push(`${pad}via ${names.join(" > ")}:`, ...linesOf([end], depth + 1, true));
            continue;
          }
          const isOpen = node.children.some(isShown);
          lines.push(
            pad + callText(isApart ? { ...node, parent: undefined } : node, room, isOpen, placed),
            ...(isOpen ? linesOf(node.children, depth + 1) : []),
          );
          if (isOpen) lines.push(...unfollowedText(node.call).map((text) => `${pad} ${text}`));
        }
      }
      closeGap();
      return lines;
    };
    return [
      ...linesOf(this.roots, 0),
      ...(this.tree.isShortOfTime ? ["(To save time, some of the test's calls were not followed.)"] : []),
    ];
  }
}

/** The calls from `node` down that only lead to one other, and end as their caller does. */
function passage(node: Node, isShown: (node: Node) => boolean): Node[] {
  const { call, parent } = node;
  const [only, ...others] = node.children.filter(isShown);
  if (!only || others.length > 0 || call.isChanged) return [];
  const endsAlike = (other?: Call): boolean => other?.returned === call.returned && other?.raised === call.raised;
  return endsAlike(only.call) || endsAlike(parent?.call) ? [node, ...passage(only, isShown)] : [];
}

function callText({ call, times, parent }: Node, room: Room, isOpen: boolean, placed: Set<string>): string {
  const { name, file, span, from, isChanged } = call;
  const isWhole = room === ALL_ROOM;
  const given = Object.entries(call.args).filter(([each]) => isWhole || !RECEIVER.test(each));
  // Several that are unset are most likely options.
  const set = given.filter(([, value]) => !/^(None|undefined)$/.test(value));
  const args = isWhole || given.length - set.length < 2 || given.length < 3 ? given : set;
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
  if (isShortOfTime) return ["(To save time, some calls in it were not followed.)"];
  return repeated.length > 0 ? [`(Not followed: later calls of ${some(repeated, 3)}.)`] : [];
}

/** Every call of the functions with a name, each with the calls that it made. */
export function callsNamed(tree: CallTree, wanted: string): string[] {
  const calls = everyCall(tree.calls).filter(({ name }) => name === wanted || name.endsWith(`.${wanted}`));
  const shallow = calls.map((call) => ({ ...call, calls: call.calls.map((inner) => ({ ...inner, calls: [] })) }));
  const lines = new FoldedTree({ test: tree.test, calls: shallow }).lines(Infinity, ROOM_BY_NAME);
  return calls.length > 0 ? [`${plural(calls.length, "call")} in ${tree.test}:`, ...lines] : [];
}
