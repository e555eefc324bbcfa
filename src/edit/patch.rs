//! A unified diff of bytes, which `git apply` takes in any encoding.

use std::io::{self, Write};
use std::path::Path;

use similar::udiff::UnifiedHunkHeader;
use similar::{Algorithm, ChangeTag};

use super::Draft;

const CONTEXT_LINES: usize = 3;

/// Names the files relative to `folder`.
pub(crate) fn write_patch(out: &mut dyn Write, draft: &Draft, folder: &Path) -> io::Result<()> {
    for path in draft.paths() {
        let name = path.strip_prefix(folder).unwrap_or(path);
        writeln!(out, "--- {}\n+++ {}", quoted("a", name), quoted("b", name))?;
        write_hunks(out, &draft.before_and_after(path)?)?;
    }
    Ok(())
}

fn write_hunks(out: &mut dyn Write, before_and_after: &[Vec<u8>; 2]) -> io::Result<()> {
    // git ends a line at LF alone, in UTF-16 too.
    let [old, new] = before_and_after
        .each_ref()
        .map(|bytes| Vec::from_iter(bytes.split_inclusive(|&byte| byte == b'\n')));
    let operations = similar::capture_diff_slices(Algorithm::Myers, &old, &new);
    for hunk in similar::group_diff_ops(operations, CONTEXT_LINES) {
        writeln!(out, "{}", UnifiedHunkHeader::new(&hunk))?;
        for change in hunk.iter().flat_map(|operation| operation.iter_changes(&old, &new)) {
            out.write_all(match change.tag() {
                ChangeTag::Equal => b" ",
                ChangeTag::Delete => b"-",
                ChangeTag::Insert => b"+",
            })?;
            out.write_all(change.value())?;
            if !change.value().ends_with(b"\n") {
                out.write_all(b"\n\\ No newline at end of file\n")?;
            }
        }
    }
    Ok(())
}

/// Any unusual name is put in quotes with octal escapes, as git does it.
fn quoted(side: &str, path: &Path) -> String {
    let mut name = side.to_owned();
    for component in path {
        name.push('/');
        for &byte in component.as_encoded_bytes() {
            match byte {
                b' '..=b'~' if !matches!(byte, b'"' | b'\\') => name.push(byte.into()),
                _ => name += &format!("\\{byte:03o}"),
            }
        }
    }
    if name.contains([' ', '\\']) { format!("\"{name}\"") } else { name }
}
