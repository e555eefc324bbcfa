//! Turns suggestions into changed files.

mod patch;
mod rewrite;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use encoding_rs::Encoding;
use rayon::prelude::*;

pub(crate) use self::patch::write_patch;
use crate::model::paths;
use crate::model::{Content, Written, digest};
use crate::site::atomic;
use crate::{Finding, Report, extract};

pub(crate) struct Policy<'a> {
    /// Guesses are applied too.
    pub guesses: bool,
    pub encoding: Option<&'static Encoding>,
    /// With any, a link is mended only where its source can be, since the next build would undo it.
    pub sources: &'a [PathBuf],
    pub staged: bool,
}

/// A file's bytes before and after.
pub(crate) struct Mended {
    pub path: PathBuf,
    old: Vec<u8>,
    new: Vec<u8>,
    /// The numbers of the findings that it mends.
    pub findings: Vec<usize>,
}

impl Mended {
    pub(crate) fn write(&self) -> std::io::Result<()> {
        if std::fs::read(&self.path)? != self.old {
            return Err(std::io::Error::other("it changed since it was read"));
        }
        atomic::write(&self.path, &self.new)
    }
}

#[derive(Default)]
pub(crate) struct Fixes {
    pub files: Vec<Mended>,
    /// Why fixes were left out.
    pub notices: Vec<String>,
}

struct Edit<'a> {
    finding: usize,
    content: &'a Content,
    written: &'a Written,
    old: &'a str,
    new: String,
}

/// Works the changes out, and writes nothing.
pub(crate) fn prepare(report: &Report, policy: &Policy<'_>) -> Fixes {
    let is_wanted = |finding: &Finding| {
        finding.suggestion().is_some() && (finding.fault.certain || policy.guesses)
    };
    let wanted = report.findings.iter().enumerate().filter(|(_, finding)| is_wanted(finding));
    let mut fixes = Fixes::default();
    if policy.sources.is_empty() {
        fixes.add(wanted.filter_map(built_edit), report, policy);
        return fixes;
    }
    fixes.add(wanted.clone().filter_map(source_edit), report, policy);
    let in_source: foldhash::HashSet<_> =
        fixes.files.iter().flat_map(|file| &file.findings).copied().collect();
    let left = wanted.clone().count() - in_source.len();
    if left > 0 {
        let links = crate::model::wording::count(left, "link");
        fixes.notices.push(format!(
            "left {links} that could be mended in the built site, as the source is not certain"
        ));
    }
    // The built page follows its source, so that the report can show what remains.
    let sources: foldhash::HashSet<_> = fixes.files.iter().map(|file| file.path.clone()).collect();
    let built = wanted.filter(|(number, _)| in_source.contains(number)).filter_map(built_edit);
    fixes.add(built.filter(|edit| !sources.contains(&edit.content.path)), report, policy);
    fixes
}

fn built_edit((number, finding): (usize, &Finding)) -> Option<Edit<'_>> {
    let (content, written) = (finding.origin.content.as_ref()?, finding.written.as_ref()?);
    Some(Edit {
        finding: number,
        content,
        written,
        old: finding.href()?,
        new: finding.suggestion()?.to_owned(),
    })
}

fn source_edit((number, finding): (usize, &Finding)) -> Option<Edit<'_>> {
    let source = finding.source.as_ref().filter(|source| source.certain)?;
    let new = source.suggestion.clone()?;
    Some(Edit {
        finding: number,
        content: &source.content,
        written: &source.written,
        old: &source.href,
        new,
    })
}

impl Fixes {
    fn add<'a>(
        &mut self,
        edits: impl Iterator<Item = Edit<'a>>,
        report: &Report,
        policy: &Policy<'_>,
    ) {
        let mut by_file: BTreeMap<&Path, Vec<Edit<'_>>> = BTreeMap::new();
        for edit in edits {
            by_file.entry(&edit.content.path).or_default().push(edit);
        }
        let outcomes =
            by_file.into_par_iter().map(|(path, edits)| (path, mend(path, edits, report, policy)));
        let current = paths::current_folder();
        for (path, outcome) in outcomes.collect::<Vec<_>>() {
            let (mended, reason) = outcome
                .map_or_else(|reason| (None, Some(reason)), |(file, left)| (Some(file), left));
            self.files.extend(mended.filter(|file| !file.findings.is_empty()));
            self.notices.extend(
                reason.map(|reason| {
                    format!("{}: not fixed: {reason}", paths::relative(path, &current))
                }),
            );
        }
    }
}

/// The mended file, and why some of its links were left, if any were.
fn mend(
    path: &Path,
    mut edits: Vec<Edit<'_>>,
    report: &Report,
    policy: &Policy<'_>,
) -> Result<(Mended, Option<String>), String> {
    let path = dunce::canonicalize(path).map_err(|error| error.to_string())?;
    if !policy.sources.iter().chain([&report.root]).any(|folder| path.starts_with(folder)) {
        return Err("it is outside the site and the sources".to_owned());
    }
    let old = std::fs::read(&path).map_err(|error| error.to_string())?;
    let file = extract::decode(&old, edits[0].content.format, policy.encoding);
    if Some(digest(&file.text)) != edits[0].content.digest {
        let reason = if policy.staged {
            "it differs from what is staged"
        } else {
            "it changed since it was read"
        };
        return Err(reason.to_owned());
    }
    let urls = report.shared_files.get(&path).copied().unwrap_or(1);
    let (mut splices, mut findings, mut left) = (Vec::new(), Vec::new(), None);
    edits.sort_by_key(|edit| edit.written.span.start);
    let mut end_of_last = 0;
    for alike in edits.chunk_by(|a, b| a.written.span == b.written.span) {
        let Edit { written, old, new, .. } = &alike[0];
        if alike.len() < urls || alike.iter().any(|edit| edit.new != *new) {
            left = Some("it is served at several URLs, and no one fix is right at all of them");
        } else if let Some(changes) =
            rewrite::splices(&file, (&written.span, written.syntax), old, new)
            && written.span.start >= end_of_last
        {
            end_of_last = written.span.end;
            splices.extend(changes);
            findings.extend(alike.iter().map(|edit| edit.finding));
        } else {
            left = Some("a link is written with escapes that cannot be kept");
        }
    }
    let new = rewrite::splice_bytes(&old, &file, &splices)
        .ok_or("its encoding does not allow the change")?;
    drop(file);
    Ok((Mended { path, old, new, findings }, left.map(str::to_owned)))
}
