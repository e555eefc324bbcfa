//! A unified diff of bytes, which `git apply` takes in any encoding.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use similar::udiff::UnifiedHunkHeader;
use similar::{Algorithm, ChangeTag};

use super::Draft;

const CONTEXT_LINES: usize = 3;

/// Changes that are not written.
pub(crate) struct Changes<'a> {
    pub draft: &'a Draft,
    /// The files that move, each with its new path.
    pub moves: &'a BTreeMap<PathBuf, PathBuf>,
}

impl Changes<'_> {
    /// Each file before and after.
    pub(crate) fn paths(&self) -> BTreeMap<&Path, &Path> {
        let moves = self.moves.iter().map(|(from, to)| (from.as_path(), to.as_path()));
        self.draft.paths().map(|path| (path, path)).chain(moves).collect()
    }
}

/// Names the files relative to `folder`.
pub(crate) fn write_patch(
    out: &mut dyn Write,
    changes: &Changes<'_>,
    folder: &Path,
) -> io::Result<()> {
    for (path, new_path) in changes.paths() {
        let [old, new] = [path, new_path].map(|path| path.strip_prefix(folder).unwrap_or(path));
        // Only git's own headers can say that a file is renamed, and then every file needs one.
        if !changes.moves.is_empty() {
            writeln!(out, "diff --git {} {}", quoted("a/", old), quoted("b/", new))?;
        }
        if old != new {
            writeln!(out, "rename from {}\nrename to {}", quoted("", old), quoted("", new))?;
        }
        if changes.draft.files.contains_key(path) {
            writeln!(out, "--- {}\n+++ {}", quoted("a/", old), quoted("b/", new))?;
            write_hunks(out, &changes.draft.before_and_after(path)?)?;
        }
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
        for &byte in component.as_encoded_bytes() {
            match byte {
                b' '..=b'~' if !matches!(byte, b'"' | b'\\') => name.push(byte.into()),
                _ => name += &format!("\\{byte:03o}"),
            }
        }
        name.push('/');
    }
    name.pop();
    if name.contains([' ', '\\']) { format!("\"{name}\"") } else { name }
}
