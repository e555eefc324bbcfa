//! One file for each format of the report.

mod causes;
mod concise;
mod escape;
mod folders;
mod github;
mod gitlab;
mod html;
mod invisible;
mod json;
mod junit;
pub(crate) mod links;
mod markdown;
mod sarif;
mod text;
mod view;

use std::io::{self, Write};

pub(crate) use self::escape::visible;
pub(crate) use self::markdown::step_summary;
pub(crate) use self::view::View;

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum ReportFormat {
    Text,
    Concise,
    Json,
    Github,
    Gitlab,
    Sarif,
    Junit,
    Html,
    Markdown,
}

impl ReportFormat {
    /// Whether it has colours, which the stream may have to strip.
    pub(crate) fn is_styled(self) -> bool {
        matches!(self, Self::Text | Self::Concise | Self::Github)
    }

    pub(crate) fn write(self, out: &mut dyn Write, view: &View<'_>) -> io::Result<()> {
        match self {
            Self::Text => text::write(out, view),
            Self::Concise => concise::write(out, view),
            Self::Json => json::write(out, view),
            Self::Github => {
                github::write_annotations(out, view).and_then(|()| text::write(out, view))
            }
            Self::Gitlab => gitlab::write(out, view),
            Self::Sarif => sarif::write(out, view),
            Self::Junit => junit::write(out, view),
            Self::Html => html::write(out, view),
            Self::Markdown => markdown::write(out, view),
        }
    }
}
