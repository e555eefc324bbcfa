//! `RewriteRule` and `RewriteCond`, as they are written.

use super::regex::Regex;
use super::text::{Piece, Text, Variable};
use crate::host::rules::clues::Clues;
use crate::host::rules::file::{Skipped, dropped, unevaluated};

pub(super) const MALFORMED: &str = "it is malformed";

pub(super) enum Test {
    Regex(Regex),
    Equals(String),
    IsFile,
    IsFolder,
    IsSymlink,
    /// One that linkproof cannot make.
    Unknown,
}

pub(super) struct Condition {
    pub subject: Text,
    pub test: Test,
    pub negated: bool,
    pub ignores_case: bool,
    /// It or the next one must hold.
    pub or_next: bool,
}

#[derive(Default)]
pub(super) struct Flags {
    /// `R`, `F` or `G`.
    pub status: Option<u16>,
    pub last: bool,
    /// No rule applies to the request that this one makes.
    pub end: bool,
    pub proxy: bool,
    pub chained: bool,
    pub skip: usize,
    pub ignores_case: bool,
    pub appends_query: bool,
    pub drops_query: bool,
    pub drops_path_info: bool,
    pub no_escape: bool,
    pub not_in_subrequests: bool,
    pub environment: Vec<(String, Text)>,
}

pub(super) struct RewriteRule {
    /// Tells the rules of a site apart.
    pub number: usize,
    pub pattern: Regex,
    pub negated: bool,
    pub conditions: Vec<Condition>,
    /// `None` for `-`.
    pub target: Option<Text>,
    pub flags: Flags,
    /// It matches nearly every path, and no condition narrows it down to some.
    pub is_catch_all: bool,
}

/// The name, in lower case, and the value of each flag in `[A,B=c]`.
fn flags<'a>(word: Option<&&'a str>) -> Result<Vec<(String, &'a str)>, Skipped> {
    let Some(word) = word else { return Ok(Vec::new()) };
    let Some(list) = word.strip_prefix('[').and_then(|it| it.strip_suffix(']')) else {
        return dropped(MALFORMED);
    };
    let pairs = list.split(',').map(|flag| flag.split_once('=').unwrap_or((flag, "")));
    Ok(pairs.map(|(name, value)| (name.trim().to_ascii_lowercase(), value)).collect())
}

/// `names` are the flag's short name and its long one.
fn has_flag(flags: &[(String, &str)], names: [&str; 2]) -> bool {
    flags.iter().any(|(name, _)| names.contains(&&**name))
}

fn without_negation(pattern: &str) -> (bool, &str) {
    pattern.strip_prefix('!').map_or((false, pattern), |rest| (true, rest))
}

/// The status that `Redirect` and the flag `R` have a word or a number for.
pub(super) fn status(word: &str) -> Option<u16> {
    let words = [("permanent", 301), ("temp", 302), ("seeother", 303), ("gone", 410)];
    let named = words.iter().find(|(name, _)| name.eq_ignore_ascii_case(word));
    named.map(|&(_, status)| status).or_else(|| word.parse().ok())
}

impl Condition {
    pub(super) fn parse(arguments: &[&str]) -> Result<Self, Skipped> {
        let &[subject, pattern, ref rest @ ..] = arguments else { return dropped(MALFORMED) };
        let flags = flags(rest.first())?;
        let ignores_case = has_flag(&flags, ["nc", "nocase"]);
        let (negated, pattern) = without_negation(pattern);
        let compares = ["<", ">", "-eq", "-ne", "-lt", "-le", "-gt", "-ge"];
        let test = match pattern {
            _ if subject.eq_ignore_ascii_case("expr") => Test::Unknown,
            // A path on the server's own disk.
            "-f" | "-F" | "-s" | "-d" if subject.starts_with('/') => Test::Unknown,
            "-f" | "-F" | "-s" => Test::IsFile,
            "-d" => Test::IsFolder,
            "-l" | "-L" | "-h" => Test::IsSymlink,
            "-U" | "-x" => Test::Unknown,
            "=\"\"" => Test::Equals(String::new()),
            _ if let Some(text) = pattern.strip_prefix('=') => Test::Equals(text.to_owned()),
            _ if compares.iter().any(|start| pattern.starts_with(start)) => Test::Unknown,
            _ => Regex::new(pattern, ignores_case).map_or(Test::Unknown, Test::Regex),
        };
        Ok(Self {
            subject: Text::parse(subject),
            test,
            negated,
            ignores_case,
            or_next: has_flag(&flags, ["or", "ornext"]),
        })
    }

    /// Stands for a section, such as `<If>`, that a rule is in.
    pub(super) fn unknown() -> Self {
        let subject = Text(Vec::new());
        let test = Test::Unknown;
        Self { subject, test, negated: false, ignores_case: false, or_next: false }
    }

