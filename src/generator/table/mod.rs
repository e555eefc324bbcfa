//! The one table of generators. Where two could claim a file or a folder, the earlier has it.
//!
//! A generator whose sources can be judged keeps its row in its own module.

mod docsify;
mod docusaurus;
mod file_routes;
mod fumadocs;
mod gitbook;
mod github_wiki;
mod hugo;
mod jekyll;
mod mdbook;
mod mintlify;
mod mkdocs;
mod next;
mod nextra;
mod quarto;
mod rspress;
mod sphinx;
mod starlight;
mod vitepress;
mod vuepress;

use foldhash::HashSet;

pub(crate) use self::jekyll::build_as_github_pages;
pub(super) use self::jekyll::load_for_github_pages;
use super::row::{
    AddressKeys, Generator, MarkdownSupport, Marker, OutputFolder, Purpose, Recognition,
};
use super::source_path::file_name;

pub(super) static GENERATORS: &[Generator] = &[
    hugo::GENERATOR,
    Generator {
        name: "Zola",
        recognition: Recognition {
            configs: &["zola.toml"],
            shared_configs: &["config.toml"],
            keys: &["base_url"],
            inputs: &["content", "templates", "themes", "static"],
            ..Recognition::DATA
        },
        output: OutputFolder::new(&["output_dir"], &["public"]),
        address: AddressKeys::url(&["base_url"]),
        markdown: MarkdownSupport::Unchecked(&["/content/"]),
        ..Generator::USUAL
    },
    Generator {
        name: "Hexo",
        recognition: Recognition {
            shared_configs: &["_config.yml"],
            keys: &["public_dir", "source_dir"],
            package: Some("hexo"),
            inputs: &["source", "scaffolds", "_config.yml"],
            signatures: &["content=\"Hexo "],
            ..Recognition::DATA
        },
        output: OutputFolder::new(&["public_dir"], &["public"]),
        address: AddressKeys { path: &["root"], ..AddressKeys::url(&["url"]) },
        needs_clean_urls: |config| config.flag("pretty_urls.trailing_html") == Some(false),
        markdown: MarkdownSupport::Unchecked(&["/source/", "/scaffolds/"]),
        ..Generator::USUAL
    },
    sphinx::JUPYTER_BOOK,
    sphinx::MYSTMD,
    jekyll::GENERATOR,
    Generator {
        name: "Eleventy",
        recognition: Recognition {
            configs: &["eleventy.config.*", ".eleventy.*"],
            package: Some("@11ty/eleventy"),
            inputs: &["_includes", "_data", "src", "content", "public", "index.md", "index.njk"],
            signatures: &["content=\"Eleventy "],
            ..Recognition::SCRIPT
        },
        output: OutputFolder::new(&["setOutputDirectory()", "dir.output"], &["_site"]),
        address: AddressKeys::origin_and_path(&[], &["pathPrefix"]),
        markdown: MarkdownSupport::Unchecked(&["/"]),
        ..Generator::USUAL
    },
    Generator {
        name: "Astro",
        recognition: Recognition {
            configs: &["astro.config.*"],
            package: Some("astro"),
            inputs: &["src", "public"],
            marks: &["_astro"],
            signatures: &["content=\"Astro v"],
            ..Recognition::SCRIPT
        },
        output: OutputFolder {
            inner: Some("client"),
            ..OutputFolder::new(&["outDir"], &["dist", ".vercel/output/static"])
        },
        address: AddressKeys::origin_and_path(&["site"], &["base"]),
        needs_clean_urls: |config| matches!(config.text("build.format"), Some("file" | "preserve")),
        markdown: MarkdownSupport::Unchecked(&["/src/"]),
        ..Generator::USUAL
    },
    starlight::GENERATOR,
    docusaurus::GENERATOR,
    mkdocs::GENERATOR,
    sphinx::GENERATOR,
    Generator {
        name: "Pelican",
        recognition: Recognition {
            configs: &["pelicanconf.py"],
            inputs: &["content"],
            signatures: &["content=\"Pelican"],
            ..Recognition::DATA
        },
        output: OutputFolder::new(&["OUTPUT_PATH"], &["output"]),
        address: AddressKeys {
            file: Some("publishconf.py"),
            is_optional: true,
            ..AddressKeys::url(&["SITEURL"])
        },
        markdown: MarkdownSupport::Unchecked(&["/content/"]),
        ..Generator::USUAL
    },
    mdbook::GENERATOR,
    vitepress::GENERATOR,
    next::GENERATOR,
    nextra::GENERATOR,
    fumadocs::GENERATOR,
    Generator {
        name: "Nuxt",
        hydrates: true,
        recognition: Recognition {
            configs: &["nuxt.config.*"],
            inputs: &["public", "static"],
            marks: &["_nuxt"],
            ..Recognition::SCRIPT
        },
        output: OutputFolder::new(
            &["nitro.output.publicDir", "generate.dir"],
            &[".output/public", "dist"],
        ),
        address: AddressKeys::origin_and_path(&[], &["app.baseURL", "router.base"]),
        needs_clean_urls: |config| config.flag("nitro.prerender.autoSubfolderIndex") == Some(false),
        markdown: MarkdownSupport::Unchecked(&["/content/"]),
        ..Generator::USUAL
    },
    Generator {
        name: "SvelteKit",
        hydrates: true,
        recognition: Recognition {
            shared_configs: &["svelte.config.*"],
            keys: &["kit"],
            package: Some("@sveltejs/kit"),
            inputs: &["src", "static", "svelte.config.js"],
            marks: &["_app/immutable"],
            ..Recognition::SCRIPT
        },
        output: OutputFolder::new(&["kit.adapter.pages"], &["build", ".svelte-kit/cloudflare"]),
        address: AddressKeys::origin_and_path(&[], &["kit.paths.base"]),
        needs_clean_urls: |_| true,
        markdown: MarkdownSupport::Unchecked(&["/src/routes/", "/src/content/", "/src/posts/"]),
        ..Generator::USUAL
    },
    Generator {
        name: "Gatsby",
        hydrates: true,
        recognition: Recognition {
            configs: &["gatsby-config.*"],
            inputs: &["src", "static"],
            marks: &["page-data/app-data.json"],
            ..Recognition::SCRIPT
        },
        output: OutputFolder::new(&[], &["public"]),
        // Only `--prefix-paths` turns the prefix on.
        address: AddressKeys {
            is_optional: true,
            ..AddressKeys::origin_and_path(&["siteMetadata.siteUrl"], &["pathPrefix"])
        },
        // Every bundle has the code that registers a service worker, and runs it only for a plugin.
        dead_links: |page, _, url_path| {
            page.starts_with("app-") && page.ends_with(".js") && url_path == "/sw.js"
                // A slice is a piece of a page, and has no data of its own.
                || page.starts_with("_gatsby/slices/") && url_path.starts_with("/page-data/")
        },
        markdown: MarkdownSupport::Unchecked(&["/content/", "/src/pages/"]),
        ..Generator::USUAL
    },
    quarto::GENERATOR,
    mkdocs::ZENSICAL,
    vuepress::GENERATOR,
    rspress::GENERATOR,
    Generator {
        name: "DocFX",
        purpose: Purpose::Reference,
        recognition: Recognition { configs: &["docfx.json"], ..Recognition::DATA },
        output: OutputFolder::new(&["build.output", "build.dest"], &["_site"]),
        markdown: MarkdownSupport::Unchecked(&["/"]),
        ..Generator::USUAL
    },
    Generator {
        name: "Documenter",
        purpose: Purpose::Reference,
        recognition: Recognition {
            markers: &[Marker::holding("make.jl", "Documenter")],
            inputs: &["src"],
            ..Recognition::DATA
        },
        output: OutputFolder::new(&[], &["build"]),
        markdown: MarkdownSupport::Unchecked(&["/src/"]),
        ..Generator::USUAL
    },
    mintlify::GENERATOR,
    gitbook::GENERATOR,
    github_wiki::GENERATOR,
    docsify::GENERATOR,
    Generator {
        name: "Create React App",
        hydrates: true,
        recognition: Recognition {
            package: Some("react-scripts"),
            inputs: &["public", "src"],
            ..Recognition::SCRIPT
        },
        output: OutputFolder::new(&[], &["build"]),
        address: AddressKeys::url(&["homepage"]),
        ..Generator::USUAL
    },
    Generator {
        name: "Vite",
        purpose: Purpose::Bundler,
        recognition: Recognition {
            configs: &["vite.config.*"],
            package: Some("vite"),
            inputs: &["index.html", "src/index.html", "public"],
            ..Recognition::SCRIPT
        },
        output: OutputFolder {
            start: Some("root"),
            inner: Some("client"),
            ..OutputFolder::new(&["build.outDir"], &["dist", "build/client"])
        },
        address: AddressKeys::origin_and_path(&[], &["base"]),
        ..Generator::USUAL
    },
    Generator {
        name: "TypeDoc",
        purpose: Purpose::Reference,
        recognition: Recognition {
            configs: &["typedoc.json", "typedoc.jsonc", "typedoc.config.*"],
            signatures: &["id=\"tsd-search-script\""],
            ..Recognition::SCRIPT
        },
        output: OutputFolder::new(&["html", "out"], &["docs"]),
        address: AddressKeys::url(&["hostedBaseUrl"]),
        ..Generator::USUAL
    },
    Generator {
        name: "rustdoc",
        purpose: Purpose::Reference,
        recognition: Recognition {
            shared_configs: &["Cargo.toml"],
            keys: &["package", "workspace"],
            marks: &["crates.js"],
            signatures: &["content=\"rustdoc\""],
            ..Recognition::DATA
        },
        output: OutputFolder::new(&[], &["target/doc"]),
        dead_links: is_rustdoc_placeholder,
        ..Generator::USUAL
    },
];

