import { expect, test } from "vitest";
import { connect, expectMentions, expectOmits, Project, source } from "../support/index.ts";

const waitsFor = (own: string, other: string) => source`
  import pathlib, time

  def test_${own}():
      pathlib.Path("${own}.started").touch()
      deadline = time.time() + 60
      while not pathlib.Path("${other}").exists():
          assert time.time() < deadline
          time.sleep(0.02)
      print("said by ${own}")
      raise ValueError("raised by ${own}")
`;

test("calls that overlap keep their results apart", async () => {
  const project = new Project({
    "test_north.py": waitsFor("north", "south.started"),
    "test_south.py": waitsFor("south", "north.started"),
  });
  const server = await connect(project);
  const run = (path: string) => server.call("execute_tests", { path });
  const [north, south] = await Promise.all([run("test_north.py"), run("test_south.py")]);

  for (const reply of [north, south]) expect(reply.data).toMatchObject({ status: "failed", total: 1 });
  expectMentions(north, "raised by north");
  expectOmits(north, "by south");
  expectMentions(south, "raised by south");
  expectOmits(south, "by north");
  expectMentions(await server.call("details", { run: north.data.run, id: "test_north.py" }), "raised by north");
  expectMentions(await server.call("details", { run: south.data.run, id: "test_south.py" }), "raised by south");
});

test("a call that ends leaves another's processes alone", async () => {
  const project = new Project({
    "test_north.py": waitsFor("north", "go"),
    "test_quick.py": "def test_quick(): pass\n",
  });
  const server = await connect(project);
  const waiting = server.call("execute_tests", { path: "test_north.py" });
  await expect.poll(() => project.has("north.started")).toBe(true);
  expect((await server.call("execute_tests", { path: "test_quick.py" })).data.status).toBe("passed");
  project.write({ go: "" });
  expectMentions(await waiting, "raised by north");
});
