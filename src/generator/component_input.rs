//! The text from which a page's components can make ids.
//!
//! A component that computes an id takes its words from the page, from its own code or from a file
//! that it imports. If all of those are at hand, an anchor with any other word is missing.

use foldhash::HashSet;
use unicode_normalization::UnicodeNormalization;

use super::components::computes_ids;
use super::imports::imported_file;
use super::source_tree::text;
use crate::extract::markdown::{FilePurpose, FileUse, Markdown};
use crate::host::Server;
use crate::site::FileId;

/// Past this many files, the input counts as unknown.
const MOST_FILES: usize = 80;
/// Code that gets text which no import shows.
const READS_DATA: &str = "fetch( readFile import.meta.glob getCollection getEntry require( import( \
    Astro.glob Astro.locals $site $page $theme $t( useData ranslat useRouter usePathname";
/// The beginnings of packages that draw or style what they are given, and bring no text.
const PLAIN_PACKAGES: &str = "react vue next/ astro/ astro:assets clsx classnames tailwind \
    class-variance-authority @radix-ui/ radix-ui @base-ui @headlessui/ lucide- @heroicons/ \
    @iconify/ framer-motion motion/ fumadocs-ui/ fumadocs-core/link nextra/components \
    @astrojs/starlight/components @theme/ @docusaurus/Link github-slugger slugify prop-types \
    shiki prism fumadocs-core/highlight hast-util- next-themes";
/// Packages that begin like a plain one, and bring text of their own.
const DATA_PACKAGES: [&str; 3] = ["openapi", "swagger", "vuepress"];

/// The words of that text, in lower case and without their signs.
#[derive(Default)]
pub(super) struct ComponentInput(String);

impl ComponentInput {
    /// Adds a page or a partial, apart from its links.
    pub(super) fn add_page(&mut self, text: &str, markdown: &Markdown<'_>) {
        let links = markdown.found.links.iter().chain(&markdown.found.inert);
        let mut spans = Vec::from_iter(links.map(|link| link.span.clone()));
        spans.sort_by_key(|span| span.start);
        let mut reached = 0;
        for span in spans {
            self.add(text.get(reached..span.start).unwrap_or_default());
            reached = reached.max(span.end);
        }
        self.add(text.get(reached..).unwrap_or_default());
    }

    /// Adds a component's script and all that it leads to. `None` if one of them gets text from elsewhere,
    /// and one may make ids of it.
    ///
    /// `by_alias` finds the files for a path after an alias, and `drawn` those of the components
    /// that a piece of code draws.
    pub(super) fn with_script(
        mut self,
        modules: &Server,
        script: FileId,
        by_alias: impl Fn(&str) -> Vec<FileId>,
        drawn: impl Fn(&str) -> Vec<FileId>,
    ) -> Option<Self> {
        let as_module = FileUse { purpose: FilePurpose::Module, follows_alias: false };
        let mut pending = vec![script];
        let mut seen = HashSet::from_iter([script]);
        let mut reads_elsewhere = false;
        let mut may_make_ids = false;
        while let Some(file) = pending.pop() {
            let code = text(&modules.site, file);
            if seen.len() > MOST_FILES {
                return None;
            }
            reads_elsewhere |= READS_DATA.split(' ').any(|sign| code.contains(sign));
            may_make_ids |= draws_text(&code) && computes_ids(&code);
            // Only Vue draws components that it does not import.
            let is_vue = modules.site.name(file).ends_with(b".vue");
            let mut found = if is_vue { drawn(&code) } else { Vec::new() };
            for (names, path) in imports(&code).filter(|(_, path)| !is_plain_package(path)) {
                let files = match path.split_once('/') {
                    Some(("." | "..", _)) => {
                        Vec::from_iter(imported_file(modules, "/", file, path, as_module))
                    }
                    Some(("@" | "~" | "src" | "@site" | "@components", rest)) => by_alias(rest),
                    _ => Vec::new(),
                };
                reads_elsewhere |= files.is_empty();
                may_make_ids |= files.is_empty() && may_name_component(names);
                found.extend(files);
            }
            pending.extend(found.into_iter().filter(|&it| seen.insert(it)));
            self.add(&code);
        }
        (!reads_elsewhere || !may_make_ids).then_some(self)
    }

    /// Whether each word of the anchor is in the text. A number may be counted or computed.
    pub(super) fn may_spell(&self, anchor: &str) -> bool {
        let spaced = anchor.replace(char::is_uppercase, " ").replace(char::is_numeric, " ");
        let mut words = spaced.split(|c: char| !c.is_alphabetic());
        words.all(|word| self.0.contains(&letters_of(word)))
    }

    fn add(&mut self, text: &str) {
        for word in text.split_whitespace() {
            self.0 += &letters_of(word);
            self.0.push(' ');
        }
    }
}

fn letters_of(text: &str) -> String {
    text.nfkd().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// False for code with no tags, and for an icon, whose ids only join its own shapes.
fn draws_text(code: &str) -> bool {
    const TEXT_TAGS: &str =
        "<div <section <span </li> </a> <tr <dt <h1 <h2 <h3 <h4 <h5 <h6 Heading";
    let is_icon = code.contains("<svg") && !TEXT_TAGS.split(' ').any(|tag| code.contains(tag));
    (code.contains("</") || code.contains("/>")) && !is_icon
}

fn is_plain_package(path: &str) -> bool {
    PLAIN_PACKAGES.split(' ').any(|start| path.starts_with(start))
        && !DATA_PACKAGES.iter().any(|word| path.contains(word))
}

/// `names` is the start of an import's last line, which has none of them if it begins with `}`.
fn may_name_component(names: &str) -> bool {
    names.starts_with('}')
        || names.split([' ', '{', ',']).any(|it| it == "*" || it.starts_with(char::is_uppercase))
}

/// What stands before and after each `from`, in a script or in a Vue, Astro or Svelte file.
fn imports(code: &str) -> impl Iterator<Item = (&str, &str)> {
    let lines = code.lines().map(str::trim_start).filter(|line| {
        ["import ", "export ", "}"].iter().any(|start| line.starts_with(start))
            && !line.starts_with("import type ")
    });
    lines.filter_map(|line| {
        let (names, quoted) = line.rsplit_once(" from ")?;
        Some((names, quoted.strip_prefix(['"', '\''])?.split_once(['"', '\''])?.0))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_anchor_needs_each_of_its_words() {
        let mut input = ComponentInput::default();
        input.add("<Option name=\"maxAge\" /> id={`opt-${name}`}");
        assert!(input.may_spell("opt-max-age-2") && input.may_spell("optMaxAge"));
        assert!(!input.may_spell("opt-min-age"));
    }

    #[test]
    fn an_icon_draws_no_text() {
        assert!(!draws_text("<svg><linearGradient id={id} /></svg>"));
        assert!(draws_text("<h2 id={id}><svg /></h2>"));
    }

    #[test]
    fn a_type_brings_no_text() {
        let code = "import type { A } from 'a'\nimport {\n  b\n} from \"./b\";\nlet c = 'x from y'";
        assert_eq!(Vec::from_iter(imports(code)), [("}", "./b")]);
    }
}
