import { once } from "node:events";
import { createInterface } from "node:readline";
import { Client as ClientV1 } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport as TransportV1 } from "@modelcontextprotocol/sdk/client/stdio.js";
import { describe, expect, onTestFinished, test } from "vitest";
import { connect, launch, Project, runCli, source, startCli } from "../support/index.ts";
import { callByHand } from "../support/json-rpc.ts";
import { BASKET } from "../support/samples.ts";

describe("clients", () => {
  test("a v1 client, which validates errors too, gets results and refusals", async () => {
    const client = new ClientV1({ name: "assay-tests", version: "1" });
    onTestFinished(() => client.close());
    await client.connect(new TransportV1(launch(new Project(BASKET))));
    await client.listTools();

    const run = await client.callTool({ name: "execute_tests", arguments: {} });
    expect(run.structuredContent).toMatchObject({ status: "failed", passed: 2, failed: 1 });
    for (const name of ["execute_tests", "discover_tests", "details"]) {
      const refusal = await client.callTool({ name, arguments: { nonsense: 1 } });
      expect(refusal).toMatchObject({ isError: true, structuredContent: { status: "error" } });
    }
  });

  test.for([
    { pin: undefined, version: "2025-11-25" },
    { pin: "2026-07-28", version: "2026-07-28" },
  ])("a v2 client on $version gets results and progress", async ({ pin, version }) => {
    const project = new Project({
      "test_slow.py": source`
        import time
        import pytest

        @pytest.mark.parametrize("n", range(4))
        def test_slow(n):
            time.sleep(0.4)
      `,
    });
    const server = await connect(project, { pin });
    expect(server.client.getNegotiatedProtocolVersion()).toBe(version);

    const steps: number[] = [];
    const reply = await server.call("execute_tests", {}, { onprogress: ({ progress }) => steps.push(progress) });
    expect(reply.data).toMatchObject({ status: "passed", passed: 4 });
    expect(steps.length).toBeGreaterThan(0);
    // The protocol requires each value to be above the last.
    expect(steps).toEqual([...new Set(steps)].sort((a, b) => a - b));
  });

  test("stdout carries only the protocol, and the server ends with its input", async () => {
    const project = new Project({
      "test_noise.py": source`
        import os

        def test_noise():
            os.write(1, b"noise\n")
            assert os.read(0, 100) == b""
      `,
    });
    const server = startCli(project, "serve");
    callByHand(server, "execute_tests", { args: ["-s"] });
    const messages = [];
    for await (const line of createInterface({ input: server.stdout })) {
      const message = JSON.parse(line);
      messages.push(message);
      if (message.id === "call") server.stdin.end();
    }
    if (server.exitCode === null) await once(server, "exit");
    expect(messages.map(({ id }) => id)).toEqual(["hello", "call"]);
    expect(messages[1].result.structuredContent.status).toBe("passed");
    expect(server.exitCode).toBe(0);
  });
});

describe("the tool list", () => {
  const toolNames = async (...args: string[]) =>
    (await connect(new Project(), { args })).tools.map(({ name }) => name).sort();

  test("is honest about what runs the project's code", async () => {
    const { tools, client } = await connect(new Project());
    const readOnly = Object.fromEntries(tools.map(({ name, annotations }) => [name, annotations?.readOnlyHint]));
    expect(readOnly).toMatchObject({ execute_tests: false, discover_tests: false, details: true });
    expect(client.getInstructions()).toMatch(/^.{1,1000}$/s);
  });

  test("has schemas that every client accepts", async () => {
    const { tools } = await connect(new Project());
    expect(tools.length).toBeGreaterThanOrEqual(3);
    for (const { name, description, inputSchema, outputSchema } of tools) {
      expect(description, name).toBeTruthy();
      for (const schema of [inputSchema, outputSchema]) {
        expect(schema, name).toMatchObject({ type: "object" });
        expect(JSON.stringify(schema), name).not.toMatch(/"\$ref":|"type":\[/);
        for (const keyword of ["anyOf", "oneOf", "allOf"]) expect(schema, name).not.toHaveProperty(keyword);
      }
      for (const [argument, schema] of Object.entries(inputSchema.properties ?? {})) {
        expect(schema, `${name}.${argument}`).toHaveProperty("type");
        if (Reflect.get(Object(schema), "type") === "array") expect(schema, argument).toHaveProperty("items");
      }
    }
  });

  test("--tools picks by name and by preset", async () => {
    expect(await toolNames("--tools", "execute_tests,details")).toEqual(["details", "execute_tests"]);
    expect(await toolNames("serve", "--tools", "pytest-runner")).toEqual(
      expect.arrayContaining(["discover_tests", "execute_tests"]),
    );
    expect(await toolNames("--tools", "all")).toEqual(expect.arrayContaining(await toolNames()));
  });

  test("--tools refuses an unknown name and lists the known ones", async () => {
    const { code, stdout, stderr } = await runCli(new Project(), "--tools", "exceute_tests");
    expect({ code, stdout }).toEqual({ code: 2, stdout: "" });
    expect(stderr).toContain("exceute_tests");
    expect(stderr).toContain("execute_tests");
  });
});
