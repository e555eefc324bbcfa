//! How links were spelled before the last moves, so that moving back gives the same bytes.
//!
//! `./a.md` and `a.md` both become `../a.md`, and nothing in the new text tells them apart. The
//! record only proposes: an earlier text is written only if it leads to the link's target. So a
//! record that is missing, stale or unreadable does no harm, and is no error.

use std::path::{Path, PathBuf};

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use super::Move;
use crate::resolve::Href;
use crate::site::atomic;

const NAME_IN_GIT_FOLDER: &str = "linkproof-spellings.json";
const MOST_MOVES: usize = 50;

/// One link that a move rewrote. The texts have no fragment.
#[derive(Serialize, Deserialize)]
pub(super) struct Respelling {
    /// The file's label before the move.
    pub file: String,
    /// The link's rank in the file.
    pub number: usize,
    pub old: String,
    pub new: String,
}

#[derive(Serialize, Deserialize)]
struct RecordedMove {
    request: Move,
    links: Vec<Respelling>,
}

/// What the opposite of the move at hand did, by each link's file and rank.
#[derive(Default)]
pub(super) struct EarlierSpellings(HashMap<String, HashMap<usize, Respelling>>);

impl EarlierSpellings {
    pub(super) fn for_undoing(root: &Path, request: &Move) -> Self {
        let moves = record_path(root).map(|path| read(&path)).unwrap_or_default();
        let opposite = Move { from: request.to.clone(), to: request.from.clone() };
        let undone = moves.into_iter().rfind(|recorded| recorded.request == opposite);
        let mut spellings = Self::default();
        for link in undone.into_iter().flat_map(|recorded| recorded.links) {
            spellings.0.entry(link.file.clone()).or_default().insert(link.number, link);
        }
        spellings
    }

    /// `new_label` is the one that the link's file has after the move at hand.
    pub(super) fn of(&self, new_label: &str, number: usize, href: &str) -> Option<&str> {
        let link = self.0.get(new_label)?.get(&number)?;
        let is_same = link.new == href && Href::split(&link.old).query == Href::split(href).query;
        is_same.then_some(link.old.as_str())
    }
}

/// Adds a move to the record. Without a `.git` folder there is no place that stays unpublished.
pub(super) fn record(root: &Path, request: &Move, links: Vec<Respelling>) {
    let Some(path) = record_path(root).filter(|_| !links.is_empty()) else { return };
    let mut moves = read(&path);
    moves.retain(|recorded| recorded.request != *request);
    moves.push(RecordedMove { request: request.clone(), links });
    let kept = &moves[moves.len().saturating_sub(MOST_MOVES)..];
    if let Ok(bytes) = serde_json::to_vec(kept) {
        // The move is done, and is right without the record.
        let _ = atomic::write(&path, &bytes);
    }
}

/// `None` if anything but a regular file stands there, such as a link that leads elsewhere.
fn record_path(root: &Path) -> Option<PathBuf> {
    let path = atomic::git_folder(root)?.join(NAME_IN_GIT_FOLDER);
    path.symlink_metadata().ok().is_none_or(|metadata| metadata.is_file()).then_some(path)
}

fn read(path: &Path) -> Vec<RecordedMove> {
    let bytes = std::fs::read(path).unwrap_or_default();
    serde_json::from_slice(&bytes).unwrap_or_default()
}
