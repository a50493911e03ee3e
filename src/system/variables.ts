/** A setting from the environment, under Assay's name or python-mcp's. */
export function setting(name: string): { variable: string; value: string } | undefined {
  const variable = [`ASSAY_${name}`, `PYTHON_MCP_${name}`].find((each) => process.env[each] !== undefined);
  return variable ? { variable, value: process.env[variable] ?? "" } : undefined;
}
