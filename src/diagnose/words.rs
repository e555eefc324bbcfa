//! A problem in words for a person.

use crate::model::wording::for_shell;
use crate::model::{
    Absence, AnchorClue, Difference, Malformation, Problem, RequestedPath, Suspicion,
};

pub(super) fn message(problem: &Problem) -> String {
    problem.clues().iter().fold(statement(problem), |message, clue| format!("{message}; {clue}"))
}

/// The subject of a sentence about where a link ends up.
fn subject(asked: &RequestedPath) -> String {
    match &asked.leads_to {
        Some(end) => format!("{} leads to {end}, which", asked.path),
        None => asked.path.clone(),
    }
}

fn absent(asked: &RequestedPath, absence: Absence) -> String {
    match absence {
        Absence::NotFound => format!("{} does not exist", subject(asked)),
        Absence::Status(status) => format!("a rule answers {} with status {status}", asked.path),
        Absence::ServerStatus(status) => {
            format!("the server answers {} with status {status}", asked.path)
        }
        Absence::SiteWideRule => {
            format!("{} does not exist, and only a site-wide rule answers it", subject(asked))
        }
        Absence::RewrittenToPage => {
            format!("{} does not exist, and a rewrite answers it with a page", asked.path)
        }
    }
}

fn statement(problem: &Problem) -> String {
    match problem {
        Problem::Missing { path, absence, .. } => absent(path, *absence),
        Problem::FallbackOnly { path, .. } => absent(path, Absence::SiteWideRule),
        Problem::NoIndex { path, misnamed_index, .. } => {
            let advice =
                misnamed_index.as_ref().map(|name| format!("; rename its {name} to index.html"));
            format!(
                "{} is a folder with no index page{}",
                subject(path),
                advice.unwrap_or_default()
            )
        }
        Problem::Misspelled { path, spellings, difference } => {
            format!("{path} differs in {} from {}", named(*difference), spellings.join(" and "))
        }
        Problem::RenamedOnDisk { path, staged, on_disk, difference } => format!(
            "{path} is renamed only on disk, and git has it in another {}; run `git mv {} {}`",
            named(*difference),
            for_shell(staged),
            for_shell(on_disk),
        ),
        Problem::RefreshLoop { page } => {
            format!("instant refreshes lead from {page} back to it, for ever")
        }
        Problem::UnresolvedImport { name } => {
            format!("`{name}` is a bare name, and no import map of the page covers it")
        }
        Problem::SuspectPath { path, suspicion } => match suspicion {
            Suspicion::OtherSpelling(spelling) => {
                format!("this text may be meant for {spelling}; {path} does not exist")
            }
            Suspicion::WasServed => {
                format!("this text names {path}, which was there before this change")
            }
            Suspicion::LazyLoaded => {
                format!("{path} does not exist, and a lazy-loading script would ask for it")
            }
        },
        Problem::IntegrityMismatch { path } => {
            format!("{path} does not match the link's `integrity`, so browsers refuse it")
        }
        Problem::LfsPointer { path } => format!(
            "{path} is a Git LFS pointer and not the file; run `git lfs pull` before the build"
        ),
        Problem::UnreadFile { cause } => format!("links in this file were not checked: {cause}"),
        Problem::EmptyFile { path } => format!("{path} is empty"),
        Problem::EmptyLink => "the address is empty".to_owned(),
        Problem::MixedContent { url } => {
            format!("browsers refuse to load {url} over http into an https page")
        }
        Problem::Insecure => "the link uses http".to_owned(),
        Problem::AmbiguousAnchor { page, anchor } => {
            format!("{page} has the anchor #{anchor} more than once")
        }
        Problem::Unchecked { reason } => format!("only a build can judge links {reason}"),
        Problem::NotRenderedAsLink(flaw) => {
            format!("this shows as text and not as a link; {}", flaw.advice())
        }
        Problem::UndefinedReference => {
            "this reference has no definition, so it shows as text".to_owned()
        }
        Problem::RemovedAnchor { page, anchor } => {
            format!("{page} had a heading at #{anchor}, and this build has no such anchor")
        }
        Problem::OtherRepository { path } => format!(
            "{path} is not in this site; it works only if another of the owner's repositories serves it"
        ),
        Problem::BesidePrefix { path, prefix } => {
            format!("{path} is outside the site, which has such a path under {prefix}")
        }
        Problem::NotDeployed { path, reason } => {
            format!("{} is not published: {reason}", subject(path))
        }
        Problem::Untracked { path } => format!(
            "{} is on disk and not in the commit: it was not added, is ignored, or lies outside the repository",
            subject(path)
        ),
        Problem::RedirectLoop { path } => format!("the redirects from {path} never arrive"),
        Problem::TooManyRedirects { path } => format!(
            "{path} takes more than the {} redirects that browsers follow",
            crate::model::limits::REDIRECTS
        ),

        Problem::MisspelledPrefix { path, prefix, .. } => {
            format!("{path} is not under {prefix}, which is spelled otherwise")
        }
        Problem::LacksPrefix { path, prefix } => format!("{path} lacks the site's prefix {prefix}"),
        Problem::Outside { path, prefix, .. } => {
            format!("{path} is outside the site, which is served under {prefix}")
        }

        Problem::MissingAnchor { page, anchor, clue } => {
            let clue = match clue {
                Some(AnchorClue::OtherCase(fragment)) => format!("; it has {fragment}"),
                Some(AnchorClue::OnlyOn(other)) => format!("; only {other} has it"),
                Some(AnchorClue::NowAt(place)) => format!("; its section is now at {place}"),
                Some(AnchorClue::MayBeDrawn) => {
                    "; if a script draws it, --browser sees that".to_owned()
                }
                None => String::new(),
            };
            format!("{page} has no anchor #{anchor}{clue}")
        }

        Problem::Malformed(how) => malformed(how),
        Problem::LocalPath => "this is a path on the author's own disk".to_owned(),
        Problem::Undecodable { encoding } => {
            format!(
                "the link is not valid {encoding}; declare the file's encoding with <meta charset> or --encoding"
            )
        }
        Problem::Loopback { origin, .. } => format!("{origin} is the visitor's own machine"),

        Problem::Backslash => "browsers read `\\` as `/`, and other clients do not".to_owned(),
        Problem::RelativeInErrorPage => {
            "the error page is served at any depth, where a relative path leads elsewhere"
                .to_owned()
        }
        Problem::AbsoluteSelfLink => {
            "the link names the site's own domain, and would not follow the site to another"
                .to_owned()
        }
        Problem::Unencoded => "the path has a raw space or non-ASCII letter".to_owned(),
        Problem::Redirected { path, to } => format!("{path} redirects to {to}"),

        Problem::ExternalMoved { url, to } => format!("{url} has moved to {to}"),
        Problem::ExternalDead { url, cause } | Problem::ExternalUnverified { url, cause, .. } => {
            format!("{url}: {cause}")
        }

        Problem::InvalidHostConfig { reason } => {
            format!(
                "the host cannot load this file, and answers 500 for its whole folder: {reason}"
            )
        }
        Problem::WrongSlash { path, link } => format!(
            "the host shows the page at {path} with no redirect, and there its link to {link} breaks"
        ),
        Problem::DroppedRule { reason } => format!("the host drops this rule: {reason}"),
        Problem::RemovedUrl { path, redirect } => {
            let advice = redirect.as_ref().map(|advice| format!("; {advice}"));
            format!(
                "{path} is live, and this build does not serve it{}",
                advice.unwrap_or_default()
            )
        }
        Problem::CaseCollision { name, other } => {
            format!("macOS and Windows cannot hold both {name} and {other}")
        }
        Problem::UnportableName { name } => match crate::model::windows::objection_to_name(name) {
            Some(objection) => format!("git cannot check {name} out everywhere: {objection}"),
            None => format!("{name} has capitals, spaces or non-ASCII letters"),
        },
        Problem::Orphan { file, .. } => format!("no way leads from the home page to {file}"),
    }
}

