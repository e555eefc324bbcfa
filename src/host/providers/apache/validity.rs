//! The lines for which Apache refuses a whole `.htaccess`, and then answers 500 in its folder.
//!
//! Only what fails on every Apache 2.4 counts. An unknown directive may belong to some module, and
//! the lines in `<IfModule>` may never be read. `scripts/check_apache.py` tries each kind on Apache.

use std::ops::Range;

use super::rewrite_rule::status;
use super::syntax::{Directive, directives};
use crate::resolve::scheme;

/// The modules that any server has which honours `.htaccess`.
const USUAL_MODULES: [&str; 11] = [
    "alias",
    "authz_core",
    "autoindex",
    "deflate",
    "dir",
    "expires",
    "headers",
    "mime",
    "negotiation",
    "rewrite",
    "setenvif",
];
/// Sections whose lines Apache passes over unless the server meets a condition.
const SERVER_CONDITIONS: [&str; 6] =
    ["<ifmodule", "<ifversion", "<ifdefine", "<iffile", "<ifdirective", "<ifsection"];
/// Directives that people copy from a server's own config, and that `.htaccess` cannot hold.
const SERVER_ONLY: [&str; 24] = [
    "<directory",
    "<directorymatch",
    "<location",
    "<locationmatch",
    "<virtualhost",
    "alias",
    "aliasmatch",
    "allowoverride",
    "customlog",
    "documentroot",
    "errorlog",
    "keepalive",
    "listen",
    "loadmodule",
    "loglevel",
    "proxypass",
    "rewritelog",
    "rewriteloglevel",
    "rewritemap",
    "scriptalias",
    "serveralias",
    "servername",
    "servertokens",
    "traceenable",
];
/// No module has a directive that is one slip away from these.
const OFTEN_MISSPELLED: [&str; 9] = [
    "DirectoryIndex",
    "ErrorDocument",
    "Options",
    "Redirect",
    "RedirectMatch",
    "RewriteBase",
    "RewriteCond",
    "RewriteEngine",
    "RewriteRule",
];
const CONDITION_FLAGS: [&str; 6] = ["nc", "nocase", "or", "ornext", "nv", "novary"];
const RULE_FLAGS: [&str; 46] = [
    "b",
    "backrefnoplus",
    "bctls",
    "bne",
    "bnp",
    "c",
    "chain",
    "co",
    "cookie",
    "discardpath",
    "dpi",
    "e",
    "end",
    "env",
    "f",
    "forbidden",
    "g",
    "gone",
    "h",
    "handler",
    "l",
    "last",
    "n",
    "nc",
    "ne",
    "next",
    "nocase",
    "noescape",
    "nosubreq",
    "ns",
    "p",
    "passthrough",
    "proxy",
    "pt",
    "qsa",
    "qsappend",
    "qsd",
    "qsdiscard",
    "qsl",
    "qslast",
    "r",
    "redirect",
    "s",
    "skip",
    "t",
    "type",
];
/// Flags that came with later releases of 2.4 start like these.
const NEWER_FLAGS: [&str; 2] = ["unsafe", "unc"];
const OPTIONS: [&str; 10] = [
    "all",
    "execcgi",
    "followsymlinks",
    "includes",
    "includesnoexec",
    "indexes",
    "multiviews",
    "none",
    "runscripts",
    "symlinksifownermatch",
];

/// `Err` says why Apache refuses the line.
type LineCheck = Result<(), String>;

fn require(holds: bool, otherwise: &str) -> LineCheck {
    if holds { Ok(()) } else { Err(otherwise.to_owned()) }
}

struct OpenSection {
    /// In lower case, with its `<`.
    name: String,
    span: Range<usize>,
    /// Every server reads the lines in it.
    is_always_read: bool,
    must_be_closed: bool,
}

