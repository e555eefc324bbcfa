//! Relative links that leave the sub-path that the site is served under.

use super::{Judge, Query};
use crate::Rule;
use crate::host::Answer;
use crate::model::Fault;
use crate::model::readable;
use crate::resolve::Route;
use crate::site::{differ_only_in_normal_form, fold, segments};

impl Judge<'_> {
    pub(super) fn outside(&self, link: &Query<'_>, url_path: &[u8]) -> Fault {
        let prefix = self.deployment.base_url.prefix();
        let (shown, shown_prefix) = (readable(url_path), readable(prefix));
        let mended = |fault: Fault, paths: &[Vec<u8>], route| Fault {
            suggestion: paths.first().map(|path| self.respell(link, path, route)),
            certain: paths.len() == 1 && self.deployment.base_url_given,
            ..fault
        };

        let depth = segments(prefix).count();
        let mut slashes = memchr::memchr_iter(b'/', url_path);
        let (start, rest) = url_path.split_at(slashes.nth(depth).unwrap_or(url_path.len()));
        let start = [start, b"/"].concat();
        if fold(&start) == fold(prefix) {
            let paths = self.working_spellings(if rest.is_empty() { b"/" } else { rest });
            if !paths.is_empty() {
                let same_case = differ_only_in_normal_form(&start, prefix);
                let rule = if same_case { Rule::UnicodeMismatch } else { Rule::CaseMismatch };
                let message =
                    format!("{shown} is not under {shown_prefix}, which is spelled otherwise");
                return mended(Fault::new(rule, message), &paths, Route::AsWritten);
            }
        }
        let paths = if url_path == b"/" { Vec::new() } else { self.working_spellings(url_path) };
        if !paths.is_empty() {
            let fault = Fault::new(
                Rule::MissingPrefix,
                format!("{shown} lacks the site's prefix {shown_prefix}"),
            )
            .in_family(format!("links lack the site's prefix {shown_prefix}"));
            return mended(fault, &paths, Route::Shortest);
        }
        let rule = if link.role.is_asset() { Rule::OutsideAsset } else { Rule::OutsideSite };
        Fault::new(
            rule,
            format!("{shown} is outside the site, which is served under {shown_prefix}"),
        )
        .in_family(format!("links leave the site, which is served under {shown_prefix}"))
    }

    /// The path itself if it is served, or else its variants that are.
    fn working_spellings(&self, site_path: &[u8]) -> Vec<Vec<u8>> {
        match self.deployment.request(site_path, "").answer {
            // This may be the very rule whose target is being judged.
            Answer::Elsewhere(_) => Vec::new(),
            answer if answer.works() => vec![site_path.to_vec()],
            _ => super::variants::served_variants(self.deployment, site_path),
        }
    }
}
