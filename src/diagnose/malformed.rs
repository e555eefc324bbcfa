//! Links that are wrong whatever the site holds.

use url::Url;

use super::Fault;
use super::guess::would_work;
use crate::graph::Ask;
use crate::model::{Malformation, Problem};
use crate::resolve::{Href, Target, decode_path, has_stray_percent, scheme};

fn malformed(how: Malformation, suggestion: Option<String>) -> Option<Fault> {
    Some(Fault::guessed(Problem::Malformed(how), suggestion))
}

pub(super) fn find(ask: &Ask<'_>, target: &Target) -> Option<Fault> {
    match target {
        Target::Invalid(_) if ask.href.to_ascii_lowercase().starts_with("file:") => {
            Some(Problem::LocalPath.into())
        }
        Target::Invalid(error) => malformed(Malformation::Unparsable(*error), None),
        Target::OtherScheme(url) => other_scheme(ask, url),
        Target::Own(_) if ask.href.contains('%') => {
            let mended = with_percents_encoded(ask.href)?;
            malformed(Malformation::StrayPercent, Some(mended).filter(|href| would_work(ask, href)))
        }
        Target::Web(url)
            if ask.href.starts_with("\\\\")
                && url.domain().is_some_and(|name| !name.contains('.')) =>
        {
            Some(Problem::LocalPath.into())
        }
        Target::Web(url) if matches!(url.domain(), Some("http" | "https")) => {
            malformed(Malformation::TwoSchemes, None)
        }
        Target::Own(_) | Target::Web(_) => None,
    }
}

fn other_scheme(ask: &Ask<'_>, url: &Url) -> Option<Fault> {
    match url.scheme() {
        "file" => return Some(Problem::LocalPath.into()),
        "mailto" => return malformed(Malformation::Recipient(bad_recipient(url)?), None),
        "data" | "javascript" => return None,
        _ => {}
    }
    let relative = format!("./{}", ask.href);
    if let Some(scheme) = scheme(ask.href).filter(|_| would_work(ask, &relative)) {
        return malformed(Malformation::FileNameAsScheme(scheme.to_owned()), Some(relative));
    }
    let is_drive = url.scheme().len() == 1;
    if is_drive { Some(Problem::LocalPath.into()) } else { mistyped_scheme(ask.href, url.scheme()) }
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

fn bad_recipient(url: &Url) -> Option<String> {
    let recipients = String::from_utf8_lossy(&decode_path(url.path())).into_owned();
    let is_address = |text: &str| {
        text.rsplit_once('@').is_some_and(|(user, domain)| !user.is_empty() && !domain.is_empty())
    };
    // A display name may hold a comma: `"Doe, Jane" <jane@example.org>`.
    let unquoted: String = recipients.split('"').step_by(2).collect::<Vec<_>>().join("name");
    unquoted
        .split(',')
        .map(str::trim)
        .find(|text| !text.is_empty() && !is_address(text))
        .map(str::to_owned)
}