/// The place and the reason of each refusal. `text` is what `bytes` decode to.
pub(super) fn refusals(bytes: &[u8], text: &str) -> Vec<(Range<usize>, String)> {
    let mut found = Vec::new();
    if encoding_rs::Encoding::for_bom(bytes).is_some() {
        let first_line = 0..text.lines().next().map_or(0, str::len);
        let reason = "it starts with a byte order mark; save it as UTF-8 without one";
        found.push((first_line, reason.to_owned()));
    }
    let mut open: Vec<OpenSection> = Vec::new();
    for directive in directives(text) {
        let is_read = open.last().is_none_or(|section| section.is_always_read);
        let verdict = match directive.name.strip_prefix("</") {
            Some(name) => check_closing(name, &directive, open.pop()),
            None if is_read => check(&directive),
            None => Ok(()),
        };
        if let Err(reason) = verdict {
            found.push((directive.span.clone(), reason));
        }
        if directive
            .name
            .strip_prefix('<')
            .is_some_and(|name| name.starts_with(char::is_alphabetic))
        {
            open.push(OpenSection::new(&directive, is_read));
        }
    }
    let unclosed = open.into_iter().filter(|section| section.must_be_closed);
    found.extend(unclosed.map(|it| (it.span, format!("`{}>` is not closed", it.name))));
    found
}

impl OpenSection {
    fn new(directive: &Directive<'_>, is_read: bool) -> Self {
        let name = directive.name.trim_end_matches('>').to_owned();
        let argument = directive.arguments.first().copied().unwrap_or_default();
        let module = argument.trim_matches(['!', '>']);
        let module = module.trim_start_matches("mod_").trim_end_matches(".c");
        let is_usual =
            name == "<ifmodule" && USUAL_MODULES.contains(&module.trim_end_matches("_module"));
        let is_negated = argument.starts_with('!');
        let is_condition = SERVER_CONDITIONS.contains(&&*name);
        Self {
            span: directive.span.clone(),
            is_always_read: is_read && (!is_condition || is_usual && !is_negated),
            // Apache does not miss the end of a condition that holds.
            must_be_closed: is_read && (!is_condition || is_usual && is_negated),
            name,
        }
    }
}

fn check_closing(name: &str, directive: &Directive<'_>, open: Option<OpenSection>) -> LineCheck {
    let Some(open) = open else { return Err("this line closes no section".to_owned()) };
    if open.name[1..] != *name.trim_end_matches('>') {
        return Err(format!("`{}>` is still open here", open.name));
    }
    let ends_line = directive.has_closing_bracket && !name.ends_with('>');
    require(ends_line || !open.is_always_read, "the line must end with `>`")
}

fn check(directive: &Directive<'_>) -> LineCheck {
    let name = directive.name.as_str();
    // The server puts a value of its own in place of `${NAME}`.
    if name.contains("${") {
        return Ok(());
    }
    check_name(name.trim_end_matches('>'))?;
    require(!name.starts_with('<') || directive.has_closing_bracket, "its `>` is missing")?;
    let arguments = &directive.arguments[..];
    if arguments.iter().any(|word| word.contains("${")) {
        return Ok(());
    }
    match (name, arguments) {
        ("rewriteengine" | "directoryslash", _) => check_word(arguments, &["On", "Off"]),
        ("acceptpathinfo", _) => check_word(arguments, &["On", "Off", "Default"]),
        ("rewritebase", [base]) => require(base.starts_with('/'), "the base must start with `/`"),
        ("rewriterule", [pattern, _, rest @ ..]) => {
            check_flags(rest, &RULE_FLAGS)?;
            check_regex(pattern.trim_start_matches('!'))
        }
        ("rewritecond", [subject, pattern, rest @ ..]) => {
            check_flags(rest, &CONDITION_FLAGS)?;
            let pattern = pattern.trim_start_matches('!');
            let is_comparison = pattern.starts_with(['=', '<', '>', '-']);
            if is_comparison || subject.eq_ignore_ascii_case("expr") {
                Ok(())
            } else {
                check_regex(pattern)
            }
        }
        ("redirect" | "redirectmatch", [_, ..])
        | ("redirectpermanent" | "redirecttemp", [_, _]) => check_redirect(name, arguments),
        ("errordocument", [code, _]) => require(
            code.parse().is_ok_and(|code: u16| (100..600).contains(&code)),
            "an HTTP status must come first",
        ),
        ("options", _) => check_options(arguments),
        ("order", [_]) => check_word(arguments, &["allow,deny", "deny,allow", "mutual-failure"]),
        ("allow" | "deny", [from, hosts @ ..]) if !hosts.is_empty() => {
            require(from.eq_ignore_ascii_case("from"), "`from` must come first")?;
            require(hosts.iter().all(|host| !host.starts_with('#')), COMMENT)
        }
        ("require", ["all", rest @ ..]) if rest.len() <= 1 => {
            check_word(rest, &["granted", "denied"])
        }
        ("<filesmatch", [pattern]) | ("<files", ["~", pattern]) => check_regex(pattern),
        ("fallbackresource", [_]) => Ok(()),
        ("require", ["all", ..])
        | (
            "rewritebase" | "rewriterule" | "rewritecond" | "redirect" | "redirectmatch"
            | "redirectpermanent" | "redirecttemp" | "errordocument" | "order" | "allow" | "deny"
            | "fallbackresource",
            _,
        ) => Err(wrong_count(arguments)),
        _ => Ok(()),
    }
}

