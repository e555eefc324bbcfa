//! YAML, with its anchors, aliases and merge keys resolved.

use std::ops::Range;

use foldhash::HashMap;
use saphyr_parser::{Event, Parser, ScalarStyle, Tag};

use super::SyntaxError;
use super::node::{ConfigNode, ConfigTable, ConfigText, Quoting};
use crate::model::limits::YAML_DEPTH;

/// Each alias can double a document, so what aliases copy is bounded.
const MAX_COPIED_BYTES: usize = 128 << 20;
const NODE_BYTES: usize = size_of::<ConfigNode>();

/// Reads the first document in `part` of the file.
pub(super) fn parse(file: &str, part: Range<usize>) -> Result<ConfigNode, SyntaxError> {
    let mut offsets = CharacterOffsets { file, characters: 0, byte: part.start };
    let mut builder = TreeBuilder::default();
    for step in Parser::new_from_str(&file[part]) {
        let (event, marks) = step.map_err(|error| SyntaxError {
            offset: offsets.byte_of(error.marker().index()),
            cause: error.info().to_owned(),
        })?;
        if event == Event::DocumentEnd {
            break;
        }
        let start = offsets.byte_of(marks.start.index());
        let end = offsets.byte_of(marks.end.index()).max(start);
        builder
            .step(event, file, start..end)
            .map_err(|cause| SyntaxError { offset: start, cause })?;
    }
    Ok(builder.root)
}

/// Turns the parser's counts of characters into offsets in the file, by walking from the last one.
struct CharacterOffsets<'a> {
    file: &'a str,
    characters: usize,
    byte: usize,
}

impl CharacterOffsets<'_> {
    fn byte_of(&mut self, characters: usize) -> usize {
        while self.characters < characters && self.byte < self.file.len() {
            self.byte = self.file.ceil_char_boundary(self.byte + 1);
            self.characters += 1;
        }
        while self.characters > characters {
            self.byte = self.file.floor_char_boundary(self.byte - 1);
            self.characters -= 1;
        }
        self.byte
    }
}

/// A finished node, with the measures that the limits apply to.
#[derive(Clone)]
struct Subtree {
    node: ConfigNode,
    /// A scalar as it is written, for use as a key: `404:` and `on:` are names.
    as_key: Option<ConfigText>,
    bytes: usize,
    depth: usize,
}

/// A list or a mapping whose end has not been reached. In a mapping, keys and values take turns.
struct OpenCollection {
    children: Vec<Subtree>,
    anchor: usize,
    tag: Option<String>,
}

#[derive(Default)]
struct TreeBuilder {
    root: ConfigNode,
    open: Vec<OpenCollection>,
    anchors: HashMap<usize, Subtree>,
    copied_bytes: usize,
}

impl TreeBuilder {
    fn step(&mut self, event: Event<'_>, file: &str, span: Range<usize>) -> Result<(), String> {
        match event {
            Event::SequenceStart(anchor, tag) | Event::MappingStart(anchor, tag) => {
                self.check_depth(1)?;
                let tag = tag.as_deref().and_then(custom_tag);
                self.open.push(OpenCollection { children: Vec::new(), anchor, tag });
                Ok(())
            }
            Event::SequenceEnd => self.close(list),
            Event::MappingEnd => self.close(mapping),
            Event::Scalar(value, style, anchor, tag) => {
                let text = scalar_text(file, span, &value, style);
                let is_string = style != ScalarStyle::Plain
                    || tag.as_ref().is_some_and(|tag| tag.suffix == "str");
                let typed = if is_string { None } else { typed_scalar(&value) };
                let node = typed.unwrap_or_else(|| ConfigNode::Text(text.clone()));
                let node = with_tag(node, tag.as_deref().and_then(custom_tag));
                let bytes = NODE_BYTES + value.len();
                self.add(Subtree { node, as_key: Some(text), bytes, depth: 0 }, anchor)
            }
            Event::Alias(anchor) => {
                let copy = self.anchors.get(&anchor).ok_or("an alias is inside its own anchor")?;
                let copy = copy.clone();
                self.check_depth(copy.depth)?;
                self.count_copy(&copy)?;
                self.add(copy, 0)
            }
            _ => Ok(()),
        }
    }

    fn close(&mut self, build: fn(Vec<Subtree>) -> ConfigNode) -> Result<(), String> {
        let Some(OpenCollection { children, anchor, tag }) = self.open.pop() else { return Ok(()) };
        let bytes = NODE_BYTES + children.iter().map(|child| child.bytes).sum::<usize>();
        let depth = 1 + children.iter().map(|child| child.depth).max().unwrap_or(0);
        let node = with_tag(build(children), tag);
        self.add(Subtree { node, as_key: None, bytes, depth }, anchor)
    }

