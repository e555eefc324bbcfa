//! Jekyll. `build` works out the files that it would write, and `links` what it does to a link.

mod addons;
mod archives;
mod build;
mod config;
mod date;
mod dialect;
mod filter;
mod front_matter;
mod gems;
mod links;
mod made_pages;
mod pages;
mod permalink;
mod source;
mod theme;

use self::build::JekyllBuild;
use crate::extract::config::Config;
use crate::generator::renderer::Renderer;
use crate::generator::row::{AddressKeys, Generator, MarkdownSupport, OutputFolder, Recognition};
use crate::generator::setup::own_config;
use crate::generator::source_path::file_name;
use crate::generator::source_tree::SourceTree;
use crate::host::{Server, SourceBuild};
use crate::model::Notice;
use crate::site::Site;
use crate::{Error, Options};

pub(super) const GENERATOR: Generator = Generator {
    name: "Jekyll",
    is_run_by_github_pages: true,
    recognition: Recognition {
        configs: &["_config.yml", "_config.yaml", "_config.toml"],
        inputs: &["_layouts", "_includes", "_posts", "Gemfile"],
        signatures: &["content=\"Jekyll v"],
        ..Recognition::DATA
    },
    output: OutputFolder::new(&["destination"], &["_site"]),
    address: AddressKeys::origin_and_path(&["url"], &["baseurl"]),
    needs_clean_urls: |config| config.text("permalink").is_some_and(ends_in_bare_name),
    markdown: MarkdownSupport::Modelled(links::load),
    ..Generator::USUAL
};

/// `/:title` does, and `/:title/`, `/:title.html` and `pretty` do not.
fn ends_in_bare_name(permalink: &str) -> bool {
    let name = file_name(permalink);
    name.starts_with(':') && !name.contains('.') && !name.ends_with(":output_ext")
}

/// The files that GitHub Pages would write for a branch.
pub(crate) fn build_as_github_pages(
    site: &Site,
    notices: &mut Vec<Notice>,
) -> Result<Box<dyn SourceBuild>, Error> {
    let gemfile = site.project_files().text(&site.root().join("Gemfile"))?.unwrap_or_default();
    Ok(Box::new(JekyllBuild::new(site, &config_in_root(site)?, &gemfile, notices)))
}

/// The renderer of a branch that GitHub Pages builds, which `server` serves.
pub(in crate::generator) fn load_for_github_pages(
    server: &Server,
    options: &Options,
) -> Result<(&'static Generator, Box<dyn Renderer>), Error> {
    let tree = SourceTree::new(&server.site, "/", config_in_root(&server.site)?, options);
    Ok((&GENERATOR, links::load_branch(&tree, server)?))
}

fn config_in_root(site: &Site) -> Result<Config, Error> {
    let config = own_config(&GENERATOR.recognition, &site.project_files().folder(site.root()))?;
    Ok(config.unwrap_or_else(|| Config::empty(Default::default())))
}
