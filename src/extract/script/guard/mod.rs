//! Makes a script safe to parse.
//!
//! The parser recurses and has no limit of its own, and a stack overflow ends the process. So the
//! script is first split into tokens, to work out how much stack the parser can need at most.
//!
//! Only the parser can know for sure whether a `/` divides or starts a regular expression. If it
//! read one differently, it might see brackets where we saw a string. So it gets a copy without
//! either: `%` for each division and `0` for each regular expression. A wrong guess of ours then
//! makes a syntax error, never a crash.

mod copy;
mod nesting;

use std::borrow::Cow;

pub(in crate::extract) use self::copy::Cuts;
use self::copy::ScriptCopier;
use self::nesting::{Bracket, Nesting};
use super::{DATA_FROM_BYTES, LONGEST_ADDRESS, ScriptError};

/// The tree of a script can take a hundred times its size.
pub(super) const LARGEST_BYTES: usize = 16 << 20;

pub(super) struct GuardedScript<'a> {
    pub code: Cow<'a, str>,
    pub cuts: Cuts,
    pub stack_bytes: usize,
}

/// What the last token was, as far as it decides the meaning of the next.
#[derive(Clone, Copy, PartialEq, Eq)]
enum LastToken {
    /// The end of a value, so a `/` divides and a `(` calls.
    Value,
    /// A `.`, so a word is a property's name.
    Dot,
    /// `if`, `for`, `while` or `with`.
    Control,
    /// `async`, which is a value unless an arrow function follows.
    Async,
    /// Anything after which a value may start.
    Operator,
}

pub(super) fn prepare(source: &str) -> Result<GuardedScript<'_>, ScriptError> {
    if source.len() > LARGEST_BYTES {
        let cause = format!("the script is larger than the limit of {} MiB", LARGEST_BYTES >> 20);
        return Err(ScriptError { offset: 0, cause });
    }
    let mut lexer = ScriptLexer {
        source,
        copier: ScriptCopier::new(source),
        nesting: Nesting::default(),
        last: LastToken::Operator,
        // A large script is no config, so the numbers in its lists are of no interest.
        skips_numbers: source.len() > DATA_FROM_BYTES,
    };
    let mut at = if source.starts_with("#!") { line_end(source, 0) } else { 0 };
    while at < source.len() {
        at = lexer.token(at).map_err(|cause| ScriptError { offset: at, cause })?;
    }
    let stack_bytes = lexer.nesting.finish().map_err(|cause| ScriptError { offset: 0, cause })?;
    let (code, cuts) = lexer.copier.finish();
    Ok(GuardedScript { code, cuts, stack_bytes })
}

struct ScriptLexer<'a> {
    source: &'a str,
    copier: ScriptCopier<'a>,
    nesting: Nesting,
    last: LastToken,
    skips_numbers: bool,
}

