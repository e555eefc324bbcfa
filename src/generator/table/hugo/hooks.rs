//! What the render hooks do to the destination of a Markdown link or image.

use super::config::{HugoConfig, entries};
use super::mounts::Mounts;
use super::templates::SiteTemplates;

/// Which destinations a hook looks up as content paths, such as `../b.md`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum PageLookup {
    Never,
    /// Those that begin with `/`.
    FromRoot,
    Always,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct HookBehavior {
    pub pages: PageLookup,
    /// It finds the files of the page's bundle, and those in `assets`.
    pub finds_resources: bool,
    /// It puts the site's sub-path before a destination that begins with `/`.
    pub adds_prefix: bool,
    /// The details are not known, so a link may work in any of the ways that hooks usually allow.
    pub is_approximate: bool,
}

impl HookBehavior {
    pub(super) const NONE: Self = Self {
        pages: PageLookup::Never,
        finds_resources: false,
        adds_prefix: false,
        is_approximate: false,
    };
    /// Hugo's own hooks.
    pub(super) const EMBEDDED: Self =
        Self { pages: PageLookup::Always, finds_resources: true, ..Self::NONE };
    pub(super) const ANY_USUAL_WAY: Self =
        Self { adds_prefix: true, is_approximate: true, ..Self::EMBEDDED };
}

pub(super) struct RenderHook {
    pub behavior: HookBehavior,
    /// A theme that is not in the checkout may have a hook or not.
    pub may_be_absent: bool,
    /// Only newer versions of Hugo run it, so a wrong letter case is not sure to be mended.
    pub depends_on_version: bool,
    /// The text of a hook that the project wrote itself.
    custom: String,
}

impl RenderHook {
    pub(super) const fn behaving(behavior: HookBehavior) -> Self {
        Self { behavior, may_be_absent: false, depends_on_version: false, custom: String::new() }
    }

    /// `kind` is `link` or `image`.
    pub(super) fn find(
        kind: &str,
        config: &HugoConfig,
        mounts: &Mounts,
        templates: &SiteTemplates,
    ) -> Self {
        let settings = config.at(&format!("markup.goldmark.renderhooks.{kind}"));
        let use_embedded = settings["useembedded"].as_str().unwrap_or("auto");
        if use_embedded == "always" {
            return Self::behaving(HookBehavior::EMBEDDED);
        }
        let name = format!("/markup/render-{kind}");
        let own = templates.all().filter(|it| it.theme.is_none() && it.name.ends_with(&name));
        let own: Vec<_> = own.map(|template| templates.text_with_partials(template)).collect();
        if own.iter().any(|text| may_change_destination(text)) {
            return Self { custom: own.concat(), ..Self::behaving(HookBehavior::ANY_USUAL_WAY) };
        }
        if !own.is_empty() {
            return Self::behaving(HookBehavior::NONE);
        }
        let mut of_themes = (mounts.known_themes.iter()).filter_map(
            |theme| if kind == "link" { theme.link_hook } else { theme.image_hook }(config),
        );
        if let Some(behavior) = of_themes.next() {
            return Self::behaving(behavior);
        }
        let enabled = settings["enabledefault"].as_bool();
        let is_automatic = enabled.is_none() && use_embedded == "auto";
        // Hugo's docs ask for several languages, but version 0.162 needs only a table of them.
        let is_for_languages = is_automatic
            && entries(config.at("languages")).next().is_some()
            && !config.is_multihost()
            && !config.is_on("markup.goldmark.duplicateresourcefiles");
        let is_embedded = is_for_languages || enabled.unwrap_or(use_embedded == "fallback");
        let depends_on_version = is_for_languages && entries(config.at("languages")).count() == 1;
        if mounts.may_lack("layouts") {
            return Self {
                may_be_absent: !is_embedded,
                depends_on_version,
                ..Self::behaving(HookBehavior::ANY_USUAL_WAY)
            };
        }
        let behavior = if is_embedded { HookBehavior::EMBEDDED } else { HookBehavior::NONE };
        Self { depends_on_version, ..Self::behaving(behavior) }
    }

    pub(super) fn is_custom(&self) -> bool {
        !self.custom.is_empty()
    }

    /// Whether the project's hook has a rule of its own for this path: it quotes the path, or the
    /// path's first folders.
    pub(super) fn singles_out(&self, path: &str) -> bool {
        self.custom.split(['"', '`']).any(|quoted| {
            let quoted = quoted.trim_start_matches('^');
            let is_folder = quoted.contains('/') && quoted.contains(char::is_alphabetic);
            quoted == path || is_folder && path.starts_with(quoted)
        })
    }
}

/// Most hooks only add `target="_blank"` or a caption, and write the destination as it is.
fn may_change_destination(template: &str) -> bool {
    let values = template.split("href=\"").skip(1).chain(template.split("src=\"").skip(1));
    let mut values = values.map(|rest| rest.split('"').next().unwrap_or(rest)).peekable();
    values.peek().is_none()
        || !values.all(|value| {
            let action = value.replace([' ', '-'], "");
            action == "{{.Destination}}" || action == "{{.Destination|safeURL}}"
        })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_hook_that_writes_the_destination_as_it_is_changes_nothing() {
        assert!(!may_change_destination(r#"<a href="{{ .Destination | safeURL }}" rel="x">"#));
        assert!(may_change_destination(r#"<a href="{{ .Destination | relURL }}">"#));
        assert!(may_change_destination(r#"<a href="{{ $link }}">"#));
        assert!(may_change_destination(r#"{{ partial "link.html" . }}"#));
    }
}
