//! `Redirect` and its kin, as mod_alias applies them.

use std::sync::OnceLock;

use super::regex::Regex;
use super::rewrite_rule::{MALFORMED, status};
use super::visit::{ApacheRequest, Effect, Redirection, RuleReach, SiteAddress};
use crate::host::rules::clues::Clues;
use crate::host::rules::file::{Skipped, dropped, unevaluated};
use crate::host::rules::index::RuleIndex;
use crate::host::rules::pattern::decoded;
use crate::model::encode_path;
use crate::resolve::{Href, scheme};

enum AliasSource {
    /// A path, and all that is below it.
    Prefix(String),
    Regex(Regex),
}

pub(super) struct Alias {
    number: usize,
    source: AliasSource,
    status: u16,
    /// Empty unless the status is one of a redirect.
    target: String,
    /// It stands in a section such as `<If>`.
    pub is_conditional: bool,
}

impl Alias {
    /// `name` is the directive's, in lower case.
    pub(super) fn parse(number: usize, name: &str, arguments: &[&str]) -> Result<Self, Skipped> {
        let given = arguments.first().and_then(|word| status(word));
        let status = given.unwrap_or(302);
        let (source, target) = match (&arguments[usize::from(given.is_some())..], status) {
            (&[source, target], 300..400) => (source, target),
            ([_], 300..400) if name == "redirect" => return unevaluated("it names no path"),
            (&[source], 400..) => (source, ""),
            _ => return dropped(MALFORMED),
        };
        let is_regex = name == "redirectmatch";
        let may_be_url = is_regex && target.starts_with('$');
        if !(target.is_empty() || target.starts_with('/') || scheme(target).is_some() || may_be_url)
        {
            return dropped("its target must start with `/` or be a URL");
        }
        let source = match is_regex {
            true => AliasSource::Regex(Regex::new(source, false)?),
            false if source.starts_with('/') => AliasSource::Prefix(source.to_owned()),
            false => return dropped("its source must start with `/`, or it never matches"),
        };
        Ok(Self { number, source, status, target: target.to_owned(), is_conditional: false })
    }

    pub(super) fn has_fixed_target(&self) -> bool {
        !self.target.is_empty()
            && (matches!(self.source, AliasSource::Prefix(_)) || !self.target.contains('$'))
    }

    /// Whether its source looks like a folder, so that only what is below the target need exist.
    pub(super) fn moves_folder(&self) -> bool {
        matches!(&self.source, AliasSource::Prefix(path) if path.rsplit('/').next().is_some_and(|name| !name.contains('.')))
    }

    fn clues(&self) -> Clues {
        match &self.source {
            AliasSource::Prefix(path) if path.ends_with('/') => {
                Clues::of_regex(&format!("^{}", fancy_regex::escape(path)))
            }
            AliasSource::Prefix(path) => {
                Clues::of_regex(&format!("^{}(?:/|$)", fancy_regex::escape(path)))
            }
            AliasSource::Regex(regex) => regex.clues.clone(),
        }
    }

    /// The target as a URL has it.
    fn target_for(&self, uri: &str) -> Option<String> {
        match &self.source {
            AliasSource::Prefix(path) => {
                let rest = uri.strip_prefix(path)?;
                let ends_at_name = rest.is_empty() || rest.starts_with('/') || path.ends_with('/');
                ends_at_name.then(|| [&self.target, &*encoded(rest)].concat())
            }
            AliasSource::Regex(regex) => {
                let groups = regex.groups(uri)?;
                let mut pieces = self.target.split('$');
                let first = pieces.next().unwrap_or_default().to_owned();
                Some(pieces.fold(first, |text, piece| {
                    match piece.chars().next().and_then(|it| it.to_digit(10)) {
                        Some(number) => {
                            text + &encoded(groups.get(number as usize).map_or("", |it| it))
                                + &piece[1..]
                        }
                        None => text + "$" + piece,
                    }
                }))
            }
        }
    }

    pub(super) fn apply(&self, address: &SiteAddress, request: &ApacheRequest) -> Option<Effect> {
        let target = self.target_for(&request.uri)?;
        if self.target.is_empty() {
            return Some(Effect::Refuse(self.status));
        }
        let Href { origin, path, query, fragment } = Href::split(&target);
        let to = [origin, &decoded(path)].concat();
        let leaves = address.own_path(&to).is_none();
        let root = format!("{}/", address.prefix);
        let hides_faults = match &self.source {
            AliasSource::Prefix(path) => leaves && root.starts_with(path),
            AliasSource::Regex(regex) => {
                (leaves || self.has_fixed_target()) && regex.matches_every_path(&root)
            }
        };
        Some(Effect::Redirect(Redirection {
            to,
            query: query.strip_prefix('?').unwrap_or(&request.query).to_owned(),
            has_fragment: !fragment.is_empty(),
            rule: Some(self.number),
            reach: if hides_faults { RuleReach::WholeSite } else { RuleReach::Narrow },
        }))
    }

    pub(super) fn as_path(&self) -> String {
        match &self.source {
            AliasSource::Prefix(path) => path.clone(),
            AliasSource::Regex(regex) => regex.as_path(),
        }
    }
}

#[derive(Default)]
pub(super) struct Aliases {
    pub list: Vec<Alias>,
    index: OnceLock<RuleIndex>,
}

impl Aliases {
    /// Those that may match a URL path in some letter case, in order.
    pub(super) fn candidates(&self, uri: &str) -> impl Iterator<Item = &Alias> + use<'_> {
        let numbers = (!self.list.is_empty()).then(|| {
            let index =
                self.index.get_or_init(|| RuleIndex::new(self.list.iter().map(Alias::clues)));
            index.candidates([uri])
        });
        numbers.into_iter().flatten().map(|number| &self.list[number])
    }
}

fn encoded(text: &str) -> String {
    encode_path(text.as_bytes())
}
