import { expect, test } from "vitest";
import { lastTraceback } from "../../src/assertions/client/rich-traceback.ts";
import type { FuzzReport } from "../../src/model/probe-results.ts";
import { Project, runCli, source } from "../support/index.ts";
import { fastMcpPython } from "../support/wheels.ts";

const SERVER = source`
  import ipaddress, json, statistics
  from fastmcp import FastMCP
  from fastmcp.exceptions import ToolError

  server = FastMCP("sums")
  tool = server.tool(annotations={"readOnlyHint": True})

  @tool
  def mean(values: list[int]) -> float:
      return statistics.mean(values)

  @tool
  def letter(code: int) -> str:
      return chr(code)  # may raise

  @tool
  def parse(text: str) -> str:
      try:
          return str(json.loads(text))
      except ValueError as error:
          raise ValueError(
              f"text must be JSON: {error}"
          ) from error

  @tool
  def divide(a: int, b: int) -> int:
      if b == 0:
          raise ToolError("division by zero")
      return a // b

  @tool
  def check(number_of_things_in_the_basket: int, text: str) -> str:
      if number_of_things_in_the_basket < 1 or number_of_things_in_the_basket > 9: raise ValueError("from 1 to 9")
      return str(ipaddress.ip_address(text))

  @tool
  def read(name: str) -> str:
      return open("notes/" + name[:20] + ".txt").read()

  server.run(show_banner=False)
`;

// The first run installs FastMCP.
test("FastMCP's log tells a bug from a refusal, and gives the server's own line", { timeout: 600_000 }, async () => {
  // Rich wraps this path at its space.
  const file = "My Projects/sums-for-the-customer-portal-of-the-shop/server.py";
  const project = new Project(
    { [file]: SERVER, "start.py": `import runpy, os\nrunpy.run_path(os.path.abspath("${file}"))` },
    [],
  );
  project.env.FASTMCP_CHECK_FOR_UPDATES = "off";
  const flags = ["--server", `${fastMcpPython()} start.py`, "--runs=15", "--seed=1", "--json"];
  const { tools }: FuzzReport = JSON.parse((await runCli(project, "assert", "fuzz", ...flags)).stdout);
  expect(Object.fromEntries(tools.map(({ tool, failures }) => [tool, failures?.[0]]))).toEqual({
    mean: expect.objectContaining({
      args: { values: [] },
      detail: expect.stringContaining(`${project.path(file)}:10 return statistics.mean(values)\nStatisticsError`),
    }),
    letter: expect.objectContaining({ fault: "exception", args: { code: -1 } }),
  });
});

test("a frame whose file is not on this machine has the line that the log shows", () => {
  const log = source`
    ╭─ Traceback (most recent call last) ─╮
    │ /in/a/container/server.py:5 in mean │
    │                                     │
    │ ❱ 5 │   return chr(code)            │
    ╰─────────────────────────────────────╯
    ValueError: chr() arg not in range(0x110000)
  `;
  expect(lastTraceback(log)?.frames).toEqual([
    { file: "/in/a/container/server.py", line: 5, source: "return chr(code)" },
  ]);
});
