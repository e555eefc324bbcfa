//! The imports of an MDX page, or of a Vue script in Markdown, and the components that it draws.

use std::ops::Range;

use foldhash::HashSet;
use oxc_allocator::Allocator;
use oxc_ast::ast::Statement;
use oxc_parser::Parser;
use oxc_span::SourceType;

use super::{Rewrite, span_of};
use crate::extract::Role;
use crate::extract::markdown::{FilePurpose, FileUse};
use crate::extract::script::with_guarded_script;

/// The beginnings of modules whose components write no heading, and only ids that the page gives
/// them: the generators' own tabs, cards and admonitions, and icons, images and players.
const PLAIN_MODULES: [&str; 20] = [
    "@theme/",
    "@theme-original/",
    "@docusaurus/",
    "@astrojs/starlight/components",
    "astro:",
    "astro-embed",
    "nextra/components",
    "nextra-theme-",
    "fumadocs-ui/components/",
    "fumadocs-core/link",
    "next/",
    "vitepress",
    "rspress/theme",
    "@rspress/core/theme",
    "lucide-",
    "react-icons",
    "react-player",
    "react-lite-youtube-embed",
    "react-tweet",
    "@iconify/",
];
/// The usual names that a bundler's config gives to the project's own folders.
const PROJECT_ALIASES: [&str; 9] =
    ["@", "~", "src", "components", "@components", "~components", "#components", "@app", "@src"];
const PICTURES: [&str; 7] = [".svg", ".png", ".jpg", ".jpeg", ".gif", ".webp", ".avif"];

/// What a page imports, and which names it uses where.
#[derive(Default)]
pub(super) struct PageImports<'a> {
    imports: Vec<ModuleImport<'a>>,
    /// The words of the tags and expressions that stand outside a sentence, and so may write
    /// headings.
    in_blocks: HashSet<&'a str>,
    /// The names of the components among those tags.
    block_components: Vec<&'a str>,
    /// The names of all tags.
    tags: HashSet<&'a str>,
}

struct ModuleImport<'a> {
    specifier: &'a str,
    names: Vec<String>,
}

impl<'a> PageImports<'a> {
    /// `code` is a slice of the page. False if it does not parse.
    pub(super) fn read(&mut self, code: &'a str) -> bool {
        let Some(imports) = with_guarded_script(code, |guarded, cuts| {
            let imports = parse_imports(guarded)?.into_iter().map(|(span, names)| {
                (cuts.offset_in_source(span.start) + 1..cuts.offset_in_source(span.end) - 1, names)
            });
            Some(Vec::from_iter(imports))
        })
        .flatten() else {
            return false;
        };
        for (span, names) in imports {
            self.imports.extend(code.get(span).map(|specifier| ModuleImport { specifier, names }));
        }
        true
    }

    pub(super) fn add_tag(&mut self, name: &'a str) {
        self.tags.insert(name);
    }

    pub(super) fn add_block_component(&mut self, name: &'a str) {
        self.block_components.push(name);
    }

    /// For a piece of JavaScript or a tag whose result stands outside a sentence.
    pub(super) fn add_block_code(&mut self, code: &'a str) {
        self.in_blocks.extend(code.split(|c: char| !c.is_alphanumeric() && c != '_'));
    }

    /// Notes each import of a file as a link, and what else may write headings.
    pub(super) fn finish(self, text: &str, out: &mut Rewrite) {
        for import in &self.imports {
            self.note_import(text, import, out);
        }
        let imported: HashSet<_> =
            self.imports.iter().flat_map(|it| &it.names).map(String::as_str).collect();
        let global = self.block_components.iter().filter(|name| !imported.contains(**name));
        out.notes.global_components.extend(global.map(|&name| name.to_owned()));
    }

    fn note_import(&self, text: &str, import: &ModuleImport<'_>, out: &mut Rewrite) {
        // webpack's `!!raw-loader!./a.md` and Vite's `./a.md?raw` give the file's text.
        let request = import.specifier.rsplit('!').next().unwrap_or_default();
        let path = request.split('?').next().unwrap_or_default();
        let is_code = path == import.specifier && !PICTURES.iter().any(|it| path.ends_with(it));
        let is_markdown = is_code && (path.ends_with(".md") || path.ends_with(".mdx"));
        let is_drawn = is_code
            && import.names.iter().map(String::as_str).any(|name| {
                self.in_blocks.contains(name) || is_markdown && self.tags.contains(name)
            });
        let aliased = after_alias(path, is_markdown);
        if aliased.is_none() && !path.starts_with("./") && !path.starts_with("../") {
            if is_drawn && (is_markdown || !is_plain_module(path)) {
                // Markdown comes from the project, whatever its alias is called, as in `@en/a.mdx`.
                let in_project = path.split_once('/').filter(|(first, _)| {
                    PROJECT_ALIASES.contains(first) || is_markdown && first.starts_with('@')
                });
                match in_project {
                    Some((_, rest)) => out.notes.aliased_modules.push(rest.to_owned()),
                    None => out.notes.has_generated_content = true,
                }
            }
            return;
        }
        let role = match aliased {
            _ if is_markdown && is_drawn => Role::Include,
            Some(_) => Role::Reference,
            None => Role::Import,
        };
        let purpose = if is_drawn { FilePurpose::Drawn } else { FilePurpose::Module };
        let file_use = FileUse { purpose, follows_alias: aliased.is_some() };
        out.note_used_file(span_of(text, aliased.unwrap_or(path)), role, file_use);
    }
}

/// `@theme` alone is Rspress' theme.
fn is_plain_module(path: &str) -> bool {
    path == "@theme" || PLAIN_MODULES.iter().any(|start| path.starts_with(start))
}

/// Notes the file of an attribute such as `src={require('./a.png').default}`. False for any other.
pub(super) fn note_required_file(text: &str, value: &str, out: &mut Rewrite) -> bool {
    let call = value.strip_prefix('{').and_then(|it| it.trim_start().strip_prefix("require("));
    let Some(argument) = call.and_then(|it| it.trim_start().strip_prefix(['\'', '"'])) else {
        return false;
    };
    if let Some((specifier, rest)) = argument.split_once(['\'', '"'])
        && rest.trim_start().starts_with(')')
    {
        let import = ModuleImport { specifier, names: Vec::new() };
        PageImports::default().note_import(text, &import, out);
        return true;
    }
    false
}

/// The path from the generator's folder, for Docusaurus' `@site/a` and Mintlify's `/snippets/a`.
fn after_alias(path: &str, is_markdown: bool) -> Option<&str> {
    let from_root = path.strip_prefix('/').filter(|it| is_markdown || it.starts_with("snippets/"));
    path.strip_prefix("@site/").or(from_root).filter(|rest| !rest.is_empty())
}

/// The span of each specifier with its quotes, and the names that are taken from it.
fn parse_imports(code: &str) -> Option<Vec<(Range<usize>, Vec<String>)>> {
    let allocator = Allocator::default();
    let parsed = Parser::new(&allocator, code, SourceType::tsx()).parse();
    if parsed.panicked {
        return None;
    }
    let mut imports = Vec::new();
    for statement in &parsed.program.body {
        if let Statement::ImportDeclaration(import) = statement
            && import.import_kind.is_value()
        {
            let names = import.specifiers.iter().flatten().map(|it| it.local().name.to_string());
            let span = import.source.span;
            imports.push((span.start as usize..span.end as usize, names.collect()));
        }
    }
    Some(imports)
}
