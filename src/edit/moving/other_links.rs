//! Rewrites the links that the check does not read: those in layouts, components, front matter and
//! a generator's data, and in the HTML and CSS beside the Markdown.
//!
//! A link is rewritten only if its grammar says that it is one, and all its readings agree. Any
//! other text is left to the `search`.

use rayon::prelude::*;

use super::links::{RewritePolicy, Rewrites};
use super::readings::{FateAfterMove, MovedTree, StartingPoint};
use super::relocation::Relocation;
use super::spellings::Respelling;
use super::texts::{VanishingNames, link_spans, overlaps, text_of};
use crate::check::Check;
use crate::extract::Link;
use crate::extract::languages::{self, Mention, MentionForm, MentionKind, SourceLanguage};
use crate::generator::join;
use crate::links::ParsedDocument;
use crate::model::{Edit, ScannedFile, decode_path, digest, is_own_report, readable};
use crate::resolve::{Href, split_fragment};
use crate::site::{Buffer, FileId, segments, split_name};

/// Where generators keep the files whose text is shown in other pages.
const TEMPLATE_FOLDERS: [&str; 8] = [
    "_layouts",
    "_includes",
    "_templates",
    "layouts",
    "templates",
    "overrides",
    "partials",
    "theme",
];
/// Where generators keep the values that their templates show.
const DATA_FOLDERS: [&str; 3] = ["_data", "data", "config"];
/// Keeps a mention's rank apart from that of a link which the check reads in the same file.
const FIRST_NUMBER: usize = 1 << 30;

pub(super) fn rewrites(
    before: &Check<'_>,
    relocation: &Relocation<'_>,
    policy: &RewritePolicy,
) -> Rewrites {
    let site = relocation.old.site();
    let tree = MovedTree::new(relocation, site, relocation.new.site());
    let names = VanishingNames::of(&tree, relocation.old_path());
    let rewriter = OtherLinks { before, relocation, policy, tree: &tree, names: &names };
    let files = Vec::from_iter(site.files().filter(|&file| !site.is_behind_symlink(file)));
    let by_file = files.par_iter().map_init(Buffer::default, |buffer, &file| {
        rewriter.in_file(file, buffer).unwrap_or_default()
    });
    Rewrites::merged(by_file.collect::<Vec<_>>())
}

struct OtherLinks<'a> {
    before: &'a Check<'a>,
    relocation: &'a Relocation<'a>,
    policy: &'a RewritePolicy,
    tree: &'a MovedTree<'a>,
    names: &'a VanishingNames,
}

/// What decides how the links of one file are read.
struct LinkingFile {
    path: Vec<u8>,
    language: SourceLanguage,
    /// The check reads its links, or some of them.
    is_document: bool,
    is_config_script: bool,
    has_site: bool,
    has_address: bool,
    /// A generator reads it, though it may not build it, as with a draft.
    is_generators_page: bool,
    /// Its text is shown in other pages, so its relative links start at those.
    is_template: bool,
}

