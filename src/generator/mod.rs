//! Static site generators: how to recognise each, where it builds, and what it makes of Markdown.
//!
//! `table` has one row for each generator, and a module for each whose sources can be judged. Such
//! a module gives a [`renderer::Renderer`]: the address of each source file, and the place where
//! each link starts. [`Renderers`] knows which renderer reads which file of a repository.

mod build_steps;
mod built_site;
mod component_input;
mod components;
mod composed_page;
mod config_link;
mod copied_translations;
mod crate_docs;
mod discover;
mod excuses;
mod forge;
mod host_redirects;
mod imports;
mod layout_ids;
mod link;
mod page_part;
mod placeholders;
mod renderer;
mod renderers;
mod repository_urls;
mod route;
mod row;
mod script_config;
mod setup;
mod showing;
mod site_urls;
mod source_path;
mod source_tree;
mod start;
mod table;
mod test_input;
mod unchecked;
mod unclaimed_pages;
mod unknown_prefix;
mod versions;

pub(crate) use self::config_link::ConfigLink;
pub(crate) use self::renderers::Renderers;
pub(crate) use self::route::Route;
pub(crate) use self::row::{Generator, Purpose};
pub(crate) use self::setup::{GeneratorSetup, built_by, config_names, set_up_around, set_up_in};
pub(crate) use self::showing::Showings;
pub(crate) use self::source_path::join;
pub(crate) use self::start::{FragmentCheck, Start};
pub(crate) use self::table::{any_excuses, build_as_github_pages, of_marks, of_page};
pub(crate) use self::unknown_prefix::UNDER_UNKNOWN_PREFIX;

/// Where a project keeps a site beside its code.
pub(crate) const SUBFOLDERS: [&str; 5] = ["docs", "doc", "website", "site", "www"];
/// Where generators usually build.
pub(crate) const USUAL_OUTPUTS: [&str; 5] = ["dist", "build", "out", "_site", "public"];
