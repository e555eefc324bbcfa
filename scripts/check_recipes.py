"""The workflows in the docs pass actionlint, and the git hooks there block what they should."""

import os
import re

import yaml
from harness import GIT, LINKPROOF, REPOSITORY, expect, run, scratch, write


def recipes(language: str) -> list[str]:
    pages = sorted((REPOSITORY / "docs").glob("*.md"))
    text = "".join(page.read_text(encoding="utf-8") for page in pages)
    return re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)


def workflows() -> None:
    action = yaml.safe_load((REPOSITORY / "action.yml").read_text(encoding="utf-8"))
    found = [recipe for recipe in recipes("yaml") if "jobs" in yaml.safe_load(recipe)]
    expect("the docs have workflows", len(found) >= 5, True)
    with scratch() as folder:
        # actionlint checks the inputs of an action that is in the repository.
        local = (re.sub(r"OWNER/linkproof@\S+", "./", workflow) for workflow in found)
        write(folder, {f".github/workflows/{n}.yml": text for n, text in enumerate(local)})
        write(folder, {"action.yml": yaml.safe_dump(action), ".git/HEAD": ""})
        expect("actionlint passes on them", run("actionlint", cwd=folder, exits=None).stdout, "")
    scripts = "".join(step.get("run", "") for step in action["runs"]["steps"])
    expect("no input is pasted into a script", "${{" in scripts, False)

    jobs = [job for workflow in found for job in yaml.safe_load(workflow)["jobs"].values()]
    uploads = [step for job in jobs for step in job["steps"] if "sarif" in step.get("uses", "")]
    expect("a failed check still uploads", [step.get("if") for step in uploads], ["always()"])


def plain_hooks() -> None:
    (recipe,) = (recipe for recipe in recipes("sh") if "pre-merge-commit" in recipe)
    with scratch() as tools, scratch() as project:
        (tools / "linkproof").symlink_to(LINKPROOF)
        env = {"PATH": f"{tools}{os.pathsep}{os.environ['PATH']}"}

        def git(command: str, exits: int = 0) -> str:
            return run(*GIT, *command.split(), cwd=project, env=env, exits=exits).stderr

        def commit(files: dict[str, str], exits: int = 0) -> str:
            write(project / "site", files)
            git("add .")
            return git("commit -m change", exits)

        git("init -b main")
        run("sh", "-ec", recipe, cwd=project)
        commit({"index.html": "<h1 id=care>"})
        git("switch -c linking")
        commit({"more.html": "<a href=index.html#care>"})
        said = commit({"more.html": "<a href=index.html#void>"}, exits=1)
        expect("the plain hooks block a commit", "missing-fragment" in said, True)
        git("switch --force main")
        commit({"index.html": "<h1 id=upkeep>"})
        said = git("merge --no-edit linking", exits=1)
        expect("and a merge of two branches that pass", "missing-fragment" in said, True)


if __name__ == "__main__":
    workflows()
    plain_hooks()
