// Code whose mutants would waste a reader's time: logging, messages, types and tuning. Such code is called arid.

import { childrenOf, isOnlyAType, type Node } from "../../../../protocol/syntax.ts";
import { nameOf, specifierOf, uncast } from "../../../impact/javascript/syntax.ts";

const LOGGER =
  /^console\.|(^|\.)[_#]?(consola|log|logger|\w+Logger)(\(\))?\.(trace|debug|verbose|info|log|warn|error|fatal)$/;
/** Only where the result is not used: `Math.log` has one of these names. */
const ARID_STATEMENT = /(^|\.)(log|debug|warn|warning|warnOnce|deprecate|emitWarning|captureStackTrace|sleep|delay)$/;
const PURE_FUNCTION = /^(Array\.isArray|Number\.is\w+|isNaN|Object\.(is|hasOwn))$/;
const EFFECT = /^(Await|Yield|Assignment|Update|TaggedTemplate)Expression$/;
const ASSERTION = /^(assert(\.\w+|Never)?|invariant|unreachable)$/;
const ERROR = /(Error|Exception)$/;
const MESSAGE_NAME = /(^|_)(msg|message|help|description|hint|reason|usage)$|(Msg|Message|Description|^displayName)$/;
const TUNING_NAME = /(timeout|delay|interval|(buffer|chunk|cache)_?size)(_?ms)?$/i;
const OF_THE_MACHINE = /\b(__DEV__|NODE_ENV|process\.(platform|versions?)|import\.meta\.env\??\.(MODE|DEV|PROD))\b/;
const NEVER_IN_TESTS = /^(import\.meta\.(vitest|hot|main)|require\.main ===? module)$/;
const NO_CODE = /^(Empty|Debugger)Statement$|^(Import|ExportAll|TSImportEquals|TSEnum)Declaration$/;

/** Such as `this.log.info`, or `logger().info`. */
export function pathOf(given: Node): string {
  const node = uncast(given);
  if (/MemberExpression$/.test(node.type))
    return `${pathOf(node.object)}.${node.computed ? "" : nameOf(node.property)}`;
  if (isCall(node)) return `${pathOf(node.callee)}()`;
  return node.type === "Identifier" ? node.name : "";
}

export const isCall = (node: Node): boolean => /^(Optional)?CallExpression$|^NewExpression$/.test(node.type);

export const isAridCall = (node: Node): boolean =>
  isCall(node) &&
  (specifierOf(node) !== undefined || [LOGGER, ASSERTION, /^Symbol$/].some((each) => each.test(pathOf(node.callee))));

export const makesError = (call: Node): boolean => ERROR.test(pathOf(call.callee));

export const isAridName = (name: string): boolean =>
  TUNING_NAME.test(name) || MESSAGE_NAME.test(name === name.toUpperCase() ? name.toLowerCase() : name);

/** A string, or one being put together. */
export const isText = (node: Node): boolean =>
  /^(String|Template)Literal$/.test(node.type) ||
  (node.type === "BinaryExpression" && node.operator === "+" && [node.left, node.right].some(isText));

/** As a constant does that stands for one of several kinds. */
const spells = ({ type, value }: Node, name: string): boolean =>
  type === "StringLiteral" && /^[A-Z]/.test(name) && value.toLowerCase().replaceAll("-", "_") === name.toLowerCase();

/** Whether `value` only words or tunes what it is given to. */
export const isAridValue = (name: string, value: Node): boolean =>
  isAridCall(value) || spells(value, name) || (isAridName(name) && (isText(value) || value.type === "NumericLiteral"));

export const holds = (node: Node, test: (each: Node) => boolean): boolean =>
  test(node) || childrenOf(node).some((each) => holds(each, test));

const hasEffect = (node: Node): boolean =>
  EFFECT.test(node.type) || node.operator === "delete" || (isCall(node) && !PURE_FUNCTION.test(pathOf(node.callee)));

/** Whether it only works a value out. */
export const isPure = (node: Node): boolean => !holds(node, hasEffect);

export const isNeverRun = (condition: string): boolean => NEVER_IN_TESTS.test(condition);

const onlyReports = (node: Node): boolean =>
  node.type === "LogicalExpression"
    ? isPure(node.left) && onlyReports(node.right)
    : isAridCall(node) || (isCall(node) && ARID_STATEMENT.test(pathOf(node.callee)));

/** No test can make it go the other way. */
export const dependsOnMachine = (condition: string): boolean => OF_THE_MACHINE.test(condition);

export function isArid(node: Node): boolean {
  switch (node.type) {
    case "ExpressionStatement": {
      const value = node.expression.type === "AwaitExpression" ? node.expression.argument : node.expression;
      if (value.type === "AssignmentExpression")
        return isAridValue(pathOf(value.left).split(".").at(-1) ?? "", value.right);
      return onlyReports(value);
    }
    case "VariableDeclaration":
      return node.declare || node.declarations.every(({ id, init }: Node) => !init || isAridValue(id.name ?? "", init));
    case "BlockStatement":
      return node.body.length > 0 && node.body.every(isArid);
    case "IfStatement":
      return isPure(node.test) && isArid(node.consequent) && (!node.alternate || isArid(node.alternate));
    case "ExportNamedDeclaration":
      return !node.declaration || isArid(node.declaration);
    default:
      return NO_CODE.test(node.type) || Boolean(isOnlyAType(node));
  }
}
