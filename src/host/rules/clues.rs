//! The fixed text that a pattern cannot match without.
//!
//! `^/(.*)/x-7$` needs `/` at the start and `/x-7` at the end. Looking for such clues is cheap, and
//! rules out nearly all of a site's rules before a regular expression runs.

use fancy_regex::{Assertion, Expr};

/// Stand for the two ends of a text.
const START: char = '\u{2}';
const END: char = '\u{3}';
/// A choice that would make more alternatives than this gives no clue.
const MOST_ALTERNATIVES: usize = 64;

/// Alternatives. A text that matches has all the clues of at least one.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Clues(pub(super) Vec<Vec<String>>);

/// A text as clues are looked for in it: in lower case, and with its ends marked.
pub(super) fn marked(text: &str) -> String {
    let mut marked = String::with_capacity(text.len() + 2);
    marked.push(START);
    if text.is_ascii() {
        marked += text;
        marked.make_ascii_lowercase();
    } else {
        marked.extend(text.chars().flat_map(char::to_lowercase));
    }
    marked.push(END);
    marked
}

impl Clues {
    /// Any text may match.
    pub(crate) fn none() -> Self {
        Self(vec![Vec::new()])
    }

    /// Only this very text matches, in some letter case.
    pub(crate) fn of_text(text: &str) -> Self {
        Self(vec![vec![marked(text)]])
    }

    pub(crate) fn of_regex(source: &str) -> Self {
        let Ok(tree) = Expr::parse_tree(source) else { return Self::none() };
        let mut alternatives = vec![Alternative::default()];
        read(&tree.expr, &mut alternatives);
        alternatives.iter_mut().for_each(Alternative::end_clue);
        Self(alternatives.into_iter().map(|alternative| alternative.clues).collect())
    }

    /// The clues of two patterns that must both match.
    pub(crate) fn and(self, other: Self) -> Self {
        if self.0.len() * other.0.len() > MOST_ALTERNATIVES {
            return self;
        }
        let joined = self.0.iter().flat_map(|a| other.0.iter().map(move |b| [&a[..], b].concat()));
        Self(joined.collect())
    }

    pub(crate) fn are_in(&self, text: &str) -> bool {
        let text = marked(text);
        self.0.iter().any(|clues| clues.iter().all(|clue| text.contains(clue)))
    }
}

#[derive(Clone, Default)]
struct Alternative {
    clues: Vec<String>,
    /// The fixed text since the last wildcard.
    unfinished: String,
}

impl Alternative {
    fn end_clue(&mut self) {
        let clue = std::mem::take(&mut self.unfinished);
        if !clue.trim_matches([START, END]).is_empty() || clue.len() > 1 {
            self.clues.push(clue);
        }
    }

    fn mark(&mut self, end: char) {
        if !self.unfinished.ends_with(end) {
            self.unfinished.push(end);
        }
    }
}

fn read(expr: &Expr, alternatives: &mut Vec<Alternative>) {
    match expr {
        Expr::Literal { val, .. } => {
            alternatives
                .iter_mut()
                .for_each(|it| it.unfinished.extend(val.chars().flat_map(char::to_lowercase)));
        }
        Expr::Assertion(Assertion::StartText) => {
            alternatives.iter_mut().for_each(|it| it.mark(START))
        }
        Expr::Assertion(Assertion::EndText) => alternatives.iter_mut().for_each(|it| it.mark(END)),
        Expr::Empty => {}
        Expr::Group(inner) => read(inner, alternatives),
        Expr::Concat(parts) => parts.iter().for_each(|part| read(part, alternatives)),
        Expr::Repeat { child, lo: 1.., .. } => {
            read(child, alternatives);
            alternatives.iter_mut().for_each(Alternative::end_clue);
        }
        Expr::Alt(choices) => read_choices(choices, alternatives),
        _ => alternatives.iter_mut().for_each(Alternative::end_clue),
    }
}

fn read_choices(choices: &[Expr], alternatives: &mut Vec<Alternative>) {
    let mut all = Vec::new();
    for choice in choices {
        let mut with_choice = alternatives.clone();
        read(choice, &mut with_choice);
        all.append(&mut with_choice);
        if all.len() > MOST_ALTERNATIVES {
            return alternatives.iter_mut().for_each(Alternative::end_clue);
        }
    }
    *alternatives = all;
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shown(source: &str) -> Vec<String> {
        let show = |clues: &Vec<String>| clues.join(" ").replace(START, "^").replace(END, "$");
        Clues::of_regex(source).0.iter().map(show).collect()
    }

    #[test]
    fn wildcards_part_the_clues() {
        assert_eq!(shown(r"^/(.*)/X-7\.html$"), ["^/ /x-7.html$"]);
        assert_eq!(shown(r"^(?:^/ab?c+d$)$"), ["^/a c d$"]);
        assert_eq!(shown(r"^.*$"), [""]);
    }

    #[test]
    fn each_choice_is_an_alternative() {
        assert_eq!(shown("^/(a|bc)/.*"), ["^/a/", "^/bc/"]);
        assert_eq!(shown(&format!("x{}y", "(a|b)".repeat(40))).len(), MOST_ALTERNATIVES);
    }

    #[test]
    fn a_text_that_matches_has_the_clues() {
        let parts = ["a", "B", "/", ".*", "(a|b/)", "(?:ab)+", "b?", "(?!a)", "[ab]", "(|^a)", "$"];
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..300 {
            let source: String = (0..4).map(|_| parts[random.usize(..parts.len())]).collect();
            let regex = fancy_regex::Regex::new(&source).unwrap();
            let clues = Clues::of_regex(&source);
            for _ in 0..50 {
                let text: String = (0..random.usize(..7))
                    .map(|_| ['a', 'b', 'B', '/'][random.usize(..4)])
                    .collect();
                assert!(!regex.is_match(&text).unwrap() || clues.are_in(&text), "{source} {text}");
            }
        }
    }
}
