//! Problems in the names of files.

use crate::Rule;
use crate::model::{Levels, Problem, readable, windows};
use crate::site::{Child, Folder};

/// The problems of a folder's children, each with the child's site path.
pub(crate) fn name_problems(folder: &Folder, levels: &Levels) -> Vec<(Vec<u8>, Problem)> {
    let may_collide = levels.is_on(Rule::CaseCollision) && folder.may_have_names_alike();
    let needs_portable_names = levels.is_on(Rule::UnportableName);
    if !may_collide && !needs_portable_names {
        return Vec::new();
    }
    let mut problems = Vec::new();
    for child in &folder.children {
        let name = child.name();
        let problem = if may_collide && let Some(other) = earlier_twin(folder, name) {
            Problem::CaseCollision {
                name: readable(name).into_owned(),
                other: readable(other.name()).into_owned(),
            }
        } else if needs_portable_names && !is_portable(name) {
            Problem::UnportableName { name: readable(name).into_owned() }
        } else {
            continue;
        };
        problems.push(([&folder.path, name].concat(), problem));
    }
    problems
}

/// The first child that has this name in another letter case or normal form, if it sorts before it.
fn earlier_twin<'f>(folder: &'f Folder, name: &[u8]) -> Option<&'f Child> {
    folder.children_like(name).next().filter(|first| first.name() != name)
}

fn is_portable(name: &[u8]) -> bool {
    // Hosts demand these spellings.
    matches!(name, b"CNAME" | b"LICENSE" | b"README.md")
        || name.iter().all(|byte| byte.is_ascii_graphic() && !byte.is_ascii_uppercase())
            && windows::objection_to_name(&readable(name)).is_none()
}
