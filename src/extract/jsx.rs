//! The tags of JSX, MDX, Astro, Svelte and Vue, whose attributes may be expressions in braces.

use std::ops::Range;

use super::spans::span_of;

/// The pairs of braces in a text, by where they open.
pub(crate) struct BracePairs(Vec<Range<usize>>);

impl BracePairs {
    /// Counts only the braces in `parts`, which are slices of `text`, in order.
    pub(crate) fn in_parts<'a>(text: &'a str, parts: impl IntoIterator<Item = &'a str>) -> Self {
        let mut pairs = Vec::new();
        let mut open = Vec::new();
        for part in parts {
            for (at, brace) in part.match_indices(['{', '}']) {
                let at = span_of(text, part).start + at;
                match brace {
                    "{" => open.push(at),
                    _ => pairs.extend(open.pop().map(|start| start..at + 1)),
                }
            }
        }
        pairs.sort_unstable_by_key(|pair| pair.start);
        Self(pairs)
    }

    /// The offset after the brace that closes the one at `start`.
    pub(crate) fn end(&self, start: usize) -> Option<usize> {
        let index = self.0.binary_search_by_key(&start, |pair| pair.start).ok()?;
        Some(self.0[index].end)
    }

    /// Splits `rest`, a slice of `text`, after the pair that it begins with.
    fn split<'a>(&self, text: &str, rest: &'a str) -> Option<(&'a str, &'a str)> {
        let start = span_of(text, rest).start;
        rest.split_at_checked(self.end(start)? - start)
    }
}

/// A start or end tag.
pub(crate) struct JsxTag<'a> {
    pub span: Range<usize>,
    pub name: &'a str,
    pub attributes: Vec<JsxAttribute<'a>>,
}

/// An attribute that has a value.
pub(crate) struct JsxAttribute<'a> {
    /// With any mark of Vue's, as in `:to`.
    pub name: &'a str,
    /// With its quotes or braces.
    pub value: &'a str,
}

impl<'a> JsxTag<'a> {
    /// The tag whose `<` is at `start`.
    pub(crate) fn at(text: &'a str, start: usize, braces: &BracePairs) -> Option<Self> {
        let rest = &text[start + 1..];
        let (name, mut rest) = split_name(rest.strip_prefix('/').unwrap_or(rest), "-_.");
        // `<https://a.example>` is an address.
        if !name.starts_with(char::is_alphabetic) || rest.starts_with([':', '@']) {
            return None;
        }
        let mut attributes = Vec::new();
        loop {
            rest = rest.trim_start();
            if let Some(after) = rest.strip_prefix('>').or(rest.strip_prefix("/>")) {
                return Some(Self { span: start..span_of(text, after).start, name, attributes });
            }
            if rest.starts_with('{') {
                rest = braces.split(text, rest)?.1;
                continue;
            }
            let (attribute, after) = split_name(rest, "-_:@#.|");
            if attribute.is_empty() {
                return None;
            }
            rest = after;
            if let Some(after) = after.trim_start().strip_prefix('=').map(str::trim_start) {
                let (value, after) = match after.chars().next()? {
                    quote @ ('"' | '\'') => after.split_at(after[1..].find(quote)? + 2),
                    '{' => braces.split(text, after)?,
                    _ => {
                        after.split_at(after.find(|c: char| c.is_whitespace() || "<>".contains(c))?)
                    }
                };
                attributes.push(JsxAttribute { name: attribute, value });
                rest = after;
            }
        }
    }

    /// Whether a program draws it, and not the browser.
    pub(crate) fn is_component(&self) -> bool {
        self.name.starts_with(char::is_uppercase)
            || self.name.contains(['.', '_'])
            || self.name == "router-link"
    }
}

impl<'a> JsxAttribute<'a> {
    /// The code between the braces, if the value has them.
    pub(crate) fn expression(&self) -> Option<&'a str> {
        Some(self.value.strip_prefix('{')?.strip_suffix('}')?.trim())
    }

    /// The string in `"text"` or `{"text"}`, with its quotes.
    pub(crate) fn quoted(&self) -> Option<&'a str> {
        let quoted = self.expression().unwrap_or(self.value);
        let quote = quoted.chars().next().filter(|c| matches!(c, '"' | '\''))?;
        let inner = quoted[1..].strip_suffix(quote)?;
        (!inner.contains([quote, '\n'])).then_some(quoted)
    }

    /// The tags in an expression such as `{[<a href="/b">B</a>]}`, apart from those in strings.
    pub(crate) fn nested_tags(&self, text: &'a str, braces: &BracePairs) -> Vec<JsxTag<'a>> {
        let mut tags = Vec::new();
        let Some(expression) = self.expression() else { return tags };
        let Range { start: mut at, end } = span_of(text, expression);
        while let Some(skipped) = text[at..end].find(['<', '"', '\'', '`']) {
            let start = at + skipped;
            let mark = &text[start..=start];
            at = start + 1;
            // An apostrophe in a word, as in `<b>it's</b>`, opens no string.
            let is_in_word = mark == "'" && text[..start].ends_with(char::is_alphanumeric);
            if mark == "<" {
                if let Some(tag) = JsxTag::at(&text[..end], start, braces) {
                    at = tag.span.end;
                    tags.push(tag);
                }
            } else if !is_in_word {
                at = text[at..end].find(mark).map_or(end, |length| at + length + 1);
            }
        }
        tags
    }
}

/// Splits off the letters, digits and `marks` at the start.
fn split_name<'a>(text: &'a str, marks: &str) -> (&'a str, &'a str) {
    let end = text.find(|c: char| !c.is_alphanumeric() && !marks.contains(c));
    text.split_at(end.unwrap_or(text.len()))
}