const COMMENT: &str = "a comment needs a line of its own";

fn wrong_count(arguments: &[&str]) -> String {
    let has_comment = arguments.iter().any(|word| word.starts_with('#'));
    if has_comment { COMMENT } else { "the line has too few or too many words" }.to_owned()
}

fn check_name(name: &str) -> LineCheck {
    let word = name.strip_prefix('<').unwrap_or(name);
    let is_word = word.starts_with(|c: char| c.is_ascii_alphabetic())
        && word.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '_' | '-' | '.'));
    require(is_word, "the line does not start with a directive")?;
    require(!SERVER_ONLY.contains(&name), "only the server's own config may have this directive")?;
    let mut known = OFTEN_MISSPELLED.iter();
    match known.find(|known| strsim::osa_distance(&known.to_ascii_lowercase(), name) == 1) {
        Some(known) => Err(format!("`{known}` is misspelled")),
        None => Ok(()),
    }
}

fn check_word(arguments: &[&str], choices: &[&str]) -> LineCheck {
    let word = arguments.first().copied().unwrap_or_default();
    if choices.iter().any(|choice| choice.eq_ignore_ascii_case(word)) {
        return Ok(());
    }
    Err(format!("the value must be `{}`", choices.join("` or `")))
}

/// `rest` follows a rule's or condition's two arguments. Apache reads only its first word.
fn check_flags(rest: &[&str], known: &[&str]) -> LineCheck {
    let Some(word) = rest.first() else { return Ok(()) };
    require(!word.starts_with('#'), COMMENT)?;
    let Some(list) = word.strip_prefix('[').and_then(|list| list.strip_suffix(']')) else {
        return Err("the third word must be flags in brackets, with no space among them".to_owned());
    };
    for flag in list.split(',') {
        let (name, value) = flag.split_once('=').unwrap_or((flag, ""));
        let name = name.trim().to_ascii_lowercase();
        if !known.contains(&&*name) && !NEWER_FLAGS.iter().any(|start| name.starts_with(start)) {
            return Err(format!("`{flag}` is no flag of this directive"));
        }
        let code = value.parse::<u32>().ok();
        if matches!(&*name, "r" | "redirect") && code.is_some_and(|it| !(100..600).contains(&it)) {
            return Err(format!("{value} is no HTTP status"));
        }
    }
    Ok(())
}

fn check_redirect(name: &str, arguments: &[&str]) -> LineCheck {
    let given = status(arguments[0]);
    let redirects = given.is_none_or(|status| (300..400).contains(&status));
    let is_regex = name == "redirectmatch";
    match arguments[usize::from(given.is_some())..] {
        [source, _] if redirects && is_regex => check_regex(source),
        [_, target] if redirects => require(
            target.starts_with('/') || scheme(target).is_some(),
            "the target must start with `/` or be a URL",
        ),
        [source] if is_regex && !redirects => check_regex(source),
        // With no source, `Redirect` takes every path of its folder.
        [] | [_] if !is_regex => Ok(()),
        _ => Err(wrong_count(arguments)),
    }
}

