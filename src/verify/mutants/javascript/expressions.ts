// The mutants of expressions, and the probes that tell which tests could notice them.

import type { Mutant } from "../../../../protocol/mutants.ts";
import { childrenOf, isFunction, type Node } from "../../../../protocol/syntax.ts";
import { nameOf, uncast } from "../../../impact/javascript/syntax.ts";
import {
  dependsOnMachine,
  holds,
  isAridCall,
  isAridValue,
  isCall,
  isPure,
  isText,
  makesError,
  pathOf,
} from "./arid.ts";
import { PROBES, type Region, type Source } from "./source.ts";

const table = (pairs: string): Map<string, string> =>
  new Map(pairs.split(", ").map((pair) => pair.split(" ") as [string, string]));
const BOUNDARIES = table("< <=, <= <, > >=, >= >");
const OPPOSITES = table("=== !==, !== ===, == !=, != ==");
const ARITHMETIC = table("+ -, - +, * /, / *, % *, ** *, << >>, >> <<, & |, | &");
const SWAPPED = table("min max, max min, floor ceil, ceil floor, some every, every some");
/** Each gives back a value of the kind that it got, so the code goes on without it. */
const DROPPED_METHOD =
  /^(trim\w*|to(Locale)?(Lower|Upper)Case|replace(All)?|slice|substring|filter|sort|reverse|to(Sorted|Reversed))$/;
const DROPPED_FUNCTION = /^(Math\.(abs|round|trunc)|structuredClone|(en|de)codeURI(Component)?)$/;
const TABLE = /^(Array|Object)Expression$/;
const ATOM = /^(Identifier|(Member|Call|Array|This)Expression|\w+Literal)$/;
const NO_VALUE = /^(TS(?!\w+Expression|TypeAssertion)|TypeAnnotation|TypeParameter|Decorator|JSX(Text|Closing))/;

const isLiteral = (node: Node): boolean =>
  /Literal$/.test((node.operator === "-" && node.argument ? node.argument : node).type);
const isJunction = (node: Node): boolean => node.type === "LogicalExpression" && node.operator !== "??";
const operandsOf = (node: Node, operator: string = node.operator): Node[] =>
  node.type === "LogicalExpression" && node.operator === operator
    ? [node.left, node.right].flatMap((each) => (each.extra?.parenthesized ? each : operandsOf(each, operator)))
    : [node];

export interface ConditionOptions {
  /** What a reply calls it. By default, its code. */
  name?: string;
  hasBoundary?: boolean;
}

export class Expressions {
  constructor(
    private readonly source: Source,
    /** For a function or a class, which has statements. */
    private readonly enter: (node: Node, around: Region) => void,
  ) {}

  probed(node: Node, isShared: boolean): Region {
    const region = this.source.region(isShared);
    this.source.wrap(node, `(${PROBES}().hit("${region.probe}"), `, ")");
    return region;
  }

  /** For a part that may not run when the code around it does. */
  private apart(node: Node, around: Region): Region {
    return this.source.touches(node) ? this.probed(node, around.isShared) : around;
  }

  /** As in `a < b ? a : b`, where it makes no difference which of two equal values is taken. */
  picksEither({ left, right }: Node, ...taken: Node[]): boolean {
    const codes = (nodes: Node[]): string => `${nodes.map((each) => this.source.codeOf(each)).sort()}`;
    return Boolean(left && right) && codes([left, right]) === codes(taken);
  }

