//! What a fragment that finds no anchor may have meant.

use foldhash::HashMap;

use super::spelling::near_spellings;
use super::{Judge, Query};
use crate::Rule;
use crate::model::Fault;
use crate::resolve::{Fragment, Route, spell_like, without_directive};
use crate::site::{FileId, fold};

/// A page's anchors as text. Only pages that a missing fragment points at are read for them.
pub(crate) struct AnchorNames {
    sorted: Vec<String>,
    by_folded: HashMap<Vec<u8>, Vec<usize>>,
}

impl AnchorNames {
    pub(crate) fn new(mut names: Vec<String>) -> Self {
        names.sort_unstable();
        names.dedup();
        let mut by_folded: HashMap<_, Vec<_>> = HashMap::default();
        for (index, name) in names.iter().enumerate() {
            by_folded.entry(fold(name.as_bytes())).or_default().push(index);
        }
        Self { sorted: names, by_folded }
    }

    /// The one anchor that is `written` in another letter case, as a whole fragment.
    pub(crate) fn respell(&self, written: &str) -> Option<String> {
        match self.by_folded.get(&fold(Fragment::parse(written)?.decoded.as_bytes()))?[..] {
            [index] => Some(replace(written, self.sorted[index].as_bytes())),
            _ => None,
        }
    }

    fn near(&self, written: &str, wanted: &str) -> Option<String> {
        match near_spellings(&self.sorted, String::as_bytes, wanted.as_bytes(), wanted.len())[..] {
            [name] => Some(replace(written, name)),
            _ => None,
        }
    }
}

fn replace(written: &str, name: &[u8]) -> String {
    let anchor = without_directive(written);
    format!("#{}{}", spell_like(name, anchor), &written[anchor.len()..])
}

impl Judge<'_> {
    /// `page` has no anchor for `fragment`, and `holder` is the one page of the site that has.
    pub(crate) fn missing_fragment(
        &self,
        link: &Query<'_>,
        fragment: &str,
        (page, names): (FileId, &AnchorNames),
        holder: Option<FileId>,
    ) -> Fault {
        let site = &self.deployment.site;
        let shown = self.show(&site.path(page));
        let wanted = Fragment::parse(fragment).map(|parsed| parsed.decoded).unwrap_or_default();
        let fault = Fault {
            href: Some([link.href, fragment].concat()),
            target: link.base.resolve(link.href).label().map(|path| format!("{path}#{wanted}")),
            ..Fault::new(Rule::MissingFragment, format!("{shown} has no anchor #{wanted}"))
        };
        let on_same_page = |fragment| format!("{}{fragment}", link.href.replace('\\', "/"));
        if let Some(respelled) = names.respell(fragment) {
            let message = format!("{}; it has {respelled}", fault.message);
            return Fault {
                message,
                certain: true,
                ..fault.guessing(Some(on_same_page(respelled)))
            };
        }
        let fault = fault.in_family(format!("{shown} lacks anchors that links point at"));
        if let Some(near) = names.near(fragment, &wanted) {
            return fault.guessing(Some(on_same_page(near)));
        }
        // Numbers and short names recur by chance.
        let is_distinctive = wanted.chars().filter(|c| c.is_alphabetic()).count() >= 4;
        let Some(holder) = holder.filter(|_| is_distinctive) else { return fault };
        let message = format!("{}; only {} has it", fault.message, self.show(&site.path(holder)));
        let mut path = site.path(holder);
        if site.name(holder) == b"index.html" && !link.href.contains(".htm") {
            path.clone_from(&site.folder_of(holder).path);
        }
        Fault {
            message,
            ..fault.guessing(Some(self.respell(link, &path, Route::Shortest) + fragment))
        }
    }
}
