//! Stands between html5ever's tokenizer and its tree builder, to add places and enforce limits.
//!
//! html5ever reports no byte offsets. So each attribute that may hold a link gets its span written
//! in front of its value, where it survives all that tree construction does to the element. The
//! span is set off by NUL, which the tokenizer never leaves in a value.

use std::cell::{Cell, RefCell};
use std::ops::Range;

use html5ever::buffer_queue::BufferQueue;
use html5ever::tendril::StrTendril;
use html5ever::tokenizer::{
    StartTag, Tag, Token, TokenSink, TokenSinkResult, Tokenizer, TokenizerOpts,
};
use html5ever::tree_builder::{Tracer, TreeBuilder, TreeBuilderOpts};
use html5ever::{QualName, TokenizerResult, local_name, ns};
use markup5ever_rcdom::Handle;

use super::attributes::AttributeSpans;
use super::collector::switch;
use super::metered_dom::MeteredDom;
use super::names::{Attribute, Element};
use super::tag;
use crate::extract::css;
use crate::model::limits;
use crate::model::wording::grouped;

/// Input is fed in pieces, so that a limit can stop the tokenizer.
const PIECE_BYTES: usize = 16 << 10;
const TAGS_PER_DEPTH_CHECK: usize = 256;
/// An attribute that we add. The capital keeps it apart from the page's, which are lowercased.
const TAG_NAME: &str = "Place";

pub(super) struct ParsedTree {
    pub root: Handle,
    /// The offset of each `linkproof-off` (false) and `linkproof-on` (true).
    pub switches: Vec<(usize, bool)>,
}

pub(super) fn build_tree(document: &str) -> Result<ParsedTree, String> {
    let input = BufferQueue::default();
    let options = TreeBuilderOpts { scripting_enabled: false, ..Default::default() };
    let relay = TokenRelay {
        document,
        input: &input,
        builder: TreeBuilder::new(MeteredDom::new(document.len()), options),
        fed: Cell::new(0),
        settled: Cell::new(0),
        tags: Cell::new(0),
        switches: RefCell::default(),
        refusal: RefCell::new(None),
    };
    let tokenizer =
        Tokenizer::new(relay, TokenizerOpts { discard_bom: false, ..Default::default() });
    let relay = &tokenizer.sink;
    let mut counted = None;
    while relay.fed.get() < document.len() && relay.refusal.borrow().is_none() {
        let start = relay.fed.replace(document.ceil_char_boundary(relay.fed.get() + PIECE_BYTES));
        input.push_back(StrTendril::from_slice(&document[start..relay.fed.get()]));
        while !matches!(tokenizer.feed(&input), TokenizerResult::Done) {}
        if relay.settled.get() <= start
            && counted.replace(relay.settled.get()) != Some(relay.settled.get())
        {
            relay.limit_attributes();
        }
    }
    tokenizer.end();
    let tree = ParsedTree { root: relay.builder.sink.document(), switches: relay.switches.take() };
    relay.refusal.take().map_or(Ok(tree), Err)
}

/// The span and the text of an attribute's value. The span is empty where none was added.
pub(super) fn split_place(value: &str) -> (Range<usize>, &str) {
    let placed = || {
        let mut fields = value.strip_prefix('\0')?.splitn(3, '\0');
        Some((fields.next()?.parse().ok()?..fields.next()?.parse().ok()?, fields.next()?))
    };
    placed().unwrap_or((0..0, value))
}

/// Where the element's tag has its name, if [`TokenRelay::add_places`] noted that.
pub(super) fn tag_name(attributes: &[html5ever::Attribute]) -> Option<usize> {
    let mark = attributes.iter().rfind(|attribute| &*attribute.name.local == TAG_NAME)?;
    Some(split_place(&mark.value).0.start)
}

fn with_place(span: &Range<usize>, value: &str) -> StrTendril {
    format!("\0{}\0{}\0{value}", span.start, span.end).into()
}

struct TokenRelay<'a> {
    document: &'a str,
    input: &'a BufferQueue,
    builder: TreeBuilder<Handle, MeteredDom>,
    fed: Cell<usize>,
    /// The next tag begins at the first `<` and letter from here.
    settled: Cell<usize>,
    tags: Cell<usize>,
    switches: RefCell<Vec<(usize, bool)>>,
    refusal: RefCell<Option<String>>,
}

