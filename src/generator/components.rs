//! Whether a component of the project can give anchors to a page that draws it.

use std::sync::OnceLock;

use foldhash::{HashMap, HashSet};

use super::component_input::ComponentInput;
use super::imports::imported_file;
use super::source_path::folder_and_stem;
use super::source_tree::text;
use crate::extract::markdown::{self, Dialect, FilePurpose, Templates};
use crate::extract::{Parser, Role};
use crate::host::Server;
use crate::model::{Format, OnceMap};
use crate::site::{FileId, Site, split_name};

const EXTENSIONS: [&str; 7] = [".vue", ".jsx", ".tsx", ".js", ".ts", ".astro", ".svelte"];

/// Code that gives a heading its anchor, or renders text from elsewhere. A plain `<h2>` has no id.
const SIGNS_OF_ANCHORS: [&str; 8] =
    ["Heading", "<a name", "nnerHTML", "v-html", "set:html", "@html", "Markdown", ".md"];

/// The components of frameworks and themes that write no anchor.
const PLAIN_COMPONENTS: [&str; 24] = [
    "Admonition",
    "Aside",
    "Badge",
    "BrowserOnly",
    "Callout",
    "Card",
    "CardGrid",
    "Cards",
    "ClientOnly",
    "Code",
    "CodeBlock",
    "Details",
    "Fragment",
    "Image",
    "Link",
    "LinkCard",
    "React.Fragment",
    "Steps",
    "Suspense",
    "TabItem",
    "Tabs",
    "ThemedImage",
    "Transition",
    "Translate",
];

/// It reads nothing until an anchor is missing.
#[derive(Default)]
pub(super) struct ProjectComponents {
    /// The repository's scripts by the name of the component that each would hold.
    scripts: OnceLock<HashMap<String, Vec<FileId>>>,
    /// What the components of each page write, as far as that was asked.
    pages: OnceMap<FileId, WrittenIds>,
}

enum WrittenIds {
    Only(HashSet<String>),
    /// Ids that are computed from this text.
    MadeOf(ComponentInput),
    Any,
}

impl ProjectComponents {
    /// Whether the page, or a partial of it, draws a component that may write the anchor.
    /// `folder` is that of the page's generator.
    pub(super) fn may_add_anchor(
        &self,
        modules: &Server,
        folder: &str,
        page: FileId,
        dialect: &Dialect,
        anchor: &str,
    ) -> bool {
        if !dialect.mdx && dialect.templates != Templates::VitePress {
            return false;
        }
        match &*self.pages.get_or_init(page, || self.read_page(modules, folder, page, dialect)) {
            WrittenIds::Only(ids) => ids.contains(anchor),
            WrittenIds::MadeOf(input) => input.may_spell(anchor),
            WrittenIds::Any => true,
        }
    }

    fn read_page(
        &self,
        modules: &Server,
        folder: &str,
        page: FileId,
        dialect: &Dialect,
    ) -> WrittenIds {
        let site = &modules.site;
        let mut pending = vec![page];
        let mut seen = HashSet::from_iter([page]);
        let mut scripts = Vec::new();
        let mut input = ComponentInput::default();
        while let Some(file) = pending.pop() {
            let text = text(site, file);
            let markdown = markdown::parse(&text, dialect, Parser::Auto).unwrap_or_default();
            if file != page && markdown.has_generated_content {
                return WrittenIds::Any;
            }
            input.add_page(&text, &markdown);
            for link in &markdown.found.links {
                let Some(file_use) =
                    markdown.file_use(link).filter(|it| it.purpose == FilePurpose::Drawn)
                else {
                    continue;
                };
                match imported_file(modules, folder, file, &link.href, file_use) {
                    Some(part) if link.role == Role::Include => {
                        pending.extend(seen.insert(part).then_some(part))
                    }
                    Some(script) => scripts.push(script),
                    None => return WrittenIds::Any,
                }
            }
            for path in &markdown.aliased_modules {
                let files = files_ending_with(site, folder, path);
                if files.is_empty() {
                    return WrittenIds::Any;
                }
                for file in files {
                    if site.format(file) != Format::Markdown {
                        scripts.push(file);
                    } else if has_anchors(site, file, dialect) {
                        return WrittenIds::Any;
                    } else {
                        pending.extend(seen.insert(file).then_some(file));
                    }
                }
            }
            let names = markdown.global_components.iter();
            for name in names.filter(|name| !PLAIN_COMPONENTS.contains(&name.as_str())) {
                scripts.extend(self.files_of(site, name));
            }
        }
        match self.written_ids(site, scripts.clone()) {
            WrittenIds::Any => {
                let input =
                    HashSet::from_iter(scripts).into_iter().try_fold(input, |input, script| {
                        input.with_script(
                            modules,
                            script,
                            |path| files_ending_with(site, folder, path),
                            |code| {
                                let files =
                                    drawn_components(code).flat_map(|it| self.files_of(site, it));
                                files.copied().collect()
                            },
                        )
                    });
                input.map_or(WrittenIds::Any, WrittenIds::MadeOf)
            }
            known => known,
        }
    }

