// Django Debug Toolbar: `python -m django test`, with its settings in a variable of the Makefile's recipe.
import { agreesWithNative, sourceRelease, unittest } from "../harness/index.ts";

const DJANGO_TEST = ["env", "DJANGO_SETTINGS_MODULE=tests.settings", ".venv/bin/python", "-m", "django", "test"];

agreesWithNative({
  name: "django-debug-toolbar",
  install: sourceRelease("django-debug-toolbar", "6.3.0", [
    ...["django==5.2.12", "django-csp", "django-template-partials", "html5lib", "jinja2", "pygments", "selenium"],
    "whitenoise",
  ]),
  // Its JavaScript has a suite of its own.
  without: ["package.json", "vitest.config.*"],
  runner: unittest,
  command: [...DJANGO_TEST, "tests"],
  narrowed: { command: DJANGO_TEST },
  one: { id: "tests/test_forms.py::TestSignedDataForm::test_signed_data" },
  edit: {
    file: "debug_toolbar/panels/sql/utils.py",
    from: "return collapsed + uncollapsed",
    to: "return uncollapsed",
  },
});
