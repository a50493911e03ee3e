import type { Tool } from "@modelcontextprotocol/client";
import type { Answer } from "../../model/assertion-results.ts";
import { messageOf } from "../../model/refusal.ts";
import type { Fault } from "../../model/server-faults.ts";
import { firstLine } from "../../model/text.ts";
import type { SupervisedStdio } from "../client/stdio-transport.ts";
import { validatorOf } from "../validator.ts";
import { hasStack, isAboutOwnOutput, isUnhandled, wasNotRaisedOnPurpose } from "./error-text.ts";

const INTERNAL_ERROR = -32603;
/** Many tools catch an exception and return it as plain text. Other results may quote an error, as a log does. */
const BEGINS_AS_ERROR =
  /^\W*(\w*(error|exception)(: |"\s*:\s*"[^"])|\w+ error: |error \w+ing\b|traceback \(|failed to )/i;

/** Whether an answer is an error, marked as one or not. */
export const isRefusal = ({ isError, text }: Answer): boolean => isError || BEGINS_AS_ERROR.test(text);

/** What is wrong with an answer, whatever was asked. A result and a proper refusal have no fault. `log` is stderr. */
export function faultInAnswer(answer: Answer, tool: Tool | undefined, args: unknown, log = ""): Fault | undefined {
  const { text, isError, errorCode } = answer;
  if (isRefusal(answer) && hasStack(text))
    return { kind: "leaked_stack", message: `the answer holds a stack trace: ${text}` };
  const unhandled: Fault | undefined =
    isRefusal(answer) && (isUnhandled(text, args) || wasNotRaisedOnPurpose(text, log))
      ? { kind: "exception", message: `an unhandled exception: ${text}` }
      : undefined;
  if (!isError) return unhandled ?? (tool?.outputSchema && outputFault(answer.structured, tool.outputSchema));
  if (isAboutOwnOutput(text))
    return { kind: "output_schema", message: `the result does not fit the output schema: ${text}` };
  if (errorCode === INTERNAL_ERROR)
    return { kind: "exception", message: `an internal error (JSON-RPC ${errorCode}): ${text}` };
  return unhandled;
}

function outputFault(structured: unknown, schema: object): Fault | undefined {
  const fault = (message: string): Fault => ({ kind: "output_schema", message });
  if (structured === undefined) return fault("the tool has an output schema, but the result has no structuredContent");
  try {
    const misfit = validatorOf(schema)(structured);
    return misfit
      ? fault(`the result does not fit the output schema: ${misfit}, in ${JSON.stringify(structured)}`)
      : undefined;
  } catch (error) {
    return fault(`the result could not be checked against the output schema: ${messageOf(error)}`);
  }
}

/** What the server's process has done wrong since its output was last forgotten. */
export function faultInProcess(server: SupervisedStdio | undefined): Fault | undefined {
  if (server?.ending && !server.spoiltAnswer) return { kind: "died", message: server.ending };
  const stray = firstLine(server?.strayOutput ?? "");
  if (server?.ending) return { kind: "invalid_answer", message: `${server.ending}: ${stray}` };
  return stray
    ? { kind: "stray_output", message: `stray text on stdout, which is for messages alone: ${stray}` }
    : undefined;
}
