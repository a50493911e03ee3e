import { expect, test } from "vitest";
import { connect, expectMentions, type Files, Project } from "../support/index.ts";
import { committed } from "../support/repository.ts";

const asOnWindows = (files: Files): Files =>
  Object.fromEntries(Object.entries(files).map(([name, text]) => [name, `\uFEFF${text.replaceAll("\n", "\r\n")}`]));

test.for([{}, { LC_ALL: "C", PYTHONUTF8: "0", PYTHONCOERCECLOCALE: "0" }])(
  "sources with a BOM, CRLF, accents and spaces are located, selected and dated, with %j",
  async (locale) => {
    const project = new Project({ "le café/pytest.ini": "[pytest]\r\n" });
    const files = (price: number) =>
      asOnWindows({
        "le café/shop.py": `def price():\n    return ${price}\n`,
        "le café/test_shop.py": "import shop\n\ndef test_price():\n    assert shop.price() == 3\n",
      });
    project.write(files(3));
    Object.assign(committed(project).env, locale);
    const server = await connect(project);
    const id = "le café/test_shop.py::test_price";
    expect((await server.call("execute_tests", { node_ids: [id] })).data.status).toBe("passed");
    project.write(files(4));
    expect((await server.call("verify")).data.tests).toMatchObject({ failures: [{ id, line: 4, since: "new" }] });
  },
);

test("a package.json with a BOM is read, and a broken one is not passed over", async () => {
  const manifest = '{\n  "scripts": { "test": "vitest --globals" }\n}\n';
  const project = new Project(
    {
      "api/pytest.ini": "",
      "api/test_a.py": "def test_a(): pass\n",
      ...asOnWindows({ "web/package.json": manifest, "web/a.test.js": 'it("a", () => {});\n' }),
    },
    ["python", "node"],
  );
  const server = await connect(project);
  expect((await server.call("execute_tests")).data).toMatchObject({ status: "passed", passed: 2 });
  project.write({ "web/package.json": manifest.replace("}", "},") });
  const reply = await server.call("execute_tests");
  expect(reply.data.status).not.toBe("passed");
  expectMentions(reply, "package.json");
});
