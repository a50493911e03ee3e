// Goes through the statements on changed lines: puts a probe on each, and finds its mutants.

import type { MutableSource } from "../../../../protocol/mutants.ts";
import { isFunction, isOnlyAType, type Node } from "../../../../protocol/syntax.ts";
import { nameOf, uncast } from "../../../impact/javascript/syntax.ts";
import { isArid, isAridCall, isAridValue, isCall, isNeverRun, isText } from "./arid.ts";
import { Expressions } from "./expressions.ts";
import { type ChangedFile, PROBES, type Region, Source } from "./source.ts";

const LOOP = /^(For(In|Of)?|While|DoWhile)Statement$/;
const JUMP = /^(Throw|Break|Continue|Return)Statement$/;
const CONSTANT = /^(Boolean|Numeric|Null)Literal$/;

/** It throws if the text does not parse. */
export function readJavaScript(file: ChangedFile): MutableSource {
  const source = new Source(file);
  new Statements(source).block(source.program.body, true);
  return source.result();
}

const isUndefined = (node: Node): boolean => !node || node.name === "undefined" || node.operator === "void";
const isDefinition = (node: Node): boolean => isFunction(node) || /^Class/.test(node.type);

class Statements {
  private readonly expressions: Expressions;

  constructor(private readonly source: Source) {
    this.expressions = new Expressions(source, (node, { isShared }) => this.definition(node, isShared));
  }

  /** `leadsTo` is the type of the jump that the end of the block makes by itself. */
  block(body: Node[], isShared: boolean, leadsTo?: string): void {
    for (const node of body) this.statement(node, isShared, node === body.at(-1) ? leadsTo : undefined, true);
  }

  private statement(node: Node, isShared: boolean, leadsTo: string | undefined, isInBlock = false): void {
    const { source } = this;
    if (!node || source.excuses(node) || !source.touches(node) || isArid(node)) return;
    // The probe goes before a label or an `export`.
    const inner = node.type === "LabeledStatement" ? node.body : (node.declaration ?? node);
    const probed = (): Region => {
      const region = source.region(isShared);
      source.wrap(node, `${isInBlock ? "" : "{"}${PROBES}().hit("${region.probe}");`, isInBlock ? "" : "}");
      source.own(node, region);
      return region;
    };
    if (isDefinition(inner)) this.definition(inner, isShared);
    else if (inner.type === "BlockStatement") this.block(inner.body, isShared, leadsTo);
    else if (inner.type === "TSModuleDeclaration") this.block([inner.body.body].flat(), isShared);
    else if (inner.type === "TryStatement")
      for (const part of [inner.block, inner.handler?.body, inner.finalizer]) this.statement(part, isShared, undefined);
    else if (inner.type === "IfStatement") this.branch(inner, probed, leadsTo);
    else if (inner.type === "SwitchStatement") this.cases(inner, probed());
    else if (LOOP.test(inner.type)) this.loop(inner, probed());
    else this.simple(inner, probed(), leadsTo);
    if (isInBlock) source.guard(node);
  }

  private definition(node: Node, isShared: boolean): void {
    const { source, expressions } = this;
    if (!isFunction(node)) {
      for (const member of node.body.body) this.member(member, isShared);
      return;
    }
    // Only a default has anything to probe, and that gets its own.
    const defaultsIn = (pattern: Node): Node[] =>
      pattern?.type === "AssignmentPattern"
        ? [pattern, ...defaultsIn(pattern.left)]
        : [pattern?.parameter, pattern?.properties, pattern?.value].flat().filter(Boolean).flatMap(defaultsIn);
    for (const { left, right } of node.params.flatMap(defaultsIn)) expressions.initial(left.name ?? "", right, false);
    if (node.body.type === "BlockStatement") {
      this.block(node.body.body, false, "ReturnStatement");
      this.lend(node.params, node.body.body, false);
    } else if (isDefinition(node.body)) this.definition(node.body, false);
    else if (source.touches(node.body) && !isAridCall(node.body)) {
      const region = expressions.probed(node.body, false);
      if (!CONSTANT.test(node.body.type) && !isUndefined(node.body) && !node.body.extra?.parenthesized)
        source.add("value", node.body, "undefined", `${source.shown(node.body)} → undefined`, region);
      expressions.visit(node.body, region);
    }
  }