  /** The condition is made always true or always false, as `forced` says, and so is each of its clauses. */
  condition(node: Node, region: Region, forced: readonly boolean[], options: ConditionOptions = {}): void {
    const { source } = this;
    if (!source.touches(node) || isLiteral(node)) return;
    source.own(node, region);
    const isOfMachine = dependsOnMachine(source.codeOf(node));
    if (isOfMachine && !isJunction(node)) return;
    if (node.operator === "!" && isJunction(node.argument)) {
      const opposite = forced.map((each) => !each);
      this.condition(node.argument, region, opposite);
      return;
    }
    const isAnd = node.operator === "&&";
    // A test that notices one clause of an `&&` being true notices the whole being true.
    const values = forced.filter((each) => !isOfMachine && (!isJunction(node) || each !== isAnd));
    if (values.length > 0 && source.isChanged(node) && !holds(node, ({ type }) => type === "AssignmentExpression")) {
      const { probe } = source.region(region.isShared);
      source.wrap(node, `${PROBES}().test("${probe}", (`, "))");
      for (const value of values) {
        const [differs, same] = value ? [`${probe}-`, `${probe}+`] : [`${probe}+`, `${probe}-`];
        const change = `${options.name ?? source.shown(node)} → ${value}`;
        source.add("condition", node, ` ${value} `, change, region, { differs, same, isPure: isPure(node) });
      }
    }
    if (isJunction(node))
      for (const [at, clause] of operandsOf(node).entries())
        this.condition(clause, at > 0 ? this.apart(clause, region) : region, [isAnd]);
    else if (node.type === "BinaryExpression") this.binary(node, region, true, options.hasBoundary);
    else this.visit(node.operator === "!" ? node.argument : node, region);
  }

  visit(node: Node, region: Region): void {
    const { source } = this;
    if (!node || NO_VALUE.test(node.type) || !source.touches(node) || isAridCall(node)) return;
    if (isFunction(node) || /^Class/.test(node.type)) {
      this.enter(node, region);
      return;
    }
    source.own(node, region);
    if (/^(Boolean|Numeric|String)Literal$/.test(node.type)) this.constant(node, region);
    else if (node.type === "BinaryExpression") this.binary(node, region);
    else if (node.type === "LogicalExpression") this.operands(node, region);
    else if (node.type === "ConditionalExpression") this.choice(node, region);
    else if (isCall(node)) this.call(node, region);
    else if (node.type === "AssignmentPattern") this.initial(node.left.name ?? "", node.right, region.isShared);
    else if (node.type === "ObjectProperty") this.property(node, region);
    else if (node.type === "JSXAttribute") this.visit(node.value?.expression, region);
    else {
      if (node.operator === "!") this.replace("operator", node, node.argument, region);
      if (node.type === "UpdateExpression") this.update(node, region);
      if (node.type === "AssignmentExpression") this.arithmetic(node, region, "=");
      const visitParts = (): void => {
        for (const child of childrenOf(node)) this.visit(child, region);
      };
      // An object with methods is no table.
      if (TABLE.test(node.type) && !holds(node, isFunction)) source.inTable(node, visitParts);
      else visitParts();
    }
  }

  /** A value that is worked out on its own, as a default or a class's field is. */
  initial(name: string, value: Node, isShared: boolean): void {
    if (!value || !this.source.touches(value) || isAridValue(name, value)) return;
    // In a probe, a function would lose the name that it gets here.
    const isNamed = isFunction(uncast(value)) || value.type === "ClassExpression";
    this.visit(isNamed ? uncast(value) : value, isNamed ? { probe: "", isShared } : this.probed(value, isShared));
  }

  private code(node: Node): string {
    return ATOM.test(node.type) ? this.source.codeOf(node) : `(${this.source.codeOf(node)})`;
  }

  private replace(kind: Mutant["kind"], node: Node, by: Node, region: Region, change?: string, line?: number): void {
    const { source } = this;
    const place = { start: node.start, end: node.end, line };
    source.add(kind, place, this.code(by), change ?? `${source.shown(node)} → ${source.shown(by)}`, region);
  }

  private swap(kind: Mutant["kind"], node: Node, by: string, region: Region, facts?: object): void {
    this.source.add(kind, this.source.operatorOf(node), by, `${node.operator} → ${by}`, region, facts);
  }

  private constant(node: Node, region: Region): void {
    const { value } = node;
    // One with a space is taken for a message.
    if (typeof value === "string" && value.trim().includes(" ")) return;
    const other = typeof value === "boolean" ? !value : typeof value === "number" ? value + 1 : value ? "" : "x";
    const [kind, text] = [typeof value === "string" ? "value" : "constant", JSON.stringify(other)] as const;
    if (other !== value) this.source.add(kind, node, text, `${this.source.shown(node)} → ${text}`, region);
  }

  private update(node: Node, region: Region): void {
    const [by, start] = [node.operator === "++" ? "--" : "++", node.prefix ? node.start : node.end - 2];
    this.source.add("operator", { start, end: start + 2 }, by, `${node.operator} → ${by}`, region);
  }

