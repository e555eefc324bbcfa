//! Markdown and MDX.
