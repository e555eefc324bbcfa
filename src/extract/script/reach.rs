//! Whether a browser gets to the code under a test such as `typeof process === "object"`.

use oxc_ast::ast::{BinaryExpression, BinaryOperator, Expression, LogicalOperator, UnaryOperator};

use super::bindings::{Bindings, KnownValue};
use super::shapes::{last_name, member, text};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Reachability {
    /// Nothing says that a browser skips the code.
    Normal,
    /// The code is for another runtime, or its failure is expected.
    Doubtful,
    Never,
}

/// The reach of the code on each side of a test.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Branches {
    pub then: Reachability,
    pub otherwise: Reachability,
}

impl Branches {
    const ORDINARY: Self = Self { then: Reachability::Normal, otherwise: Reachability::Normal };
    const TRUE_ELSEWHERE: Self =
        Self { then: Reachability::Doubtful, otherwise: Reachability::Normal };
    const TRUE_IN_BROWSERS: Self = Self::TRUE_ELSEWHERE.swapped();
    const UNCLEAR: Self = Self { then: Reachability::Doubtful, otherwise: Reachability::Doubtful };
    const FALSE: Self = Self { then: Reachability::Never, otherwise: Reachability::Normal };

    const fn swapped(self) -> Self {
        Self { then: self.otherwise, otherwise: self.then }
    }

    pub(super) fn swapped_if(self, swap: bool) -> Self {
        if swap { self.swapped() } else { self }
    }

    fn and(self, other: Self) -> Self {
        Self { then: self.then.max(other.then), otherwise: self.otherwise.min(other.otherwise) }
    }

    fn join(self, operator: LogicalOperator, right: Self) -> Self {
        match operator {
            LogicalOperator::And => self.and(right),
            _ => self.swapped().and(right.swapped()).swapped(),
        }
    }
}

/// Deeper parts of a test are not looked at, which keeps a long `a && b && …` linear.
const TEST_DEPTH: u8 = 12;

pub(super) fn branches(test: &Expression<'_>, bindings: &Bindings<'_>) -> Branches {
    evaluate(test, bindings, TEST_DEPTH)
}

fn evaluate(test: &Expression<'_>, bindings: &Bindings<'_>, depth: u8) -> Branches {
    let Some(depth) = depth.checked_sub(1) else { return Branches::ORDINARY };
    let part = |part| evaluate(part, bindings, depth);
    match test {
        Expression::BooleanLiteral(literal) => Branches::FALSE.swapped_if(literal.value),
        Expression::NumericLiteral(literal) => Branches::FALSE.swapped_if(literal.value != 0.0),
        Expression::UnaryExpression(not) if not.operator == UnaryOperator::LogicalNot => {
            part(&not.argument).swapped()
        }
        Expression::LogicalExpression(logical) => {
            part(&logical.left).join(logical.operator, part(&logical.right))
        }
        Expression::SequenceExpression(sequence) => {
            sequence.expressions.last().map_or(Branches::ORDINARY, part)
        }
        Expression::BinaryExpression(binary) => comparison(binary),
        Expression::CallExpression(call) => part(&call.callee),
        Expression::Identifier(identifier) => match bindings.get(&identifier.name) {
            Some(KnownValue::Test(branches)) => branches,
            None if is_foreign(test) => Branches::TRUE_ELSEWHERE,
            _ => flag(&identifier.name),
        },
        _ if is_foreign(test) => Branches::TRUE_ELSEWHERE,
        _ => last_name(test).map_or(Branches::ORDINARY, flag),
    }
}

fn comparison(binary: &BinaryExpression<'_>) -> Branches {
    use BinaryOperator::{Equality, GreaterThan, Inequality, StrictEquality, StrictInequality};
    let sides = [(&binary.left, &binary.right), (&binary.right, &binary.left)];
    for (side, other) in sides {
        let (Expression::UnaryExpression(unary), true) = (side, other.is_string_literal()) else {
            continue;
        };
        let when_defined = match last_name(&unary.argument) {
            _ if unary.operator != UnaryOperator::Typeof => continue,
            _ if is_foreign(&unary.argument) => Branches::TRUE_ELSEWHERE,
            Some("window" | "document" | "self" | "navigator") => Branches::TRUE_IN_BROWSERS,
            _ => continue,
        };
        let names_undefined = text(other) == Some("undefined");
        return when_defined.swapped_if(match binary.operator {
            Equality | StrictEquality => names_undefined,
            Inequality | StrictInequality => !names_undefined,
            // Minifiers write `typeof x > "u"` for "is undefined", and `<` for the opposite.
            operator => operator == GreaterThan,
        });
    }
    let is_about_runtime = sides.iter().any(|(side, _)| is_foreign(side));
    if is_about_runtime { Branches::UNCLEAR } else { Branches::ORDINARY }
}

/// For `a.b?.c`: `c`, `b` and `a`.
fn names<'a>(expression: &Expression<'a>) -> impl Iterator<Item = &'a str> {
    let parts = std::iter::successors(Some(expression), |part| Some(member(part)?.object()));
    parts.take(TEST_DEPTH.into()).filter_map(last_name)
}

/// Whether this is a global of another runtime or a part of one, as `process.versions.node` is.
fn is_foreign(expression: &Expression<'_>) -> bool {
    names(expression).filter(|name| !is_global_object(name)).last().is_some_and(is_foreign_global)
}

fn is_foreign_global(name: &str) -> bool {
    matches!(name, "process" | "Deno" | "Bun" | "require" | "module" | "__dirname" | "__filename")
}

/// A name such as `isNodeJS`, `ENVIRONMENT_IS_NODE`, `import.meta.env.SSR` or `inBrowser`.
fn flag(name: &str) -> Branches {
    let ends_with = |endings: &[&str]| {
        let letters = || name.bytes().rev().filter(|&byte| byte != b'_');
        endings.iter().any(|ending| {
            letters()
                .take(ending.len())
                .map(|byte| byte.to_ascii_lowercase())
                .eq(ending.bytes().rev())
        })
    };
    if ends_with(&["isnode", "nodejs", "isdeno", "isbun", "iselectron", "isserver", "ssr"]) {
        Branches::TRUE_ELSEWHERE
    } else if ends_with(&["isbrowser", "inbrowser"]) {
        Branches::TRUE_IN_BROWSERS
    } else {
        Branches::ORDINARY
    }
}

fn is_global_object(name: &&str) -> bool {
    matches!(*name, "globalThis" | "window" | "self")
}
