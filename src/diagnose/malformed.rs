//! Links that are wrong whatever the site holds.

use url::Url;

use super::Fault;
use super::guess::would_work;
use super::mail::bad_recipient;
use crate::links::LinkRequest;
use crate::model::{Malformation, Problem};
use crate::resolve::{Href, Target, has_stray_percent, scheme};

fn malformed(how: Malformation, suggestion: Option<String>) -> Option<Fault> {
    Some(Fault::guessed(Problem::Malformed(how), suggestion))
}

pub(super) fn find(request: &LinkRequest<'_>, target: &Target) -> Option<Fault> {
    match target {
        Target::Invalid(_) if request.href.to_ascii_lowercase().starts_with("file:") => {
            Some(Problem::LocalPath.into())
        }
        Target::Invalid(_) if is_unfilled_template(request.href) => {
            malformed(Malformation::UnfilledTemplate, None)
        }
        Target::Invalid(error) => malformed(Malformation::Unparsable(*error), None),
        Target::OtherScheme(url) => other_scheme(request, url),
        Target::Own(_) if let Some(url) = url_after_stray_sign(request.href) => {
            malformed(Malformation::StrayBeforeUrl, Some(url.to_owned()))
        }
        Target::Own(_) if request.href.contains('%') => {
            let fixed = with_percents_encoded(request.href)?;
            if is_unfilled_template(request.href) {
                return malformed(Malformation::UnfilledTemplate, None);
            }
            malformed(
                Malformation::StrayPercent,
                Some(fixed).filter(|href| would_work(request, href)),
            )
        }
        // A Windows share, as in `\\server\file`.
        Target::Web(_) if request.href.starts_with("\\\\") => Some(Problem::LocalPath.into()),
        Target::Web(url) if matches!(url.domain(), Some("http" | "https")) => {
            malformed(Malformation::TwoSchemes, None)
        }
        Target::Web(url) => glued_domain(request, url),
        Target::Own(_) => None,
    }
}

/// The URL in `(https://example.org)` or in `"https://example.org`.
fn url_after_stray_sign(href: &str) -> Option<&str> {
    const PAIRS: [(char, char); 7] =
        [('(', ')'), ('[', ']'), ('<', '>'), ('"', '"'), ('\'', '\''), ('“', '”'), ('”', '”')];
    PAIRS.iter().find_map(|&(opener, closer)| {
        let url = href.strip_prefix(opener)?;
        let is_url = url.starts_with("https://") || url.starts_with("http://");
        is_url.then(|| url.strip_suffix(closer).unwrap_or(url))
    })
}

fn other_scheme(request: &LinkRequest<'_>, url: &Url) -> Option<Fault> {
    match url.scheme() {
        "file" => return Some(Problem::LocalPath.into()),
        "mailto" => return malformed(Malformation::Recipient(bad_recipient(url)?), None),
        "data" | "javascript" => return None,
        _ => {}
    }
    let relative = format!("./{}", request.href);
    if let Some(scheme) = scheme(request.href).filter(|_| would_work(request, &relative)) {
        return malformed(Malformation::FileNameAsScheme(scheme.to_owned()), Some(relative));
    }
    // `crate::Config` from rustdoc, and `xref:` and its kin from AsciiDoc, DocFX and Sphinx.
    let is_path_in_code = url.path().starts_with(':')
        && url.path()[1..].starts_with(|c: char| c.is_alphabetic() || c == '_');
    if is_path_in_code
        || ["xref", "link", "ref", "doc", "doxygen", "pathname"].contains(&url.scheme())
            && !url.has_host()
    {
        return malformed(Malformation::UnresolvedReference, None);
    }
    let is_drive = url.scheme().len() == 1;
    if is_drive {
        Some(Problem::LocalPath.into())
    } else {
        mistyped_scheme(request.href, url.scheme())
    }
}

/// `https://example.orgabout.html`, from a template that joins the site's address and a path.
/// Other sites' domains can begin with ours, so it counts only if the site has that path.
fn glued_domain(request: &LinkRequest<'_>, url: &Url) -> Option<Fault> {
    let own = request.from.server.base_url.host()?;
    url.host_str()?
        .strip_prefix(own)
        .filter(|rest| rest.starts_with(|c: char| c != '.' && c != '-'))?;
    let end = request.href.to_ascii_lowercase().find(own)? + own.len();
    let fixed = format!("{}/{}", &request.href[..end], &request.href[end..]);
    would_work(request, &fixed)
        .then(|| malformed(Malformation::GluedDomain(own.to_owned()), Some(fixed)))?
}

/// Whether the link holds a template's own syntax, which a build should have replaced.
pub(super) fn is_unfilled_template(href: &str) -> bool {
    let href = href.replace("%7B", "{").replace("%7b", "{");
    // As in `%PUBLIC_URL%/logo.png`.
    let up_to_last_percent = href.rsplit_once('%').map_or("", |(before, _)| before);
    ["{{", "{%", "${", "<%", "<?"].iter().any(|opener| href.contains(opener))
        || up_to_last_percent.split('%').skip(1).any(is_variable_name)
}

fn is_variable_name(name: &str) -> bool {
    name.len() > 3 && name.bytes().all(|byte| byte.is_ascii_uppercase() || byte == b'_')
}

/// `None` if each `%` in the path begins an escape.
fn with_percents_encoded(href: &str) -> Option<String> {
    let href = Some(Href::split(href)).filter(|href| has_stray_percent(href.path))?;
    let mut path = String::new();
    for (at, c) in href.path.char_indices() {
        let escape = &href.path[at..href.path.ceil_char_boundary(at + 3)];
        path.push(c);
        if c == '%' && has_stray_percent(escape) {
            path += "25";
        }
    }
    Some([href.origin, &path, href.query].concat())
}

/// Any scheme may be some program's, so only what can hardly be one is reported.
fn mistyped_scheme(href: &str, scheme: &str) -> Option<Fault> {
    const TYPOS: [&str; 6] = ["htp", "htttp", "ttp", "hhttp", "htpp", "httpp"];
    let rest = href.split_once(':')?.1;
    let has_port = rest.split(['/', '?']).next()?.parse::<u16>().is_ok();
    if TYPOS.contains(&scheme.trim_end_matches('s')) && rest.starts_with("//") {
        malformed(Malformation::MistypedScheme(scheme.to_owned()), Some(format!("https:{rest}")))
    } else if has_port && (scheme == "localhost" || scheme.contains('.')) {
        let suggestion = (scheme != "localhost").then(|| format!("https://{href}"));
        malformed(Malformation::HostAsScheme(scheme.to_owned()), suggestion)
    } else {
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_template_is_told_from_escapes() {
        for template in [
            "{{ page.next }}",
            "/a/%7B%7Bid%7D%7D",
            "%PUBLIC_URL%/a.ico",
            "${base}/a",
            "<?php echo $a ?>",
        ] {
            assert!(is_unfilled_template(template), "{template}");
        }
        for link in ["%C3%A9TUDE%20A", "100%", "a{b}", "%EF%BB%BF"] {
            assert!(!is_unfilled_template(link), "{link}");
        }
    }

    #[test]
    fn only_a_stray_percent_is_encoded() {
        assert_eq!(with_percents_encoded("50%/a%20b?c%").as_deref(), Some("50%25/a%20b?c%"));
        assert_eq!(with_percents_encoded("a%20b?c%"), None);
    }
}
