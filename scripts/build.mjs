// Bundles the executable and the reporters into dist/, so that an installation has no dependencies.
import { execFileSync } from "node:child_process";
import {
  appendFileSync,
  chmodSync,
  cpSync,
  existsSync,
  readdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { ensureDependencies, repository } from "./dependencies.mjs";

ensureDependencies();
const { build } = await import("esbuild");
process.chdir(repository);
rmSync("dist", { recursive: true, force: true });

const { metafile } = await build({
  entryPoints: { assay: "src/main.ts", vitest: "src/vitest/index.ts" },
  external: ["vitest"],
  outdir: "dist",
  bundle: true,
  splitting: true,
  // Its main file is UMD, which cannot be bundled.
  alias: { "jsonc-parser": "jsonc-parser/lib/esm/main.js" },
  minify: true,
  platform: "node",
  format: "esm",
  target: "node20",
  metafile: true,
  // Bundled CommonJS packages require Node's own modules.
  banner: {
    js: 'import{createRequire as __requireFrom}from"node:module";const require=__requireFrom(import.meta.url);',
  },
});
// Each reporters/NAME.entry.ts becomes dist/reporters/NAME.cjs, which a runner can load in any kind of project.
const loaded = readdirSync("reporters", { recursive: true, encoding: "utf8" }).filter((file) =>
  /\.entry\.ts$/.test(file),
);
const reporters = await build({
  entryPoints: loaded.map((file) => ({ in: join("reporters", file), out: file.replace(/\.entry\.ts$/, "") })),
  outdir: "dist/reporters",
  outExtension: { ".js": ".cjs" },
  bundle: true,
  platform: "node",
  format: "cjs",
  // They run on the project's Node, which may be older than Assay's.
  target: "node18",
  metafile: true,
});
// Without a file name, they stay out of the coverage that node:test measures for the project.
for (const name of ["node-test/preload", "inspect/stops", "inspect/calls"])
  appendFileSync(`dist/reporters/${name}.cjs`, "//# sourceURL=node:assay\n");
chmodSync("dist/assay.js", 0o755);
/** @param {string[]} args */
const node = (...args) => execFileSync(process.execPath, args, { encoding: "utf8" });
writeFileSync("dist/assertion.schema.json", node("dist/assay.js", "assert", "schema"));
const declarations = ["--ignoreConfig", "--noCheck", "--noResolve", "--declaration", "--emitDeclarationOnly"];
node("node_modules/typescript/bin/tsc", ...declarations, "--outDir", "dist/types", "src/vitest/index.ts");
cpSync("reporters/python", "dist/reporters/python", {
  recursive: true,
  filter: (path) => !path.includes("__pycache__"),
});

const bundledPackages = new Set(
  Object.keys({ ...metafile.inputs, ...reporters.metafile.inputs }).flatMap(
    (file) => file.match(/^.*node_modules\/(@[^/]+\/)?[^/]+/)?.[0] ?? [],
  ),
);
const notices = [...bundledPackages].sort().map((folder) => {
  const { name, license } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
  const file = join(folder, readdirSync(folder).find((entry) => /^licen[sc]e/i.test(entry)) ?? "LICENSE");
  return `${name} (${license})\n\n${existsSync(file) ? readFileSync(file, "utf8") : ""}`;
});
writeFileSync("dist/THIRD-PARTY-NOTICES.txt", notices.join(`\n${"-".repeat(80)}\n`));
