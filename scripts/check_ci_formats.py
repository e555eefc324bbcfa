"""Reads the SARIF and JUnit reports with other people's tools: check_ci_formats.py SARIF_SCHEMA"""

import json
import sys
from pathlib import Path

import jsonschema
import junitparser
from harness import LINKPROOF, expect, run, scratch, write

HOSTILE = "a&#10;::error::\x1b[0m\x01\uffff ]]&gt; &lt;b&gt; &quot;{0}"
SITES = {
    "clean": {"index.html": ""},
    "faulty": {
        "a b:é/index.html": f'<a href="{HOSTILE}"><a href=void><a href=void>',
        "index.html": "<a href=http://localhost/>",
        "broken.xhtml": "<a>",
    },
}
OUTCOMES = {"clean": [], "faulty": ["Error", "Failure", "Failure", "Failure", "Skipped"]}


def main() -> None:
    schema = json.loads(Path(sys.argv[1]).read_text(encoding="utf-8"))
    for name, files in SITES.items():
        with scratch() as folder:
            write(folder, files)
            for output in ("out.sarif", "out.xml"):
                run(LINKPROOF, ".", "--output", output, cwd=folder, exits=None)

            sarif = json.loads((folder / "out.sarif").read_text(encoding="utf-8"))
            validator = jsonschema.validators.validator_for(schema)(schema)
            errors = [error.message for error in validator.iter_errors(sarif)]
            expect(f"{name}: SARIF fits its schema", errors, [])

            suites = junitparser.JUnitXml.fromfile(str(folder / "out.xml"))
            cases = [case for suite in suites for case in suite]
            outcomes = sorted(type(result).__name__ for case in cases for result in case.result)
            expect(f"{name}: junitparser reads the outcomes", outcomes, OUTCOMES[name])
            names = {(case.classname, case.name) for case in cases}
            expect(f"{name}: each case has its own name", len(names), suites.tests)


if __name__ == "__main__":
    main()
