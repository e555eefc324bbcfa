//! One row for each generator. Where two could claim a file or a folder, the earlier has it.

use super::{AddressKeys, Config, Generator, Output, Recognition, Role};

const SCRIPT: Recognition = Recognition {
    configs: &[],
    extensions: &["js", "mjs", "cjs", "ts", "mts", "cts"],
    shared_configs: &[],
    keys: &[],
    package: None,
    inputs: &[],
    marks: &[],
    signatures: &[],
};
const DATA: Recognition = Recognition { extensions: &["toml", "yaml", "yml", "json"], ..SCRIPT };

const NO_ADDRESS: AddressKeys =
    AddressKeys { url: &[], origin: &[], path: &[], file: None, is_optional: false };

/// What a row leaves unsaid.
const USUAL: Generator = Generator {
    name: "",
    hydrates: false,
    role: Role::Site,
    recognition: DATA,
    output: output(&[], &[]),
    address: NO_ADDRESS,
    needs_clean_urls: |_| false,
    dead_links: |_, _, _| false,
};

const fn output(keys: &'static [&'static str], defaults: &'static [&'static str]) -> Output {
    Output { keys, keys_apply: |_| true, defaults, start: None, inner: None }
}

const fn url(keys: &'static [&'static str]) -> AddressKeys {
    AddressKeys { url: keys, ..NO_ADDRESS }
}

const fn origin_and_path(
    origin: &'static [&'static str],
    path: &'static [&'static str],
) -> AddressKeys {
    AddressKeys { origin, path, ..NO_ADDRESS }
}

