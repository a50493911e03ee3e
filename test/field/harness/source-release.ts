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

/** A step that gives pytest `options` in `pyproject.toml`, where a project passes them from its Makefile or tox. */
export const pytestOptions = (options: string): Step =>
  `printf '\\n[tool.pytest.ini_options]\\naddopts = "%s"\\n' '${options}' >> pyproject.toml`;

/** A glob for everything in `folder` that is not one of `kept`. */
export const allBut = (folder: string, ...kept: string[]): string => `${folder}/!(${kept.join("|")})`;