/// Every trait's page loads a list of implementors, which is written only if there are some.
/// The two pages that all crates share link to an index that stable Rust does not write.
fn is_rustdoc_placeholder(page: &str, href: &str, url_path: &str) -> bool {
    let lists = ["/trait.impl/", "/type.impl/", "/implementors/"];
    let is_list = url_path.ends_with(".js") && lists.iter().any(|list| url_path.contains(list));
    is_list || href == "./index.html" && matches!(file_name(page), "help.html" | "settings.html")
}

/// Whether any generator [`Generator::excuses`] the link.
pub(crate) fn any_excuses(page: &str, href: &str, url_path: &str) -> bool {
    GENERATORS.iter().any(|generator| generator.excuses(page, href, url_path))
}

/// The generator that signed a page, which may be one part of a larger site.
pub(crate) fn of_page(text: &str) -> Option<&'static Generator> {
    const SIGNED_BYTES: usize = 8 << 10;
    let start = &text[..text.floor_char_boundary(SIGNED_BYTES)];
    let head = &start[..memchr::memmem::find(start.as_bytes(), b"</head>").unwrap_or(start.len())];
    GENERATORS.iter().find(|it| it.recognition.signatures.iter().any(|text| head.contains(text)))
}

/// The generator whose own files are in the root of a site.
pub(crate) fn of_marks(is_in_root: impl Fn(&str) -> bool) -> Option<&'static Generator> {
    GENERATORS.iter().find(|it| it.recognition.marks.iter().any(|mark| is_in_root(mark)))
}

