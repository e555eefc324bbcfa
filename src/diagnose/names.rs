//! Problems in the names of files.

use crate::Rule;
use crate::model::Levels;
use crate::model::Problem;
use crate::model::readable;
use crate::site::{Child, Folder};

/// The problems of a folder's children, each with the child's site path.
pub(crate) fn name_problems(folder: &Folder, levels: &Levels) -> Vec<(Vec<u8>, Problem)> {
    let is_plain = |child: &Child| {
        child.name().iter().all(|byte| byte.is_ascii_graphic() && !byte.is_ascii_uppercase())
    };
    let may_collide = levels.is_on(Rule::CaseCollision) && folder.may_have_names_alike();
    if !may_collide && !levels.is_on(Rule::UnportableName) {
        return Vec::new();
    }
    let problem = |child: &Child| {
        let name = readable(child.name());
        let first = may_collide.then(|| folder.children_like(child.name()).next()).flatten();
        if let Some(first) = first.filter(|first| first.name() != child.name()) {
            return Some(Problem::CaseCollision {
                name: name.into_owned(),
                other: readable(first.name()).into_owned(),
            });
        }
        // Hosts demand these spellings.
        let is_fixed_name = matches!(&*name, "CNAME" | "LICENSE" | "README.md");
        (levels.is_on(Rule::UnportableName) && !is_plain(child) && !is_fixed_name)
            .then(|| Problem::UnportableName { name: name.into_owned() })
    };
    let located = |child| Some((problem(child)?, child));
    let problems = folder.children.iter().filter_map(located);
    problems.map(|(problem, child)| ([&folder.path, child.name()].concat(), problem)).collect()
}
