//! Redirect and rewrite rules, indexed so that a look-up does not grow with their number.

use foldhash::HashMap;

use super::pattern::{Pattern, Step, decoded, leading_name};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Action {
    Redirect,
    Rewrite,
    /// Answers with this error status.
    Refuse(u16),
}

impl Action {
    pub(super) fn of_status(status: u16) -> Self {
        match status {
            ..300 => Self::Rewrite,
            300..400 => Self::Redirect,
            _ => Self::Refuse(status),
        }
    }
}

enum Part {
    Text(String),
    /// A repeated capture takes the slash before it along when it is empty.
    Capture {
        index: usize,
        repeated: bool,
    },
    Parameter(String),
}

/// A query parameter that a rule demands: any value for `:name`, else that very value.
pub(super) type Parameters = Vec<(String, String)>;

/// A path or URL to be filled in with what a pattern captured.
pub(super) struct Template(Vec<Part>);

impl Template {
    /// With `modifiers`, `:name*` is one placeholder. Also gives the first name that nothing binds.
    pub(super) fn parse(
        text: &str,
        pattern: &Pattern,
        parameters: &Parameters,
        (modifiers, drops_unbound): (bool, bool),
    ) -> (Self, Option<String>) {
        let (mut parts, mut unbound, mut rest) = (Vec::new(), None, text);
        while let Some(at) = rest.find([':', '$']) {
            let name = leading_name(&rest[at + 1..]);
            let (placeholder, mut after) = rest[at..].split_at(1 + name.len());
            let is_number = name.starts_with(|c: char| c.is_ascii_digit());
            let may_bind =
                !name.is_empty() && if is_number { modifiers } else { rest[at..].starts_with(':') };
            let parameter = parameters.iter().find(|(_, value)| value == placeholder);
            parts.push(Part::Text(decoded(&rest[..at])));
            parts.push(match (pattern.capture_named(name).filter(|_| may_bind), parameter) {
                (Some(index), _) => {
                    let repeated = modifiers && after.starts_with(['*', '+']);
                    after = &after[repeated as usize..];
                    Part::Capture { index, repeated }
                }
                (None, Some((key, _))) => Part::Parameter(key.clone()),
                (None, None) => {
                    let is_unbound = may_bind && !is_number;
                    unbound = unbound.or(is_unbound.then(|| placeholder.to_owned()));
                    Part::Text(
                        if is_unbound && drops_unbound { "" } else { placeholder }.to_owned(),
                    )
                }
            });
            rest = after;
        }
        parts.push(Part::Text(decoded(rest)));
        (Self(parts), unbound)
    }

    pub(super) fn is_fixed(&self) -> bool {
        self.0.iter().all(|part| matches!(part, Part::Text(_)))
    }

    fn fill(&self, captures: &[String], query: &Parameters) -> String {
        let mut text = String::new();
        for part in &self.0 {
            match part {
                Part::Text(fixed) => text += fixed,
                Part::Capture { index, repeated } => {
                    let captured = captures.get(*index).map_or("", String::as_str);
                    if *repeated && captured.is_empty() && text.len() > 1 && text.ends_with('/') {
                        text.pop();
                    }
                    text += captured;
                }
                Part::Parameter(key) => {
                    text.extend(query.iter().find(|pair| pair.0 == *key).map(|pair| &*pair.1));
                }
            }
        }
        text
    }
}

pub(super) struct Rule {
    pub pattern: Pattern,
    pub parameters: Parameters,
    pub action: Action,
    /// It applies even where there is a file.
    pub forced: bool,
    /// It answers every path with one page or another server, and so would hide every fault.
    pub fallback: bool,
    /// A site path, or if not `local` a URL or the name of a function.
    pub destination: Template,
    pub local: bool,
    /// The destination's own query, with its `?`.
    pub query: Option<Template>,
    pub replaces_fragment: bool,
}

/// A rule that matches a request, and where it leads that.
pub(super) struct Match<'a> {
    pub number: usize,
    pub rule: &'a Rule,
    pub to: String,
    /// Unless the request's own is passed on.
    pub query: Option<String>,
}

