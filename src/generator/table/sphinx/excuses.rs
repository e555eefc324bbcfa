//! What could make a page that none of a Sphinx project's sources gives.

use foldhash::HashMap;

use super::index::DocumentOutline;
use super::settings::SphinxSettings;
use super::{has_suffix, without_suffix};
use crate::generator::build_steps::BuildSteps;
use crate::generator::excuses::Excuses;
use crate::generator::source_path::file_name;
use crate::generator::source_tree::SourceTree;
use crate::site::FileId;

pub(super) fn excuses(
    tree: &SourceTree<'_>,
    settings: &SphinxSettings,
    outlines: &HashMap<FileId, DocumentOutline>,
) -> Excuses {
    let mut excuses = Excuses::default();
    excuses.add_build_steps(BuildSteps::new(tree));
    excuses.add_root(&tree.folder, "/");
    excuses.add_pattern(
        "/{_images,_downloads,_sources,_modules}/**",
        "to files that Sphinx copies into its output",
    );
    // Read the Docs serves each version below a language and a name.
    excuses.add_pattern(
        "/{projects/**,??/latest,??/latest/**,??/stable,??/stable/**}",
        "to versions of the site that are deployed apart",
    );
    let mut folders: Vec<_> = outlines
        .values()
        .flat_map(|it| &it.summary_folders)
        .map(|it| (it.as_str(), "autosummary"))
        .collect();
    for (extension, setting, usual) in [
        ("autodoc2", "autodoc2_output_dir", "apidocs"),
        ("autoapi", "autoapi_root", "autoapi"),
        ("exhale", "", "api"),
        ("sphinx_tags", "tags_output_dir", "_tags"),
        ("ablog", "blog_path", "blog"),
        ("collections", "collections_target", "_collections"),
    ] {
        if settings.has_extension(extension) {
            folders.push((settings.first(setting).unwrap_or(usual), extension));
        }
    }
    for (folder, extension) in folders {
        let glob = format!("/{}/**", globset::escape(folder.trim_matches('/'))).replace("//", "/");
        let excuse = format!("to pages that {extension} may make");
        excuses.add_pattern(&glob, &excuse);
        // ablog writes its list of posts beside the folder.
        if extension == "ablog" {
            excuses.add_pattern(&glob.replace("/**", ".html"), &excuse);
        }
    }
    let redirected = settings.list("rediraffe_redirects").chain(settings.list("redirects"));
    for old in redirected {
        excuses.add_pattern(
            &format!("/{}.html", without_suffix(old)),
            "to pages that a redirect may keep",
        );
    }
    let build_files = [
        "Makefile",
        "../Makefile",
        "../tox.ini",
        "../noxfile.py",
        "/.readthedocs.yaml",
        "/.readthedocs.yml",
    ];
    let mut scripts =
        build_files.iter().filter_map(|name| tree.file(tree.subfolder(name).trim_end_matches('/')));
    if settings.writes_files {
        excuses.add_page_maker("conf.py");
        for named in settings.all_parts().filter(|text| has_suffix(text)) {
            let name = globset::escape(without_suffix(file_name(named)));
            excuses
                .add_pattern(&format!("/**/{{{name},{name}.*}}"), "to pages that conf.py may make");
        }
    } else if settings.has_extension("gallery") || settings.has_extension("apidoc") {
        excuses.add_page_maker("an extension");
    } else if scripts.any(|file| tree.text(file).contains("sphinx-apidoc")) {
        excuses.add_page_maker("sphinx-apidoc");
    }
    excuses
}
