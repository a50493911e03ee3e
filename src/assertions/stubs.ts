import { join } from "node:path";
import type { Tool } from "@modelcontextprotocol/client";
import { assertionText, stemFor, writeUnlessThere } from "./assertion-file.ts";
import { type Consent, mayCall } from "./consent.ts";
import { fileInFixture } from "./fixture.ts";
import type { Server } from "./format/assertion.ts";
import { sampleArguments } from "./inputs/sample.ts";

export interface StubOptions {
  overwrite?: boolean;
  consent: Consent;
  fixture?: string;
}

const TEMPLATE = `# One assertion to a file. The name is what a report shows.
name: read_text_file gives the greeting

# How to start your server. {{fixture}} is a fresh copy of the --fixture folder.
server:
  command: npx
  args: ["-y", "@modelcontextprotocol/server-filesystem", "{{fixture}}"]

# The call, and what must hold for its result.
assert:
  tool: read_text_file
  args:
    path: "{{fixture}}/hello.txt"
  expect:
    not_error: true
    contains: ["Hello, world!"]
`;

export function writeTemplate(folder: string): { file: string; written: boolean }[] {
  const files = {
    [join(folder, "read_file.yaml")]: TEMPLATE,
    [join(folder, "fixtures", "hello.txt")]: "Hello, world!\n",
  };
  return Object.entries(files).map(([file, text]) => ({ file, written: writeUnlessThere(file, text) }));
}

/** One assertion for each tool. Those that may write are marked `skip`. */
export function writeStubs(
  tools: readonly Tool[],
  server: Server,
  folder: string,
  { overwrite, consent, fixture }: StubOptions,
): { tool: string; file: string; written: boolean; skip: boolean }[] {
  const taken = new Set<string>();
  const fixtureFile = fileInFixture(fixture);
  return tools.map((tool) => {
    const { name, outputSchema } = tool;
    const skip = !mayCall(name, tools, consent);
    const expect = { not_error: true, matches_output_schema: outputSchema && true };
    const stub = assertionText({
      name: `${name} returns expected result`,
      server,
      assert: { tool: name, args: sampleArguments(tool, fixtureFile), expect },
      timeout: "30s",
      skip: skip || undefined,
    });
    const file = join(folder, `${stemFor(name, taken)}.yaml`);
    return { tool: name, file, skip, written: writeUnlessThere(file, stub, overwrite) };
  });
}
