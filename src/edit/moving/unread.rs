//! Refuses a move that could break links which linkproof cannot read.

use std::fs::File;
use std::io::{self, Read};
use std::ops::Range;
use std::path::Path;

use memchr::memmem;
use rayon::prelude::*;

use super::{Move, refusal};
use crate::Error;
use crate::check::Check;
use crate::links::{ParsedDocument, open};
use crate::model::encode_path;
use crate::site::{Buffer, Format};

const CHUNK_BYTES: u64 = 1 << 20;

/// A file that cannot be opened stops every move. A script that cannot be parsed stops the move only
/// if it moves itself, or if its text holds the moved name.
pub(super) fn refuse_unknown_links(before: &Check<'_>, request: &Move) -> Result<(), Error> {
    let deployment = &before.deployment;
    if let Some(failure) = before.graph.nodes().find_map(|node| node.failure.as_ref()) {
        let path = deployment.site().root().join(failure.file().unwrap_or_default());
        let cause = format_args!("{}, so its links cannot be rewritten", failure.message());
        return Err(refusal(&path, cause));
    }
    if let Some((folder, cause)) = deployment.site().unreadable.first() {
        return Err(refusal(folder, format_args!("{cause}, so its links cannot be rewritten")));
    }
    let name = MovedName::of(&request.from);
    let nodes: Vec<_> = before.graph.nodes().collect();
    let refusals = nodes.par_iter().map_init(Buffer::default, |buffer, node| {
        open(deployment, node.document, &node.loaders, buffer, |document| {
            refusal_for(document, request, &name)
        })
    });
    refusals.find_map_first(|refusal| refusal.ok().flatten()).map_or(Ok(()), Err)
}

fn refusal_for(document: &ParsedDocument<'_>, request: &Move, name: &MovedName) -> Option<Error> {
    let whole_file = document.unread.as_ref();
    let cause = whole_file.or(document.found.unread_scripts.first())?;
    let path = document.content(false).path;
    if path.starts_with(&request.from) {
        let cause = format_args!("it moves, and its links cannot all be read ({cause})");
        return Some(refusal(&path, cause));
    }
    let holds_name = match whole_file {
        // The file was too large to decode, or could not be read.
        Some(_) if document.text.is_empty() => name.is_in_file(&path).unwrap_or(true),
        Some(_) => !name.places_in(document.text.as_bytes()).is_empty(),
        None => is_in_unread_inline_script(document, name),
    };
    let cause = format_args!("it names what moves, in text whose links cannot be read ({cause})");
    holds_name.then(|| refusal(&path, cause))
}

/// True if the name stands inside a `<script>` and is no part of a link that was read.
fn is_in_unread_inline_script(document: &ParsedDocument<'_>, name: &MovedName) -> bool {
    let found = document.found;
    let lists = [&found.links, &found.ignored, &found.hints, &found.inert];
    let read: Vec<&Range<usize>> = lists.into_iter().flatten().map(|link| &link.span).collect();
    let lowercase = document.text.to_ascii_lowercase().into_bytes();
    name.places_in(document.text.as_bytes()).into_iter().any(|place| {
        let before = &lowercase[..place];
        memmem::rfind(before, b"<script") > memmem::rfind(before, b"</script")
            && !read.iter().any(|span| span.contains(&place))
    })
}

/// The ways in which an address can spell the last name of the moved path.
struct MovedName {
    spellings: Vec<Vec<u8>>,
    /// The name is a folder's, or a page's without its extension. Such a name is often an ordinary
    /// word, so it counts only beside a slash: `img/`, but not `new Image(img)`.
    bare_spellings: Vec<Vec<u8>>,
}

impl MovedName {
    fn of(from: &Path) -> Self {
        let name = from.file_name().unwrap_or_default().as_encoded_bytes();
        if from.is_dir() {
            return Self { spellings: Vec::new(), bare_spellings: spellings(name) };
        }
        let bare = match from.file_stem() {
            _ if !Format::of(name).is_page() => None,
            Some(stem) if stem == "index" => from.parent().and_then(Path::file_name),
            stem => stem,
        };
        let bare_spellings = bare.map(|it| spellings(it.as_encoded_bytes())).unwrap_or_default();
        Self { spellings: spellings(name), bare_spellings }
    }

    /// Where the name stands whole: `util.js` is not in `myutil.js`, nor in `util.json`.
    fn places_in(&self, text: &[u8]) -> Vec<usize> {
        let mut places = Vec::new();
        for (spellings, needs_slash) in [(&self.spellings, false), (&self.bare_spellings, true)] {
            for spelling in spellings {
                places.extend(memmem::find_iter(text, spelling).filter(|&start| {
                    let sides = [text[..start].last(), text.get(start + spelling.len())];
                    !sides.iter().flatten().any(|&&byte| is_part_of_name(byte))
                        && (!needs_slash || sides.contains(&Some(&b'/')))
                }));
            }
        }
        places
    }

    /// Reads piece by piece, since the file may be of any size.
    fn is_in_file(&self, path: &Path) -> io::Result<bool> {
        let longest = self.spellings.iter().chain(&self.bare_spellings).map(Vec::len).max();
        let overlap = longest.unwrap_or(0) + 1;
        let file = File::open(path)?;
        let mut text = Vec::new();
        while (&file).take(CHUNK_BYTES).read_to_end(&mut text)? > 0 {
            if !self.places_in(&text).is_empty() {
                return Ok(true);
            }
            text.drain(..text.len().saturating_sub(overlap));
        }
        Ok(false)
    }
}

fn spellings(name: &[u8]) -> Vec<Vec<u8>> {
    let mut spellings = vec![name.to_vec(), encode_path(name).into_bytes()];
    spellings.dedup();
    spellings
}

fn is_part_of_name(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || b"_-.".contains(&byte)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn holds(moved: &str, text: &str) -> bool {
        !MovedName::of(Path::new(moved)).places_in(text.as_bytes()).is_empty()
    }

    #[test]
    fn only_a_whole_name_counts() {
        assert!(holds("/site/util.js", "import './util.js?v=2'"));
        assert!(!holds("/site/util.js", "load('myutil.js', 'util.json', '/util')"));
        assert!(holds("/site/my photo.png", "load('my%20photo.png')"));
    }

    #[test]
    fn a_page_without_its_extension_counts_beside_a_slash() {
        assert!(holds("/site/about.html", "go('/about')"));
        assert!(holds("/site/about/index.html", "go('about/')"));
        assert!(!holds("/site/about.html", "say('about', '/about.png')"));
    }
}
