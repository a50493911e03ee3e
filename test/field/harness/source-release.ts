import type { Step } from "./field-project.ts";

/** Steps that unpack a source release from PyPI, and install it for editing in `.venv` beside `requirements`. */
export function sourceRelease(name: string, version: string, requirements: string[]): Step[] {
  return [
    `python -m pip download --quiet --no-deps --no-binary ${name} --dest .. ${name}==${version}`,
    "tar --extract --file ../*.tar.gz --strip-components=1 --no-same-owner",
    "uv venv --no-project --no-config",
    `uv pip install --no-config --no-sources --python .venv --editable . ${requirements.map((each) => `'${each}'`).join(" ")}`,
  ];
}

export const PYTEST = [".venv/bin/python", "-m", "pytest"];
