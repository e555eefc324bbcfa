//! A rule's destination, with its placeholders.

use super::pattern::{Pattern, decoded, leading_name};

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
pub(crate) type Parameters = Vec<(String, String)>;

/// A path or URL to be filled in with what a pattern captured.
pub(crate) struct DestinationTemplate(Vec<Part>);

impl DestinationTemplate {
    /// With `modifiers`, `:name*` is one placeholder. Also gives the first name that nothing binds.
    pub(crate) fn parse(
        text: &str,
        pattern: &Pattern,
        parameters: &Parameters,
        (modifiers, drops_unbound): (bool, bool),
    ) -> (Self, Option<String>) {
        let mut parts = Vec::new();
        let mut unbound = None;
        let mut rest = text;
        while let Some(at) = rest.find([':', '$']) {
            // In `_redirects` a name ends where the source's does: `:post-id`, or `:a` in `:a_x`.
            let of_query = parameters.iter().filter_map(|(_, value)| value.strip_prefix(':'));
            let known = pattern
                .capture_names()
                .chain(of_query)
                .filter(|name| rest[at + 1..].starts_with(name));
            let known =
                known.max_by_key(|name| name.len()).filter(|_| !modifiers && !drops_unbound);
            let name = known.unwrap_or_else(|| leading_name(&rest[at + 1..]));
            let (placeholder, mut after) = rest[at..].split_at(1 + name.len());
            let is_number = known.is_none() && name.starts_with(|c: char| c.is_ascii_digit());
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

    pub(crate) fn is_fixed(&self) -> bool {
        self.0.iter().all(|part| matches!(part, Part::Text(_)))
    }

    pub(crate) fn fill(&self, captures: &[String], query: &Parameters) -> String {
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
