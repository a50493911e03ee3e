// express-generator's application, with Mocha, Chai, supertest, and tests that replace the file system with mock-fs.
import { agreesWithNative, mocha, source } from "../harness/index.ts";

agreesWithNative({
  name: "express-mocha",
  ci: true,
  install: [
    "npx express-generator@4.16.1 --no-view --git .",
    "npm install --save-dev mocha@11.7.5 chai@4.5.0 supertest@7.2.2 mock-fs@5.5.0",
    "npm pkg set scripts.test='mocha --recursive'",
  ],
  files: {
    "lib/notes.js": source`
      const fs = require("fs");

      exports.titles = (folder) => fs.readdirSync(folder).filter((name) => name.endsWith(".md"));
      exports.save = (file, text) => fs.promises.writeFile(file, text);
    `,
    "test/lib/notes.js": source`
      const fs = require("fs");
      const { expect } = require("chai");
      const mock = require("mock-fs");
      const notes = require("../../lib/notes");

      describe("notes", () => {
        before(() => mock({ notes: { "a.md": "A", "b.txt": "B" } }));
        after(() => mock.restore());

        it("lists Markdown", () => expect(notes.titles("notes")).to.eql(["a.md"]));

        it("saves", async () => {
          await notes.save("saved.md", "C");
          expect(fs.readFileSync("saved.md", "utf8")).to.equal("C");
        });

        it("deletes");
      });
    `,
    "test/users.js": source`
      const request = require("supertest");
      const app = require("../app");

      describe("GET /users", () => {
        it("answers", () => request(app).get("/users").expect(200, "respond with a resource"));
      });
    `,
  },
  runner: mocha,
  command: ["npm", "test", "--"],
  one: { id: "test/lib/notes.js::notes > saves" },
  edit: { file: "lib/notes.js", from: '".md"', to: '".txt"' },
});
