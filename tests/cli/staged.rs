//! `--staged`, as the hook of real commits.

use crate::project::{PROGRAM, Project, Run};

fn with_hook(hook: &str) -> Project {
    let project = Project::new(&[("site/index.html", "<img src=a.png>"), ("site/a.png", "")]);
    project.git("init --quiet");
    project.write(
        ".git/hooks/pre-commit",
        format!("#!/bin/sh\n{}\n", hook.replace("linkproof", &format!("'{PROGRAM}'"))),
    );
    #[cfg(unix)]
    std::fs::set_permissions(
        project.path(".git/hooks/pre-commit"),
        std::os::unix::fs::PermissionsExt::from_mode(0o755),
    )
    .unwrap();
    project
}

fn committed() -> Project {
    let project = with_hook("exec linkproof site --staged");
    project.git("add .");
    project.git("commit -m first");
    project
}

#[track_caller]
fn is_blocked(project: &Project, arguments: &str, rule: &str) {
    project.try_git(&format!("{arguments} -m change")).exits(1).says(&format!("error[{rule}]"));
}

#[test]
fn a_target_that_was_never_added_blocks_the_first_commit() {
    let project = with_hook("exec linkproof site --staged");
    project.git("add site/index.html");
    is_blocked(&project, "commit", "untracked-target");
    project.git("add --intent-to-add site/a.png");
    is_blocked(&project, "commit", "untracked-target");
    project.git("add site/a.png");
    project.git("commit -m first");
}

#[test]
fn an_ignored_target_blocks() {
    let project = with_hook("exec linkproof site --staged");
    project.write(".gitignore", "*.png");
    project.git("add .");
    is_blocked(&project, "commit", "untracked-target");
}

#[test]
fn a_deletion_or_rename_that_breaks_an_untouched_page_blocks() {
    for change in ["rm site/a.png", "mv site/a.png site/b.png"] {
        let project = committed();
        project.git(change);
        is_blocked(&project, "commit", "missing-target");
    }
}

#[test]
fn content_counts_as_staged_and_not_as_on_disk() {
    let project = committed();
    project.write("site/index.html", "<img src=void.png>");
    project.git("add .");
    project.write("site/index.html", "fixed");
    is_blocked(&project, "commit", "missing-target");

    project.git("add .");
    project.write("site/index.html", "<img src=void.png>");
    project.write("site/draft.html", "<img src=void.png>");
    std::fs::remove_file(project.path("site/a.png")).unwrap();
    project.git("commit -m fixed");
    project.git("update-index --assume-unchanged site/index.html");
    project.run("site --staged").exits(0);
}

#[test]
fn letter_case_counts_as_in_the_index() {
    let project = committed();
    std::fs::rename(project.path("site/a.png"), project.path("site/A.png")).unwrap();
    project.write("site/index.html", "<img src=A.png>");
    project.git("add site/index.html");
    project.run("site").exits(0);
    is_blocked(&project, "commit", "case-mismatch");
}

#[test]
fn commit_all_is_checked_from_its_temporary_index_even_in_a_subfolder() {
    let project = with_hook("cd site && exec linkproof --staged");
    project.git("add .");
    project.git("commit -m first");
    project.write("site/index.html", "<img src=void.png>");
    is_blocked(&project, "commit --all", "missing-target");
    is_blocked(&project, "-C site commit index.html", "missing-target");
    project.git("add .");
    is_blocked(&project, "commit", "missing-target");
}

#[test]
fn a_linked_worktree_has_its_own_index() {
    let project = committed();
    project.git("worktree add linked");
    project.git("-C linked rm site/a.png");
    is_blocked(&project, "-C linked commit", "missing-target");
    Run::of(project.linkproof("--staged").current_dir(project.path("linked/site"))).exits(1);
    project.run("site --staged").exits(0);
}

#[test]
fn host_config_counts_as_staged() {
    let project = committed();
    project.write("site/index.html", "<a href=/was>");
    project.git("add .");
    project.write("netlify.toml", "[[redirects]]\nfrom = '/was'\nto = '/'");
    is_blocked(&project, "commit", "missing-target");
    project.git("add .");
    project.git("commit -m redirect");
}

#[cfg(unix)]
#[test]
fn symbolic_links_are_followed_in_the_index() {
    let project = committed();
    project.write("shared/b.png", "");
    project.write("site/index.html", "<img src=assets/b.png><img src=en/en/a.png>");
    project.symlink("site/assets", "../shared");
    project.symlink("site/en", ".");
    project.git("add site");
    is_blocked(&project, "commit", "untracked-target");
    project.git("add shared");
    std::fs::remove_file(project.path("site/assets")).unwrap();
    project.git("commit -m links");
}

#[test]
fn files_in_a_submodule_are_no_false_alarm() {
    let (project, theme) = (committed(), committed());
    project.git(&format!(
        "-c protocol.file.allow=always submodule add {} site/theme",
        theme.path("").display()
    ));
    project.write("site/index.html", "<a href=theme/site/#x><img src=theme/site/a.png>");
    project.git("add .");
    project.git("commit -m theme");
}

#[test]
fn a_folder_that_git_does_not_track_is_refused() {
    let project = committed();
    project.write("public/index.html", "");
    project.run("public --staged").exits(2).says("git tracks nothing in this folder");
    Project::new(&[("index.html", "")]).run("--staged").exits(2).says("needs a git repository");
}

