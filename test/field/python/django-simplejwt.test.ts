// Simple JWT for Django REST framework: pytest-django, a test database and Django's TestCase classes.
import { agreesWithNative, PYTEST, pytest, sourceRelease } from "../harness/index.ts";

agreesWithNative({
  name: "django-simplejwt",
  ci: true,
  install: sourceRelease("djangorestframework-simplejwt", "5.5.1", [
    "pytest==8.4.2",
    "pytest-django==4.12.0",
    "django==5.2.12",
    "cryptography",
    "freezegun",
    "pyjwt==2.10.1",
    "python-jose",
  ]),
  runner: pytest,
  command: PYTEST,
  one: { id: "tests/test_token_blacklist.py::TestTokenBlacklist::test_refresh_tokens_are_added_to_outstanding_list" },
  edit: {
    file: "rest_framework_simplejwt/tokens.py",
    from: "if self.token_type != token_type:",
    to: "if self.token_type == token_type:",
  },
});