impl OtherLinks<'_> {
    fn in_file(&self, file: FileId, buffer: &mut Buffer) -> Option<Rewrites> {
        let old = self.relocation.old;
        let site = old.site();
        let name = readable(site.name(file));
        let language = SourceLanguage::of(&name)?;
        let is_document = self.before.graph.node(file).is_some();
        let is_plain_site = old.markdown.is_none();
        if is_plain_site && (is_document || !language.is_prose())
            || !self.may_hold_links(file, language)
        {
            return None;
        }
        let text = text_of(site, file, old.reading, buffer).ok()??;
        let path = site.path(file);
        let is_moved = self.relocation.moved_path(&path).is_some();
        if !is_moved && !self.names.may_be_in(&text) || is_own_report(text.as_bytes()) {
            return None;
        }
        let source = self.describe(path, language, is_document, &text);
        let mut mentions = languages::mentions(&name, &text, language);
        let in_values = languages::links_in_values(&name, &text, language).into_iter();
        let in_values = in_values.filter(|it| !Href::split(&it.href).is_path_relative());
        mentions.extend(in_values);
        let mut changes = Vec::new();
        for (number, mention) in mentions.into_iter().enumerate() {
            if (is_moved || self.names.are_in_path(&mention.link()))
                && let Some(new_text) = self.new_text(&source, &mention)
            {
                changes.push((FIRST_NUMBER + number, mention, new_text));
            }
        }
        if changes.is_empty() {
            return None;
        }
        let mut others = link_spans(self.before, file, is_left_to_links).unwrap_or_default();
        others.extend(languages::own_addresses(&name, &text));
        changes.retain(|(_, mention, _)| !overlaps(&others, &mention.span));

        let format = site.format(file);
        let content =
            ScannedFile { path: site.real_path(file), format, digest: Some(digest(&text)) };
        let new_label = self.relocation.new.label(self.relocation.new_file(file)?);
        let mut rewrites = Rewrites::default();
        for (number, mention, new_text) in changes {
            let link = mention.link();
            let (old_href, fragment) = split_fragment(&link);
            let earlier = (self.policy.earlier.of(&new_label, number, old_href))
                .filter(|earlier| self.is_same_target(&source, earlier, &new_text));
            let new_href = earlier.map_or(new_text, str::to_owned);
            rewrites.edits.push(Edit {
                file: content.clone(),
                span: mention.span.clone(),
                syntax: mention.syntax,
                old: mention.href.clone(),
                new: mention.href_for(&[&new_href, fragment].concat()),
                restores_text: earlier.is_some(),
            });
            let old = old_href.to_owned();
            let respelling = Respelling { file: site.label(file), number, old, new: new_href };
            rewrites.respellings.push(respelling);
        }
        Some(rewrites)
    }

    /// A value in any other data file, such as a test's input or a package's manifest, is no link.
    fn may_hold_links(&self, file: FileId, language: SourceLanguage) -> bool {
        let old = self.relocation.old;
        let SourceLanguage::Data(_) = language else { return !old.is_test_input(file) };
        let path = old.site().path(file);
        let Some(site) = self.tree.site_of(&path) else { return false };
        let inside = path.strip_prefix(&*site.folder).unwrap_or_default();
        let first_name = readable(segments(inside).next().unwrap_or_default());
        old.is_generator_config(file)
            || DATA_FOLDERS.contains(&&*first_name)
            || ["_config.", "config.", "hugo."].iter().any(|start| first_name.starts_with(start))
    }

    fn describe(
        &self,
        path: Vec<u8>,
        language: SourceLanguage,
        is_document: bool,
        text: &str,
    ) -> LinkingFile {
        let site = self.tree.site_of(&path);
        let has_address = site.is_some_and(|site| site.old.address_of(&path).is_some());
        let is_among_templates = site.is_some()
            && segments(&path).any(|name| TEMPLATE_FOLDERS.contains(&&*readable(name)));
        let has_tags = text.contains("{{") || text.contains("{%");
        let is_template = match language {
            SourceLanguage::Html => is_among_templates || has_tags && site.is_some(),
            SourceLanguage::Css => has_tags,
            // The style sheet that it is compiled into may lie anywhere.
            SourceLanguage::Sass => true,
            _ => false,
        };
        let old = self.relocation.old;
        let file = old.site().find(&path).and_then(|entry| entry.file());
        let generator =
            old.markdown.as_ref().zip(file).and_then(|(it, file)| it.generator_of(file));
        LinkingFile {
            is_generators_page: generator.is_some(),
            is_config_script: language == SourceLanguage::JavaScript
                && file.is_some_and(|it| old.is_generator_config(it)),
            path,
            language,
            is_document,
            has_site: site.is_some(),
            has_address,
            is_template,
        }
    }

    /// The mention's text after the move, without its fragment. `None` if it stays as it is.
    fn new_text(&self, source: &LinkingFile, mention: &Mention) -> Option<String> {
        if mention.kind == MentionKind::Text && !self.is_path_in_config(source, mention) {
            return None;
        }
        let link = mention.link();
        let href = split_fragment(&link).0;
        if href.is_empty() {
            return None;
        }
        if mention.form == MentionForm::File
            && let Some(new_name) = self.relocation.new_stem_for(href)
        {
            return Some(new_name);
        }
        let starts = starting_points(source, mention, &Href::split(href));
        let readings = self.tree.readings(&source.path, href);
        let fitting = readings.iter().filter(|reading| starts.contains(&reading.start));
        let mut fates = fitting.filter_map(|reading| self.tree.fate(reading));
        let FateAfterMove::Breaks { new_text: Some(text), .. } = fates.next()? else { return None };
        let is_agreed = fates.all(
            |fate| matches!(fate, FateAfterMove::Breaks { new_text: Some(other), .. } if other == text),
        );
        // A name among a page's own files, or a path from a root, cannot climb.
        let may_climb = href.starts_with('.')
            || mention.kind == MentionKind::Link
                && mention.form == MentionForm::Literal
                && Href::split(href).is_path_relative();
        (is_agreed && (may_climb || !text.contains("../"))).then_some(text)
    }

    /// A string in a generator's script counts as a value if it is the address of an asset, or of
    /// something in a moved folder, as the `base` of a sidebar is. A page's address may be meant as
    /// the beginning of other addresses, which stay when that page moves.
    fn is_path_in_config(&self, source: &LinkingFile, mention: &Mention) -> bool {
        let name = mention.href.rsplit('/').next().unwrap_or_default();
        source.is_config_script
            && mention.href.starts_with('/')
            && (name.contains('.') || self.relocation.single_file().is_none())
    }

    /// Whether two texts lead to the same path from the file's new place.
    fn is_same_target(&self, source: &LinkingFile, text: &str, other: &str) -> bool {
        let file = self.tree.path_after(&source.path);
        let [path, other_path] = [text, other].map(|text| {
            let href = Href::split(text);
            let path = decode_path(href.path.trim_end_matches('/'));
            (href.origin, join(split_name(&file).0, &path))
        });
        path.1.is_some() && path == other_path
    }
}

