//! An upper bound on how deep the parser goes, from a script's tokens alone.
//!
//! Brackets nest, and so do chains such as `!!!a`, `a = a = a` and `a.b.c`. Each level takes at
//! least one token, and a chain ends at a comma or a semicolon.

use crate::model::wording::grouped;

/// The limit on depth, in tokens.
const DEEPEST: usize = 100_000;
/// A bracket takes as much stack as this many other tokens.
const BRACKET_TOKENS: usize = 10;
/// Several times what the costliest chain takes for each token.
const STACK_BYTES_PER_TOKEN: usize = if cfg!(debug_assertions) { 8 << 10 } else { 2 << 10 };
/// The limit on tokens that the parser reads again. It takes `(a = …)` for an arrow function's
/// parameters, and starts over when no arrow follows. Nested, that is quadratic.
const REREAD_TOKENS: usize = 10_000_000;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Bracket {
    /// `[` or `{`.
    #[default]
    List,
    Call,
    /// The `(` of `if`, `for`, `while` or `with`.
    Condition,
    /// A `(` where a value may start.
    Group,
    /// A group that starts as parameters could.
    MaybeParameters,
    /// `${` in a template.
    Substitution,
}

#[derive(Default)]
struct NestingLevel {
    bracket: Bracket,
    /// How many tokens of the script came before the bracket.
    opened_at: usize,
    /// Tokens since the last separator.
    chain: usize,
    longest_chain: usize,
    /// The greatest depth of the brackets inside.
    inner_depth: usize,
}

impl NestingLevel {
    fn depth(&self) -> usize {
        self.chain.max(self.longest_chain) + self.inner_depth
    }
}

#[derive(Default)]
pub(super) struct Nesting {
    level: NestingLevel,
    outer: Vec<NestingLevel>,
    tokens: usize,
    reread: usize,
}

impl Nesting {
    /// Counts any token, after the call for its kind if there is one.
    #[inline(always)]
    pub(super) fn token(&mut self) {
        self.tokens += 1;
        self.level.chain += 1;
    }

    pub(super) fn is_in_list(&self) -> bool {
        self.level.bracket == Bracket::List
    }

    pub(super) fn separator(&mut self) {
        self.parameter_mark();
        self.level.longest_chain = self.level.longest_chain.max(self.level.chain);
        self.level.chain = 0;
    }

    /// `else` goes on inside the `if` before it, although a semicolon may stand between them.
    pub(super) fn continue_statement(&mut self) {
        self.level.chain += std::mem::take(&mut self.level.longest_chain);
    }

    /// A token that, first or second in a group, makes it look like parameters.
    pub(super) fn parameter_mark(&mut self) {
        if self.level.bracket == Bracket::Group && self.tokens - self.level.opened_at <= 2 {
            self.level.bracket = Bracket::MaybeParameters;
        }
    }

    pub(super) fn open(&mut self, bracket: Bracket) -> Result<(), String> {
        if bracket == Bracket::List {
            self.parameter_mark();
        }
        let level = NestingLevel { bracket, opened_at: self.tokens, ..NestingLevel::default() };
        self.outer.push(std::mem::replace(&mut self.level, level));
        if self.outer.len() * BRACKET_TOKENS > DEEPEST { Err(too_deep()) } else { Ok(()) }
    }

    /// Returns the bracket that is closed. If it is not the right kind, the parser stops there.
    pub(super) fn close(&mut self) -> Bracket {
        let Some(outer) = self.outer.pop() else { return Bracket::List };
        let closed = std::mem::replace(&mut self.level, outer);
        self.level.inner_depth = self.level.inner_depth.max(closed.depth() + BRACKET_TOKENS);
        if closed.bracket == Bracket::MaybeParameters {
            self.reread = self.reread.saturating_add(self.tokens - closed.opened_at);
        }
        closed.bracket
    }

    /// The bytes of stack that are enough to parse the script and walk its tree.
    pub(super) fn finish(mut self) -> Result<usize, String> {
        while !self.outer.is_empty() {
            self.close();
        }
        match self.level.depth() {
            depth if depth > DEEPEST => Err(too_deep()),
            _ if self.reread > REREAD_TOKENS => {
                Err("nested parentheses take more work to parse than the limit allows".to_owned())
            }
            depth => Ok(depth * STACK_BYTES_PER_TOKEN),
        }
    }
}

fn too_deep() -> String {
    format!("the script is nested deeper than the limit of {} tokens", grouped(DEEPEST))
}
