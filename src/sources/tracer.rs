//! Makes a source, with its own suggestion, for each finding of a built file.

use super::carry_over::{adds_prefix, suggestion_for_source};
use super::catalog::Reader;
use super::files::SourceFile;
use super::matcher::{Match, Matcher, Outcome, SameLinkFindings};
use super::origins::PageOrigin;
use super::page_links::PageLinks;
use crate::Finding;
use crate::extract::languages::MentionKind;
use crate::model::{Format, LinkPlace, ScannedFile, TracedSource, digest};
use crate::resolve::Href;

pub(super) enum Trace {
    To(Box<TracedSource>),
    /// There are rival sources.
    Unclear,
    Unknown,
}

pub(super) struct Tracer<'a> {
    pub matcher: Matcher<'a>,
    pub reader: Reader<'a>,
    /// The names in the site's sub-path.
    pub prefix: &'a [String],
}

impl Tracer<'_> {
    /// One trace for each finding of one built file.
    pub(super) fn file(&self, groups: &[SameLinkFindings<'_>]) -> Vec<Trace> {
        let first = groups[0].findings[0];
        let Some(built) = &first.origin.content else { return all_unknown(groups) };
        let format = built.format;
        let text = self.reader.text(&built.path, format).unwrap_or_default();
        if let Some(original) = self.original(first.file(), built, &text) {
            let findings = groups.iter().flat_map(|group| &group.findings);
            let digest = digest(&text);
            return findings
                .map(|finding| self.copied(finding, original, format, digest))
                .collect();
        }
        // Markdown that is checked as it is written was not built from anything.
        if format == Format::Markdown {
            return all_unknown(groups);
        }
        let page = PageLinks::new(&text, format);
        let mut traces = Vec::new();
        for group in groups {
            let findings = group.findings.iter();
            match self.matcher.trace(group, &page) {
                Outcome::Traced(matches) => {
                    traces.extend(findings.zip(matches).map(|(finding, found)| {
                        found.map_or(Trace::Unclear, |found| self.matched(finding, found))
                    }))
                }
                Outcome::Unclear => traces.extend(findings.map(|_| Trace::Unclear)),
                Outcome::Unknown => traces.extend(findings.map(|_| Trace::Unknown)),
            }
        }
        traces
    }

    /// The source that the built file at `path` is, or of which it is an exact copy.
    fn original(&self, path: &str, built: &ScannedFile, text: &str) -> Option<&SourceFile> {
        let files = &self.matcher.sources.files;
        if let Ok(itself) = files.binary_search_by(|file| file.path.cmp(&built.path)) {
            return Some(&files[itself]);
        }
        let PageOrigin::File(file) = self.matcher.sources.origins.of(path)? else { return None };
        (self.reader.text(&files[file].path, built.format)? == text).then_some(&files[file])
    }

    fn copied(
        &self,
        finding: &Finding,
        original: &SourceFile,
        format: Format,
        digest: u64,
    ) -> Trace {
        let (Some(written), Some(href)) = (&finding.written, finding.href()) else {
            return Trace::Unclear;
        };
        Trace::To(Box::new(TracedSource {
            content: ScannedFile { path: original.path.clone(), format, digest: Some(digest) },
            written: written.clone(),
            href: href.to_owned(),
            suggestion: self.suggestion(finding).map(str::to_owned),
            certain: !original.is_generated,
        }))
    }

    fn matched(&self, finding: &Finding, Match { candidate, kind, .. }: Match<'_>) -> Trace {
        let mention = &candidate.mention;
        let link = mention.link();
        // The name of a source file is right as it is, whatever address the generator gave its page.
        let names_file = candidate.named_file.is_some() && finding.href() != Some(&link);
        let fixed = (finding.href().zip(self.suggestion(finding)))
            .and_then(|(built, suggestion)| suggestion_for_source(&link, built, suggestion))
            .filter(|fixed| !names_file || Href::split(fixed).path == Href::split(&link).path);
        let span = mention.span.clone();
        Trace::To(Box::new(TracedSource {
            content: candidate.content.clone(),
            written: LinkPlace { span, syntax: mention.syntax, place: candidate.place.clone() },
            href: mention.href.clone(),
            suggestion: fixed
                .map(|link| mention.href_for(&link))
                .filter(|href| *href != mention.href),
            certain: kind != MentionKind::Text
                && !self.matcher.sources.files[candidate.file].is_generated,
        }))
    }

    /// The site's prefix is never written to a source, since the generator may add it.
    fn suggestion<'f>(&self, finding: &'f Finding) -> Option<&'f str> {
        let href = finding.href()?;
        let suggestion = finding.suggestion()?;
        (!adds_prefix(href, suggestion, self.prefix)).then_some(suggestion)
    }
}

fn all_unknown(groups: &[SameLinkFindings<'_>]) -> Vec<Trace> {
    groups.iter().flat_map(|group| &group.findings).map(|_| Trace::Unknown).collect()
}
