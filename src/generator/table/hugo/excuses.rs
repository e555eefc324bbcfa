//! What could make a file that none of a Hugo project's sources gives.

use super::config::HugoConfig;
use super::content::Content;
use super::mounts::{AbsentModule, Mounts};
use super::routes::{PLACEHOLDER, SiteRoutes};
use super::templates::SiteTemplates;
use crate::extract::quoted::quoted_strings;
use crate::generator::build_steps::BuildSteps;
use crate::generator::excuses::Excuses;
use crate::generator::source_tree::SourceTree;
use crate::resolve::Href;

pub(super) fn excuses(
    tree: &SourceTree<'_>,
    config: &HugoConfig,
    mounts: &Mounts,
    content: &Content,
    routes: &SiteRoutes,
    templates: &SiteTemplates,
) -> Excuses {
    let mut excuses = Excuses::default();
    excuses.add_build_steps(BuildSteps::new(tree));
    for mount in mounts.of("content").chain(mounts.of("static")) {
        let folder = format!("{}/", mount.source);
        let address = format!("{}/", mount.target);
        excuses.add_root(&folder, &address);
        if let Some(prefix) = config.languages.get(mount.language.unwrap_or(0)).map(|it| &it.prefix)
        {
            excuses.add_root(&folder, &[prefix, &address[1..]].concat());
        }
    }
    for name in ["/404.html", "/robots.txt", "/**/sitemap.xml", "/**/page/[0-9]*"] {
        excuses.add_pattern(name, "to files that Hugo writes if the layouts ask for them");
    }
    for glob in &routes.uncertain {
        excuses.add_pattern(glob, "to pages whose permalinks only Hugo can work out");
    }
    for route in routes.pages.iter().filter(|route| route.left_out == Some(PLACEHOLDER)) {
        let address = globset::escape(route.address.trim_end_matches("/index.html"));
        excuses.add_pattern(&address, "to placeholder pages, which the host is meant to redirect");
    }
    for folder in &content.adapters {
        for language in &config.languages {
            let glob = format!("{}{}**", language.prefix, &folder[1..]);
            excuses.add_pattern(&glob, "to pages that a content adapter may make");
        }
    }
    for glob in mounts.known_themes.iter().flat_map(|theme| theme.files) {
        excuses.add_pattern(glob, "to files that the theme may have");
    }
    for asset in mounts.files(tree, "assets") {
        excuses.add_pattern(&globset::escape(&asset.path), "to assets that a layout may publish");
    }
    for module in &mounts.absent {
        excuse_module(module, config, &mut excuses);
    }
    // A layout such as `index.redirects` writes the host's rules.
    for layout in templates.all().filter(|it| it.writes_redirects) {
        for glob in redirected_addresses(templates.text(layout)) {
            excuses.add_pattern(&glob, "to addresses that the host redirects");
        }
    }
    if config.at("baseurl").as_str().is_none_or(is_placeholder) && is_built_with_other_base(tree) {
        excuses.has_unknown_prefix = true;
    }
    excuses
}

/// Globs for the sources of the rules that a layout writes.
fn redirected_addresses(layout: &str) -> Vec<String> {
    let mut globs = Vec::new();
    for line in layout.lines() {
        let source = line.split_whitespace().next().unwrap_or_default();
        if source.starts_with('/') && source != "/*" && !source.contains("{{") {
            globs.push(source.trim_end_matches('/').replace('*', "**"));
            globs.extend(source.strip_suffix("/*").map(|folder| folder.replace('*', "**")));
        } else if let Some((_, list)) = line.split_once(" slice ") {
            // The layout goes through such a list, and writes a rule for each name.
            let names = quoted_strings(list, &['"']).map(|name| name.trim_matches('/'));
            for name in names.filter(|name| !name.is_empty()).map(globset::escape) {
                globs.extend([format!("/{name}"), format!("/*/{name}")]);
            }
        }
    }
    globs
}

fn excuse_module(module: &AbsentModule, config: &HugoConfig, excuses: &mut Excuses) {
    let excuse = format!("to files that `{}` may have, which is not in the checkout", module.path);
    if module.targets.is_empty() {
        excuses.add_pattern("/{css,js,fonts,icons}/**", &excuse);
        for folder in ["/", "/img/", "/images/"] {
            excuses.add_pattern(&format!("{folder}*.{{ico,png,jpg,svg}}"), &excuse);
        }
        // A module with such a name has layouts. Any other may be a project's docs.
        if module.path.contains('/') && !["theme", "hugo"].iter().any(|it| module.path.contains(it))
        {
            excuses.add_page_maker(&format!("the module `{}`", module.path));
        }
    }
    for (_, folder) in module.targets.iter().filter(|(it, _)| it == "content" || it == "static") {
        let folder = folder.trim_end_matches(".md").trim_end_matches("/_index");
        for prefix in config.languages.iter().map(|it| it.prefix.trim_end_matches('/')).chain([""])
        {
            excuses.add_pattern(&format!("{prefix}{folder}"), &excuse);
            excuses.add_pattern(&format!("{prefix}{folder}.md"), &excuse);
            excuses.add_pattern(&format!("{prefix}{folder}/**"), &excuse);
        }
    }
}

fn is_placeholder(url: &str) -> bool {
    let host = Href::split(url).origin;
    host.is_empty() || host.contains("//example.") || host.contains("//localhost")
}

/// Whether a workflow passes `--baseURL`, as the one that GitHub Pages offers does.
fn is_built_with_other_base(tree: &SourceTree<'_>) -> bool {
    tree.files_in("/.github/workflows/")
        .iter()
        .any(|&(_, file)| tree.text(file).contains("--baseURL"))
}
