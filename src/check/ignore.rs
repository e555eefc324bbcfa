//! Links that the user has asked to skip.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use fancy_regex::Regex;
use foldhash::HashMap;

use crate::model::{Ignore, IgnoreSyntax, Notice, readable};
use crate::project::Globs;
use crate::resolve::{BaseUrl, Href, Target, encode_path};
use crate::{Error, Rule};

#[derive(Default)]
pub(crate) struct Ignores {
    list: Vec<Ignore>,
    /// Each distinct `target` glob.
    patterns: Vec<String>,
    targets: Globs,
    /// Their numbers follow those of the `target` globs.
    regexes: Vec<LinkRegex>,
    pages: Globs,
    /// The ignores that have a `target` glob and a `pages` glob, or no `pages`.
    by_globs: HashMap<(usize, Option<usize>), Vec<usize>>,
    used: Vec<AtomicBool>,
}

struct LinkRegex {
    regex: Regex,
    is_only_for_written: bool,
    /// The pattern without its backslashes, in which a host's name can be looked for.
    plain: String,
}

impl LinkRegex {
    fn new(ignore: &Ignore) -> Result<Self, Error> {
        let pattern = &ignore.target;
        let regex = Regex::new(pattern).map_err(|error| {
            Error::new(format!("the ignore `{pattern}` is no regular expression: {error}"))
        })?;
        let is_only_for_written = ignore.syntax == IgnoreSyntax::RegexAsWritten;
        Ok(Self { regex, is_only_for_written, plain: pattern.replace('\\', "") })
    }

    /// A search that passes the engine's limit of steps finds nothing, so the link is still checked.
    fn is_found_in(&self, text: &str) -> bool {
        !text.is_empty() && self.regex.is_match(text).unwrap_or(false)
    }
}

/// Gives each distinct pattern a number.
#[derive(Default)]
struct PatternNumbers<'a> {
    list: Vec<&'a str>,
    numbers: HashMap<&'a str, usize>,
}

impl<'a> PatternNumbers<'a> {
    fn number(&mut self, pattern: &'a str) -> usize {
        *self.numbers.entry(pattern).or_insert_with(|| {
            self.list.push(pattern);
            self.list.len() - 1
        })
    }
}

/// `name` with and without a slash at its end.
fn spellings(name: String) -> [String; 2] {
    [name.strip_suffix('/').map_or_else(|| format!("{name}/"), str::to_owned), name]
}

impl Ignores {
    pub(crate) fn new(list: &[Ignore]) -> Result<Self, Error> {
        let mut targets = PatternNumbers::default();
        let mut pages = PatternNumbers::default();
        for ignore in list.iter().filter(|ignore| ignore.syntax == IgnoreSyntax::Glob) {
            targets.number(&ignore.target);
        }
        let mut regexes = Vec::new();
        let mut by_globs: HashMap<_, Vec<_>> = HashMap::default();
        for (number, ignore) in list.iter().enumerate() {
            let target = if ignore.syntax == IgnoreSyntax::Glob {
                targets.number(&ignore.target)
            } else {
                regexes.push(LinkRegex::new(ignore)?);
                targets.list.len() + regexes.len() - 1
            };
            let listed = ignore.pages.iter().flatten().map(|glob| Some(pages.number(glob)));
            for page in listed.chain(ignore.pages.is_none().then_some(None)) {
                by_globs.entry((target, page)).or_default().push(number);
            }
        }
        Ok(Self {
            list: list.to_vec(),
            patterns: targets.list.iter().map(|&pattern| pattern.to_owned()).collect(),
            targets: Globs::new(targets.list)?,
            regexes,
            pages: Globs::of_paths(pages.list)?,
            by_globs,
            used: list.iter().map(|_| AtomicBool::new(false)).collect(),
        })
    }

    pub(super) fn has_globs(&self) -> bool {
        !self.targets.is_empty()
    }

    pub(super) fn has_regexes(&self) -> bool {
        !self.regexes.is_empty()
    }