    fn is_about_origin(&self) -> bool {
        self.subject.variables().any(|it| matches!(it, Variable::Host | Variable::Scheme(..)))
    }

    /// Whether only some of the paths that no file has can meet it.
    fn narrows(&self) -> bool {
        let is_open = matches!(&self.test, Test::Regex(regex) if regex.matches_every_path("/"));
        !self.negated
            && !is_open
            && self.subject.0.iter().any(|piece: &Piece| match piece {
                Piece::Variable(variable) => {
                    matches!(
                        variable,
                        Variable::Filename
                            | Variable::Uri
                            | Variable::Query
                            | Variable::RequestLine
                    )
                }
                Piece::RuleGroup(_) | Piece::ConditionGroup(_) => true,
                Piece::Fixed(_) => false,
            })
    }
}

impl Flags {
    fn parse(word: Option<&&str>) -> Result<Self, Skipped> {
        let mut all = Self::default();
        for (name, value) in flags(word)? {
            match &*name {
                "r" | "redirect" => all.status = all.status.or(status(value)).or(Some(302)),
                "f" | "forbidden" => all.status = Some(403),
                "g" | "gone" => all.status = Some(410),
                "l" | "last" | "pt" | "passthrough" => all.last = true,
                "end" => all.end = true,
                "p" | "proxy" => all.proxy = true,
                "c" | "chain" => all.chained = true,
                "s" | "skip" => all.skip = value.parse().unwrap_or(0),
                "nc" | "nocase" => all.ignores_case = true,
                "qsa" | "qsappend" => all.appends_query = true,
                "qsd" | "qsdiscard" => all.drops_query = true,
                "dpi" | "discardpath" => all.drops_path_info = true,
                "ne" | "noescape" => all.no_escape = true,
                "ns" | "nosubreq" => all.not_in_subrequests = true,
                "e" | "env" => {
                    let (name, value) = value.split_once(':').unwrap_or((value, ""));
                    all.environment.push((name.to_ascii_uppercase(), Text::parse(value)));
                }
                "n" | "next" => return unevaluated("it has the flag `N`"),
                _ => {}
            }
        }
        Ok(all)
    }
}

impl RewriteRule {
    pub(super) fn parse(
        number: usize,
        arguments: &[&str],
        conditions: Vec<Condition>,
    ) -> Result<Self, Skipped> {
        let &[pattern, target, ref rest @ ..] = arguments else { return dropped(MALFORMED) };
        let flags = Flags::parse(rest.first())?;
        let (negated, pattern) = without_negation(pattern);
        let pattern = Regex::new(pattern, flags.ignores_case)?;
        let is_catch_all = !conditions.iter().any(Condition::narrows)
            && (negated || pattern.matches_every_path(""));
        let target = (target != "-").then(|| Text::parse(target));
        Ok(Self { number, pattern, negated, conditions, target, flags, is_catch_all })
    }

    /// The usual rules for https and `www`, which a visitor of the site's own address has passed.
    pub(super) fn only_changes_origin(&self) -> bool {
        self.is_catch_all
            && self.conditions.iter().any(Condition::is_about_origin)
            && self
                .target
                .iter()
                .flat_map(|target| &target.0)
                .any(|piece: &Piece| matches!(piece, Piece::Fixed(text) if text.contains("://")))
    }

    /// Whether it can change what a request gets. Many rules only set a variable or a type.
    pub(super) fn has_effect(&self) -> bool {
        let Flags { status, last, end, chained, skip, .. } = self.flags;
        self.target.is_some() || status.is_some() || last || end || chained || skip > 0
    }

    pub(super) fn variables(&self) -> impl Iterator<Item = &Variable> {
        self.conditions.iter().map(|it| &it.subject).chain(&self.target).flat_map(Text::variables)
    }

    /// What the path, the whole URL path and the query must hold between them for it to apply.
    pub(super) fn clues(&self) -> Clues {
        // The engine must see a chained rule fail, to pass over the rest of its chain.
        if self.flags.chained {
            return Clues::none();
        }
        let mut clues = if self.negated { Clues::none() } else { self.pattern.clues.clone() };
        let has_choice = self.conditions.iter().any(|condition| condition.or_next);
        for condition in self.conditions.iter().filter(|it| !it.negated && !has_choice) {
            let [Piece::Variable(Variable::Uri | Variable::Query | Variable::RequestLine)] =
                condition.subject.0[..]
            else {
                continue;
            };
            match &condition.test {
                Test::Regex(regex) => clues = clues.and(regex.clues.clone()),
                Test::Equals(text) => clues = clues.and(Clues::of_text(text)),
                _ => {}
            }
        }
        clues
    }
}
