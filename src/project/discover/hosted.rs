//! Hosts' configs name the site's folder too, which helps with a generator that is not known.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::Candidate;
use super::contents::has_page_below;
use crate::Error;
use crate::extract::config::Config;
use crate::model::paths;
use crate::site::ProjectFiles;

/// The folders that a config publishes, from the folder that it is in.
type Published = fn(&Config, &Path) -> Vec<PathBuf>;

const CONFIGS: [(&str, &str, Published); 6] = [
    ("Netlify", "netlify.toml", netlify),
    ("Vercel", "vercel.json", vercel),
    ("Firebase", "firebase.json", firebase),
    ("Cloudflare", "wrangler.toml", wrangler),
    ("Cloudflare", "wrangler.json", wrangler),
    ("Cloudflare", "wrangler.jsonc", wrangler),
];

pub(super) fn candidates(project: &Path) -> Result<Vec<Candidate>, Error> {
    let mut candidates = Vec::new();
    for (host, name, published) in CONFIGS {
        let Some(config) = ProjectFiles::DISK.config(&project.join(name))? else { continue };
        candidates.extend(published(&config, project).into_iter().map(|folder| {
            let is_built = has_page_below(&folder);
            Candidate::configured(folder, is_built, host, &config.path)
        }));
    }
    Ok(candidates)
}

/// The subfolder in which Netlify runs the build.
pub(super) fn netlify_base(project: &Path) -> Option<PathBuf> {
    let config = ProjectFiles::DISK.config(&project.join("netlify.toml")).ok()??;
    Some(below(project, netlify_setting(&config, "base")?)).filter(|base| base != project)
}

fn netlify_setting<'c>(config: &'c Config, key: &str) -> Option<&'c str> {
    ["context.production", "build"].iter().find_map(|table| config.text(&format!("{table}.{key}")))
}

fn netlify(config: &Config, project: &Path) -> Vec<PathBuf> {
    let base = netlify_setting(config, "base").map(|base| below(project, base));
    let Some(publish) = netlify_setting(config, "publish") else {
        // With no build either, the base itself is published.
        return Vec::from_iter(base.filter(|_| netlify_setting(config, "command").is_none()));
    };
    let from_base = below(base.as_deref().unwrap_or(project), publish);
    // Older configs give the path from the repository's root, with the base in it.
    let from_root = below(project, publish);
    let is_older = !from_base.exists() && base.is_some_and(|base| from_root.starts_with(base));
    vec![if is_older { from_root } else { from_base }]
}

fn vercel(config: &Config, project: &Path) -> Vec<PathBuf> {
    Vec::from_iter(config.text("outputDirectory").map(|folder| below(project, folder)))
}

fn firebase(config: &Config, project: &Path) -> Vec<PathBuf> {
    let sites = match config.get("hosting") {
        Some(Value::Array(sites)) => sites.iter().collect(),
        site => Vec::from_iter(site),
    };
    sites.into_iter().filter_map(|site| Some(below(project, site["public"].as_str()?))).collect()
}

fn wrangler(config: &Config, project: &Path) -> Vec<PathBuf> {
    let keys = ["pages_build_output_dir", "assets.directory", "site.bucket"];
    Vec::from_iter(keys.iter().find_map(|key| Some(below(project, config.text(key)?))))
}

/// For a host, `/dist` is in the project.
fn below(folder: &Path, path: &str) -> PathBuf {
    paths::join(folder, path.trim_start_matches('/'))
}
