//! Phrases that many messages share.

/// `1 page`, `4,000 pages`.
pub(crate) fn count(number: usize, noun: &str) -> String {
    let ending = if number == 1 { "" } else { "s" };
    format!("{} {noun}{ending}", grouped(number))
}

pub(crate) fn grouped(number: usize) -> String {
    match number {
        0..1000 => number.to_string(),
        _ => format!("{},{:03}", grouped(number / 1000), number % 1000),
    }
}

/// `a`, `a and b`, `a, b and c`.
pub(crate) fn listed(items: &[String]) -> String {
    match items {
        [most @ .., last] if !most.is_empty() => format!("{} and {last}", most.join(", ")),
        _ => items.concat(),
    }
}

/// Says that `name` is not a known `kind`, and names the nearest that is.
pub(crate) fn unknown<'a>(kind: &str, name: &str, known: impl Iterator<Item = &'a str>) -> String {
    let typed = name.to_lowercase();
    let rated = known.map(|candidate| (strsim::jaro_winkler(&typed, candidate), candidate));
    match rated.max_by(|(a, _), (b, _)| a.total_cmp(b)) {
        Some((_, nearest)) => format!("unknown {kind} `{name}`; the nearest is `{nearest}`"),
        None => format!("unknown {kind} `{name}`"),
    }
}

/// `text` cut to at most `chars` characters, with an ellipsis where it was cut.
pub(crate) fn clipped(text: &str, chars: usize) -> String {
    match text.char_indices().nth(chars) {
        Some(_) => text.chars().take(chars.saturating_sub(1)).chain(['…']).collect(),
        None => text.to_owned(),
    }
}

/// A path as one word of a shell command.
pub(crate) fn for_shell(path: &str) -> String {
    let is_plain =
        !path.starts_with('-') && path.chars().all(|c| c.is_alphanumeric() || "/._-".contains(c));
    if is_plain { path.to_owned() } else { format!("'./{}'", path.replace('\'', r"'\''")) }
}
