import { basename, resolve } from "node:path";
import type { Folder } from "../../project/folder.ts";
import { installRecords } from "../../project/installed-python.ts";
import { localEnvironment } from "../../project/python.ts";
import { pytestConfigsIn } from "../python/detect.ts";

/** As an ini key or in `addopts`, in INI or TOML. */
const MCP_SUITE = /^(?:\s*mcp_suite\s*=\s*|[^#\n]*--mcp-suite(?:=|["',\s]+))(?:"([^"\n]+)"|'([^'\n]+)'|([^\s"',]+))/m;

/** The assertion suite that the folder's pytest config gives to Assay's plugin. */
export function mcpSuiteIn(folder: Folder): string | undefined {
  const found = pytestConfigsIn(folder).flatMap((text) => MCP_SUITE.exec(text)?.slice(1).find(Boolean) ?? []);
  return found[0] && resolve(folder.path, found[0]);
}

/** Only the project's own environment is looked at, since finding any other takes a process. */
export function lacksPlugin(folder: Folder): boolean {
  if (pytestConfigsIn(folder).some((text) => text.includes("pytest_assay_mcp"))) return false;
  const python = folder.nearest(localEnvironment);
  const isPlugin = (record: string): boolean => /^pytest_(assay_mcp|mcp_assert)-/.test(basename(record));
  return python !== undefined && !installRecords(python.path).some(isPlugin);
}
