// Real projects, as released on PyPI, and the edits that break them.

/**
 * @typedef {import("../lib/edit.mjs").Edit & { raises: boolean }} Fault
 * `raises`: the edited line is in pytest's own traceback. A wrong result leaves no such trace.
 */

/**
 * @typedef {object} Project
 * @property {string} name
 * @property {string} version
 * @property {string[]} requirements What its tests need.
 * @property {Fault} oneFailure
 * @property {Fault} manyFailures
 */

export const latestPytest = "pytest==9.2.0";

/** @type {Project} */
export const click = {
  name: "click",
  version: "8.5.1",
  requirements: [latestPytest],
  oneFailure: {
    file: "src/click/utils.py",
    from: "return iter(self._f)",
    to: "return iter(self._fp)",
    raises: true,
  },
  // CliRunner catches the exception, so most of these surface as unrelated-looking assertions.
  manyFailures: {
    file: "src/click/formatting.py",
    from: 'return "".join(self.buffer)',
    to: 'return "".join(self.bufer)',
    raises: true,
  },
};

/** @type {Project} */
export const flask = {
  name: "flask",
  version: "3.1.3",
  // Its tests fail on the newest pytest and Werkzeug, so these follow its lock file.
  requirements: [
    "pytest==8.4.2",
    "asgiref==3.11.0",
    "blinker==1.9.0",
    "click==8.3.1",
    "itsdangerous==2.2.0",
    "jinja2==3.1.6",
    "markupsafe==3.0.4",
    "python-dotenv==1.2.1",
    "werkzeug==3.1.5",
  ],
  oneFailure: {
    file: "src/flask/helpers.py",
    from: "get_template(template_name).module, attribute)",
    to: "get_template(template_name).modul, attribute)",
    raises: true,
  },
  manyFailures: {
    file: "src/flask/app.py",
    from: "rv = self.preprocess_request()",
    to: "rv = self.preproces_request()",
    raises: true,
  },
};

/** @type {Project} */
export const jinja = {
  name: "jinja2",
  version: "3.1.6",
  requirements: [latestPytest, "markupsafe==3.0.4", "trio==0.35.0"],
  oneFailure: {
    file: "src/jinja2/filters.py",
    from: "return len(_word_re.findall(soft_str(s)))",
    to: "return len(_word_re.split(soft_str(s)))",
    raises: false,
  },
  manyFailures: {
    file: "src/jinja2/runtime.py",
    from: "parent = dict(globals or (), **vars)",
    to: "parent = dict(globals or (), **varz)",
    raises: true,
  },
};

export const itsdangerous = {
  name: "itsdangerous",
  version: "2.2.0",
  requirements: [latestPytest, "freezegun==1.5.5"],
};

export const tomlkit = {
  name: "tomlkit",
  version: "0.13.3",
  requirements: [latestPytest, "pyyaml==6.0.3"],
  source: "tomlkit",
};

/** Its imports take far longer than one of its tests. */
export const seaborn = {
  name: "seaborn",
  version: "0.13.2",
  requirements: [
    "pytest==8.4.2",
    "matplotlib==3.9.2",
    "numpy==2.1.3",
    "pandas==2.2.3",
    "pyparsing==3.2.0",
    "scipy==1.14.1",
    "statsmodels==0.14.4",
  ],
};

export const projects = [click, flask, jinja];
