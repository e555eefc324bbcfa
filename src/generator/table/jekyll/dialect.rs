//! The syntax that Jekyll's config turns on.

use crate::extract::config::Config;
use crate::extract::markdown::{Dialect, HeadingAttributes, HtmlBlocks, Maths, ShortText, Slugs};

pub(super) fn dialect(config: &Config) -> Dialect {
    if config.text("markdown").is_some_and(|name| !name.eq_ignore_ascii_case("kramdown")) {
        return Dialect {
            slugs: Slugs::Github,
            heading_attributes: HeadingAttributes::None,
            classic: false,
            last_definition_wins: false,
            html_blocks: HtmlBlocks::CommonMark,
            has_raw_code_elements: false,
            maths: Maths::None,
            ..Dialect::JEKYLL
        };
    }
    let prefix = ShortText::new(config.text("kramdown.auto_id_prefix").unwrap_or_default());
    let is_gfm =
        config.text("kramdown.input").is_none_or(|input| input.eq_ignore_ascii_case("gfm"));
    Dialect {
        anchor_prefix: prefix.unwrap_or(ShortText::EMPTY),
        has_unknown_slugs: !is_gfm || prefix.is_none(),
        html_blocks: match config.flag("kramdown.parse_block_html") {
            Some(true) => HtmlBlocks::AllMarkdown,
            _ => HtmlBlocks::Kramdown,
        },
        ..Dialect::JEKYLL
    }
}
