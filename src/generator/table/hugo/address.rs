//! The address of one page, from its path, its front matter and the `permalinks` setting.

use foldhash::HashMap;
use globset::Glob;
use serde_json::Value;
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use super::config::{HugoConfig, is_true, texts};
use super::content::{ContentPage, HugoPageKind, folders_above, page_key};
use crate::generator::source_path::{file_name, folder_and_stem, join};
use crate::model::readable;

const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];

pub(super) struct AddressRules<'a> {
    pub config: &'a HugoConfig,
    /// The pages of sections, by language and key.
    pub sections: HashMap<(usize, String), &'a ContentPage>,
}

impl AddressRules<'_> {
    /// The path of the file that Hugo writes. Where `permalinks` has a token whose value is not
    /// known, such as a date that comes from git, the address has a `*` in its place.
    pub(super) fn of_page(&self, page: &ContentPage) -> String {
        let prefix = &self.config.languages[page.language].prefix;
        if let Some(url) = page.front_matter["url"].as_str().filter(|url| !url.is_empty()) {
            let path = tidy(prefix, &self.expand(url, page).replace(' ', "-"));
            return if file_name(&path).contains('.') { path } else { index_of(&path) };
        }
        if page.name.is_empty() {
            return index_of(prefix);
        }
        let is_section = page.kind == HugoPageKind::Section;
        let section = self.sections_of(page).first().map_or("/".to_owned(), |name| page_key(name));
        let kind = if is_section { "section" } else { "page" };
        let pattern = self
            .pattern(page.language, &section, kind)
            .or_else(|| self.targeted_pattern(page, kind));
        let name = page.name.replace(' ', "-");
        let path = match (pattern, self.slug(page)) {
            (Some(pattern), _) => self.expand(pattern, page),
            (None, Some(slug)) if !is_section => {
                self.urlize(&[folder_and_stem(&name).0, &slug].concat())
            }
            (None, _) => self.urlize(&name),
        };
        let path = tidy(prefix, self.in_case_of_addresses(path).trim_start_matches('/'));
        let ugly = self.config.of_language(page.language, "uglyurls");
        if pattern.is_some() && path.ends_with(".html") {
            path
        } else if !is_section && (is_true(ugly) || is_true(&ugly[&section])) {
            format!("{}.html", path.trim_end_matches('/'))
        } else {
            index_of(&path)
        }
    }

    /// The pattern in `permalinks` for one kind of page in a section.
    pub(super) fn pattern(&self, language: usize, section: &str, kind: &str) -> Option<&str> {
        let patterns = self.config.of_language(language, "permalinks");
        let general = patterns[section].as_str().filter(|_| matches!(kind, "page" | "term"));
        patterns[kind][section].as_str().or(general)
    }

    /// `permalinks` may also be a list, of which the first pattern whose `target` fits counts.
    fn targeted_pattern(&self, page: &ContentPage, kind: &str) -> Option<&str> {
        let rules = self.config.of_language(page.language, "permalinks").as_array()?;
        let rule = rules.iter().find(|rule| {
            [("path", page_key(&page.name).as_str()), ("kind", kind)].iter().all(|(key, value)| {
                let glob =
                    rule["target"][key].as_str().map(|glob| Glob::new(&glob.replace("**", "*")));
                glob.is_none_or(|glob| {
                    glob.is_ok_and(|glob| glob.compile_matcher().is_match(value))
                })
            })
        });
        rule?["pattern"].as_str()
    }

    pub(super) fn urlize(&self, text: &str) -> String {
        let clean = if self.config.is_on("removepathaccents") {
            sanitize(&text.nfd().filter(|&c| !is_combining_mark(c)).collect::<String>())
        } else {
            sanitize(text)
        };
        self.in_case_of_addresses(clean)
    }

    fn in_case_of_addresses(&self, path: String) -> String {
        if self.config.is_on("disablepathtolower") { path } else { path.to_lowercase() }
    }

    /// With `:filename` among the sources of dates, `2020-02-03-news.md` has a date and a slug.
    fn date_and_slug_in_name<'p>(&self, page: &'p ContentPage) -> Option<(&'p str, &'p str)> {
        texts(self.config.at("frontmatter.date"))
            .find(|it| it.eq_ignore_ascii_case(":filename"))?;
        let (date, slug) = file_name(&page.name).split_at_checked("2020-02-03".len())?;
        split_date(date).map(|_| (date, slug.trim_matches(['-', '_', ' '])))
    }

    fn slug(&self, page: &ContentPage) -> Option<String> {
        let slug = as_text(&page.front_matter["slug"])
            .or_else(|| Some(self.date_and_slug_in_name(page)?.1.to_owned()))?;
        Some(slug.trim_matches('-').to_owned()).filter(|slug| !slug.is_empty())
    }

    fn expand(&self, pattern: &str, page: &ContentPage) -> String {
        let mut path = pattern.split(':').next().unwrap_or_default().to_owned();
        let mut rest = &pattern[path.len()..];
        while let Some(token) = rest.strip_prefix(':') {
            let after_name = token.trim_start_matches(|c: char| c.is_ascii_alphanumeric());
            let name = &token[..token.len() - after_name.len()];
            let sliced = after_name.strip_prefix('[').and_then(|it| it.split_once(']'));
            let (slice, after) = sliced.unwrap_or((":", after_name));
            path += &self.token(name, slice, page).map_or("*".to_owned(), |it| self.urlize(&it));
            let (literal, next) = after.split_at(after.find(':').unwrap_or(after.len()));
            path += literal;
            rest = next;
        }
        path
    }

    fn token(&self, name: &str, slice: &str, page: &ContentPage) -> Option<String> {
        let title = as_text(&page.front_matter["title"]).unwrap_or_default();
        let base_name = file_name(&page.name).to_owned();
        let dates = ["date", "publishdate", "pubdate", "published", "lastmod"];
        let date = dates.iter().find_map(|key| page.front_matter[key].as_str());
        let date = date.or_else(|| Some(self.date_and_slug_in_name(page)?.0)).and_then(split_date);
        Some(match name {
            "year" | "2006" => date?[0].to_owned(),
            "06" => date?[0][2..].to_owned(),
            "month" | "01" => date?[1].to_owned(),
            "1" => date?[1].trim_start_matches('0').to_owned(),
            "monthname" => MONTHS.get(date?[1].parse::<usize>().ok()?.checked_sub(1)?)?.to_string(),
            "day" | "02" => date?[2].to_owned(),
            "2" => date?[2].trim_start_matches('0').to_owned(),
            "section" => self.sections_of(page).first().copied().unwrap_or_default().to_owned(),
            "sections" => sliced(&self.sections_of(page), slice)?.join("/"),
            "title" => title,
            "slug" => self.slug(page).unwrap_or(title),
            "filename" | "slugorfilename" if page.kind == HugoPageKind::Section => String::new(),
            "filename" | "contentbasename" => base_name,
            "slugorfilename" | "slugorcontentbasename" => self.slug(page).unwrap_or(base_name),
            _ => return None,
        })
    }

    /// The names of the folders down to the nearest one that is a section.
    fn sections_of<'p>(&self, page: &'p ContentPage) -> Vec<&'p str> {
        let inside = if page.kind == HugoPageKind::Section { &page.path } else { &page.name };
        let nearest = folders_above(inside).find(|folder| {
            folder.matches('/').count() <= 2
                || self.sections.contains_key(&(page.language, page_key(folder)))
        });
        nearest.unwrap_or_default().split('/').filter(|name| !name.is_empty()).collect()
    }
}

