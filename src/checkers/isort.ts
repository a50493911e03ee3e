import { unformatted } from "../model/findings.ts";
import type { Checker } from "./checker.ts";
import { hasRuffConfig } from "./ruff.ts";

export const isort: Checker = {
  name: "isort",
  tool: "isort",
  kind: "format",
  isPython: true,
  syntax: {
    valued:
      /^(-[abfopst]|--(known-[\w-]+|thirdparty|builtin|top|profile|sp|sg|settings(-(path|file))?|src(-path)?|(extend-)?skip(-glob)?|config-root|project|virtual-env))$/,
    dropped: /^(-[cqvy]|-rc|--(check(-only)?|df|diff|color|quiet|verbose|apply|interactive|recursive|atomic|ac))$/,
  },
  files: /\.pyi?$/,
  takes: "named",
  // A project that has moved to ruff often keeps this config.
  isConfiguredIn: (folder) =>
    (folder.has(".isort.cfg") ||
      folder.hasToolTable("isort") ||
      /^\[(tool:)?isort\]/m.test(folder.text("setup.cfg", "tox.ini"))) &&
    !hasRuffConfig(folder),
  fix: (flags) => flags.flat(),
  printFormatted: (file, flags) => [...flags.flat(), `--filename=${file}`, "-"],
  async check({ run }, { flags, paths }) {
    const result = await run([...flags.flat(), "--check-only", "--diff", ...(paths.length > 0 ? paths : ["."])]);
    const files = [...result.stdout.matchAll(/--- (.+):before\t/g)].map(([, file = ""]) => file);
    // A crash exits 1 too, perhaps after some files.
    return { ...result, findings: /^Traceback/m.test(result.stderr) ? undefined : files.sort().map(unformatted) };
  },
};
