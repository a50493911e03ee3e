// django-filter: Django's runner, started by a runtests.py that the Makefile names. No pytest is installed.
import { agreesWithNative, sourceRelease, unittest } from "../harness/index.ts";

agreesWithNative({
  name: "django-filter",
  ci: true,
  install: sourceRelease("django-filter", "25.2", ["django==5.2.12", "djangorestframework", "pytz"]),
  runner: unittest,
  command: [".venv/bin/python", "runtests.py"],
  one: { id: "tests/test_filtering.py::CharFilterTests::test_filtering" },
  edit: {
    file: "django_filters/filters.py",
    from: "return qs.exclude if self.exclude else qs.filter",
    to: "return qs.filter",
  },
});
