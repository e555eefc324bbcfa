//! Turns suggestions into edits: applies them to the overlay, checks again, and repeats until
//! nothing changes. An edit that breaks a working link is taken back.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::draft::{self, Draft, Rewritten};
use crate::check::Check;
use crate::model::{Edit, Fix, Notice, Safety, paths};
use crate::site::Disk;
use crate::{Error, Failure, Finding, Report, Rule};

/// Each round can uncover a further fault, such as an import in a module that now loads.
const ROUNDS: usize = 32;

pub(crate) struct Policy<'a> {
    /// The least sure kind of suggestion that is applied.
    pub safety: Safety,
    /// With any, a link is mended only together with its source, since the next build would undo it.
    pub sources: &'a [PathBuf],
    /// The check's report, with each finding traced to its source.
    pub traced: &'a dyn Fn(&Check<'_>) -> Report,
}

pub(crate) struct Mending {
    pub draft: Draft,
    /// Each finding that the draft mends, and the files that do so, its source first.
    fixed: Vec<(Finding, Vec<PathBuf>)>,
    /// Why fixes were left out.
    pub notices: Vec<Notice>,
}

/// A link that keeps its identity through edits.
fn link_of(finding: &Finding) -> (String, usize) {
    (finding.file().to_owned(), finding.link_number)
}

fn is_broken(finding: &&Finding) -> bool {
    !finding.diagnosis.problem.is_advice()
}

pub(crate) fn mend(check: &mut Check<'_>, policy: &Policy<'_>) -> Result<Mending, Error> {
    let mut mending =
        Mending { draft: Draft::new(&check.overlay), fixed: Vec::new(), notices: Vec::new() };
    let (mut harmful, mut left) = (HashSet::default(), BTreeSet::new());
    for _ in 0..ROUNDS {
        let (mut fixes, untraced) = wanted_fixes(check, policy);
        fixes.retain(|(finding, _)| !harmful.contains(&link_of(finding)));
        let files = rewrite_all(check, policy, &mut fixes, &mut left);
        if files.is_empty() {
            if untraced > 0 {
                mending.notices.push(Notice::NotFixedInSources { links: untraced });
            }
            break;
        }
        let before = Before::of(check);
        let changed: Vec<_> = files.keys().cloned().collect();
        files.into_iter().for_each(|(path, rewritten)| mending.draft.add(&path, rewritten));
        check.refresh(&changed)?;

        let culprits = before.culprits(check, &fixes);
        if culprits.is_empty() {
            let files_of = |fix: Fix| fix.edits.into_iter().map(|edit| edit.file.path).collect();
            mending.fixed.extend(fixes.into_iter().map(|(finding, fix)| (finding, files_of(fix))));
            continue;
        }
        for (finding, fix) in culprits {
            harmful.insert(link_of(finding));
            left.insert((
                fix.edits[0].file.path.clone(),
                "a fix would break a link that works".to_owned(),
            ));
        }
        changed.iter().for_each(|path| mending.draft.undo(path));
        check.refresh(&changed)?;
    }
    let current = paths::current_folder();
    mending.notices.extend(left.iter().map(|(path, reason)| Notice::NotFixed {
        file: paths::relative(path, &current),
        reason: reason.to_string(),
    }));
    Ok(mending)
}

/// The fixes that the policy allows, and how many more it would if their sources were certain.
fn wanted_fixes(check: &Check<'_>, policy: &Policy<'_>) -> (Vec<(Finding, Fix)>, usize) {
    let is_wanted = |finding: &&Finding| {
        finding
            .diagnosis
            .suggestion
            .as_ref()
            .is_some_and(|suggestion| suggestion.safety <= policy.safety)
    };
    let mut wanted: Vec<_> = check.link_findings().filter(is_wanted).cloned().collect();
    if policy.sources.is_empty() || wanted.is_empty() {
        wanted.sort_by(|a, b| (a.file(), a.link_number).cmp(&(b.file(), b.link_number)));
    } else {
        wanted = (policy.traced)(check).findings.iter().filter(is_wanted).cloned().collect();
    }
    let all = wanted.len();
    let fixes: Vec<_> = wanted
        .into_iter()
        .filter_map(|finding| fix_of(&finding, policy).map(|fix| (finding, fix)))
        .collect();
    let untraced = all - fixes.len();
    (fixes, untraced)
}