fn check_options(words: &[&str]) -> LineCheck {
    for word in words {
        require(!word.starts_with('#'), COMMENT)?;
        let name = word.strip_prefix(['+', '-']).unwrap_or(word);
        if !OPTIONS.iter().any(|known| known.eq_ignore_ascii_case(name)) {
            return Err(format!("`{name}` is no option"));
        }
        require(name == *word || !is_all_or_none(name), "`All` and `None` take no `+` or `-`")?;
    }
    // `Options All -Indexes` is allowed.
    let rest = match words {
        [first, rest @ ..] if is_all_or_none(first) => rest,
        _ => words,
    };
    let signed = rest.iter().filter(|word| word.starts_with(['+', '-'])).count();
    require(signed == 0 || signed == rest.len(), "all options or none must have `+` or `-`")
}

fn is_all_or_none(word: &str) -> bool {
    word.eq_ignore_ascii_case("all") || word.eq_ignore_ascii_case("none")
}

/// Finds the usual slips, such as the glob `*.html`. That our own engine refuses a pattern proves
/// nothing, since PCRE has more syntax.
fn check_regex(pattern: &str) -> LineCheck {
    // These change what a bracket means.
    if [r"\Q", r"\c", "(?#", "(?x", "[:"].iter().any(|mark| pattern.contains(mark)) {
        return Ok(());
    }
    let mut bytes = pattern.bytes().peekable();
    let mut depth = 0_usize;
    let mut can_repeat = false;
    while let Some(byte) = bytes.next() {
        match byte {
            b'\\' => drop(bytes.next()),
            b'[' => require(skip_class(&mut bytes), "a `[` in the pattern is not closed")?,
            b'(' => {
                depth += 1;
                // `(?:` and `(*SKIP)` repeat nothing.
                let is_verb = bytes.clone().nth(1).is_some_and(|it| it.is_ascii_uppercase());
                bytes.next_if(|&next| next == b'?' || next == b'*' && is_verb);
            }
            b')' => depth = depth.checked_sub(1).ok_or("a `)` in the pattern closes nothing")?,
            b'*' | b'+' | b'?' => {
                require(can_repeat, "a `*`, `+` or `?` in the pattern has nothing to repeat")?;
            }
            _ => {}
        }
        can_repeat = !matches!(byte, b'(' | b'|' | b'^');
    }
    require(depth == 0, "a `(` in the pattern is not closed")
}

/// Reads to the end of a class such as `[^]a]`, after its `[`. False if it has no end.
fn skip_class(bytes: &mut std::iter::Peekable<std::str::Bytes<'_>>) -> bool {
    bytes.next_if_eq(&b'^');
    bytes.next_if_eq(&b']');
    while let Some(byte) = bytes.next() {
        match byte {
            b'\\' => drop(bytes.next()),
            b']' => return true,
            _ => {}
        }
    }
    false
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_refused(text: &str) -> bool {
        !refusals(text.as_bytes(), text.trim_start_matches('\u{feff}')).is_empty()
    }

    #[test]
    fn a_slip_counts_only_where_every_server_reads_it() {
        let slip = "RewriteRule a b [R=301, L]";
        assert!(is_refused(slip));
        assert!(is_refused(&format!("<IfModule mod_rewrite.c>\n{slip}\n</IfModule>")));
        assert!(!is_refused(&format!("<IfModule !mod_rewrite.c>\n{slip}\n</IfModule>")));
        assert!(!is_refused(&format!("<IfModule LiteSpeed>\n{slip}\n</IfModule>")));
    }

    #[test]
    fn a_directive_that_some_module_may_have_is_accepted() {
        assert!(!is_refused("php_value memory_limit 64M\r\nModPagespeed off\r\n"));
        assert!(is_refused("RewriteEngin On"));
        assert!(is_refused("\u{feff}# only a comment"));
    }

    #[test]
    fn patterns_are_refused_only_for_what_pcre_refuses() {
        for good in [r"^(?:a|b)+?\($", "[])]", "(?i)^a*+", "(*UTF)a", "^$", r"(?<=\[)[^\]]*"] {
            assert_eq!(check_regex(good), Ok(()), "{good}");
        }
        for bad in ["*.html", "^(*.)$", "(a", "a)", "[a", "a|?"] {
            assert!(check_regex(bad).is_err(), "{bad}");
        }
    }
}
