import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import { expect, test } from "vitest";
import { connect, Project } from "../support/index.ts";

async function listed(...args: string[]) {
  const { tools } = await connect(new Project({}, []), { args });
  return tools.map(({ name, description, inputSchema }) => ({ name, description, inputSchema }));
}

test("the tools are as pinned, and cost at most 1,700 tokens", async () => {
  const tools = await listed();
  expect(countTokens(JSON.stringify(tools))).toBeLessThanOrEqual(1700);
  // Programs rely on these names and types: add to the file, and take nothing out.
  await expect(`${tools.map((tool) => JSON.stringify(tool, null, 2)).join("\n")}\n`).toMatchFileSnapshot(
    "tool-list.txt",
  );
});

interface Schema {
  type?: unknown;
  items?: Schema;
  properties?: Record<string, Schema>;
}

function expectPlain({ type, items, properties = {}, ...rest }: Schema, where: string): void {
  expect(type, where).toBeTypeOf("string");
  expect(
    Object.keys(rest).filter((key) => !["description", "enum", "required"].includes(key)),
    where,
  ).toEqual([]);
  if (type === "array") expectPlain(items ?? {}, `${where}[]`);
  for (const [name, property] of Object.entries(properties)) expectPlain(property, `${where}.${name}`);
}

test.for(["all", "pare"])("no schema of --tools %s has a feature that a client rejects", async (preset) => {
  for (const { name, inputSchema } of await listed("--tools", preset)) expectPlain(inputSchema as Schema, name);
});
