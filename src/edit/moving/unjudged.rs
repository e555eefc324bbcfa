//! What a move does to a link in Markdown that no server here answers, such as one to a sibling book.

use super::change::{LinkChange, RenderedLink, climbs};
use super::relocation::Relocation;
use crate::extract::markdown::Form;
use crate::generator::{Start, join};
use crate::model::decode_path;
use crate::resolve::{Href, ParentSteps, respell};
use crate::site::{Entry, segments, split_name};

/// A folder before and after the move, from which a relative link starts.
#[derive(Clone, Copy)]
struct StartFolder<'a> {
    old: &'a [u8],
    new: &'a [u8],
}

/// `is_unchecked` says that only a build can judge the link. Otherwise it is known to be sound.
pub(super) fn change_without_base(
    relocation: &Relocation<'_>,
    link: &RenderedLink<'_>,
    href: &str,
    is_unchecked: bool,
) -> LinkChange {
    // `@` and `~` begin a bundler's aliases.
    if href.is_empty() || !Href::split(href).is_path_relative() || href.starts_with(['@', '~']) {
        return LinkChange::Keep;
    }
    let of_file = StartFolder::of_file(relocation, link);
    let of_address = (relocation.addresses(link.page))
        .map(|(old, new)| StartFolder { old: split_name(old).0, new: split_name(new).0 });
    let certain_text = of_file
        .to_same_entry(relocation, href, of_address.is_none())
        .or_else(|| of_address.unwrap_or(of_file).to_same_place_outside(href));
    if is_plain(link)
        && let Some(text) = certain_text
    {
        return change_to(href, text);
    }
    let mut folders = of_address.into_iter().chain([of_file]);
    if folders.clone().all(|folder| folder.old == folder.new) {
        return LinkChange::Keep;
    }
    if is_unchecked {
        return LinkChange::Unjudged;
    }
    // A page without an address may be shown anywhere, as an issue's template is.
    if of_address.is_none() && is_sound(relocation, link, href) {
        return LinkChange::Keep;
    }
    let sound_text = folders
        .find_map(|folder| folder.to_same_path(href).filter(|it| is_sound(relocation, link, it)));
    sound_text.map_or(LinkChange::Unjudged, |text| change_to(href, text))
}

/// For a link that is the path of a moved file which its generator leaves out, such as a draft.
pub(super) fn following_unbuilt_file(
    relocation: &Relocation<'_>,
    link: &RenderedLink<'_>,
    href: &str,
) -> Option<String> {
    let folder = StartFolder::of_file(relocation, link);
    let is_moved = relocation.moved_path(&folder.old_target(href)?).is_some();
    if !is_moved || !Href::split(href).is_path_relative() || !is_plain(link) {
        return None;
    }
    folder.to_same_entry(relocation, href, false)
}

/// False for the argument of a tag or a component, which need not be a path from its page.
fn is_plain(link: &RenderedLink<'_>) -> bool {
    matches!(link.markdown.form(link.link), Form::Markdown | Form::Html)
}

fn change_to(href: &str, text: String) -> LinkChange {
    if text == href { LinkChange::Keep } else { LinkChange::Write(text) }
}

fn is_sound(relocation: &Relocation<'_>, link: &RenderedLink<'_>, href: &str) -> bool {
    matches!(link.new_start(relocation.new, href), Some(Start::Elsewhere))
}

impl<'a> StartFolder<'a> {
    fn of_file(relocation: &Relocation<'a>, link: &RenderedLink<'_>) -> Self {
        Self {
            old: &relocation.old.site().folder_of(link.file.old).path,
            new: &relocation.new.site().folder_of(link.file.new).path,
        }
    }

    fn old_target(self, href: &str) -> Option<Vec<u8>> {
        join(self.old, &decode_path(Href::split(href).path))
    }

    fn text_for(self, href: &str, target: &[u8]) -> String {
        if join(self.new, &decode_path(Href::split(href).path)).as_deref() == Some(target) {
            return href.to_owned();
        }
        respell(href, self.new, target, ParentSteps::Shortest)
    }

    fn to_same_path(self, href: &str) -> Option<String> {
        Some(self.text_for(href, &self.old_target(href)?))
    }

    /// For a link that is the path of a file in the repository, or of a folder if that may count.
    fn to_same_entry(
        self,
        relocation: &Relocation<'_>,
        href: &str,
        takes_folder: bool,
    ) -> Option<String> {
        let target = self.old_target(href)?;
        match relocation.old.site().find(&target)? {
            Entry::Folder(_) | Entry::Opaque if !takes_folder => None,
            _ => Some(self.text_for(href, &relocation.moved_path(&target).unwrap_or(target))),
        }
    }

    /// A link such as `../../issues` leaves the site on purpose, and must climb just as far out of it.
    fn to_same_place_outside(self, href: &str) -> Option<String> {
        let beyond = climbs(href).checked_sub(segments(self.old).count()).filter(|&it| it > 0)?;
        let ups = segments(self.new).count() + beyond;
        if ups == climbs(href) {
            return Some(href.to_owned());
        }
        let names = href.split('/').skip_while(|name| matches!(*name, "." | ".."));
        Some("../".repeat(ups) + &Vec::from_iter(names).join("/"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_link_out_of_the_site_climbs_as_far_out_of_it() {
        let deeper = StartFolder { old: b"/a/", new: b"/a/b/" };
        assert_eq!(deeper.to_same_place_outside("../../x/y?q").unwrap(), "../../../x/y?q");
        assert_eq!(deeper.to_same_place_outside("../x"), None);
        let higher = StartFolder { old: b"/a/", new: b"/" };
        assert_eq!(higher.to_same_place_outside("./../../x/").unwrap(), "../x/");
    }
}