    /// The files that may hold the component, as `PriceList.vue` or `price-list/index.tsx` would.
    fn files_of(&self, site: &Site, name: &str) -> &[FileId] {
        self.scripts.get_or_init(|| by_name(site)).get(&comparable(name)).map_or(&[], Vec::as_slice)
    }

    /// What the scripts, and the components that they draw, may write.
    fn written_ids(&self, site: &Site, mut pending: Vec<FileId>) -> WrittenIds {
        let mut seen = HashSet::from_iter(pending.iter().copied());
        let mut ids = HashSet::default();
        while let Some(file) = pending.pop() {
            let code = text(site, file);
            // A script with no tag only passes on a component from elsewhere.
            if !code.contains('<') || SIGNS_OF_ANCHORS.iter().any(|sign| code.contains(sign)) {
                return WrittenIds::Any;
            }
            let Some(literal) = literal_ids(&code) else { return WrittenIds::Any };
            ids.extend(literal.into_iter().map(str::to_owned));
            for name in drawn_components(&code).filter(|name| !is_defined_in(&code, name)) {
                let files = self.files_of(site, name);
                let is_plain = PLAIN_COMPONENTS.contains(&name) || name.contains("Icon");
                if files.is_empty() && !is_plain {
                    return WrittenIds::Any;
                }
                pending.extend(files.iter().filter(|&&file| seen.insert(file)));
            }
        }
        WrittenIds::Only(ids)
    }
}

/// The files below `folder` that an import through an alias may mean, given the path after the alias.
fn files_ending_with(site: &Site, folder: &str, path: &str) -> Vec<FileId> {
    let mut endings = vec![format!("/{path}")];
    for extension in EXTENSIONS {
        endings.extend([format!("/{path}{extension}"), format!("/{path}/index{extension}")]);
    }
    let folders = site.folders().iter().filter(|it| it.path.starts_with(folder.as_bytes()));
    let mut files = Vec::new();
    for folder in folders {
        for ending in &endings {
            let (above, name) = split_name(ending.as_bytes());
            files.extend(folder.file(name).filter(|_| folder.path.ends_with(above)));
        }
    }
    files
}

fn has_anchors(site: &Site, partial: FileId, dialect: &Dialect) -> bool {
    !markdown::anchors_in(&text(site, partial), dialect).is_empty()
}

fn by_name(site: &Site) -> HashMap<String, Vec<FileId>> {
    let mut files: HashMap<_, Vec<_>> = HashMap::default();
    for file in site.files() {
        if EXTENSIONS.iter().any(|extension| site.name(file).ends_with(extension.as_bytes())) {
            let label = site.label(file);
            let name = match folder_and_stem(&label) {
                (folder, "index") => folder.rsplit('/').nth(1).unwrap_or_default(),
                (_, stem) => stem,
            };
            files.entry(comparable(name)).or_default().push(file);
        }
    }
    files
}

fn comparable(name: &str) -> String {
    name.replace(['-', '_'], "").to_lowercase()
}

/// Whether the code may write an id that it does not spell out.
pub(super) fn computes_ids(code: &str) -> bool {
    SIGNS_OF_ANCHORS.iter().any(|sign| code.contains(sign)) || literal_ids(code).is_none()
}

/// The values of `id="a"`. `None` if the code computes an id, as `id={x}`, `:id="x"` and
/// `{ id: x }` do, and `grid={x}` does not.
fn literal_ids(code: &str) -> Option<Vec<&str>> {
    let mut ids = Vec::new();
    for (at, _) in code.match_indices("id") {
        let before = &code[..at];
        let after = &code[at + "id".len()..];
        if before.ends_with(|c: char| c.is_alphanumeric() || c == '-')
            || !after.starts_with(['=', ':'])
        {
            continue;
        }
        let (id, _) = after.strip_prefix("=\"")?.split_once('"')?;
        if before.ends_with(':') || id.contains('{') {
            return None;
        }
        ids.push(id);
    }
    Some(ids)
}

/// The names of the tags that begin with a capital. `List<Item>` is a type, and no tag.
fn drawn_components(code: &str) -> impl Iterator<Item = &str> {
    code.match_indices('<').filter_map(|(at, _)| {
        let name = code[at + 1..].split(|c: char| !c.is_alphanumeric() && c != '.').next()?;
        let is_tag = !code[..at].ends_with(char::is_alphanumeric);
        (is_tag && name.starts_with(char::is_uppercase)).then_some(name)
    })
}

fn is_defined_in(code: &str, name: &str) -> bool {
    code.contains(&format!("function {name}(")) || code.contains(&format!("const {name} = ("))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_id_is_a_whole_word() {
        let codes = ["<a id={x}>", "<a :id=\"x\">", "h('a', { id: x })", "<a grid=1 data-id=2>"];
        assert_eq!(codes.map(literal_ids), [None, None, None, Some(Vec::new())]);
        assert_eq!(literal_ids("<g id=\"clip\">"), Some(vec!["clip"]));
    }

    #[test]
    fn a_type_s_argument_is_no_component() {
        let code = "const a: FC<Props> = () => <div><Row.Cell a /></div>";
        assert_eq!(Vec::from_iter(drawn_components(code)), ["Row.Cell"]);
    }
}