impl Rule {
    fn apply(&self, number: usize, path: &str, query: &str) -> Option<Match<'_>> {
        let mut given = Parameters::new();
        if !self.parameters.is_empty() {
            let pairs = url::form_urlencoded::parse(query.trim_start_matches('?').as_bytes());
            given.extend(pairs.into_owned());
            let is_met = |(key, wanted): &(String, String)| {
                given
                    .iter()
                    .any(|pair| pair.0 == *key && (wanted.starts_with(':') || pair.1 == *wanted))
            };
            if given.len() != self.parameters.len() || !self.parameters.iter().all(is_met) {
                return None;
            }
        }
        let captures = self.pattern.matches(path)?;
        let own_query = self.query.as_ref().map(|query| query.fill(&captures, &given));
        let query = own_query.or((!given.is_empty()).then(String::new));
        Some(Match { number, rule: self, to: self.destination.fill(&captures, &given), query })
    }
}

/// A tree of path segments. It narrows the rules down, and their patterns decide.
#[derive(Default)]
struct Node {
    named: HashMap<String, usize>,
    any: Option<usize>,
    ending_here: Vec<usize>,
    going_on: Vec<usize>,
    /// Rules whose next segment only begins with fixed text, by that text.
    beginning: HashMap<String, Vec<usize>>,
    longest_beginning: usize,
}

#[derive(Default)]
pub(super) struct Rules {
    rules: Vec<Rule>,
    nodes: Vec<Node>,
    any_forced: bool,
}

impl Rules {
    pub(super) fn push(&mut self, rule: Rule) {
        if self.nodes.is_empty() {
            self.nodes.push(Node::default());
        }
        let mut at = 0;
        for step in &rule.pattern.steps {
            let fresh = self.nodes.len();
            at = match step {
                Step::Name(name) => *self.nodes[at].named.entry(name.clone()).or_insert(fresh),
                Step::Any => *self.nodes[at].any.get_or_insert(fresh),
            };
            if at == fresh {
                self.nodes.push(Node::default());
            }
        }
        let node = &mut self.nodes[at];
        let list = match rule.pattern.rest.as_deref() {
            None => &mut node.ending_here,
            Some("") => &mut node.going_on,
            Some(beginning) => {
                node.longest_beginning = node.longest_beginning.max(beginning.len());
                node.beginning.entry(beginning.to_owned()).or_default()
            }
        };
        list.push(self.rules.len());
        self.any_forced |= rule.forced;
        self.rules.push(rule);
    }

    pub(super) fn can_apply(&self, file_exists: bool) -> bool {
        if file_exists { self.any_forced } else { !self.rules.is_empty() }
    }

    /// The numbers of the rules that may match, in order.
    fn candidates(&self, path: &str) -> Vec<usize> {
        let lowercase = path.to_lowercase();
        let mut candidates = Vec::new();
        let mut reached: Vec<_> = self.nodes.first().into_iter().collect();
        for segment in lowercase.split('/').filter(|segment| !segment.is_empty()) {
            for node in &reached {
                let beginnings = (1..=node.longest_beginning)
                    .filter_map(|end| node.beginning.get(segment.get(..end)?));
                candidates.extend(beginnings.flatten().chain(&node.going_on));
            }
            let next = reached.iter().flat_map(|node| [node.named.get(segment), node.any.as_ref()]);
            reached = next.flatten().map(|&at| &self.nodes[at]).collect();
        }
        candidates
            .extend(reached.iter().flat_map(|node| node.going_on.iter().chain(&node.ending_here)));
        candidates.sort_unstable();
        candidates
    }

    /// The rules that match, in order.
    pub(super) fn matches(&self, path: &str, query: &str) -> impl Iterator<Item = Match<'_>> {
        self.candidates(path)
            .into_iter()
            .filter_map(move |number| self.rules[number].apply(number, path, query))
    }

    /// The fixed paths of rules that are `path` in some letter case.
    pub(super) fn paths_like(&self, path: &str) -> impl Iterator<Item = &str> {
        let candidates = self.candidates(path).into_iter();
        candidates.filter_map(|number| self.rules[number].pattern.literal.as_deref())
    }
}
