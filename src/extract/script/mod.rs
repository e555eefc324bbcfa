//! JavaScript. oxc parses it, and nothing is run.

mod bindings;
pub(super) mod cache;
mod data;
mod guard;
mod reach;
mod references;
mod shapes;
#[cfg(test)]
mod tests;

use std::cell::RefCell;

use oxc_allocator::Allocator;
use oxc_parser::{ParseOptions, Parser};
use oxc_span::SourceType;

pub(super) use self::guard::Cuts;
use self::guard::GuardedScript;
use super::link::{Excerpt, Extracted, Link};
use crate::model::place::at_line;

/// A longer string is data, not an address.
const LONGEST_ADDRESS: usize = 2048;
/// A script of this size may well be data, such as a search index.
const DATA_FROM_BYTES: usize = 128 << 10;
/// What a script may take of the calling thread's stack. A deeper one gets a thread of its own.
const SHARED_STACK_BYTES: usize = 512 << 10;
/// A thread keeps this much memory from one script for the next.
const KEPT_BYTES: usize = 4 << 20;

/// What a script refers to, in the order in which it is written.
#[derive(Debug, Default)]
pub(super) struct ScriptReferences {
    pub links: Vec<Link<'static>>,
    pub hints: Vec<Link<'static>>,
}

/// Why a script was not read, and where in it.
#[derive(Debug)]
pub(super) struct ScriptError {
    pub offset: usize,
    pub cause: String,
}

pub(super) fn parse(source: &str) -> Result<Extracted<'_>, String> {
    let outcome = cache::references(source);
    let found =
        (*outcome).as_ref().map_err(|unread| at_line(source, unread.offset, &unread.cause))?;
    let file = Excerpt::plain(source, 0..source.len());
    let placed = |links: &[Link<'_>]| links.iter().map(|link| file.nested(link)).collect();
    Ok(Extracted {
        links: placed(&found.links),
        hints: placed(&found.hints),
        ..Extracted::default()
    })
}

fn read(source: &str) -> Result<ScriptReferences, ScriptError> {
    if (DATA_FROM_BYTES..=guard::LARGEST_BYTES).contains(&source.len())
        && let Some(found) = data::read(source)
    {
        return Ok(found);
    }
    read_as_code(source)
}

fn read_as_code(source: &str) -> Result<ScriptReferences, ScriptError> {
    thread_local!(static ALLOCATOR: RefCell<Allocator> = RefCell::default());
    let guarded = guard::prepare(source)?;
    ALLOCATOR.with_borrow_mut(|allocator| {
        let found = with_stack(guarded.stack_bytes, || parse_in(allocator, &guarded, source));
        if allocator.capacity() > KEPT_BYTES {
            *allocator = Allocator::new();
        }
        found
    })
}

/// For other users of the parser: calls `parse` with a copy of the script that is safe to parse,
/// on a stack that is large enough. In the copy a regular expression is `0`, a division is `%`, and
/// a very long string is cut out. `Cuts` gives the way back to the script's own offsets.
/// `None` if the script is past a limit.
pub(super) fn with_guarded_script<T: Send>(
    source: &str,
    parse: impl FnOnce(&str, &Cuts) -> T + Send,
) -> Option<T> {
    let guarded = guard::prepare(source).ok()?;
    with_stack(guarded.stack_bytes, || Ok(parse(&guarded.code, &guarded.cuts))).ok()
}

fn with_stack<T: Send>(
    bytes: usize,
    work: impl FnOnce() -> Result<T, ScriptError> + Send,
) -> Result<T, ScriptError> {
    if bytes <= SHARED_STACK_BYTES {
        return work();
    }
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(bytes + SHARED_STACK_BYTES);
        let running = thread.spawn_scoped(scope, work).map_err(|error| ScriptError {
            offset: 0,
            cause: format!("there is no memory to parse the script: {error}"),
        })?;
        running.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

fn parse_in(
    allocator: &mut Allocator,
    GuardedScript { code, cuts, .. }: &GuardedScript<'_>,
    source: &str,
) -> Result<ScriptReferences, ScriptError> {
    let options = ParseOptions {
        // An event handler is the body of a function.
        allow_return_outside_function: true,
        preserve_parens: false,
        enable_ident_hashes: false,
        ..ParseOptions::default()
    };
    let mut parse_as = |kind| {
        allocator.reset();
        let parsed = Parser::new(allocator, code, kind).with_options(options).parse();
        match parsed.diagnostics.first() {
            None => Ok(references::find(&parsed.program, source, cuts)),
            Some(error) => Err(ScriptError {
                offset: error
                    .labels
                    .first()
                    .map_or(0, |label| cuts.offset_in_source(label.offset() as usize)),
                cause: format!("not valid JavaScript: {}", error.message),
            }),
        }
    };
    // A module that neither imports nor exports looks like a classic script, until it awaits.
    parse_as(SourceType::unambiguous())
        .or_else(|unread| parse_as(SourceType::mjs()).or(Err(unread)))
}
