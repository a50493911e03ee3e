import { rmSync } from "node:fs";
import { expect, test } from "vitest";
import { type Project, runCli, source } from "../support/index.ts";
import { assay, outcomes, suiteOf } from "./support.ts";

/** It answers with `answer.json`, or with the JSON-RPC error in its arguments, and logs each call. */
const SERVER = source`
  const fs = require("fs");
  const tool = (name, readOnlyHint) => ({ name, inputSchema: { type: "object" }, annotations: { readOnlyHint } });
  require("readline").createInterface({ input: process.stdin }).on("line", (line) => {
    const { id, method, params } = JSON.parse(line);
    const send = (message) => console.log(JSON.stringify({ jsonrpc: "2.0", id, ...message }));
    if (method === "initialize")
      send({ result: { protocolVersion: "2025-11-25", capabilities: { tools: {} }, serverInfo: { name: "raw", version: "1" } } });
    if (method === "tools/list") send({ result: { tools: [tool("read", true), tool("wipe")] } });
    if (method !== "tools/call") return;
    const { error, say, before, path } = params.arguments;
    fs.appendFileSync("calls", params.name + " ");
    if (say) console.error(say);
    if (before) process.stdout.write(before);
    const answer = JSON.parse(fs.readFileSync("answer.json", "utf8").replaceAll("PATH", path));
    send(error ? { error } : (answer.error ? answer : { result: answer }));
  });
`;
const call = (block: string, more = "") => `server: {command: node, args: [raw.cjs]}\nassert: {${block}}\n${more}`;
const answer = (project: Project, result: object) =>
  project.write({ "answer.json": JSON.stringify(result), calls: "" });
const text = (value: string) => ({ type: "text", text: value });
const image = (data: string) => ({ type: "image", mimeType: "image/png", data });

function served(files: Record<string, string>, result: object = { content: [text("hi")] }): Project {
  const project = suiteOf(files);
  project.write({ "raw.cjs": SERVER });
  answer(project, result);
  return project;
}

test("a new snapshot notices structuredContent or an image that changes, comes or goes", async () => {
  const first = { content: [text("hi"), image("AAAA")], structuredContent: { b: 1, a: 2 } };
  const project = served({ "a.yaml": call("tool: read") }, first);
  await assay(project, "snapshot", "--update");
  const compared = async (result: object) => {
    answer(project, result);
    const { code, stdout } = await assay(project, "snapshot");
    return `${code} ${stdout.replace(/\s+/g, " ")}`;
  };
  expect(await compared({ ...first, structuredContent: { a: 2, b: 1 } })).toMatch(/^0 +MATCH/);
  expect(await compared({ ...first, structuredContent: { a: 2, b: 3 } })).toMatch(
    /^1 .*structuredContent now: {"a":2,"b":3}/,
  );
  expect(await compared({ ...first, content: [text("hi"), image("AAAB")] })).toMatch(
    /^1 .*other content was: .*3 bytes/,
  );
  expect(await compared({ content: [text("hi")] })).toMatch(/^1 .*structuredContent now: none/);
  await assay(project, "snapshot", "--update");
  expect(await compared(first)).toMatch(/^1 .*structuredContent was: none/);
});

test("an older entry matches by its text, says so, and is completed by an update", async () => {
  const old = { name: "a.yaml", tool: "read", text: "hi", is_error: false, checksum: "8f434346648f6b96" };
  const files = { "a.yaml": call("tool: read"), ".snapshots.json": JSON.stringify({ snapshots: [old] }) };
  const project = served(files, { content: [text("hi")], structuredContent: { n: 1 } });
  expect(await assay(project, "snapshot")).toMatchObject({ code: 0, stdout: expect.stringContaining("Only the text") });
  await assay(project, "snapshot", "--update");
  expect(JSON.parse(project.read("evals/.snapshots.json")).snapshots).toMatchObject([{ ...old, structured: { n: 1 } }]);
});