fn named(difference: Difference) -> &'static str {
    match difference {
        Difference::LetterCase => "letter case",
        Difference::NormalForm => "Unicode normal form",
    }
}

fn malformed(how: &Malformation) -> String {
    match how {
        Malformation::Unparsable(error) => format!("this is no URL: {error}"),
        Malformation::GluedDomain(domain) => {
            format!("the slash after the site's domain {domain} is missing")
        }
        Malformation::UnresolvedReference => {
            "this is a reference that the generator did not resolve".to_owned()
        }
        Malformation::UnfilledTemplate => crate::model::Clue::UnfilledTemplate.to_string(),
        Malformation::StrayBeforeUrl => {
            "a stray sign before the URL makes browsers read it as a path".to_owned()
        }
        Malformation::TwoSchemes => "the link has two schemes".to_owned(),
        Malformation::StrayPercent => {
            "a `%` that begins no escape must be written `%25`".to_owned()
        }
        Malformation::FileNameAsScheme(scheme) => {
            format!("browsers read `{scheme}:` as a scheme, not as part of the file's name")
        }
        Malformation::HostAsScheme(scheme) => {
            format!("browsers read `{scheme}:` as a scheme, not as a host")
        }
        Malformation::MistypedScheme(scheme) => format!("`{scheme}:` is no scheme"),
        Malformation::Recipient(recipient) => {
            format!("the recipient `{recipient}` is no mail address")
        }
    }
}