fn fix_of(finding: &Finding, policy: &Policy<'_>) -> Option<Fix> {
    let (written, suggestion) = (finding.written.as_ref()?, finding.diagnosis.suggestion.as_ref()?);
    let built = Edit {
        file: finding.origin.content.clone()?,
        span: written.span.clone(),
        syntax: written.syntax,
        old: finding.href()?.to_owned(),
        new: suggestion.href.clone(),
    };
    if policy.sources.is_empty() {
        return Some(Fix { edits: vec![built], safety: suggestion.safety });
    }
    // The generator may add the prefix itself, and the link would then have it twice.
    let source = finding
        .source
        .as_ref()
        .filter(|source| source.certain && finding.rule() != Rule::MissingPrefix)?;
    let in_source = Edit {
        file: source.content.clone(),
        span: source.written.span.clone(),
        syntax: source.written.syntax,
        old: source.href.clone(),
        new: source.suggestion.clone()?,
    };
    let is_own_source = in_source.file.path == built.file.path;
    Some(Fix {
        edits: if is_own_source { vec![built] } else { vec![in_source, built] },
        safety: suggestion.safety,
    })
}

/// The patch for each file. A fix that cannot be made whole is taken out of `fixes`, and `left` says why.
fn rewrite_all(
    check: &Check<'_>,
    policy: &Policy<'_>,
    fixes: &mut Vec<(Finding, Fix)>,
    left: &mut BTreeSet<(PathBuf, String)>,
) -> BTreeMap<PathBuf, Rewritten> {
    if fixes.is_empty() {
        return BTreeMap::new();
    }
    let limits = Limits::of(check, policy.sources);
    loop {
        let mut by_file: BTreeMap<&Path, Vec<&Edit>> = BTreeMap::new();
        for (_, fix) in &*fixes {
            fix.edits
                .iter()
                .for_each(|edit| by_file.entry(&edit.file.path).or_default().push(edit));
        }
        let outcomes = by_file
            .into_par_iter()
            .map(|(path, edits)| (path.to_owned(), limits.rewrite(path, edits)));
        let (mut files, mut refused) = (BTreeMap::new(), HashMap::default());
        for (path, outcome) in outcomes.collect::<Vec<_>>() {
            match outcome {
                Ok(rewritten) => drop(files.insert(path, rewritten)),
                Err(Refusal { reason, starts }) => {
                    left.insert((path.clone(), reason));
                    refused.insert(path, starts);
                }
            }
        }
        if refused.is_empty() {
            return files;
        }
        let is_refused = |edit: &Edit| {
            refused.get(&edit.file.path).is_some_and(|starts| {
                starts.is_empty() || starts.binary_search(&edit.span.start).is_ok()
            })
        };
        fixes.retain(|(_, fix)| !fix.edits.iter().any(is_refused));
    }
}

/// Why edits to a file are not made.
struct Refusal {
    reason: String,
    /// Where those edits start, in order. None stands for all.
    starts: Vec<usize>,
}

/// What keeps a file from being edited.
struct Limits<'a> {
    check: &'a Check<'a>,
    sources: &'a [PathBuf],
    pinned: HashSet<PathBuf>,
    /// How many URLs the site gives each file that a symbolic link leads to.
    urls: HashMap<PathBuf, usize>,
}

impl<'a> Limits<'a> {
    fn of(check: &'a Check<'a>, sources: &'a [PathBuf]) -> Self {
        let site = check.deployment.site();
        let mut urls = HashMap::default();
        for path in site
            .files()
            .filter(|&file| site.is_behind_symlink(file))
            .map(|file| site.real_path(file))
        {
            let has_own_url = path.starts_with(site.root());
            *urls.entry(path).or_insert(usize::from(has_own_url)) += 1;
        }
        Self { check, sources, pinned: check.pinned_files(), urls }
    }

    /// A link has an edit for each URL of the file, and for each page that it is built into.
    fn rewrite(&self, path: &Path, mut edits: Vec<&Edit>) -> Result<Rewritten, Refusal> {
        let whole = |reason: &str| Refusal { reason: reason.to_owned(), starts: Vec::new() };
        let Check { deployment, overlay, setup, .. } = self.check;
        if !self
            .sources
            .iter()
            .map(PathBuf::as_path)
            .chain([deployment.site().root()])
            .any(|folder| path.starts_with(folder))
        {
            return Err(whole("it is outside the site and the sources"));
        }
        if self.pinned.contains(path) {
            return Err(whole("a page pins its content with `integrity`"));
        }
        edits.sort_by_key(|edit| edit.span.start);
        let links: Vec<_> = edits.chunk_by(|a, b| a.span == b.span).collect();
        let urls = self.urls.get(path).copied().unwrap_or(1);
        let disputed = links.iter().filter(|alike| {
            alike.len() < urls || alike.iter().any(|edit| edit.new != alike[0].new)
        });
        let starts: Vec<_> = disputed.map(|alike| alike[0].span.start).collect();
        if !starts.is_empty() {
            return Err(Refusal {
                starts,
                ..whole("it is served at several URLs, and no one fix is right at all of them")
            });
        }
        let edits: Vec<_> = links.iter().map(|alike| alike[0]).collect();
        let on_disk = overlay.over(Arc::new(Disk));
        let rewritten = draft::rewrite(&on_disk, &edits, self.check.encoding_at(path));
        match rewritten {
            Err(reason) if setup.options.staged && reason == draft::CHANGED_SINCE => {
                Err(whole("it differs from what is staged"))
            }
            Err(reason) => Err(whole(&reason)),
            Ok(rewritten) if rewritten.impossible.is_empty() => Ok(rewritten),
            Ok(rewritten) => Err(Refusal {
                starts: rewritten.impossible,
                ..whole("a link is written with escapes that cannot be kept")
            }),
        }
    }
}

