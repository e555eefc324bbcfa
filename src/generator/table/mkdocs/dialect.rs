//! The syntax that a project's extensions and plugins turn on.

use serde_json::Value;

use super::settings::Settings;
use crate::extract::markdown::{
    Dialect, HeadingAttributes, Maths, MkDocsSyntax, ShortText, Slugs, Templates,
};

/// Plugins that make a link of a reference with no definition.
const RESOLVING_REFERENCES: [&str; 5] =
    ["autorefs", "mkdocstrings", "mkapi", "api-autonav", "mkdocs-autoapi"];

/// `has_own_templates` is true if a hook fills in `{{ name }}`.
pub(super) fn dialect(settings: &Settings, has_own_templates: bool) -> Dialect {
    let has_attributes = may_have(settings, &["attr_list", "extra"]);
    let has_templates = has_own_templates
        || settings.options("macros").is_some_and(uses_braces)
        || may_have(settings, &["table-reader", "markdownextradata", "jinja"]);
    let slugs = slugs(settings);
    Dialect {
        heading_attributes: if has_attributes {
            HeadingAttributes::Any
        } else {
            HeadingAttributes::None
        },
        slugs: slugs.unwrap_or(Slugs::PythonUnicode),
        has_unknown_slugs: slugs.is_none(),
        attribute_lists: has_attributes,
        maths: Maths::dollars_if(may_have(settings, &["arithmatex", "mdx_math", "markdown_katex"])),
        tab_anchors: ["tabbed", "tab"]
            .iter()
            .any(|name| settings.options(name).is_some_and(|it| !it["slugify"].is_null())),
        emoji_codes: may_have(settings, &["emoji"]),
        resolves_references: may_have(settings, &RESOLVING_REFERENCES)
            || settings.config.get("hooks").is_some(),
        bare_urls: may_have(settings, &["magiclink"]),
        indented_blocks: may_have(
            settings,
            &["admonition", "details", "tabbed", "def_list", "extra"],
        ),
        templates: if has_templates { Templates::Braces } else { Templates::None },
        mkdocs: Some(MkDocsSyntax {
            snippets: may_have(settings, &["snippets"]),
            brace_includes: settings.has("mdx_include"),
            include_tags: include_tags(settings),
            python_objects: settings.options("mkdocstrings").is_some_and(documents_only_python),
        }),
        ..Dialect::MKDOCS
    }
}

/// A config that is not in the checkout may turn anything on.
fn may_have(settings: &Settings, names: &[&str]) -> bool {
    settings.is_incomplete || settings.has_any(names)
}

fn uses_braces(macros: &Value) -> bool {
    macros["j2_variable_start_string"].is_null() || macros["j2_block_start_string"].is_null()
}

fn include_tags(settings: &Settings) -> Option<(ShortText, ShortText)> {
    let (options, opener, closer) = match settings.options("include-markdown") {
        Some(options) => (options, "opening_tag", "closing_tag"),
        None => (settings.options("macros")?, "j2_block_start_string", "j2_block_end_string"),
    };
    Some((delimiter(&options[opener], "{%")?, delimiter(&options[closer], "%}")?))
}

fn delimiter(setting: &Value, usual: &str) -> Option<ShortText> {
    ShortText::new(setting.as_str().filter(|text| !text.is_empty()).unwrap_or(usual))
}

fn documents_only_python(mkdocstrings: &Value) -> bool {
    let handlers = mkdocstrings["handlers"].as_object().into_iter().flat_map(|it| it.keys());
    let mut handlers = handlers.map(String::as_str).chain(mkdocstrings["default_handler"].as_str());
    handlers.all(|name| name.starts_with("python"))
}

/// How `toc` makes anchors. `None` if the config gives it a function that is not known here.
fn slugs(settings: &Settings) -> Option<Slugs> {
    let Some(options) = settings.options("toc") else {
        return (!settings.is_incomplete).then_some(Slugs::Python);
    };
    if options["separator"].as_str().is_some_and(|separator| separator != "-") {
        return None;
    }
    let function = &options["slugify"];
    let (name, arguments) = match function["..."]["tag"].as_str() {
        _ if function.is_null() => return Some(Slugs::Python),
        // `!!python/object/apply:pymdownx.slugs.slugify {kwds: {case: lower}}`
        Some(tag) => (tag.rsplit(':').next()?, &function["..."]["value"]["kwds"]),
        // Zensical's `{ object = "pymdownx.slugs.slugify", kwds = { case = "lower" } }`
        None => (function["object"].as_str().or(function.as_str())?, &function["kwds"]),
    };
    if arguments.as_object().is_some_and(|arguments| arguments.keys().any(|name| name != "case")) {
        return None;
    }
    match (name, arguments["case"].as_str()) {
        ("markdown.extensions.toc.slugify", _) => Some(Slugs::Python),
        ("markdown.extensions.toc.slugify_unicode", _) => Some(Slugs::PythonUnicode),
        ("pymdownx.slugs.uslugify", _) | ("pymdownx.slugs.slugify", Some("lower")) => {
            Some(Slugs::Pymdownx { lower_case: true })
        }
        ("pymdownx.slugs.uslugify_cased", _) | ("pymdownx.slugs.slugify", None | Some("none")) => {
            Some(Slugs::Pymdownx { lower_case: false })
        }
        _ => None,
    }
}
