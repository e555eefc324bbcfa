//! Where each generator keeps its config, and where that says the site is built.

use std::path::{Path, PathBuf};

use fancy_regex::Regex;

use crate::Error;
use crate::extract::data;

pub(super) struct Generator {
    pub name: &'static str,
    /// A name that ends with a dot takes any of the JavaScript extensions.
    configs: &'static [&'static str],
    /// A generic file name is this generator's only if the file has this text, in lower case.
    marker: &'static str,
    /// The path of keys to the output folder.
    key: &'static [&'static str],
    /// Where the site is if the key is not set. The first that is built counts.
    outputs: &'static [&'static str],
}

const fn generator(
    name: &'static str,
    configs: &'static [&'static str],
    key: &'static [&'static str],
    outputs: &'static [&'static str],
) -> Generator {
    Generator { name, configs, marker: "", key, outputs }
}

const HUGO: Generator = generator(
    "Hugo",
    &[
        "hugo.toml",
        "hugo.yaml",
        "hugo.yml",
        "hugo.json",
        "config/_default/hugo.toml",
        "config/_default/hugo.yaml",
        "config/_default/config.toml",
        "config/_default/config.yaml",
    ],
    &["publishDir"],
    &["public"],
);
const ZOLA: Generator = generator("Zola", &["zola.toml"], &["output_dir"], &["public"]);
const SPHINX_OUTPUTS: &[&str] =
    &["_build/html", "build/html", "_build/dirhtml", "build/dirhtml", "_build", "build"];

pub(super) const GENERATORS: &[Generator] = &[
    HUGO,
    Generator {
        configs: &["config.toml", "config.yaml", "config.json"],
        marker: "baseurl",
        ..HUGO
    },
    ZOLA,
    Generator { configs: &["config.toml"], marker: "base_url", ..ZOLA },
    generator("Jekyll", &["_config.yml", "_config.yaml"], &["destination"], &["_site"]),
    generator("Eleventy", &["eleventy.config.", ".eleventy."], &["output"], &["_site"]),
    generator("Astro", &["astro.config."], &["outDir"], &["dist"]),
    generator("Docusaurus", &["docusaurus.config."], &[], &["build"]),
    generator("MkDocs", &["mkdocs.yml", "mkdocs.yaml"], &["site_dir"], &["site"]),
    generator("Sphinx", &["conf.py", "source/conf.py"], &[], SPHINX_OUTPUTS),
    generator("mdBook", &["book.toml"], &["build", "build-dir"], &["book"]),
    generator(
        "VitePress",
        &[".vitepress/config.", ".vitepress/config/index."],
        &["outDir"],
        &[".vitepress/dist"],
    ),
    generator("Next", &["next.config."], &["distDir"], &["out"]),
    generator("Gatsby", &["gatsby-config."], &[], &["public"]),
    generator(
        "Quarto",
        &["_quarto.yml", "_quarto.yaml"],
        &["project", "output-dir"],
        &["_site", "_book"],
    ),
];

/// Hosts name the folder too, which helps with a generator that is not known.
pub(super) const HOSTS: &[Generator] = &[
    generator("Netlify", &["netlify.toml"], &["build", "publish"], &[]),
    generator("Vercel", &["vercel.json"], &["outputDirectory"], &[]),
    generator("Firebase", &["firebase.json"], &["hosting", "public"], &[]),
    generator("Cloudflare Pages", &["wrangler.toml"], &["pages_build_output_dir"], &[]),
];

impl Generator {
    /// The config file in `project`, and the folders that the site may be in.
    pub(super) fn find(&self, project: &Path) -> Result<Option<(PathBuf, Vec<PathBuf>)>, Error> {
        let names = self.configs.iter().flat_map(|name| {
            let extensions =
                if name.ends_with('.') { &["js", "mjs", "cjs", "ts", "mts"][..] } else { &[""] };
            extensions.iter().map(move |extension| format!("{name}{extension}"))
        });
        let Some(config) = names.map(|name| project.join(name)).find(|path| path.is_file()) else {
            return Ok(None);
        };
        let text = data::read(&config)?;
        let is_turned_off = self.name == "Jekyll" && project.join(".nojekyll").exists();
        if is_turned_off || !text.to_lowercase().contains(self.marker) {
            return Ok(None);
        }
        let mut outputs = match setting(&config, &text, self.key)
            .map_err(|cause| Error::in_file(&config, cause))?
        {
            Some(output) => vec![project.join(output)],
            None => self.outputs.iter().map(|output| project.join(output)).collect(),
        };
        if self.name == "mdBook" {
            // With several renderers, each gets a folder.
            outputs.push(outputs[0].join("html"));
        }
        Ok((!outputs.is_empty()).then_some((config, outputs)))
    }
}

fn setting(config: &Path, text: &str, key: &[&str]) -> Result<Option<String>, String> {
    let Some(last) = key.last() else { return Ok(None) };
    let value = match config.extension().and_then(|extension| extension.to_str()) {
        Some("toml") => {
            let table: toml::Value = data::toml(text)?;
            // Hugo's keys have no letter case.
            let child = |value: toml::Value, name: &&str| {
                value
                    .as_table()?
                    .iter()
                    .find(|(key, _)| key.eq_ignore_ascii_case(name))
                    .map(|(_, value)| value.clone())
            };
            key.iter().try_fold(table, child).and_then(|value| value.as_str().map(str::to_owned))
        }
        Some("yml" | "yaml") => data::yaml(text)?.and_then(|document| {
            key.iter()
                .try_fold(&document, |value, name| value.as_mapping_get(name))?
                .as_str()
                .map(str::to_owned)
        }),
        Some("json") => data::json(text)?.and_then(|document| {
            let value = key
                .iter()
                .try_fold(&document, |value, name| Some(&value.as_object()?.get(name)?.value))?;
            Some(value.as_string_lit()?.value.to_string())
        }),
        // A script cannot be run here, so only a literal value outside a comment is seen.
        _ => Regex::new(&format!(
            r#"(?m)^(?:[^/*\n]|/[^/*])*?\b{last}["']?\s*:\s*["'`]([^"'`$]+)["'`]"#
        ))
        .ok()
        .and_then(|regex| Some(regex.captures(text).ok()??.get(1)?.as_str().to_owned())),
    };
    Ok(value)
}
