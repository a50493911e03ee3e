// LangChain's prompts: syrupy, which deletes the snapshots that a whole run leaves unused, and pytest-asyncio.
import { agreesWithNative, allBut, PYTEST, pytest, sourceRelease } from "../harness/index.ts";

agreesWithNative({
  name: "langchain-core",
  ci: true,
  install: [
    ...sourceRelease("langchain-core", "1.2.28", [
      "pytest==9.0.3",
      "syrupy==5.1.0",
      "blockbuster==1.5.26",
      "pytest-asyncio",
      "pytest-mock",
      "pytest-socket",
    ]),
    // Its Makefile passes these options and this folder.
    `sed -i.old 's|^addopts = "|testpaths = ["tests/unit_tests"]\\n&--disable-socket --allow-unix-socket |' pyproject.toml`,
  ],
  without: [
    allBut("tests", "__init__.py", "unit_tests"),
    "tests/unit_tests/test_*",
    allBut("tests/unit_tests", "*.py", "data", "examples", "prompts"),
  ],
  runner: pytest,
  command: PYTEST,
  one: { id: "tests/unit_tests/prompts/test_chat.py::test_chat_tmpl_serdes", args: ["--snapshot-update"] },
  edit: { file: "langchain_core/prompts/string.py", from: '"PromptInput"', to: '"Input"' },
});