/// No generator is set up in a folder that has none of these names.
pub(super) struct TellingNames {
    whole: HashSet<Vec<u8>>,
    starts: Vec<&'static str>,
}

impl TellingNames {
    pub(super) fn of_all_generators() -> Self {
        let paths = GENERATORS.iter().flat_map(|generator| generator.recognition.paths());
        let names = paths.filter_map(|path| Some(path.split('/').next()?.into()));
        let renamed =
            GENERATORS.iter().flat_map(|generator| &generator.recognition.renamed_configs);
        Self {
            whole: names.chain([b"package.json".to_vec()]).collect(),
            starts: renamed.map(|configs| configs.name_start).collect(),
        }
    }

    pub(super) fn contains(&self, name: &[u8]) -> bool {
        self.whole.contains(name)
            || self.starts.iter().any(|start| name.starts_with(start.as_bytes()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_signature_counts_only_in_the_head() {
        let signature = r#"<meta name="generator" content="rustdoc">"#;
        assert_eq!(of_page(&format!("<head>{signature}</head>")).unwrap().name, "rustdoc");
        assert!(of_page(&format!("<head></head><xmp>{signature}</xmp>")).is_none());
    }

    #[test]
    fn excuses_are_narrow() {
        let named = |name| GENERATORS.iter().find(|it| it.name == name).unwrap();
        let (rustdoc, mdbook) = (named("rustdoc"), named("mdBook"));
        assert!(rustdoc.excuses(
            "k/trait.T.html",
            "../trait.impl/k/trait.T.js",
            "/trait.impl/k/trait.T.js"
        ));
        assert!(rustdoc.excuses("help.html", "./index.html", "/index.html"));
        assert!(!rustdoc.excuses("k/index.html", "../trait.impl/k/a.png", "/trait.impl/k/a.png"));
        assert!(!rustdoc.excuses("k/index.html", "../index.html", "/index.html"));
        assert!(mdbook.excuses("404.html", "#document-not-found-404", "/"));
        assert!(!mdbook.excuses("404.html", "guide.html#gone", "/guide.html"));
        assert!(!mdbook.excuses("guide.html", "#document-not-found-404", "/guide.html"));
        assert!(named("Gatsby").excuses("app-1f.js", "/p/sw.js", "/sw.js"));
        assert!(!named("Gatsby").excuses("index.html", "/p/sw.js", "/sw.js"));
        assert!(!named("Hugo").excuses("help.html", "./index.html", "/index.html"));
    }
}