impl TokenRelay<'_> {
    fn consumed(&self) -> usize {
        fn waiting(input: &BufferQueue) -> usize {
            let Some(front) = input.pop_front() else { return 0 };
            let bytes = front.len() + waiting(input);
            input.push_front(front);
            bytes
        }
        self.fed.get().saturating_sub(waiting(self.input))
    }

    fn next_tag_name(&self) -> Option<usize> {
        let rest = self.document.as_bytes().get(self.settled.get()..)?;
        let opens_tag = |at: &usize| rest.get(at + 1).is_some_and(u8::is_ascii_alphabetic);
        Some(self.settled.get() + memchr::memchr_iter(b'<', rest).find(opens_tag)? + 1)
    }

    /// The tokenizer compares each attribute of a tag with all before it.
    fn limit_attributes(&self) {
        let bytes = self.document.as_bytes();
        let mut attributes = 0;
        let openers = memchr::memchr_iter(b'<', &bytes[self.settled.get()..self.fed.get()]);
        for start in openers.take(2).map(|at| self.settled.get() + at + 1) {
            let name = start + (bytes.get(start) == Some(&b'/')) as usize;
            if bytes.get(name).is_some_and(u8::is_ascii_alphabetic) {
                tag::read_each(bytes, name, |_| attributes += 1);
                break;
            }
        }
        if attributes > limits::TAG_ATTRIBUTES {
            let limit = grouped(limits::TAG_ATTRIBUTES);
            self.refuse(format!("a tag has more than the limit of {limit} attributes"));
        }
    }

    fn limit_depth(&self) {
        struct Count(Cell<usize>);
        impl Tracer for Count {
            type Handle = Handle;
            fn trace_handle(&self, _: &Handle) {
                self.0.set(self.0.get() + 1);
            }
        }
        self.tags.set(self.tags.get() + 1);
        if self.tags.get().is_multiple_of(TAGS_PER_DEPTH_CHECK) {
            let open = Count(Cell::new(0));
            self.builder.trace_handles(&open);
            if open.0.get() > limits::OPEN_ELEMENTS {
                let limit = grouped(limits::OPEN_ELEMENTS);
                self.refuse(format!("elements are nested deeper than the limit of {limit}"));
            }
        }
    }

    fn refuse(&self, cause: String) {
        self.refusal.borrow_mut().get_or_insert(cause);
    }

    fn add_places(&self, tag: &mut Tag) {
        let mut spans = AttributeSpans::default();
        let read = |start| tag::read(self.document.as_bytes(), start, &mut spans);
        let Some(written) = self.next_tag_name().and_then(read) else { return };
        // html5ever reopens every unclosed `<font>` or `<b>` in each new paragraph, but at most three
        // that have equal attributes. Dropping the attributes that we do not need keeps that cheap.
        tag.attrs.retain_mut(|attribute| {
            let name = Attribute::from_lowercase(attribute.name.local.as_bytes());
            match name {
                Attribute::Other => {
                    let local = &attribute.name.local;
                    let leaves_svg = matches!(&**local, "color" | "face" | "size");
                    if leaves_svg {
                        attribute.value.clear();
                    }
                    leaves_svg || *local == local_name!("encoding")
                }
                Attribute::Style if !css::may_hold_url(&attribute.value) => {
                    attribute.value.clear();
                    true
                }
                Attribute::Type | Attribute::Id | Attribute::Name | Attribute::Ignore => true,
                _ => {
                    attribute.value =
                        with_place(&spans.get(name).unwrap_or(0..0), &attribute.value);
                    true
                }
            }
        });

        // Content, event handlers and lazy-loading attributes are read again from the document.
        let has_content = matches!(written.element, Element::Style | Element::Script);
        let has_anchor = spans.get(Attribute::Id).or(spans.get(Attribute::Name)).is_some();
        // The place also tells a copy that html5ever makes of an element from a second element.
        if has_content || has_anchor || spans.get(Attribute::ForScripts).is_some() {
            tag.attrs.push(html5ever::Attribute {
                name: QualName::new(None, ns!(), TAG_NAME.into()),
                value: with_place(&written.name, ""),
            });
        }
    }
}

impl TokenSink for TokenRelay<'_> {
    type Handle = Handle;

    fn process_token(&self, mut token: Token, line: u64) -> TokenSinkResult<Handle> {
        if self.builder.sink.is_exhausted() {
            self.refuse("misnested markup takes more work to repair than the limit allows".into());
        }
        if self.refusal.borrow().is_some() {
            return TokenSinkResult::Continue;
        }
        match &mut token {
            Token::ParseError(_) => return TokenSinkResult::Continue,
            // To end a run of text, the tokenizer may have read one character of what follows.
            Token::CharacterTokens(_) | Token::NullCharacterToken => {
                self.settled.set(self.consumed().saturating_sub(1));
            }
            Token::TagToken(tag) if tag.kind == StartTag => {
                self.add_places(tag);
                self.limit_depth();
                self.settled.set(self.consumed());
            }
            Token::CommentToken(text) => {
                let end = self.consumed();
                self.switches.borrow_mut().extend(switch(text).map(|is_on| (end, is_on)));
                self.settled.set(end);
            }
            _ => self.settled.set(self.consumed()),
        }
        self.builder.process_token(token, line)
    }

    fn end(&self) {
        self.builder.end();
    }

    fn adjusted_current_node_present_but_not_in_html_namespace(&self) -> bool {
        self.builder.adjusted_current_node_present_but_not_in_html_namespace()
    }
}
