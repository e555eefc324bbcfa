//! GitLab Pages.

use crate::Error;
use crate::extract::Link;
use crate::host::config_file::REDIRECTS;
use crate::host::profile::Handling::Serve;
use crate::host::profile::{Profile, Winner, spellings};
use crate::host::responder::{Quirks, Responder};
use crate::host::rules::file::{Skipped, dropped};
use crate::host::rules::lines::{
    Placeholder, RedirectsDialect, is_url, lines, own_path, redirect_advice, simple_line,
};
use crate::host::rules::pattern::Leniency;
use crate::host::rules::reader::{RuleDraft, RuleReader, Unbound};
use crate::host::rules::rule::Action;
use crate::host::rules::set::RuleSet;
use crate::host::setup::{HostSetup, Provider};
use crate::host::unpublished::{READ_AS_SETTINGS, at_top};
use crate::site::{FileId, Site};

pub(super) const PROVIDER: Provider =
    Provider { config_files: &[REDIRECTS], redirect_advice, ..Provider::new("GitLab Pages", load) };

const DIALECT: RedirectsDialect = RedirectsDialect {
    splat_is_segment: true,
    placeholder: Placeholder::StartOfSegment,
    leniency: Leniency { trailing_slash: true, letter_case: true },
};
const MOST_RULES: usize = 1000;
const MOST_FILE_BYTES: usize = 64 << 10;
const MOST_SLASHES: usize = 25;

fn load(setup: &mut HostSetup<'_>) -> Result<Responder, Error> {
    let mut rules = RuleSet::default();
    setup.read_redirects(&mut rules, read_redirects)?;
    let profile = Profile {
        page: spellings(Serve, Serve, Serve),
        winner: Winner::AnyFolder,
        ignores_slash_after_file: true,
        ..Profile::with_indexes(&["index.html"])
    };
    Ok(Responder::new(profile, rules, Gitlab))
}

struct Gitlab;

impl Quirks for Gitlab {
    fn leaves_out(&self, site: &Site, file: FileId) -> Option<&'static str> {
        at_top(&site.path(file), &[REDIRECTS.name]).then_some(READ_AS_SETTINGS)
    }
}

fn read_redirects(reader: &mut RuleReader<'_>) {
    let text = reader.text;
    reader.unbound = Unbound::BecomesEmpty;
    if let Some((field, reason)) = refuses_file(text) {
        let lost = dropped(format!("{reason}, so the whole file is lost"));
        return reader.add(Link::bare(text, field).span, lost);
    }
    for (number, fields) in lines(text).enumerate() {
        let draft = match number < MOST_RULES {
            true => rule(&fields, reader),
            false => dropped("only the first 1,000 rules count"),
        };
        reader.add(Link::bare(text, fields[0]).span, draft);
    }
}

fn refuses_file(text: &str) -> Option<(&str, &'static str)> {
    lines(text).find_map(|fields| match fields[..] {
        _ if text.len() > MOST_FILE_BYTES => Some((fields[0], "the file is larger than 64 KB")),
        [from] => Some((from, "this rule has no target")),
        [from, _, status, ..] if status.trim_end_matches('!').parse::<u16>().is_err() => {
            Some((from, "this rule's third field is no status"))
        }
        _ => None,
    })
}

fn rule<'a>(fields: &[&'a str], reader: &RuleReader<'a>) -> Result<RuleDraft<'a>, Skipped> {
    let (from, to, action) = simple_line(fields, &[200, 301, 302])?;
    let path = own_path(from, reader)?;
    let leaves_site = is_url(to) && action == Action::Redirect;
    if !path.starts_with('/') || !(to.starts_with('/') || leaves_site) {
        return dropped("a source and a target start with `/`, and only a redirect may name a URL");
    }
    if [path, to].iter().any(|path| path.matches('/').count() > MOST_SLASHES) {
        return dropped("a path has more than 25 segments");
    }
    if reader.without_prefix(path).is_none() && !path.starts_with("/*") && !path.starts_with("/:") {
        return dropped("the source lacks the site's sub-path, so it never matches");
    }
    Ok(RuleDraft::new(
        DIALECT.pattern(&reader.site_path(path)),
        Some(Link::bare(reader.text, to)),
        action,
    ))
}
