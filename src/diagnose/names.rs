//! Faults in the names of files.

use std::hash::BuildHasher;

use crate::Rule;
use crate::model::Fault;
use crate::model::Levels;
use crate::model::readable;
use crate::site::{Child, Folder, fold};

/// The faults of a folder's children, each with the child's site path.
pub(crate) fn name_faults(folder: &Folder, levels: &Levels) -> Vec<(Vec<u8>, Fault)> {
    let is_plain = |child: &Child| {
        child.name().iter().all(|byte| byte.is_ascii_graphic() && !byte.is_ascii_uppercase())
    };
    if folder.children.iter().all(is_plain) {
        return Vec::new();
    }
    let may_collide = levels.is_on(Rule::CaseCollision) && has_repeated_fold(folder);
    let fault = |child: &Child| {
        let name = readable(child.name());
        let first = may_collide.then(|| folder.children_like(child.name()).next()).flatten();
        if let Some(first) = first.filter(|first| first.name() != child.name()) {
            let message =
                format!("macOS and Windows cannot hold both {name} and {}", readable(first.name()));
            return Some(
                Fault::new(Rule::CaseCollision, message)
                    .in_family("names differ only in letter case"),
            );
        }
        // Hosts demand these spellings.
        let is_fixed_name = matches!(&*name, "CNAME" | "LICENSE" | "README.md");
        (levels.is_on(Rule::UnportableName) && !is_plain(child) && !is_fixed_name).then(|| {
            Fault::new(
                Rule::UnportableName,
                format!("{name} has capitals, spaces or non-ASCII letters"),
            )
            .in_family("names have capitals, spaces or non-ASCII letters")
        })
    };
    let located = |child| Some((fault(child)?, child));
    let faults = folder.children.iter().filter_map(located);
    faults.map(|(fault, child)| ([&folder.path, child.name()].concat(), fault)).collect()
}

/// Spares nearly every folder the memory of a folded index.
fn has_repeated_fold(folder: &Folder) -> bool {
    let hasher = foldhash::fast::FixedState::default();
    let mut hashes: Vec<_> =
        folder.children.iter().map(|child| hasher.hash_one(fold(child.name()))).collect();
    hashes.sort_unstable();
    hashes.windows(2).any(|pair| pair[0] == pair[1])
}
