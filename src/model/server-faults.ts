/** What a server must never do, whatever the input. */
export type FaultKind =
  "died" | "hang" | "exception" | "leaked_stack" | "output_schema" | "stray_output" | "invalid_answer";

export interface Fault {
  kind: FaultKind;
  message: string;
  /** What the server printed meanwhile. */
  output?: string;
}

export const detailOf = ({ message, output }: Fault): string => (output ? `${message}\n${output}` : message);
