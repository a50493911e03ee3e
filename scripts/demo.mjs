// Plays an agent's part on a copy of examples/cafe: list the tests, run them, fix the bug that the reply shows, rerun.
import { cpSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { repository } from "./dependencies.mjs";
import { pythonEnvironment } from "./toolchains.mjs";

const environment = pythonEnvironment("demo", [
  "pytest==9.1.1; python_version >= '3.10'",
  "pytest==8.4.2; python_version < '3.10'",
]);
const scratch = mkdtempSync(join(tmpdir(), "assay-demo-"));
const project = join(scratch, "cafe");
const client = new Client({ name: "assay-demo", version: "1" });

/**
 * Prints a call and its reply, and stops the demo if the status is not the expected one.
 * @param {string} name
 * @param {Record<string, unknown>} args
 * @param {string} expected
 */
async function show(name, args, expected) {
  console.log(`\n> ${name} ${JSON.stringify(args)}`);
  const { content, structuredContent } = await client.callTool({ name, arguments: args });
  for (const block of content) if (block.type === "text") console.log(block.text);
  const { status } = Object(structuredContent);
  if (status !== expected) throw new Error(`Expected ${expected}, got ${status}.`);
}

try {
  cpSync(join(repository, "examples", "cafe"), project, { recursive: true });
  symlinkSync(environment, join(project, ".venv"), "junction");
  await client.connect(
    new StdioClientTransport({
      command: process.execPath,
      args: [join(repository, "dist", "assay.js")],
      cwd: project,
      env: { XDG_CACHE_HOME: join(scratch, "cache") },
    }),
  );
  console.log("An MCP client has started assay in a copy of examples/cafe.");
  await show("discover_tests", {}, "ok");
  await show("execute_tests", {}, "failed");

  console.log("\nThat is enough to fix it. In src/cafe/till.py, EXTRAS[extra] becomes EXTRAS[extra.lower()].");
  const till = join(project, "src", "cafe", "till.py");
  writeFileSync(till, readFileSync(till, "utf8").replace("EXTRAS[extra]", "EXTRAS[extra.lower()]"));
  await show("execute_tests", { last_failed: true }, "passed");
  await show("execute_tests", {}, "passed");
} finally {
  await client.close();
  rmSync(scratch, { recursive: true, force: true });
}
