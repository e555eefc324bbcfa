//! Carries the change that fixes a built link over to the link as its source has it.

use super::shape::{decoded, names, stem, written_names};
use crate::resolve::{Href, spell_like};

/// Whether the suggestion has the site's prefix once more than the link that it replaces.
pub(super) fn adds_prefix(built: &str, suggestion: &str, prefix: &[String]) -> bool {
    !prefix.is_empty() && times_in_link(prefix, suggestion) > times_in_link(prefix, built)
}

fn times_in_link(prefix: &[String], link: &str) -> usize {
    let names = names(&decoded(Href::split(link).path).to_lowercase());
    let runs = names.windows(prefix.len());
    runs.filter(|run| run.iter().zip(prefix).all(|(a, b)| *a == b.to_lowercase())).count()
}

/// `None` if the part that is wrong is not in `source`, because the generator made it.
pub(super) fn suggestion_for_source(source: &str, built: &str, suggestion: &str) -> Option<String> {
    if decoded(source) == decoded(built) && source != built {
        return by_parts(source, built, suggestion).or(Some(suggestion.to_owned()));
    }
    after_addition(source, built, suggestion).or_else(|| by_parts(source, built, suggestion))
}

/// For a generator that only put something before the link, such as the prefix or `../`.
fn after_addition(source: &str, built: &str, suggestion: &str) -> Option<String> {
    let added = built.strip_suffix(source)?;
    let fixed = suggestion.strip_prefix(added)?;
    let keeps_form = fixed.starts_with('/') == source.starts_with('/') && !fixed.is_empty();
    (added.is_empty() || keeps_form).then(|| fixed.to_owned())
}

fn by_parts(source: &str, built: &str, suggestion: &str) -> Option<String> {
    let [source, built, suggestion] = [source, built, suggestion].map(Href::split);
    let path = match decoded(built.path) == decoded(suggestion.path) {
        true => source.path.to_owned(),
        false => renamed(source.path, built.path, suggestion.path)?,
    };
    let query = carried_part(source.query, built.query, suggestion.query);
    let fragment = carried_part(source.fragment, built.fragment, suggestion.fragment);
    (built.origin == suggestion.origin).then(|| [source.origin, &path, &query, &fragment].concat())
}

/// The source's `own` query or fragment, unless the suggestion changes that part.
fn carried_part(own: &str, old: &str, new: &str) -> String {
    match decoded(old) == decoded(new) {
        true => own.to_owned(),
        false => new.to_owned(),
    }
}

/// Makes the changes of names from `old` to `new` in `source`. The paths are lined up at their ends.
fn renamed(source: &str, old: &str, new: &str) -> Option<String> {
    let [old, new] = [old, new].map(|path| decoded(path).replace('\\', "/"));
    let old_names = written_names(&old);
    let new_names = written_names(&new);
    // A change to the slashes, the dots or the index page is not one of names.
    if frame(&old) != frame(&new) {
        return None;
    }
    let mut fixed = source.replace('\\', "/");
    let mut own_names = written_names(source).into_iter().rev();
    for (old, new) in old_names.into_iter().zip(new_names).rev() {
        let own = own_names.next();
        if old == new {
            continue;
        }
        let own = own.map(stem).filter(|own| decoded(own) == stem(old))?;
        if old[stem(old).len()..] != new[stem(new).len()..] {
            return None;
        }
        let start = own.as_ptr().addr() - source.as_ptr().addr();
        fixed.replace_range(start..start + own.len(), &spell_like(stem(new).as_bytes(), source));
    }
    Some(fixed)
}

/// For each segment of the path, its text if it is no name, such as `..`.
fn frame(path: &str) -> Vec<Option<String>> {
    Vec::from_iter(
        path.split('/').map(|name| written_names(name).is_empty().then(|| name.to_owned())),
    )
}

#[cfg(test)]
mod tests {
    use super::{adds_prefix, suggestion_for_source};

    #[test]
    fn only_the_wrong_part_changes() {
        for (source, built, suggestion, expected) in [
            ("/A.png", "/v/A.png", "/v/a.png", "/a.png"),
            (
                "img/a.png",
                "https://a.example/v/img/a.png",
                "https://a.example/v/pics/new/a.png",
                "pics/new/a.png",
            ),
            ("Use/Use.md#a", "../Use/Use/#a", "../Use/use/#a", "Use/use.md#a"),
            ("Use/index.md", "/v/Use/", "/v/use/", "use/index.md"),
            ("02-use.md#Top", "/v/docs/use#Top", "/v/docs/use#top", "02-use.md#top"),
            (
                "img\\Žluť 1.png",
                "/v/img%5C%C5%BDlu%C5%A5%201.png",
                "/v/img/%C5%BElu%C5%A5%201.png",
                "img/žluť 1.png",
            ),
            ("a b/C.png", "a%20b/C.png", "a%20b/c.png", "a b/c.png"),
        ] {
            assert_eq!(suggestion_for_source(source, built, suggestion).as_deref(), Some(expected));
        }
    }

    #[test]
    fn what_the_generator_wrote_is_not_fixed_in_the_source() {
        assert_eq!(suggestion_for_source("a.png", "/v/Img/a.png", "/v/img/a.png"), None);
        assert_eq!(suggestion_for_source("/v.png", "/V/v.png", "/v/v.png"), None);
        assert_eq!(suggestion_for_source("a.md", "../a/", "../../a/"), None);
        assert_eq!(suggestion_for_source("a.md", "a.html", "a.htm"), None);
    }

    #[test]
    fn the_prefix_is_seen_where_it_is_added() {
        let prefix = ["blog".to_owned()];
        assert!(adds_prefix("/A.png", "/blog/a.png", &prefix));
        assert!(adds_prefix("/blog/a.png", "/blog/blog/a.png", &prefix));
        assert!(!adds_prefix("/Blog/a.png", "/blog/a.png", &prefix));
        assert!(!adds_prefix("/A.png", "/a.png", &[]));
    }
}