test("masks hide what changes and nothing else, and the fixture's path is not stored", async () => {
  const result = (at: number, name = "tea") => {
    const data = { path: "PATH", items: [{ id: at, name }], took: `${at} ms` };
    return { content: [text(JSON.stringify(data, null, 1))], structuredContent: data };
  };
  const masks = "snapshot: {mask: ['$.items[*].id'], mask_regex: ['\\d+ ms']}";
  const project = served(
    { "a.yaml": call('tool: read, args: {path: "{{fixture}}/x"}', masks), "fixtures/x": "" },
    result(1),
  );
  const snapshot = async (...flags: string[]) =>
    (await assay(project, "snapshot", "--fixture=evals/fixtures", ...flags)).code;
  await snapshot("--update");
  expect(JSON.parse(project.read("evals/.snapshots.json")).snapshots[0].structured).toEqual({
    items: [{ id: "<masked>", name: "tea" }],
    path: "{{fixture}}/x",
    took: "<masked>",
  });
  answer(project, result(22));
  expect(await snapshot()).toBe(0);
  answer(project, result(22, "coffee"));
  expect(await snapshot()).toBe(1);
});

test("a skipped file runs only if its tools are read-only, it has an entry, or it is allowed", async () => {
  const project = served({
    "1.yaml": call("tool: read", "skip: true"),
    "2.yaml": call("tool: wipe", "skip: true"),
    "3.yaml": call("tool: read", "skip: true\nsetup: [{tool: wipe}]"),
    "4.yaml": call("tool: wipe", "skip_unless_env: NOT_SET"),
  });
  const { code, stdout } = await assay(project, "snapshot", "--update");
  expect([code, project.read("calls")]).toEqual([0, "read "]);
  expect(stdout.match(/(?<=SKIP +)\S+(?=\s+it is skipped, and wipe is not)/g)).toEqual(["2.yaml", "3.yaml", "4.yaml"]);

  await assay(project, "snapshot", "--update", "--filter=2.YAML", "--include-tools=wipe");
  project.write({ calls: "" });
  expect((await assay(project, "snapshot")).stdout).toContain("2 matching");
  expect(project.read("calls")).toBe("read wipe ");
});

test.for([
  { error: { code: -32602, message: "Invalid params" } },
  { content: [text("Invalid params")], isError: true },
])("init stores no refusal as a snapshot: %j", async (refusal) => {
  const project = served({}, refusal);
  const ended = await assay(project, "init", "--server", "node raw.cjs");
  expect(ended).toMatchObject({ code: 0, stdout: expect.stringMatching(/REFUSED read.*Invalid params/s) });
  expect(project.has("evals/.snapshots.json")).toBe(false);
});

test("a JSON-RPC error passes only where it is expected, with its code", async () => {
  const refused = (wanted: string) =>
    call(`tool: read, args: {error: {code: -32602, message: no sku}}, expect: {${wanted}}`);
  const project = served({
    "any.yaml": refused("protocol_error: true"),
    "code.yaml": refused("error_code: -32602, contains: [sku]"),
    "proper.yaml": refused("no_fault: true"),
    "other.yaml": refused("error_code: -32601"),
    "flag.yaml": refused("is_error: true"),
    "text.yaml": refused("contains: [sku]"),
    "none.yaml": call("tool: read, expect: {protocol_error: true}"),
    "typo.yaml": call("tool: raed, expect: {no_fault: true}"),
    "dead.yaml": "server: {command: node, args: [-e, '0']}\nassert: {tool: read, expect: {protocol_error: true}}",
  });
  expect(await outcomes(project)).toEqual({
    ...{ "any.yaml": "PASS", "code.yaml": "PASS", "proper.yaml": "PASS" },
    "other.yaml": "FAIL expected JSON-RPC error -32601\ngot: JSON-RPC error -32602: no sku",
    "flag.yaml": "FAIL expected a result\ngot: JSON-RPC error -32602: no sku",
    "text.yaml": "FAIL expected a result\ngot: JSON-RPC error -32602: no sku",
    "none.yaml": "FAIL expected a JSON-RPC error\ngot: a result: hi",
    "typo.yaml": "FAIL expected the server to list the tool raed",
    "dead.yaml": "FAIL the server ended (exit 0)",
  });
});

