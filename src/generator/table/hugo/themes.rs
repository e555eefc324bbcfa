//! What the common themes do, for projects that do not have their theme in the checkout.

use super::config::HugoConfig;
use super::hooks::{HookBehavior, PageLookup};

pub(super) struct KnownTheme {
    /// The last name of its module's path, or its folder in `themes`, in lower case.
    names: &'static [&'static str],
    /// What its render hooks do to links and to images. `None` where it has no hook.
    pub link_hook: fn(&HugoConfig) -> Option<HookBehavior>,
    pub image_hook: fn(&HugoConfig) -> Option<HookBehavior>,
    /// Its shortcodes that stand alone and write no heading and no id of the author's choosing.
    pub plain_shortcodes: &'static [&'static str],
    /// Globs for the files that it serves.
    pub files: &'static [&'static str],
}

const THEMES: &[KnownTheme] = &[
    KnownTheme {
        names: &["docsy"],
        link_hook: |_| None,
        image_hook: |_| None,
        plain_shortcodes: &["blocks/link-down", "imgproc", "_param"],
        files: &["/{css,scss,js,favicons,webfonts}/**", "/_print/**", "/**/_print"],
    },
    KnownTheme {
        names: &["hextra"],
        link_hook: |_| {
            Some(HookBehavior {
                pages: PageLookup::FromRoot,
                adds_prefix: true,
                ..HookBehavior::EMBEDDED
            })
        },
        // It also puts `../` before a relative image of a page that is no bundle.
        image_hook: |_| Some(HookBehavior::ANY_USUAL_WAY),
        plain_shortcodes: &["filetree/file", "filetree/folder", "pdf", "term"],
        files: &[
            "/images/logo{,-dark}.svg",
            "/favicon*",
            "/*-icon.png",
            "/android-*",
            "/site.webmanifest",
        ],
    },
    KnownTheme {
        names: &["papermod", "hugo-papermod"],
        link_hook: |_| None,
        image_hook: |_| Some(HookBehavior::EMBEDDED),
        plain_shortcodes: &["inTextImg"],
        files: &[],
    },
    KnownTheme {
        names: &["hugo-book", "book"],
        link_hook: book_hook,
        image_hook: book_hook,
        plain_shortcodes: &["section", "i18n"],
        files: &["/favicon.{png,svg}", "/{katex,asciinema,svg,icons}/**", "/*.min.{js,mjs}"],
    },
    KnownTheme {
        names: &["hugo-theme-relearn", "relearn"],
        link_hook: |_| Some(HookBehavior::ANY_USUAL_WAY),
        image_hook: |_| Some(HookBehavior::ANY_USUAL_WAY),
        plain_shortcodes: &["siteparam", "resources", "attachments"],
        files: &["/{css,js,fonts,webfonts}/**"],
    },
    KnownTheme {
        names: &["hugo-geekdoc", "geekdoc"],
        link_hook: |_| Some(HookBehavior::NONE),
        image_hook: |_| Some(HookBehavior::NONE),
        plain_shortcodes: &["toc-tree", "progress"],
        files: &["/{js,fonts,favicon}/**", "/*.{css,svg}"],
    },
];

/// Modules that sites import for their styles and scripts.
const LIBRARIES: &[&str] = &["github.com/twbs/bootstrap", "github.com/fortawesome/font-awesome"];

/// `path` is a theme's name or a module's path, such as `github.com/google/docsy/theme`.
pub(super) fn known_theme(path: &str) -> Option<&'static KnownTheme> {
    let path = path.to_lowercase();
    let name = path.rsplit('/').find(|name| {
        let is_version = name.strip_prefix('v').is_some_and(|it| it.parse::<u32>().is_ok());
        !is_version && !matches!(*name, "theme" | "dependencies" | "")
    })?;
    THEMES.iter().find(|theme| theme.names.contains(&name))
}

pub(super) fn is_library(path: &str) -> bool {
    LIBRARIES.iter().any(|library| library.eq_ignore_ascii_case(path))
}

fn book_hook(config: &HugoConfig) -> Option<HookBehavior> {
    let portable = config.at("params.bookportablelinks");
    let is_off = portable.is_null() || *portable == false;
    Some(if is_off { HookBehavior::NONE } else { HookBehavior::EMBEDDED })
}