pub(super) static GENERATORS: &[Generator] = &[
    Generator {
        name: "Hugo",
        recognition: Recognition {
            configs: &["hugo.*", "config/_default/hugo.*", "config/_default/config.*"],
            shared_configs: &["config.*"],
            keys: &["baseURL", "publishDir", "languageCode"],
            inputs: &["content", "layouts", "themes", "archetypes", "static"],
            signatures: &["content=\"Hugo "],
            ..DATA
        },
        output: output(&["publishDir"], &["public"]),
        address: url(&["baseURL"]),
        ..USUAL
    },
    Generator {
        name: "Zola",
        recognition: Recognition {
            configs: &["zola.toml"],
            shared_configs: &["config.toml"],
            keys: &["base_url"],
            inputs: &["content", "templates", "themes", "static"],
            ..DATA
        },
        output: output(&["output_dir"], &["public"]),
        address: url(&["base_url"]),
        ..USUAL
    },
    Generator {
        name: "Hexo",
        recognition: Recognition {
            shared_configs: &["_config.yml"],
            keys: &["public_dir", "source_dir"],
            package: Some("hexo"),
            inputs: &["source", "scaffolds", "_config.yml"],
            signatures: &["content=\"Hexo "],
            ..DATA
        },
        output: output(&["public_dir"], &["public"]),
        address: AddressKeys { path: &["root"], ..url(&["url"]) },
        needs_clean_urls: |config| config.flag("pretty_urls.trailing_html") == Some(false),
        ..USUAL
    },
    Generator {
        name: "Jekyll",
        recognition: Recognition {
            configs: &["_config.yml", "_config.yaml", "_config.toml"],
            inputs: &["_layouts", "_includes", "_posts", "Gemfile"],
            signatures: &["content=\"Jekyll v"],
            ..DATA
        },
        output: output(&["destination"], &["_site"]),
        address: origin_and_path(&["url"], &["baseurl"]),
        needs_clean_urls: |config| config.text("permalink").is_some_and(ends_in_bare_name),
        ..USUAL
    },
    Generator {
        name: "Eleventy",
        recognition: Recognition {
            configs: &["eleventy.config.*", ".eleventy.*"],
            package: Some("@11ty/eleventy"),
            inputs: &["_includes", "_data", "src", "content", "public", "index.md", "index.njk"],
            signatures: &["content=\"Eleventy "],
            ..SCRIPT
        },
        output: output(&["setOutputDirectory()", "dir.output"], &["_site"]),
        address: origin_and_path(&[], &["pathPrefix"]),
        ..USUAL
    },
    Generator {
        name: "Astro",
        recognition: Recognition {
            configs: &["astro.config.*"],
            package: Some("astro"),
            inputs: &["src", "public"],
            marks: &["_astro"],
            signatures: &["content=\"Astro v"],
            ..SCRIPT
        },
        output: Output {
            inner: Some("client"),
            ..output(&["outDir"], &["dist", ".vercel/output/static"])
        },
        address: origin_and_path(&["site"], &["base"]),
        needs_clean_urls: |config| matches!(config.text("build.format"), Some("file" | "preserve")),
        ..USUAL
    },
    Generator {
        name: "Docusaurus",
        hydrates: true,
        recognition: Recognition {
            configs: &["docusaurus.config.*"],
            inputs: &["docs", "src", "static"],
            signatures: &["content=\"Docusaurus v"],
            ..SCRIPT
        },
        output: output(&[], &["build"]),
        address: origin_and_path(&["url"], &["baseUrl"]),
        needs_clean_urls: |config| config.flag("trailingSlash") == Some(false),
        ..USUAL
    },
    Generator {
        name: "MkDocs",
        recognition: Recognition {
            configs: &["mkdocs.yml", "mkdocs.yaml"],
            inputs: &["docs"],
            marks: &["search/search_index.json"],
            signatures: &["content=\"mkdocs-"],
            ..DATA
        },
        output: output(&["site_dir"], &["site"]),
        address: url(&["site_url"]),
        ..USUAL
    },
    Generator {
        name: "Sphinx",
        recognition: Recognition {
            configs: &["conf.py", "source/conf.py"],
            marks: &["_static/documentation_options.js"],
            ..DATA
        },
        output: output(
            &[],
            &["_build/html", "build/html", "_build/dirhtml", "build/dirhtml", "_build", "build"],
        ),
        address: url(&["html_baseurl"]),
        ..USUAL
    },
    Generator {
        name: "Pelican",
        recognition: Recognition {
            configs: &["pelicanconf.py"],
            inputs: &["content"],
            signatures: &["content=\"Pelican"],
            ..DATA
        },
        output: output(&["OUTPUT_PATH"], &["output"]),
        address: AddressKeys {
            file: Some("publishconf.py"),
            is_optional: true,
            ..url(&["SITEURL"])
        },
        ..USUAL
    },
    Generator {
        name: "mdBook",
        recognition: Recognition {
            configs: &["book.toml"],
            inputs: &["src"],
            signatures: &["<!-- Book generated using mdBook -->"],
            ..DATA
        },
        output: Output { inner: Some("html"), ..output(&["build.build-dir"], &["book"]) },
        address: url(&["output.html.site-url"]),
        // The page has a `<base>`, which sends the link on its own heading to the home page.
        dead_links: |page, href, _| href.starts_with('#') && file_name(page) == "404.html",
        ..USUAL
    },
    Generator {
        name: "VitePress",
        hydrates: true,
        recognition: Recognition {
            configs: &[".vitepress/config.*", ".vitepress/config/index.*"],
            inputs: &["public"],
            signatures: &["content=\"VitePress v"],
            ..SCRIPT
        },
        output: output(&["outDir"], &[".vitepress/dist"]),
        address: origin_and_path(&[], &["base"]),
        needs_clean_urls: |config| {
            config.flag("cleanUrls") == Some(true) || config.is_computed("cleanUrls")
        },
        ..USUAL
    },
    Generator {
        name: "Next",
        hydrates: true,
        recognition: Recognition {
            configs: &["next.config.*"],
            package: Some("next"),
            inputs: &["app", "pages", "src", "public"],
            marks: &["_next"],
            ..SCRIPT
        },
        output: Output { keys_apply: exports_to_dist_dir, ..output(&["distDir"], &["out"]) },
        address: origin_and_path(&[], &["basePath"]),
        needs_clean_urls: |config| config.flag("trailingSlash") != Some(true),
        ..USUAL
    },
    Generator {
        name: "Nuxt",
        hydrates: true,
        recognition: Recognition {
            configs: &["nuxt.config.*"],
            inputs: &["public", "static"],
            marks: &["_nuxt"],
            ..SCRIPT
        },
        output: output(&["nitro.output.publicDir", "generate.dir"], &[".output/public", "dist"]),
        address: origin_and_path(&[], &["app.baseURL", "router.base"]),
        needs_clean_urls: |config| config.flag("nitro.prerender.autoSubfolderIndex") == Some(false),
        ..USUAL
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
            ..SCRIPT
        },
        output: output(&["kit.adapter.pages"], &["build", ".svelte-kit/cloudflare"]),
        address: origin_and_path(&[], &["kit.paths.base"]),
        needs_clean_urls: |_| true,
        ..USUAL
    },
    Generator {
        name: "Gatsby",
        hydrates: true,
        recognition: Recognition {
            configs: &["gatsby-config.*"],
            inputs: &["src", "static"],
            marks: &["page-data/app-data.json"],
            ..SCRIPT
        },
        output: output(&[], &["public"]),
        // Only `--prefix-paths` turns the prefix on.
        address: AddressKeys {
            is_optional: true,
            ..origin_and_path(&["siteMetadata.siteUrl"], &["pathPrefix"])
        },
        // Every bundle has the code that registers a service worker, and runs it only for a plugin.
        dead_links: |page, _, url_path| {
            page.starts_with("app-") && page.ends_with(".js") && url_path == "/sw.js"
                // A slice is a piece of a page, and has no data of its own.
                || page.starts_with("_gatsby/slices/") && url_path.starts_with("/page-data/")
        },
        ..USUAL
    },
    Generator {
        name: "Quarto",
        recognition: Recognition {
            configs: &["_quarto.yml", "_quarto.yaml"],
            signatures: &["content=\"quarto-"],
            ..DATA
        },
        output: output(&["project.output-dir"], &["_site", "_book"]),
        address: AddressKeys {
            path: &["website.site-path", "book.site-path"],
            ..url(&["website.site-url", "book.site-url"])
        },
        ..USUAL
    },
    Generator {
        name: "Create React App",
        hydrates: true,
        recognition: Recognition {
            package: Some("react-scripts"),
            inputs: &["public", "src"],
            ..SCRIPT
        },
        output: output(&[], &["build"]),
        address: url(&["homepage"]),
        ..USUAL
    },
    Generator {
        name: "Vite",
        role: Role::Bundler,
        recognition: Recognition {
            configs: &["vite.config.*"],
            package: Some("vite"),
            inputs: &["index.html", "src/index.html", "public"],
            ..SCRIPT
        },
        output: Output {
            start: Some("root"),
            inner: Some("client"),
            ..output(&["build.outDir"], &["dist", "build/client"])
        },
        address: origin_and_path(&[], &["base"]),
        ..USUAL
    },
    Generator {
        name: "TypeDoc",
        role: Role::Reference,
        recognition: Recognition {
            configs: &["typedoc.json", "typedoc.jsonc", "typedoc.config.*"],
            signatures: &["id=\"tsd-search-script\""],
            ..SCRIPT
        },
        output: output(&["html", "out"], &["docs"]),
        address: url(&["hostedBaseUrl"]),
        ..USUAL
    },
    Generator {
        name: "rustdoc",
        role: Role::Reference,
        recognition: Recognition {
            shared_configs: &["Cargo.toml"],
            keys: &["package", "workspace"],
            marks: &["crates.js"],
            signatures: &["content=\"rustdoc\""],
            ..DATA
        },
        output: output(&[], &["target/doc"]),
        dead_links: is_rustdoc_placeholder,
        ..USUAL
    },
];

/// `/:title` does, and `/:title/`, `/:title.html` and `pretty` do not.
fn ends_in_bare_name(permalink: &str) -> bool {
    let name = file_name(permalink);
    name.starts_with(':') && !name.contains('.') && !name.ends_with(":output_ext")
}

/// Without an export, `distDir` holds the files of Next's own server.
fn exports_to_dist_dir(config: &Config) -> bool {
    config.text("output") == Some("export") && config.text("distDir") != Some(".next")
}

/// Every trait's page loads a list of implementors, which is written only if there are some.
/// The two pages that all crates share link to an index that stable Rust does not write.
fn is_rustdoc_placeholder(page: &str, href: &str, url_path: &str) -> bool {
    let lists = ["/trait.impl/", "/type.impl/", "/implementors/"];
    let is_list = url_path.ends_with(".js") && lists.iter().any(|list| url_path.contains(list));
    is_list || href == "./index.html" && matches!(file_name(page), "help.html" | "settings.html")
}

fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}
