//! The block of YAML or TOML that a page may begin with.

/// The text between the fences, and the offset at which the page's body begins.
pub(crate) fn front_matter(text: &str) -> (Option<&str>, usize) {
    let start = text.len() - text.trim_start_matches('\u{feff}').len();
    let mut lines = text[start..].split_inclusive('\n');
    let opener = lines.next().unwrap_or_default();
    let fence = opener.trim_end();
    if fence != "---" && fence != "+++" {
        return (None, start);
    }
    let first = start + opener.len();
    let mut end = first;
    for line in lines {
        if line.trim_end() == fence || (fence == "---" && line.trim_end() == "...") {
            let data = &text[first..end];
            return if is_table(data) { (Some(data), end + line.len()) } else { (None, start) };
        }
        end += line.len();
    }
    (None, start)
}

/// Tells keys and values from prose between two horizontal rules.
fn is_table(data: &str) -> bool {
    let mut lines = data.lines().map(str::trim);
    lines.find(|line| !line.is_empty() && !line.starts_with('#')).is_none_or(|line| {
        let key = line.split([':', '=']).next().unwrap_or(line);
        let is_section = line.starts_with('[') && line.ends_with(']') && !line.contains("][");
        is_section || (key.len() < line.len() && !key.contains(['[', '<']))
    })
}
