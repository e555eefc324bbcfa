"""The recipes in the docs parse, pass actionlint, and give the Action only inputs that it has."""

import re

import yaml
from harness import REPOSITORY, expect, run, scratch, write


def main() -> None:
    action = yaml.safe_load((REPOSITORY / "action.yml").read_text())
    pages = "".join(page.read_text() for page in sorted((REPOSITORY / "docs").glob("*.md")))
    recipes = re.findall(r"```yaml\n(.*?)```", pages, re.DOTALL)
    workflows = [recipe for recipe in recipes if "jobs" in yaml.safe_load(recipe)]
    expect("the docs have workflows", len(workflows) >= 2, True)
    with scratch() as folder:
        # actionlint checks the inputs of an action that is in the repository.
        local = (re.sub(r"OWNER/linkproof@\S+", "./", workflow) for workflow in workflows)
        write(folder, {f".github/workflows/{n}.yml": text for n, text in enumerate(local)})
        write(folder, {"action.yml": yaml.safe_dump(action), ".git/HEAD": ""})
        expect("actionlint passes on them", run("actionlint", cwd=folder, exits=None).stdout, "")
    scripts = "".join(step["run"] for step in action["runs"]["steps"])
    expect("no input is pasted into a script", "${{" in scripts, False)


if __name__ == "__main__":
    main()
