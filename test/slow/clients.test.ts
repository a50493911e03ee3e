// The clients that `npm test` does not have: it covers the v1 and v2 TypeScript ones.
import { join } from "node:path";
import { expect, test } from "vitest";
import { nodeModules, programIn, pythonEnvironment } from "../../scripts/toolchains.mjs";
import { executable } from "../support/cli.ts";
import { Project, source } from "../support/index.ts";
import { BASKET } from "../support/samples.ts";

test("the MCP Inspector's command line lists the tools and calls one", () => {
  const inspector = join(nodeModules("inspector", ["@modelcontextprotocol/inspector@2.12.0"]), ".bin/mcp-inspector");
  const project = new Project(BASKET);
  const ask = (...args: string[]) =>
    JSON.parse(project.run(inspector, "--cli", process.execPath, executable, "--method", ...args));
  expect(ask("tools/list").tools).toHaveLength(10);
  const reply = ask(
    "tools/call",
    "--tool-name",
    "execute_tests",
    "--tool-arg",
    "keywords=sum",
    "--tool-arg",
    "maxfail=2",
  );
  expect(reply.structuredContent).toMatchObject({ status: "passed", passed: 1 });
});

test("the official Python client accepts every tool's reply and refusal", () => {
  const project = new Project({
    ...BASKET,
    "../client.py": source`
      import asyncio, json, os, sys
      from mcp import ClientSession, StdioServerParameters
      from mcp.client.stdio import stdio_client

      async def main():
          server = StdioServerParameters(command=sys.argv[1], args=sys.argv[2:], env=dict(os.environ))
          statuses = {}
          async with stdio_client(server) as streams, ClientSession(*streams) as session:
              await session.initialize()
              for tool in (await session.list_tools()).tools:
                  replies = [await session.call_tool(tool.name, each) for each in ({}, {"nonsense": 1})]
                  statuses[tool.name] = [each.model_dump(by_alias=True)["structuredContent"]["status"] for each in replies]
          print(json.dumps(statuses))

      asyncio.run(main())
    `,
  });
  const python = programIn(pythonEnvironment("mcp-client", ["mcp==2.4.1"]), "python");
  const expected = {
    discover_tests: "ok",
    execute_tests: "failed",
    coverage: "error",
    ruff_check: "failed",
    ruff_format: "failed",
    ty_check: "passed",
    verify: "failed",
    inspect: "error",
    mutate: "error",
    details: "ok",
  };
  expect(JSON.parse(project.run(python, "../client.py", process.execPath, executable))).toEqual(
    Object.fromEntries(Object.entries(expected).map(([tool, status]) => [tool, [status, "error"]])),
  );
});