    /// The `target` globs that match, by any name that a user would give the target.
    pub(super) fn matching(&self, base_url: &BaseUrl, target: &Target, href: &str) -> Box<[usize]> {
        if !self.has_globs() {
            return Box::default();
        }
        let label = target.label().unwrap_or_else(|| href.to_owned());
        let mut names = Vec::new();
        let mut found = Vec::new();
        if let Target::Own(path) = target {
            names.push(encode_path(path));
            if let Some(path) = base_url.site_path(path).map(readable) {
                let encoded = encode_path(path.as_bytes());
                names.extend([
                    path[1..].to_owned(),
                    encoded[1..].to_owned(),
                    path.to_string(),
                    encoded,
                ]);
            }
            // `https://*` means other sites. Only a glob that names this one reaches it by its URL.
            if let Some((origin, host)) = base_url.origin().zip(base_url.host()) {
                for url in spellings(origin + &label) {
                    found.extend(
                        self.targets
                            .matching(&url)
                            .filter(|&glob| self.patterns[glob].contains(host)),
                    );
                }
            }
        } else {
            names.push(href.to_owned());
        }
        names.push(label);
        names.sort_unstable();
        names.dedup();
        names
            .into_iter()
            .flat_map(spellings)
            .for_each(|name| found.extend(self.targets.matching(&name)));
        found.sort_unstable();
        found.dedup();
        found.into()
    }

    /// The patterns that need the whole link, with its fragment: the regular expressions, and the
    /// globs that name an anchor on another site. No result is cached, so this is asked only for
    /// links that are not known to work.
    pub(super) fn matching_whole_link(
        &self,
        base_url: &BaseUrl,
        target: &Target,
        href: &str,
    ) -> Vec<usize> {
        let Href { query, fragment, .. } = Href::split(href);
        let mut found = Vec::new();
        let mut resolved = target.label().unwrap_or_default();
        let mut own_url = None;
        if let Target::Own(path) = target {
            resolved.push_str(query);
            own_url = base_url
                .origin()
                .map(|origin| [&origin, &encode_path(path), query, fragment].concat());
        }
        resolved.push_str(fragment);
        if matches!(target, Target::Web(_)) && !fragment.is_empty() {
            found.extend(self.targets.matching(&resolved).chain(self.targets.matching(href)));
        }
        for (regex, number) in self.regexes.iter().zip(self.patterns.len()..) {
            // As with a glob, `^https://` means other sites.
            let names_own_host = base_url.host().is_some_and(|host| regex.plain.contains(host));
            let is_in_resolved = !regex.is_only_for_written
                && (regex.is_found_in(&resolved)
                    || names_own_host
                        && own_url.as_ref().is_some_and(|url| regex.is_found_in(url)));
            if is_in_resolved || regex.is_found_in(href) {
                found.push(number);
            }
        }
        found
    }

    /// The `pages` globs that match a file.
    pub(super) fn on_page(&self, label: &str) -> Vec<usize> {
        self.pages.matching_file(label)
    }

    /// Whether an ignore covers the link as a whole, or else its finding under `rule`.
    pub(super) fn covers(
        &self,
        target_globs: &[usize],
        page_globs: &[usize],
        rule: Option<Rule>,
    ) -> bool {
        let pages = page_globs.iter().copied().map(Some).chain([None]);
        let pairs =
            target_globs.iter().flat_map(|&target| pages.clone().map(move |page| (target, page)));
        let mut covers = false;
        for &number in pairs.filter_map(|pair| self.by_globs.get(&pair)).flatten() {
            if !self.used[number].load(Relaxed) {
                self.used[number].store(true, Relaxed);
            }
            let rules = &self.list[number].rules;
            covers |= rules.is_empty() || rule.is_some_and(|rule| rules.contains(&rule));
        }
        covers
    }

