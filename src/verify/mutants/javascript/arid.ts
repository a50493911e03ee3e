// Code whose mutants would waste a reader's time: logging, messages, types and tuning. Such code is called arid.

import { isOnlyAType, type Node } from "../../../../protocol/syntax.ts";
import { nameOf, specifierOf, uncast } from "../../../impact/javascript/syntax.ts";

const LOGGER = /(^|\.)[_#]?(console|consola|log|logger|\w+Logger)(\(\))?\.\w+$/;
const ARID_CALL = /(^|\.)(log|debug|warn|warning|warnOnce|deprecate|emitWarning|captureStackTrace|sleep|delay|Symbol)$/;
const ASSERTION = /^(assert(\.\w+|Never)?|invariant|unreachable)$/;
const ERROR = /(Error|Exception)$/;
const MESSAGE_NAME = /(^|_)(msg|message|help|description|hint|reason|usage)$|(Msg|Message|Description|^displayName)$/;
const TUNING_NAME = /(timeout|delay|interval|(buffer|chunk|cache)_?size)(_?ms)?$/i;
const OF_THE_MACHINE =
  /\b(__DEV__|NODE_ENV|process\.(platform|versions?)|import\.meta\.(vitest|hot|main|env\??\.(MODE|DEV|PROD))|require\.main)\b/;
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
  (specifierOf(node) !== undefined || [LOGGER, ARID_CALL, ASSERTION].some((each) => each.test(pathOf(node.callee))));

export const makesError = (call: Node): boolean => ERROR.test(pathOf(call.callee));

export const isAridName = (name: string): boolean =>
  TUNING_NAME.test(name) || MESSAGE_NAME.test(name === name.toUpperCase() ? name.toLowerCase() : name);

/** A string, or one being put together. */
export const isText = (node: Node): boolean =>
  /^(String|Template)Literal$/.test(node.type) || (node.operator === "+" && [node.left, node.right].some(isText));

/** Whether `value` only words or tunes what it is given to. */
export const isAridValue = (name: string, value: Node): boolean =>
  isAridCall(value) || (isAridName(name) && (isText(value) || value.type === "NumericLiteral"));

/** One run takes only one of its branches, whatever the tests are. */
export const dependsOnMachine = (condition: string): boolean => OF_THE_MACHINE.test(condition);

export function isArid(node: Node): boolean {
  switch (node.type) {
    case "ExpressionStatement": {
      const value = node.expression.type === "AwaitExpression" ? node.expression.argument : node.expression;
      if (value.type === "AssignmentExpression")
        return isAridValue(pathOf(value.left).split(".").at(-1) ?? "", value.right);
      return isAridCall(value.type === "LogicalExpression" ? value.right : value);
    }
    case "VariableDeclaration":
      return node.declare || node.declarations.every(({ id, init }: Node) => !init || isAridValue(id.name ?? "", init));
    case "BlockStatement":
      return node.body.length > 0 && node.body.every(isArid);
    case "IfStatement":
      return isArid(node.consequent) && (!node.alternate || isArid(node.alternate));
    case "ExportNamedDeclaration":
      return !node.declaration || isArid(node.declaration);
    default:
      return NO_CODE.test(node.type) || Boolean(isOnlyAType(node));
  }
}