  private member(node: Node, isShared: boolean): void {
    if (this.source.excuses(node) || !this.source.touches(node) || isOnlyAType(node)) return;
    if (isFunction(node)) this.definition(node, isShared);
    else if (node.type === "StaticBlock") this.block(node.body, isShared);
    else this.expressions.initial(nameOf(node.key), node.value, isShared && node.static);
  }

  private branch({ test, consequent, alternate }: Node, probed: () => Region, leadsTo?: string): void {
    if (isNeverRun(this.source.codeOf(test))) return;
    const region = probed();
    // As in `if (size > most) size = most`.
    const [only, ...more] = [consequent.body ?? consequent].flat().map(({ expression }: Node) => expression);
    const clamps = only?.operator === "=" && !more.length && this.expressions.picksEither(test, only.left, only.right);
    this.expressions.condition(test, region, [true, false], { name: "condition", hasBoundary: !clamps });
    for (const part of [consequent, alternate]) this.statement(part, region.isShared, leadsTo);
  }

  private cases({ discriminant, cases }: Node, region: Region): void {
    this.expressions.visit(discriminant, region);
    for (const each of cases)
      if (!this.source.excuses(each))
        this.block(each.consequent, region.isShared, each === cases.at(-1) ? "BreakStatement" : undefined);
    for (const [at, { test }] of cases.entries()) {
      const taken = cases.slice(at).find(({ consequent }: Node) => consequent.length > 0);
      if (test && taken) this.lend([test], taken.consequent, region.isShared);
    }
  }

  /** A case or a parameter counts as run when the block under it is, unless that block has changed too. */
  private lend(header: Node[], body: Node[], isShared: boolean): void {
    const { source } = this;
    const changed = header.filter((each) => source.touches(each));
    if (changed.length === 0 || !body[0] || source.ownsAny({ start: body[0].start, end: body.at(-1).end })) return;
    const region = source.region(isShared);
    source.wrap(body[0], `${PROBES}().hit("${region.probe}");`, "");
    for (const each of changed) source.own(each, region);
  }

  /** A loop's update is left alone: with any change to it, the loop only hangs. */
  private loop({ init, test, right, body }: Node, region: Region): void {
    for (const part of [init, right]) this.expressions.visit(part, region);
    if (test) this.expressions.condition(test, region, [false], { name: "condition" });
    this.statement(body, region.isShared, "ContinueStatement");
  }

  private simple(node: Node, region: Region, leadsTo?: string): void {
    const { source, expressions } = this;
    const remove = (): void => source.add("statement", node, "{}", "removed", region);
    if (node.type === "ExpressionStatement") {
      if (isRemovable(node.expression, region)) remove();
      if (node.expression.operator === "=") this.assigned(node.expression.right, region);
      expressions.visit(node.expression, region);
    } else if (node.type === "ReturnStatement" && !isUndefined(node.argument)) {
      const { type } = uncast(node.argument);
      if (!CONSTANT.test(type))
        source.add(
          type === "StringLiteral" ? "value" : "result",
          node,
          "return undefined;",
          "returns undefined",
          region,
        );
      expressions.visit(node.argument, region);
    } else if (JUMP.test(node.type)) {
      if (node.type !== leadsTo || node.label) remove();
      source.ownAll(node, region);
    } else if (node.type === "VariableDeclaration") {
      for (const { id, init } of node.declarations) {
        if (!init || isAridValue(id.name ?? "", init)) continue;
        this.assigned(init, region);
        for (const part of [id, init]) expressions.visit(part, region);
      }
    } else expressions.visit(node.expression ?? node, region);
  }

  private assigned(value: Node, region: Region): void {
    if (!region.isShared && !isDefinition(value) && !CONSTANT.test(value.type) && !isUndefined(value))
      this.source.add("value", value, "undefined", "value → undefined", region);
  }
}

/** Without its exports, or its call of `super`, a file plainly fails. */
function isRemovable(node: Node, { isShared }: Region): boolean {
  if (node.type === "AssignmentExpression")
    return node.operator === "=" ? !(isShared && node.left.type !== "Identifier") : isText(node.right);
  return node.type !== "UpdateExpression" && !(isCall(node) && node.callee.type === "Super");
}
