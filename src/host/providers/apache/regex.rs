//! A regular expression in `.htaccess`, which may match any part of a text.

use std::sync::OnceLock;

use fancy_regex::Expr;

use crate::host::rules::clues::Clues;
use crate::host::rules::file::{Skipped, unevaluated};
use crate::host::rules::regex::compile;

/// The whole match and each group, for `$0` to `$9`.
pub(super) type Groups = Vec<String>;

pub(super) struct Regex {
    written: String,
    source: String,
    pub clues: Clues,
    /// Compiled when a path first gets this far, which most of 10,000 rules never see.
    compiled: OnceLock<Option<fancy_regex::Regex>>,
}

impl Regex {
    pub(super) fn new(written: &str, ignores_case: bool) -> Result<Self, Skipped> {
        // In PCRE, `\<` and `\>` are no word boundaries.
        let plain = written.replace(r"\<", "<").replace(r"\>", ">");
        let source = format!("(?s{}){plain}", if ignores_case { "i" } else { "" });
        if Expr::parse_tree(&source).is_err() {
            return unevaluated("its regular expression is not understood");
        }
        let written = written.to_owned();
        let clues = Clues::of_regex(&source);
        Ok(Self { written, source, clues, compiled: OnceLock::new() })
    }

    pub(super) fn groups(&self, text: &str) -> Option<Groups> {
        let regex = self.compiled.get_or_init(|| compile(&self.source));
        let found = regex.as_ref()?.captures(text).ok()??;
        Some(found.iter().map(|group| group.map_or("", |it| it.as_str()).to_owned()).collect())
    }

    pub(super) fn matches(&self, text: &str) -> bool {
        self.clues.are_in(text) && self.groups(text).is_some()
    }

    /// Whether it matches names that no site has, at any depth below `folder`.
    pub(super) fn matches_every_path(&self, folder: &str) -> bool {
        ["zq7xk", "wv3jy/pn8ru/hd5tm"].iter().all(|probe| self.matches(&format!("{folder}{probe}")))
    }

    /// Whether it takes in images and the like without naming a folder or a kind.
    pub(super) fn matches_any_asset(&self) -> bool {
        ["zq7xk.wv3", "pn8ru/zq7xk.wv3"].iter().any(|probe| self.matches(probe))
    }

    pub(super) fn has_wildcard(&self) -> bool {
        self.written.contains(['*', '+']) || !self.written.ends_with('$')
    }

    /// `Old/a.html` for `^Old/a\.html$`: enough to learn how the rule spells a path's names.
    pub(super) fn as_path(&self) -> String {
        self.written.replace(['^', '$', '\\', '?', '(', ')'], "")
    }
}
