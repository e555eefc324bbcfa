//! Cloudflare's dialect of `_redirects`.

use foldhash::HashSet;

use crate::extract::Link;
use crate::host::rules::file::{Skipped, dropped};
use crate::host::rules::lines::{
    Placeholder, RedirectsDialect, before_comment, is_url, lines, simple_line,
};
use crate::host::rules::pattern::Leniency;
use crate::host::rules::reader::{RuleDraft, RuleReader};
use crate::host::rules::rule::Action;
use crate::resolve::Href;

const DIALECT: RedirectsDialect = RedirectsDialect {
    splat_is_segment: false,
    placeholder: Placeholder::Anywhere,
    leniency: Leniency { trailing_slash: false, letter_case: false },
};
const MOST_STATIC_RULES: usize = 2000;
const MOST_DYNAMIC_RULES: usize = 100;
const MOST_LINE_BYTES: usize = 2000;

/// With `has_indexes`, the host sends `/x/index.html` to `/x/`.
pub(super) fn read(reader: &mut RuleReader<'_>, has_indexes: bool) {
    let text = reader.text;
    let mut seen = SeenRules::default();
    for fields in lines(text) {
        let draft = rule(before_comment(&fields), reader, has_indexes, &mut seen);
        reader.add(Link::bare(text, fields[0]).span, draft);
    }
}

#[derive(Default)]
struct SeenRules {
    sources: HashSet<String>,
    fixed: usize,
    dynamic: usize,
}

fn rule<'a>(
    fields: &[&'a str],
    reader: &RuleReader<'a>,
    has_indexes: bool,
    seen: &mut SeenRules,
) -> Result<RuleDraft<'a>, Skipped> {
    let (from, to, action) = simple_line(fields, &[200, 301, 302, 303, 307, 308])?;
    if fields.iter().map(|field| field.len() + 1).sum::<usize>() - 1 > MOST_LINE_BYTES {
        return dropped("the line is longer than 2,000 characters");
    }
    if is_url(from) {
        return dropped("the source must be a path");
    }
    let from = format!("/{}", Href::split(from).path.trim_start_matches('/'));
    let pattern = DIALECT.pattern(&reader.site_path(&from));
    // Every rule after the first dynamic one counts as dynamic.
    let is_dynamic = pattern.literal.is_none() || seen.dynamic > 0;
    *(if is_dynamic { &mut seen.dynamic } else { &mut seen.fixed }) += 1;
    if seen.dynamic > MOST_DYNAMIC_RULES {
        return dropped("only 100 rules count from the first one that has `*` or a placeholder");
    }
    if !is_dynamic && seen.fixed > MOST_STATIC_RULES {
        return dropped("only 2,000 fixed rules count");
    }
    let is_local = to.starts_with('/');
    if !is_local && (!to.starts_with("https://") || action == Action::Rewrite) {
        return dropped("the target must be a path, or for a redirect an `https://` URL");
    }
    let to_index = to.ends_with("/index") || to.ends_with("/index.html");
    if is_local && to_index && (from.ends_with("/*") || has_indexes && from.ends_with('/')) {
        return dropped("Cloudflare takes a rule from a folder to an index page for a loop");
    }
    if from.matches('*').count() > 1 {
        return dropped("the source has more than one `*`");
    }
    if !seen.sources.insert(from) {
        return dropped("an earlier rule has the same source");
    }
    Ok(RuleDraft {
        forced: true,
        ..RuleDraft::new(pattern, Some(Link::bare(reader.text, to)), action)
    })
}