  private arithmetic(node: Node, region: Region, suffix = ""): void {
    const operator = node.operator.slice(0, node.operator.length - suffix.length);
    const by = ARITHMETIC.get(operator);
    const changesNothing = node.right.value === (/^[-+|]$/.test(operator) ? 0 : 1);
    if (by && !changesNothing && !isText(node.left) && !isText(node.right))
      this.swap("operator", node, by + suffix, region);
  }

  private binary(node: Node, region: Region, isCondition = false, hasBoundary = true): void {
    const { source } = this;
    const [boundary, opposite] = [BOUNDARIES.get(node.operator), OPPOSITES.get(node.operator)];
    if (boundary && hasBoundary && source.isChanged(source.operatorOf(node))) {
      const { probe } = source.region(region.isShared);
      source.wrap(node, `${PROBES}().compare("${probe}", (`, "))");
      source.edit(source.operatorOf(node), `), "${node.operator}", (`);
      this.swap("boundary", node, boundary, region, { differs: `${probe}=`, same: `${probe}!`, isPure: true });
    } else if (opposite && !isCondition) this.swap("operator", node, opposite, region);
    else this.arithmetic(node, region);
    // The mutants of a comparison already move its boundary, or make it fail.
    for (const each of [node.left, node.right])
      if (!((boundary || opposite) && isLiteral(each))) this.visit(each, region);
  }

  private operands(node: Node, region: Region): void {
    const { source } = this;
    const operands = operandsOf(node);
    for (const [at, operand] of operands.entries()) {
      const rest = operands.filter((each) => each !== operand).map((each) => this.code(each));
      const place = { start: node.start, end: node.end, line: source.lineAt(operand.start) };
      if (!dependsOnMachine(source.codeOf(operand)))
        source.add("operand", place, rest.join(` ${node.operator} `), `without ${source.shown(operand)}`, region);
      const inner = at > 0 ? this.apart(operand, region) : region;
      if (operand.type !== "BinaryExpression") this.visit(operand, inner);
      else {
        source.own(operand, inner);
        this.binary(operand, inner, true);
      }
    }
  }

  private choice({ test, consequent, alternate }: Node, region: Region): void {
    const hasBoundary = !this.picksEither(test, consequent, alternate);
    this.condition(test, region, [true, false], { name: "condition", hasBoundary });
    for (const arm of [consequent, alternate]) this.visit(arm, this.apart(arm, region));
  }

  private property({ key, value, computed }: Node, region: Region): void {
    if (computed) this.visit(key, region);
    if (computed || !isAridValue(nameOf(key), value)) this.visit(value, region);
  }

  private call(node: Node, region: Region): void {
    const { source } = this;
    if (makesError(node)) {
      source.ownAll(node, region);
      return;
    }
    const { callee, arguments: given } = node;
    const path = pathOf(callee);
    const method = /MemberExpression$/.test(callee.type) && !callee.computed ? nameOf(callee.property) : "";
    const swapped = /^(Math\.|.*\.(some|every)$)/.test(path) && SWAPPED.get(method);
    if (swapped) source.add("call", callee.property, swapped, `${method} → ${swapped}`, region);
    else if (DROPPED_FUNCTION.test(path) && given[0] && given[0].type !== "SpreadElement")
      this.replace("call", node, given[0], region, `without ${path}()`);
    else if (DROPPED_METHOD.test(method) && callee.object.type !== "Super")
      this.replace("call", node, callee.object, region, `without .${method}()`, source.lineAt(callee.end));
    else if (given.length > 1) this.dropLast(given.at(-2), given.at(-1), region);
    this.visit(callee, region);
    for (const each of /(^|\.)set(Timeout|Interval)$/.test(path) ? given.slice(0, 1) : given) this.visit(each, region);
  }

  /** A constant may be the default, and without its callback a call plainly fails. */
  private dropLast(before: Node, last: Node, region: Region): void {
    const { source } = this;
    if (isLiteral(last) || isFunction(last) || last.name === "undefined") return;
    if (before.extra?.parenthesized || last.extra?.parenthesized) return;
    const place = { start: before.end, end: last.end, line: source.lineAt(last.start) };
    source.add("argument", place, "", `without the argument ${source.shown(last)}`, region);
  }
}
