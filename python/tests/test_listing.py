"""The plugin lists a suite without the engine, and must find the files and names that the engine does."""

import json
import subprocess
from pathlib import Path

import pytest

REPOSITORY = Path(__file__).resolve().parents[2]

TEXTS = {
    "plain": "name: two words # a comment\n",
    "single": "name: 'it''s'\n",
    "double": 'name: "a\\tb \\u00e9 \\/"\n',
    "accents": "name: café ☕ 🍰\n",
    "number": "name: 1.10\n",
    "octal": "name: 010\n",
    "boolean": "name: yes\n",
    "date": "name: 2024-1-2\n",
    "null": "name: ~\n",
    "null-word": "name: Null\n",
    "null-quoted": "name: 'null'\n",
    "null-tagged": "name: !!str null\n",
    "tagged": "name: !own thing\n",
    "blank": "name:\nskip: true\n",
    "blank-quoted": 'name: ""\n',
    "list": "name: [a]\n",
    "folded": "name: >\n  one\n  two\n",
    "literal": "name: |-\n  one\n  two\n",
    "continued": "name: one\n  two\n",
    "colons": "name: a::b[c]\n",
    "nested": "assert:\n  name: inner\n",
    "last": "assert: {args: {name: inner}}\n'name': outer",
    "json": '{"name":"as JSON","skip":true}',
    "json-tabs": '{\n\t"name": "tabs",\n\t"skip": true\n}\n',
    "json-emoji": json.dumps({"name": "cake 🍰", "args": {"say": "🍰"}}),
    "url": "name: url\nserver: {url: http://localhost:1/mcp?a=b}\n",
    "question": "name: question\nassert: {args: {say: why?}}\n",
    "tab-after-colon": "name:\ttabbed\n",
    "separator": "name: a\u2028b\x85c\n",
    "control": "name: control\nsay: '\x1b[0m \x7f'\n",
    "alias": "x: &a shared\nname: *a\n",
    "anchor-twice": "x: &a one\ny: &a two\nname: *a\n",
    "merged": "x: &a {name: first}\ny: &b {name: second}\n<<: [*a, *b]\n",
    "merged-over": "<<: {name: merged}\nname: own\n",
    "markers": "%YAML 1.2\n---\nname: marked\n...\n",
    "empty-documents": "---\n---\nname: second\n---\n",
    "two-documents": "name: one\n---\nname: two\n",
    "repeated-key": "name: one\nx: {a: 1, a: 2}\n",
    "unquoted-placeholder": "name: placeholder\npath: {{fixture}}\n",
    "lost-alias": "name: lost\nx: *a\n",
    "own-alias": "name: loop\nx: &a [*a]\n",
    "bad-merge": "name: merge\n<<: text\n",
    "unclosed": "name: unclosed\nx: [a\n",
    "tab-indent": "name: indent\nx:\n\ta: 1\n",
    "deep": f"name: deep\nx: {'[' * 200}{']' * 200}\n",
    "large": f"name: large\n#{'x' * 1024 * 1024}\n",
    "scalar": "name\n",
    "empty": "",
}
ENCODED = {
    "bom": "name: é\n".encode("utf-8-sig"),
    "utf-16": "name: é\r\n".encode("utf-16"),
    "utf-16-be": "\ufeffname: é\n".encode("utf-16-be"),
    "latin-1": "name: é\n".encode("latin-1"),
    "crlf": b"name: >-\r\n  a\r\n  b\r\nskip: true\r\n",
    "cr": b"name: a\rskip: true\r",
}


def expect_same_listing(suite, fixture=None):
    # Here, so that `assay discover` lists this repository without the plugin installed.
    from pytest_assay_mcp.names import name_of
    from pytest_assay_mcp.suite import suite_files

    engine = [
        "node",
        str(REPOSITORY / "dist/assay.js"),
        "assert",
        "engine",
        *([f"--fixture={fixture}"] * bool(fixture)),
    ]
    reply = subprocess.run(engine, input=json.dumps({"list": str(suite)}).encode(), capture_output=True, check=True)
    own = [{"file": str(file), "name": name_of(file)} for file in suite_files(suite, fixture)]
    assert own == json.loads(reply.stdout)["cases"]


def test_the_written_suite():
    expect_same_listing(REPOSITORY / "test/assertions/written")


def test_awkward_files(tmp_path):
    for name, data in {**{name: text.encode() for name, text in TEXTS.items()}, **ENCODED}.items():
        (tmp_path / f"{name}.yaml").write_bytes(data)
    expect_same_listing(tmp_path)


@pytest.mark.parametrize(
    ("suite", "fixture"), [(".", None), (".", "data"), (".", "."), (".", "a/link"), ("a/b.yml", None), ("dist", ".")]
)
def test_awkward_folders(tmp_path, suite, fixture):
    passed_over = ".git .hg .svn __pycache__ .pytest_cache .ruff_cache .mypy_cache .coverage .coverage.1 .DS_Store"
    folders = f"{passed_over} node_modules site-packages .hidden .tox .coveragerc dist vendor data é x.yaml".split()
    files = ["a/b.yml", "a.b.YAML", "B.yaml", ".yaml", "two words.yaml", "notes.txt", "c.yaml.bak"]
    for file in [*files, *(f"{folder}/in.yaml" for folder in folders)]:
        (tmp_path / file).parent.mkdir(exist_ok=True)
        (tmp_path / file).touch()
    for link, target in {"a/link": "data", "a/loop": ".", "a/again.yaml": "B.yaml", "a/broken.yaml": "gone"}.items():
        (tmp_path / link).symlink_to(tmp_path / target)
    expect_same_listing(tmp_path / suite, fixture and tmp_path / fixture)