/// A number serves as a title, a slug or a tag too.
pub(super) fn as_text(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.clone()),
        Value::Number(number) => Some(number.to_string()),
        _ => None,
    }
}

/// The year, month and day that a date or time begins with.
pub(super) fn split_date(text: &str) -> Option<[&str; 3]> {
    let parts = [text.get(..4)?, text.get(5..7)?, text.get(8..10)?];
    parts.iter().all(|part| part.bytes().all(|byte| byte.is_ascii_digit())).then_some(parts)
}

/// `slice` is what the brackets of `:sections[1:]` or `:sections[last]` hold.
fn sliced<'a, 'n>(names: &'a [&'n str], slice: &str) -> Option<&'a [&'n str]> {
    let count = names.len();
    let range = match slice.split_once(':') {
        Some((start, "")) => slice_index(start, count)?..count,
        Some((start, end)) => slice_index(start, count)?..slice_index(end, count)?,
        None => slice_index(slice, count)?..slice_index(slice, count)? + 1,
    };
    Some(names.get(range).unwrap_or_default())
}

fn slice_index(text: &str, count: usize) -> Option<usize> {
    match text {
        "" => Some(0),
        "last" => Some(count.saturating_sub(1)),
        _ => text.parse::<usize>().ok().map(|index| index.min(count)),
    }
}

/// Drops the signs that an address may not have, and makes one hyphen of the spaces between words.
fn sanitize(text: &str) -> String {
    let mut clean = String::with_capacity(text.len());
    let mut follows_space = false;
    for c in text.chars() {
        if c.is_alphanumeric() || is_combining_mark(c) || "._/#+~-@".contains(c) {
            if follows_space && c != '-' && !clean.is_empty() && !clean.ends_with('-') {
                clean.push('-');
            }
            clean.push(c);
            follows_space = false;
        } else {
            follows_space |= c.is_whitespace();
        }
    }
    clean
}

/// `path` from `folder`, without `.`, `..` and doubled slashes.
pub(super) fn tidy(folder: &str, path: &str) -> String {
    let joined = join(folder.as_bytes(), path.as_bytes());
    joined.map_or_else(|| "/".to_owned(), |joined| readable(&joined).into_owned())
}

pub(super) fn index_of(folder: &str) -> String {
    format!("{}/index.html", folder.trim_end_matches('/'))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_title_keeps_its_slashes_and_dots() {
        assert_eq!(sanitize("Hi, it is: A/B v1.2 - ok?"), "Hi-it-is-A/B-v1.2-ok");
    }

    #[test]
    fn sections_are_sliced_as_in_go() {
        let names = ["a", "b", "c"];
        assert_eq!(sliced(&names, "1:").unwrap(), ["b", "c"]);
        assert_eq!(sliced(&names, ":last").unwrap(), ["a", "b"]);
        assert_eq!(sliced(&names, "last").unwrap(), ["c"]);
        assert!(sliced(&names, "7").unwrap().is_empty());
    }
}