    /// Whether the link in the file `label` is skipped under every rule, so that a crawl need not ask for it.
    #[cfg(feature = "external")]
    pub(crate) fn skips(
        &self,
        base_url: &BaseUrl,
        target: &Target,
        href: &str,
        label: &str,
    ) -> bool {
        if self.list.is_empty() {
            return false;
        }
        let mut patterns = self.matching_whole_link(base_url, target, href);
        patterns.extend(self.matching(base_url, target, Href::split(href).path));
        self.covers(&patterns, &self.on_page(label), None)
    }

    pub(super) fn notices(&self) -> impl Iterator<Item = Notice> {
        let unused = self.list.iter().zip(&self.used).filter(|(_, used)| !used.load(Relaxed));
        // The others are tried only on links that are not known to work.
        let unused = unused.filter(|(ignore, _)| {
            ignore.syntax == IgnoreSyntax::Glob
                && !(ignore.target.contains("://") && ignore.target.contains('#'))
        });
        unused.map(|(ignore, _)| match &ignore.pages {
            Some(globs) if ignore.target == "**" && !globs.is_empty() => {
                Notice::UnusedIgnoreOfPages { globs: globs.clone() }
            }
            _ => Notice::UnusedIgnore { target: ignore.target.clone() },
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn covers(ignore: Ignore, path: &str, page: &str, rule: Option<Rule>) -> bool {
        let ignores = Ignores::new(&[ignore]).unwrap();
        let base_url = BaseUrl::parse("https://own.example/v/").unwrap();
        ignores.covers(
            &ignores.matching(&base_url, &Target::Own(path.into()), ""),
            &ignores.on_page(page),
            rule,
        )
    }

    #[test]
    fn an_own_link_is_matched_by_its_path_or_by_a_url_with_the_own_host() {
        let matches =
            |glob: &str| covers(Ignore::everywhere(glob.into()), "/v/api/a b/", "x.html", None);
        for glob in [
            "/v/api/*",
            "/api/*",
            "api/a b",
            "api/a%20b/",
            "https://own.example/v/api/*",
            "*own.example*",
        ] {
            assert!(matches(glob), "{glob}");
        }
        for glob in ["https://*", "http*", "*example*", "https://*/api/*", "/api"] {
            assert!(!matches(glob), "{glob}");
        }
    }

    #[test]
    fn a_regex_is_searched_in_the_link_as_written_and_as_resolved() {
        use IgnoreSyntax::{Regex, RegexAsWritten};
        let base_url = BaseUrl::parse("https://own.example/v/").unwrap();
        let target = Target::Own(b"/v/api/a.zip".into());
        for (pattern, syntax, expected) in [
            (r"^\.\./a\.zip#b$", RegexAsWritten, true),
            (r"^/v/api/.*#b", Regex, true),
            (r"^https://own\.example/v/api", Regex, true),
            (r"^(?!http).*(?<!\.md)$", RegexAsWritten, true),
            (r"^/", RegexAsWritten, false),
            (r"^https?://", Regex, false),
        ] {
            let ignores =
                Ignores::new(&[Ignore { syntax, ..Ignore::everywhere(pattern.into()) }]).unwrap();
            let found = ignores.matching_whole_link(&base_url, &target, "../a.zip#b");
            assert_eq!(ignores.covers(&found, &[], None), expected, "{pattern}");
        }
    }

    #[test]
    fn pages_and_rules_narrow_an_ignore() {
        let scoped = |pages: &[&str]| Ignore {
            target: "**".into(),
            syntax: IgnoreSyntax::Glob,
            rules: vec![Rule::Backslash],
            pages: Some(pages.iter().map(|&page| page.into()).collect()),
        };
        assert!(covers(scoped(&["old"]), "/v/a", "old/x.html", Some(Rule::Backslash)));
        assert!(!covers(scoped(&["old"]), "/v/a", "new/x.html", Some(Rule::Backslash)));
        assert!(!covers(scoped(&["old"]), "/v/a", "old/x.html", None));
        assert!(!covers(scoped(&[]), "/v/a", "old/x.html", Some(Rule::Backslash)));
    }
}
