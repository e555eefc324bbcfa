//! Names that are one typo away from a word, found by walking a sorted list as a trie.

/// In a shorter word, one letter more or less makes another word.
const SHORTEST: usize = 5;
/// Nobody types more, and the walk is quadratic in a word's length.
const LONGEST: usize = 255;

/// The entries that differ from `word` by one letter added, dropped, changed or swapped.
///
/// Names that differ in a digit are not treated as typos: `page-3` does not suggest `page-2`.
/// `stem` is the length of the word without its extension.
pub(super) fn near_spellings<'a, T>(
    sorted: &'a [T],
    name: impl Fn(&'a T) -> &'a [u8],
    word: &[u8],
    stem: usize,
) -> Vec<&'a [u8]> {
    let name = |index: usize| name(&sorted[index]);
    // The first index in `range` for which `before` is false.
    let search = |mut range: std::ops::Range<usize>, before: &dyn Fn(&[u8]) -> bool| {
        while !range.is_empty() {
            let middle = range.start.midpoint(range.end);
            if before(name(middle)) { range.start = middle + 1 } else { range.end = middle }
        }
        range.start
    };
    let mut found = Vec::new();
    let mut sharing = 0..if stem < SHORTEST || word.len() > LONGEST { 0 } else { sorted.len() };
    let mut at = 0;
    // `sharing` holds the entries that begin with `word[..at]`.
    while !sharing.is_empty() {
        let (here, after) = split_letter(&word[at..]);
        let (next, after_next) = split_letter(after);
        let mut tails = vec![[after, b"", b""], [next, here, after_next]];
        tails.truncate(if can_be_typo(here) { 1 + can_be_typo(next) as usize } else { 0 });
        let mut index = sharing.start;
        while index < sharing.end {
            let letter = split_letter(&name(index)[at..]).0;
            if can_be_typo(letter) {
                tails.push([letter, here, after]);
                tails.extend(can_be_typo(here).then_some([letter, after, b""]));
            }
            index = search(index + 1..sharing.end, &|other| split_letter(&other[at..]).0 == letter);
        }
        for tail in tails.iter().map(|parts| parts.concat()) {
            let index = search(sharing.clone(), &|other| other[at..] < *tail);
            found.extend(
                (index < sharing.end).then(|| name(index)).filter(|other| other[at..] == *tail),
            );
        }
        if here.is_empty() {
            break;
        }
        sharing.start = search(sharing.clone(), &|other| other[at..] < *here);
        sharing.end = search(sharing.clone(), &|other| other[at..].starts_with(here));
        at += here.len();
    }
    found.sort_unstable();
    found.dedup();
    found.retain(|other| *other != word);
    found
}

fn can_be_typo(letter: &[u8]) -> bool {
    letter.first().is_some_and(|byte| !byte.is_ascii_digit())
}

/// The first UTF-8 character, and the rest.
fn split_letter(text: &[u8]) -> (&[u8], &[u8]) {
    let continuation = text.iter().skip(1).take_while(|&&byte| byte & 0xc0 == 0x80).count();
    text.split_at(text.len().min(1 + continuation))
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_walk_finds_what_comparing_every_name_finds() {
        let mut random = fastrand::Rng::with_seed(5);
        let mut word = || {
            String::from_iter(
                (0..random.usize(5..8)).filter_map(|_| random.choice(['a', 'b', 'é', 'ë'])),
            )
        };
        let mut names: Vec<_> = (0..500).map(|_| word()).collect();
        names.sort_unstable();
        names.dedup();
        for typed in (0..100).map(|_| word()) {
            let near = names.iter().filter(|name| strsim::osa_distance(name, &typed) == 1);
            let found =
                super::near_spellings(&names, String::as_bytes, typed.as_bytes(), typed.len());
            assert_eq!(found, Vec::from_iter(near.map(String::as_bytes)), "{typed}");
        }
    }
}