impl ScriptLexer<'_> {
    /// Reads the token, space or comment at `at`, and returns where it ends.
    #[inline(always)]
    fn token(&mut self, at: usize) -> Result<usize, String> {
        let source = self.source;
        let bytes = self.source.as_bytes();
        let follows_value =
            matches!(self.last, LastToken::Value | LastToken::Dot | LastToken::Async);
        let (end, last) = match bytes[at..] {
            [] | [0..=b' ', ..] => return Ok(at + 1),
            [b'/', b'/', ..] => return Ok(line_end(source, at)),
            [b'/', b'*', ..] => return Ok(block_comment_end(bytes, at)),
            [b'<', b'!', b'-', b'-', ..] => return Ok(self.html_comment(at)),
            [b'-', b'-', b'>', ..] if starts_line(source, at) => return Ok(self.html_comment(at)),
            [b'/', ..] if follows_value => {
                (self.copier.replace(at..at + 1, "%"), LastToken::Operator)
            }
            [b'/', ..] => {
                let end = regex_end(bytes, at).ok_or("not valid JavaScript: unexpected `/`")?;
                (self.copier.replace(at..end, " 0"), LastToken::Value)
            }
            [quote @ (b'"' | b'\''), ..] => (self.string(at + 1, quote), LastToken::Value),
            [b'`', ..] => self.template(at + 1)?,
            [open @ (b'(' | b'[' | b'{'), ..] => {
                self.nesting.open(match (open, self.last) {
                    (b'(', LastToken::Control) => Bracket::Condition,
                    (b'(', LastToken::Operator | LastToken::Async) => Bracket::Group,
                    (b'(', _) => Bracket::Call,
                    _ => Bracket::List,
                })?;
                (at + 1, LastToken::Operator)
            }
            [close @ (b')' | b']' | b'}'), ..] => match self.nesting.close() {
                Bracket::Substitution => self.template(at + 1)?,
                Bracket::Condition => (at + 1, LastToken::Operator),
                // Nobody divides an object or a function, so `} /` starts a statement.
                _ => (at + 1, if close == b'}' { LastToken::Operator } else { LastToken::Value }),
            },
            [b',', ..] if self.skips_numbers && self.nesting.is_in_list() => {
                self.nesting.separator();
                (self.numbers(at + 1), LastToken::Operator)
            }
            [b',' | b';', ..] => {
                self.nesting.separator();
                (at + 1, LastToken::Operator)
            }
            [b'.', b'.', b'.', ..] => {
                self.nesting.parameter_mark();
                (at + 3, LastToken::Operator)
            }
            [b'.', ..] => (at + 1, LastToken::Dot),
            [b'=', b'=' | b'>', ..] => (at + 2, LastToken::Operator),
            [b'=', ..] => {
                self.nesting.parameter_mark();
                (at + 1, LastToken::Operator)
            }
            // `x-->0` counts down. With `++` the parser cannot take it for a comment.
            [b'-', b'-', b'>', ..] => (self.copier.replace(at..at + 2, "++"), self.last),
            [b'+', b'+', ..] | [b'-', b'-', ..] => (at + 2, self.last),
            [0x80..=0xff, ..] => {
                let end = source.ceil_char_boundary(at + 1);
                if source[at..end].starts_with(is_space) {
                    return Ok(end);
                }
                (end, LastToken::Dot)
            }
            [first, ..] if is_in_word(first) => {
                let end = at + bytes[at..].iter().take_while(|&&byte| is_in_word(byte)).count();
                (end, self.word(&bytes[at..end]))
            }
            _ => (at + 1, LastToken::Operator),
        };
        self.nesting.token();
        self.last = last;
        Ok(end)
    }

    fn word(&mut self, word: &[u8]) -> LastToken {
        if word == b"else" {
            self.nesting.continue_statement();
        }
        match word {
            _ if self.last == LastToken::Dot => LastToken::Value,
            b"if" | b"for" | b"while" | b"with" => LastToken::Control,
            b"await" if self.last == LastToken::Control => LastToken::Control,
            b"async" => LastToken::Async,
            // Minifiers also use `of` as a variable's name.
            b"of" if self.last == LastToken::Value => LastToken::Operator,
            b"await" | b"case" | b"default" | b"delete" | b"do" | b"else" | b"extends" | b"in"
            | b"instanceof" | b"new" | b"return" | b"throw" | b"typeof" | b"void" | b"yield" => {
                LastToken::Operator
            }
            _ => LastToken::Value,
        }
    }

    fn string(&mut self, start: usize, quote: u8) -> usize {
        let bytes = self.source.as_bytes();
        let mut quotes = memchr::memchr_iter(quote, &bytes[start..]).map(|at| start + at);
        let Some(end) = quotes.find(|&at| !is_escaped(bytes, at)) else { return bytes.len() };
        // The parser would decode a search index of many megabytes, for nothing.
        if end - start > LONGEST_ADDRESS {
            self.copier.replace(start..end, "");
        }
        end + 1
    }

    /// Blanks the numbers at `start` that a comma follows, and returns where they end. A search index
    /// has a million of them, and each would be a node of the tree.
    fn numbers(&mut self, start: usize) -> usize {
        let rest = &self.source.as_bytes()[start..];
        let run = rest.iter().take_while(|byte| matches!(byte, b'0'..=b'9' | b',' | b' ')).count();
        match rest[..run].iter().rposition(|&byte| byte == b',') {
            Some(comma) => self.copier.replace(start..start + comma + 1, ""),
            None => start,
        }
    }

    /// Reads a template's text, up to its end or its next `${`.
    fn template(&mut self, start: usize) -> Result<(usize, LastToken), String> {
        let bytes = self.source.as_bytes();
        let stops = memchr::memchr2_iter(b'`', b'$', &bytes[start..]).map(|at| start + at);
        for at in stops.filter(|&at| !is_escaped(bytes, at)) {
            match bytes[at..] {
                [b'`', ..] => return Ok((at + 1, LastToken::Value)),
                [b'$', b'{', ..] => {
                    self.nesting.open(Bracket::Substitution)?;
                    return Ok((at + 2, LastToken::Operator));
                }
                _ => {}
            }
        }
        Ok((bytes.len(), LastToken::Value))
    }

    /// `<!--` and `-->` start a comment in a classic script, as old pages rely on.
    fn html_comment(&mut self, at: usize) -> usize {
        self.copier.replace(at..line_end(self.source, at), "")
    }
}

fn is_in_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | b'#' | b'\\')
}

fn is_space(c: char) -> bool {
    c.is_whitespace() || c == '\u{feff}'
}

fn is_line_break(c: char) -> bool {
    matches!(c, '\n' | '\r' | '\u{2028}' | '\u{2029}')
}

fn is_escaped(bytes: &[u8], at: usize) -> bool {
    bytes[..at].iter().rev().take_while(|&&byte| byte == b'\\').count() % 2 == 1
}

fn starts_line(source: &str, at: usize) -> bool {
    let before = source[..at].trim_end_matches([' ', '\t']);
    before.is_empty() || before.ends_with(is_line_break)
}

fn line_end(source: &str, from: usize) -> usize {
    // U+2028 and U+2029 start with this byte.
    let candidates = memchr::memchr3_iter(b'\n', b'\r', 0xe2, &source.as_bytes()[from..]);
    let end = candidates.map(|at| from + at).find(|&at| source[at..].starts_with(is_line_break));
    end.unwrap_or(source.len())
}

fn block_comment_end(bytes: &[u8], start: usize) -> usize {
    let text = &bytes[start + 2..];
    let end = memchr::memchr_iter(b'/', text).find(|&at| text[..at].ends_with(b"*"));
    end.map_or(bytes.len(), |at| start + 2 + at + 1)
}

/// After the flags of the regular expression at `start`. `None` if its line ends first.
fn regex_end(bytes: &[u8], start: usize) -> Option<usize> {
    let mut at = start + 1;
    let mut in_class = false;
    loop {
        match *bytes.get(at)? {
            b'\n' | b'\r' => return None,
            b'\\' => at += 1,
            b'[' => in_class = true,
            b']' => in_class = false,
            b'/' if !in_class => break,
            _ => {}
        }
        at += 1;
    }
    Some(at + 1 + bytes[at + 1..].iter().take_while(|byte| byte.is_ascii_lowercase()).count())
}
