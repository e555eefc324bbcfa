//! The Action's script that fetches what `--since` needs. `fixtures/trials/since.toml` has the rest.

use crate::project::{Project, Run, repository_file};

#[test]
fn a_shallow_clone_gets_the_commit_where_its_branch_began() {
    let project = Project::new(&[("origin/README.md", "[old](gone.md)")]);
    project.git("-C origin init --quiet --initial-branch main");
    project.git("-C origin add .");
    project.git("-C origin commit -m first");
    project.git("-C origin branch topic");
    project.git("-C origin commit --allow-empty -m meanwhile");
    project.git("-C origin checkout topic");
    project.write("origin/new.md", "[new](gone.md)");
    project.git("-C origin add .");
    for _ in 0..3 {
        project.git("-C origin commit --allow-empty -m more");
    }

    for (clone, name) in [("a", "main"), ("b", "origin/main"), ("c", "HEAD~3")] {
        project.git(&format!("clone --no-local --depth 1 origin {clone}"));
        project.run(&format!("{clone} --markdown --since {name}")).exits(2).says("shallow");
        let mut script = project.command("bash");
        script.arg(repository_file("scripts/fetch_since.sh")).arg(name);
        let since = Run::of(script.current_dir(project.path(clone))).stdout;
        let report = project.check(&format!("{clone} --markdown --since {since}")).exits(1).json();
        assert_eq!(report["findings"][0]["file"], "new.md", "{name}");
        assert_eq!(report["summary"]["errors"], 1, "{name}");
        assert_eq!(report["summary"]["old"], 1, "{name}");
    }
}