    /// The parser numbers anchors from 1.
    fn add(&mut self, subtree: Subtree, anchor: usize) -> Result<(), String> {
        if anchor > 0 {
            self.count_copy(&subtree)?;
            self.anchors.insert(anchor, subtree.clone());
        }
        match self.open.last_mut() {
            Some(parent) => parent.children.push(subtree),
            None => self.root = subtree.node,
        }
        Ok(())
    }

    fn check_depth(&self, added: usize) -> Result<(), String> {
        if self.open.len() + added > YAML_DEPTH {
            return Err(format!("nested deeper than the limit of {YAML_DEPTH}"));
        }
        Ok(())
    }

    fn count_copy(&mut self, copy: &Subtree) -> Result<(), String> {
        self.copied_bytes += copy.bytes;
        if self.copied_bytes > MAX_COPIED_BYTES {
            return Err(format!("aliases expand past the limit of {} MiB", MAX_COPIED_BYTES >> 20));
        }
        Ok(())
    }
}

fn list(children: Vec<Subtree>) -> ConfigNode {
    ConfigNode::List(children.into_iter().map(|child| child.node).collect())
}

/// The mapping's own keys win over those that `<<` merges in. Among those, the first source wins.
fn mapping(children: Vec<Subtree>) -> ConfigNode {
    let mut own = ConfigTable::default();
    let mut sources = Vec::new();
    let mut children = children.into_iter();
    while let (Some(key), Some(value)) = (children.next(), children.next()) {
        let Some(key) = key.as_key else { continue };
        match value.node {
            ConfigNode::List(items) if is_merge_key(&key) => sources.extend(items),
            source if is_merge_key(&key) => sources.push(source),
            value => own.insert(key, value),
        }
    }
    if sources.is_empty() {
        return ConfigNode::Table(own);
    }
    let mut merged = ConfigTable::default();
    for source in sources.into_iter().rev() {
        if let ConfigNode::Table(source) = source {
            merged.overlay(source);
        }
    }
    merged.overlay(own);
    ConfigNode::Table(merged)
}

fn is_merge_key(key: &ConfigText) -> bool {
    key.value == "<<" && key.is_bare()
}

/// The name of a tag, unless it only states one of YAML's own types.
fn custom_tag(tag: &Tag) -> Option<String> {
    const STANDARD: [&str; 8] = ["", "str", "int", "float", "bool", "null", "seq", "map"];
    (!STANDARD.contains(&tag.suffix.as_str())).then(|| tag.suffix.clone())
}

fn with_tag(node: ConfigNode, tag: Option<String>) -> ConfigNode {
    match tag {
        Some(tag) => ConfigNode::Tagged(tag, Box::new(node)),
        None => node,
    }
}

/// What an unquoted value is, unless it is text. `no` stays text, since it is also Norwegian.
fn typed_scalar(value: &str) -> Option<ConfigNode> {
    match value {
        "" | "~" | "null" | "Null" | "NULL" => Some(ConfigNode::Null),
        "true" | "True" | "TRUE" => Some(ConfigNode::Flag(true)),
        "false" | "False" | "FALSE" => Some(ConfigNode::Flag(false)),
        _ => match value.parse::<i64>() {
            Ok(integer) => Some(ConfigNode::Number(integer.into())),
            Err(_) => value.parse().ok().filter(|n: &f64| n.is_finite()).map(ConfigNode::float),
        },
    }
}

/// The parser's span begins at any `&anchor` or `!tag`, and may run on over a comment.
fn scalar_text(file: &str, span: Range<usize>, value: &str, style: ScalarStyle) -> ConfigText {
    let mut written = &file[span.clone()];
    while written.starts_with(['&', '!']) {
        written = written.trim_start_matches(|c: char| !c.is_whitespace()).trim_start();
    }
    let start = span.end - written.len();
    let (quoting, inside) = match style {
        ScalarStyle::Plain => (Quoting::Bare, Some(0..written.trim_end().len())),
        ScalarStyle::SingleQuoted => (Quoting::Single, inside_quotes(written, b'\'')),
        ScalarStyle::DoubleQuoted => (Quoting::Double, inside_quotes(written, b'"')),
        ScalarStyle::Literal | ScalarStyle::Folded => (Quoting::Block, Some(0..written.len())),
    };
    match inside {
        Some(inside) => {
            ConfigText::written(value, start + inside.start..start + inside.end, quoting)
        }
        None => ConfigText::derived(value),
    }
}

/// The contents of the string that `written` begins with.
fn inside_quotes(written: &str, quote: u8) -> Option<Range<usize>> {
    let bytes = written.as_bytes();
    if bytes.first() != Some(&quote) {
        return None;
    }
    let mut at = 1;
    loop {
        match (quote, bytes.get(at..)?) {
            (b'"', [b'\\', ..]) | (b'\'', [b'\'', b'\'', ..]) => at += 2,
            (_, [byte, ..]) if *byte == quote => return Some(1..at),
            _ => at += 1,
        }
    }
}