#[test]
fn a_fix_goes_to_the_working_file_only_if_that_is_what_is_staged() {
    let project = committed();
    project.write("site/index.html", "<img src=A.png>");
    project.write("site/edited.html", "<img src=A.png>");
    project.git("add .");
    project.write("site/edited.html", "<img src=A.png> and more");
    project
        .run("site --staged --fix")
        .exits(1)
        .says("site/index.html is fixed in the working tree, and needs `git add`")
        .says("site/edited.html: not fixed: it differs from what is staged");
    assert_eq!(project.read("site/index.html"), "<img src=a.png>");
    assert_eq!(project.read("site/edited.html"), "<img src=A.png> and more");
}

#[test]
fn settings_that_the_commit_lacks_get_a_notice() {
    let project = committed();
    project.write("linkproof.toml", "strict = true");
    project.run("site --staged").says("linkproof.toml is not used, as it is not staged");
    project.git("add .");
    assert_eq!(project.run("site --staged").stderr, "");
}

#[test]
fn a_file_that_was_announced_and_deleted_is_not_in_the_commit() {
    let project = committed();
    project.write("site/index.html", "<img src=b.png>");
    project.write("site/b.png", "x");
    project.git("add site/index.html");
    project.git("add --intent-to-add site/b.png");
    std::fs::remove_file(project.path("site/b.png")).unwrap();
    is_blocked(&project, "commit", "missing-target");
}

#[cfg(unix)]
#[test]
fn a_filtered_page_is_read_as_a_checkout_would_write_it() {
    let project = committed();
    project.write(".git/info/attributes", "*.html filter=pack");
    project.git("config filter.pack.clean gzip");
    project.git("config filter.pack.smudge gunzip");
    project.write("site/index.html", "<img src=void.png>");
    project.git("add .");
    project.write("site/index.html", "fixed on disk");
    is_blocked(&project, "commit", "missing-target");
}

#[test]
fn a_site_outside_a_sparse_checkout_is_checked_whole() {
    let project = committed();
    project.git("sparse-checkout set elsewhere");
    assert!(!project.path("site").exists());
    project.run("site --staged").exits(0).prints("1 page, 1 link");
}

#[test]
fn a_hook_of_the_superproject_checks_the_index_of_a_submodule() {
    let (project, site) = (with_hook("exec linkproof sub/site --staged"), committed());
    project.git(&format!(
        "-c protocol.file.allow=always submodule add {} sub",
        site.path("").display()
    ));
    project.git("commit -m sub");
    project.git("-C sub rm site/a.png");
    project.write(".gitmodules", project.read(".gitmodules") + "\n");
    is_blocked(&project, "commit --all", "missing-target");
}

#[test]
fn a_rename_makes_the_fix_certain_and_keeps_the_baseline() {
    let project = committed();
    project.write("site/index.html", "<a href='./tea.html?x#cup'>");
    project.write("site/tea.html", "<p id=cup><a href=void><a href=#void>");
    project.run("site --update-baseline").exits(0);
    project.git("add .");
    project.git("commit -m tea");
    project.write("site/in/.keep", "");
    project.git("mv site/tea.html site/in/green.html");
    let run = project.run("site --staged --fix");
    run.exits(1).prints("1 error, 0 warnings, 2 in the baseline").says("follow the renamed");
    assert!(project.read("linkproof-baseline.json").contains("in/green.html"));
    assert_eq!(project.read("site/index.html"), "<a href='./in/green.html?x#cup'>");
}

#[test]
fn a_new_page_with_the_same_menu_or_an_empty_file_is_no_rename() {
    let (project, menu) = (committed(), "<li>The same on every page</li>\n".repeat(40));
    let home = "<a href=prices.html><a href=blank.txt><a href=team.html>";
    project.write("site/index.html", home);
    project.write("site/prices.html", format!("<title>Prices</title>\n{menu}"));
    project.write("site/team.html", "<title>Team</title>\n<p>Four of us, and a dog\n");
    project.write("site/blank.txt", "");
    project.git("add .");
    project.git("commit -m pages");
    project.git("rm site/prices.html site/blank.txt site/team.html");
    project.write("site/jobs.html", format!("<title>Jobs</title>\n{menu}"));
    project.write("site/us.html", "<title>Team</title>\n<p>Four of us, and a dog\n<p>Hi\n");
    project.write("site/void.dat", "");
    project.git("add .");
    project.run("site --staged --fix").exits(1);
    assert_eq!(project.read("site/index.html"), home.replace("team", "us"));
}

#[test]
fn a_menu_and_a_title_that_all_pages_share_make_no_rename() {
    let (project, menu) = (committed(), "<li>The same on every page</li>\n".repeat(40));
    let page = |text: &str| format!("<title>Our shop</title>\n{menu}<p>{text}\n");
    let home = page("<a href=prices.html><a href=team.html>");
    project.write("site/index.html", &home);
    project.write("site/prices.html", page("A cut costs ten, and a shave five"));
    project.write("site/team.html", page("There are four of us,\nand we have a dog"));
    project.git("add .");
    project.git("commit -m pages");
    project.git("rm site/prices.html site/team.html");
    project.write("site/jobs.html", page("We are looking for a barber"));
    project.write("site/us.html", page("There are four of us,\nand we have a cat"));
    project.git("add .");
    project.run("site --staged --fix").exits(1);
    assert_eq!(project.read("site/index.html"), home.replace("team", "us"));
}

#[test]
fn a_change_of_case_that_only_the_disk_has_gets_the_command_and_no_fix() {
    let project = committed();
    std::fs::rename(project.path("site/a.png"), project.path("site/A.png")).unwrap();
    project.write("site/index.html", "<img src=A.png>");
    project.git("add site/index.html");
    project.run("site --staged --fix").exits(1).prints("run `git mv site/a.png site/A.png`");
    assert_eq!(project.read("site/index.html"), "<img src=A.png>");
}
