//! A unified diff of bytes, which `git apply` takes in any encoding.

use std::io::{self, Write};
use std::path::Path;

use similar::udiff::UnifiedHunkHeader;
use similar::{Algorithm, ChangeTag};

use super::plan::{EditPlan, FileVersions};

const CONTEXT_LINES: usize = 3;

/// Names the files relative to `folder`.
pub(crate) fn write_diff(out: &mut dyn Write, plan: &EditPlan, folder: &Path) -> io::Result<()> {
    for (path, new_path) in plan.paths() {
        let old = path.strip_prefix(folder).unwrap_or(path);
        let new = new_path.strip_prefix(folder).unwrap_or(new_path);
        // Only git's own headers can say that a file is renamed, and then every file needs one.
        if !plan.new_paths.is_empty() {
            writeln!(out, "diff --git {} {}", quoted("a/", old), quoted("b/", new))?;
        }
        if old != new {
            writeln!(out, "rename from {}\nrename to {}", quoted("", old), quoted("", new))?;
        }
        if plan.edits(path) {
            writeln!(out, "--- {}\n+++ {}", quoted("a/", old), quoted("b/", new))?;
            write_hunks(out, &plan.versions(path)?)?;
        }
    }
    Ok(())
}

/// git ends a line at LF alone, in UTF-16 too.
fn lines(bytes: &[u8]) -> Vec<&[u8]> {
    bytes.split_inclusive(|&byte| byte == b'\n').collect()
}

fn write_hunks(out: &mut dyn Write, file: &FileVersions) -> io::Result<()> {
    let old = lines(&file.before);
    let new = lines(&file.after);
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