test("under reuse a failure shows only its own output, and a spoilt answer is named", async () => {
  const project = served({
    "1.yaml": call('tool: read, args: {say: first, before: "one\\n"}'),
    "2.yaml": call('tool: read, args: {say: second, before: "two\\n"}, expect: {equals: bye}'),
    "3.yaml": call("tool: read, args: {before: working...}"),
    "4.yaml": call("tool: read"),
  });
  expect(await outcomes(project, "--reuse-server")).toEqual({
    "1.yaml": "PASS",
    "2.yaml": 'FAIL expected exactly "bye"\ngot: hi\nstray text on stdout: two\nserver stderr: second',
    "3.yaml": expect.stringMatching(/^FAIL no client can read the answer.*\nstray text on stdout: working\.\.\.{/),
    "4.yaml": "PASS",
  });
  expect(Object.keys(await outcomes(project, "--filter=4"))).toEqual(["4.yaml"]);
});

test("neither init nor a run without its variable replaces a stored answer", async () => {
  const project = served({
    "mine.yaml": call("tool: read", "name: read returns expected result\nskip_unless_env: KEY"),
  });
  await assay(project, "snapshot", "--update");
  const saved = project.read("evals/.snapshots.json");
  answer(project, { content: [text("no key")], isError: true });
  expect((await assay(project, "snapshot", "--update")).stdout).toContain("KEY is not set");
  answer(project, { content: [text("made up")] });
  await assay(project, "init", "--server", "node raw.cjs");
  expect(JSON.parse(project.read("evals/.snapshots.json")).snapshots).toContainEqual(JSON.parse(saved).snapshots[0]);
});

test("an update says when it stores an error, and when a mask matches nothing", async () => {
  const project = served(
    { "a.yaml": call("tool: read", "snapshot: {mask: [$.idd]}") },
    { content: [text("no")], isError: true },
  );
  expect((await assay(project, "snapshot", "--update")).stdout).toMatch(
    /an error: no\s+The mask \$\.idd matches nothing/,
  );
});

test("files that share a name keep their own entries, and a skipped twin does not run on another's", async () => {
  const twin = (tool: string, more = "") => call(`tool: ${tool}`, `name: twin\n${more}`);
  const project = served({ "a.yaml": twin("wipe", "skip: true"), "b.yaml": twin("wipe"), "c.yaml": twin("read") });
  await assay(project, "snapshot", "--update", "--filter=b.yaml");
  answer(project, { content: [text("other")] });
  await runCli(project, "assert", "snapshot", "--suite=evals/c.yaml", "--update");
  const { snapshots } = JSON.parse(project.read("evals/.snapshots.json"));
  expect(snapshots).toMatchObject([
    { file: "b.yaml", text: "hi" },
    { file: "c.yaml", text: "other" },
  ]);

  for (const entries of [snapshots, snapshots.map(({ file, ...older }: { file: string }) => older)]) {
    project.write({ calls: "", "evals/.snapshots.json": JSON.stringify({ snapshots: entries }) });
    await assay(project, "snapshot");
    expect(project.read("calls")).toBe("wipe read ");
  }
});

test("a file keeps its entry when it moves and another file takes its place", async () => {
  const [first, second] = [call("tool: read", "name: first"), call("tool: wipe", "name: second\nskip: true")];
  const project = served({ "1.yaml": first, "2.yaml": second });
  await assay(project, "snapshot", "--update", "--include-writes");
  rmSync(project.path("evals/1.yaml"));
  project.write({ "evals/2.yaml": first, "evals/3.yaml": second });
  answer(project, { content: [text("other")] });
  expect((await assay(project, "snapshot")).stdout).toContain("0 new, 2 changed, 0 matching");
});

test("a mask reaches JSON that structuredContent holds as text", async () => {
  const result = (t: number) => ({ content: [text(`{"t": ${t}}`)], structuredContent: { result: `{"t": ${t}}` } });
  const project = served({ "a.yaml": call("tool: read", "snapshot: {mask: [$.t]}") }, result(1));
  await assay(project, "snapshot", "--update");
  answer(project, result(2));
  expect((await assay(project, "snapshot")).stdout).toContain("1 matching");
});