/// A check as it was before a round of edits.
struct Before {
    broken: HashSet<(String, usize)>,
    /// How many links each scanned document had.
    links: HashMap<String, u32>,
}

impl Before {
    fn of(check: &Check<'_>) -> Self {
        let links = check
            .graph
            .nodes()
            .map(|node| (node.document.label(&check.deployment), node.counts.links));
        Self {
            broken: check.link_findings().filter(is_broken).map(link_of).collect(),
            links: links.collect(),
        }
    }

    /// The fixes that did harm. To uncover a second fault in a link that was broken is none, and
    /// neither is a fault in a file that only now loads.
    fn culprits<'f>(
        &self,
        check: &Check<'_>,
        fixes: &'f [(Finding, Fix)],
    ) -> Vec<&'f (Finding, Fix)> {
        let is_harmed = |finding: &&Finding| {
            self.links.contains_key(finding.file()) && !self.broken.contains(&link_of(finding))
        };
        let harmed: Vec<_> = check.link_findings().filter(is_broken).filter(is_harmed).collect();
        fn place(finding: &Finding) -> Option<(&Path, usize)> {
            Some((&finding.origin.content.as_ref()?.path, finding.link_number))
        }
        let places: HashSet<_> = harmed.iter().map(|finding| place(finding)).collect();
        let has_other_links = |finding: &Finding| {
            let node = place(finding)
                .and_then(|(path, _)| check.graph.node(check.deployment.site().file_at(path)?));
            node.is_some_and(|node| {
                self.links.get(&node.document.label(&check.deployment)) != Some(&node.counts.links)
            })
        };
        let culprits: Vec<_> = fixes
            .iter()
            .filter(|(finding, _)| places.contains(&place(finding)) || has_other_links(finding))
            .collect();
        // Harm to a link that was not edited cannot be laid at one fix.
        if culprits.is_empty() && !harmed.is_empty() { fixes.iter().collect() } else { culprits }
    }
}

impl Mending {
    /// How many of the report's findings the draft mends.
    pub(crate) fn count_in(&self, report: &Report) -> usize {
        let fixed: HashSet<_> =
            self.fixed.iter().map(|(finding, _)| (finding.file(), finding.link_number)).collect();
        let is_fixed = |finding: &&Finding| {
            finding.written.is_some() && fixed.contains(&(finding.file(), finding.link_number))
        };
        if fixed.is_empty() { 0 } else { report.findings.iter().filter(is_fixed).count() }
    }

    /// Writes the files. Returns the findings that are mended, and the files that could not be written.
    pub(crate) fn write(
        &self,
        check: &mut Check<'_>,
    ) -> Result<(Vec<Finding>, Vec<Failure>), Error> {
        // A built page is written only once its source is.
        let sources: HashSet<_> = self
            .fixed
            .iter()
            .filter_map(|(_, files)| files.split_last()?.1.first())
            .map(PathBuf::as_path)
            .collect();
        let (first, mut second): (Vec<_>, Vec<_>) =
            self.draft.paths().partition(|path| sources.contains(path));
        let write = |paths: &[&Path]| -> Vec<_> {
            paths
                .par_iter()
                .filter_map(|&path| {
                    Some((path.to_owned(), self.draft.write(path).err()?.to_string()))
                })
                .collect()
        };
        let mut failed: BTreeMap<_, _> = write(&first).into_iter().collect();
        for (_, files) in self.fixed.iter().filter(|(_, files)| files.len() > 1) {
            if failed.contains_key(&files[0]) {
                while self.draft.overlay.pop(&files[1]) > 0 {}
                failed
                    .entry(files[1].clone())
                    .or_insert("its source could not be written".to_owned());
            }
        }
        second.retain(|path| !failed.contains_key(*path));
        failed.extend(write(&second));
        if !failed.is_empty() {
            check.refresh(&Vec::from_iter(failed.keys().cloned()))?;
        }
        let fixed = self
            .fixed
            .iter()
            .filter(|(_, files)| files.iter().all(|path| !failed.contains_key(path)));
        let root = check.deployment.site().root();
        let failures = failed.iter().map(|(path, cause)| {
            Failure::new(paths::relative(path, root), format_args!("not fixed: {cause}"))
        });
        Ok((fixed.map(|(finding, _)| finding.clone()).collect(), failures.collect()))
    }
}
