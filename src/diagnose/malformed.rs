//! Links that are wrong whatever the site holds.

use url::Url;

use super::{Judge, Query};
use crate::Rule;
use crate::model::Fault;
use crate::resolve::{Href, Target, decode_path, has_stray_percent, scheme};

impl Judge<'_> {
    pub(super) fn malformed(&self, link: &Query<'_>, target: &Target) -> Option<Fault> {
        match target {
            Target::Invalid(_) if link.href.to_ascii_lowercase().starts_with("file:") => {
                Some(local_path())
            }
            Target::Invalid(error) => {
                Some(Fault::new(Rule::InvalidUrl, format!("this is no URL: {error}")))
            }
            Target::OtherScheme(url) => self.other_scheme(link, url),
            Target::Own(_) if link.href.contains('%') => self.stray_percent(link),
            Target::Web(url)
                if link.href.starts_with("\\\\")
                    && url.domain().is_some_and(|name| !name.contains('.')) =>
            {
                Some(local_path())
            }
            Target::Web(url) if matches!(url.domain(), Some("http" | "https")) => {
                Some(Fault::new(Rule::InvalidUrl, "the link has two schemes"))
            }
            Target::Own(_) | Target::Web(_) => None,
        }
    }

    fn other_scheme(&self, link: &Query<'_>, url: &Url) -> Option<Fault> {
        match url.scheme() {
            "file" => return Some(local_path()),
            "mailto" => return bad_recipient(url),
            "data" | "javascript" => return None,
            _ => {}
        }
        let relative = format!("./{}", link.href);
        if let Some(scheme) = scheme(link.href)
            && self.deployment.leads_to_file(link.base, &relative)
        {
            let message =
                format!("browsers read `{scheme}:` as a scheme, not as part of the file's name");
            return Some(Fault::new(Rule::InvalidUrl, message).guessing(Some(relative)));
        }
        (url.scheme().len() == 1).then(local_path).or_else(|| mistyped_scheme(link.href, url))
    }

    fn stray_percent(&self, link: &Query<'_>) -> Option<Fault> {
        let href = Href::split(link.href);
        if !has_stray_percent(href.path) {
            return None;
        }
        let mut path = String::new();
        for (at, c) in href.path.char_indices() {
            let escape = &href.path[at..href.path.ceil_char_boundary(at + 3)];
            path.push(c);
            if c == '%' && has_stray_percent(escape) {
                path += "25";
            }
        }
        let mended = [href.origin, &path, href.query].concat();
        let message = "a `%` that begins no escape must be written `%25`";
        let suggestion =
            Some(mended).filter(|mended| self.deployment.leads_to_file(link.base, mended));
        Some(Fault::new(Rule::InvalidUrl, message).guessing(suggestion))
    }
}

fn local_path() -> Fault {
    Fault::new(Rule::LocalPath, "this is a path on the author's own disk")
        .in_family("links name paths on the author's own disk")
}

/// Any scheme may be some program's, so only what can hardly be one is reported.
fn mistyped_scheme(href: &str, url: &Url) -> Option<Fault> {
    const SLIPS: [&str; 6] = ["htp", "htttp", "ttp", "hhttp", "htpp", "httpp"];
    let (scheme, rest) = (url.scheme(), href.split_once(':')?.1);
    let has_port = rest.split(['/', '?']).next()?.parse::<u16>().is_ok();
    let (message, suggestion) =
        if SLIPS.contains(&scheme.trim_end_matches('s')) && rest.starts_with("//") {
            (format!("`{scheme}:` is no scheme"), Some(format!("https:{rest}")))
        } else if has_port && (scheme == "localhost" || scheme.contains('.')) {
            let suggestion = (scheme != "localhost").then(|| format!("https://{href}"));
            (format!("browsers read `{scheme}:` as a scheme, not as a host"), suggestion)
        } else {
            return None;
        };
    Some(Fault::new(Rule::InvalidUrl, message).guessing(suggestion))
}

fn bad_recipient(url: &Url) -> Option<Fault> {
    let recipients = String::from_utf8_lossy(&decode_path(url.path())).into_owned();
    let is_address = |text: &str| {
        text.rsplit_once('@').is_some_and(|(user, domain)| !user.is_empty() && !domain.is_empty())
    };
    // A display name may hold a comma: `"Doe, Jane" <jane@example.org>`.
    let unquoted: String = recipients.split('"').step_by(2).collect::<Vec<_>>().join("name");
    let wrong =
        unquoted.split(',').map(str::trim).find(|text| !text.is_empty() && !is_address(text))?;
    Some(Fault::new(Rule::InvalidUrl, format!("the recipient `{wrong}` is no mail address")))
}
