import { isFunction, isOnlyAType, type Node } from "../../../protocol/syntax.ts";
import { uncast } from "./syntax.ts";

const COLLECTION = /^(Map|Set|WeakMap|WeakSet|RegExp)$/;

const OF_THE_LANGUAGE =
  /^(undefined|NaN|Infinity|Object|Array|String|Number|Boolean|BigInt|Symbol|Math|JSON|Date|Promise|Map|Set|\w*Error)$/;

/**
 * Whether evaluating an expression does nothing but give a value. It may read only the file's `own` names: an import may
 * be mocked, and a global missing, in just some of the test files. For that reason it may look only into the `settled` ones.
 */
export function isPure(given: Node, own: ReadonlySet<string>, settled: ReadonlySet<string>): boolean {
  const node = uncast(given);
  const all = (...nodes: Node[]): boolean => nodes.every((each) => isPure(each, own, settled));
  const isSettled = (each: Node): boolean => isPure(each, settled, settled);
  if (!node || isOnlyAType(node)) return true;
  if (node.decorators?.length) return false;
  if (isFunction(node))
    return all(node.computed && node.key) && !node.params.some(({ decorators }: Node) => decorators);
  switch (node.type) {
    case "Identifier":
      return own.has(node.name) || OF_THE_LANGUAGE.test(node.name);
    case "TemplateLiteral":
      return all(...node.expressions);
    case "ArrayExpression":
      return all(...node.elements);
    case "ObjectExpression":
      return all(...node.properties);
    case "ObjectProperty":
      return all(node.computed && node.key, node.value);
    case "ClassDeclaration":
    case "ClassExpression":
      return isSettled(node.superClass) && all(...node.body.body);
    case "ClassProperty":
    case "ClassPrivateProperty":
      return all(node.computed && node.key, node.static && node.value);
    case "SpreadElement":
      return isSettled(node.argument);
    case "UnaryExpression":
      return node.operator !== "delete" && all(node.argument);
    case "BinaryExpression":
    case "LogicalExpression":
      return all(node.left, node.right);
    case "ConditionalExpression":
      return all(node.test, node.consequent, node.alternate);
    case "MemberExpression":
      return isSettled(node.object) && all(node.computed && node.property);
    case "NewExpression":
      return COLLECTION.test(node.callee.name) && all(...node.arguments);
    case "CallExpression":
      return isMaker(node) && all(...node.arguments);
    default:
      return /Literal$/.test(node.type);
  }
}

function isMaker({ callee, arguments: [first] }: Node): boolean {
  const name = callee.object ? `${callee.object.name}.${callee.property.name}` : callee.name;
  return (
    name === "Symbol" ||
    name === "Symbol.for" ||
    (name === "Object.freeze" && /^(Object|Array)E/.test(uncast(first)?.type))
  );
}