/// `links` decides about all that the check reads, but for a link from the root that no server
/// answers, as one in a draft or to a generated list of pages.
fn is_left_to_links(document: &ParsedDocument<'_>, link: &Link<'_>) -> bool {
    !document.bases.of(link).is_empty()
        || Href::split(&link.href).is_path_relative()
        || !document.found.links.contains(link)
}

/// Where a mention's path may start. Any other reading is too unlikely to edit by.
fn starting_points(
    source: &LinkingFile,
    mention: &Mention,
    href: &Href<'_>,
) -> &'static [StartingPoint] {
    use StartingPoint::{
        AboveSite, Address, File, FolderAbove, OwnSite, OwnSiteWithoutPrefix, Url,
    };
    let is_value = mention.kind == MentionKind::Value;
    match mention.form {
        _ if !href.origin.is_empty() => &[Url],
        MentionForm::File => &[FolderAbove],
        MentionForm::FromRoot if href.path.starts_with("..") => &[],
        MentionForm::FromRoot => &[OwnSiteWithoutPrefix],
        MentionForm::Literal if !href.is_path_relative() => match source.language {
            _ if is_value || source.is_template => &[OwnSite, OwnSiteWithoutPrefix],
            SourceLanguage::JavaScript | SourceLanguage::Component | SourceLanguage::Css
                if source.has_site =>
            {
                &[OwnSite, OwnSiteWithoutPrefix]
            }
            SourceLanguage::Data(_) => &[OwnSite],
            _ if source.has_address || source.is_generators_page => &[OwnSite],
            SourceLanguage::Html | SourceLanguage::Css | SourceLanguage::Xml(_) => &[FolderAbove],
            _ => &[],
        },
        MentionForm::Literal if is_value && href.path.starts_with('.') => &[File],
        MentionForm::Literal if is_value => &[File, OwnSiteWithoutPrefix],
        // Only a component's author knows what it does with a relative path.
        MentionForm::Literal if source.is_document => &[],
        MentionForm::Literal if source.has_address && !source.language.is_prose() => &[Address],
        MentionForm::Literal if source.is_template && href.path.starts_with("../") => &[AboveSite],
        MentionForm::Literal if source.is_template => &[],
        MentionForm::Literal => &[File],
    }
}
