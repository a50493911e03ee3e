// Imports what Mocha's own script begins with, and becomes that script when the run comes.
import Module from "node:module";
import { standBy } from "../shared/standby.ts";

standBy(process.argv.at(-1) ?? "").then(() => {
  Reflect.deleteProperty(process, "mainModule");
  Module.runMain();
});
