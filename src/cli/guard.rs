//! Keeps a report, the cache and the baseline from replacing what is not theirs.

use std::path::{Path, PathBuf};

use super::settings::Settings;
use crate::model::{Format, PAGE_EXTENSIONS, is_own_report, paths};
use crate::site::{Disk, Storage, atomic};
use crate::{Error, extract};

const HOST_SETTINGS: [&str; 8] = [
    "_redirects",
    ".htaccess",
    "netlify.toml",
    "vercel.json",
    "firebase.json",
    "wrangler.toml",
    "wrangler.json",
    "wrangler.jsonc",
];

fn real(path: &Path) -> PathBuf {
    dunce::canonicalize(path).unwrap_or_else(|_| paths::absolute(path))
}

pub(super) fn refuse_overwrites(settings: &Settings) -> Result<(), Error> {
    let baseline = settings.baseline_path();
    let report =
        settings.output.as_ref().map(|(path, _)| path).filter(|path| !atomic::is_stream(path));
    let cache = settings.network.cache.as_ref().filter(|_| settings.network.enabled);
    let files = [
        ("the report", report, true),
        ("the cache", cache, true),
        ("the baseline", Some(&baseline), settings.update_baseline),
        ("the config", settings.config.as_ref(), false),
        ("the list of published URLs", settings.options.published.as_ref(), false),
    ];
    let files: Vec<_> = files
        .into_iter()
        .filter_map(|(what, path, is_written)| Some((what, path?, real(path?), is_written)))
        .collect();
    for (what, path, real, _) in files.iter().filter(|file| file.3) {
        let other =
            files.iter().find(|other| other.0 != *what && other.2 == *real).map(|other| other.0);
        if let Some(victim) = other.or_else(|| input_at(settings, path, real)) {
            return Err(Error::in_file(
                path,
                format_args!("{what} would replace {victim}; choose another file"),
            ));
        }
    }
    Ok(())
}

/// What the file is, if it is one that the site is made of.
fn input_at(settings: &Settings, path: &Path, file: &Path) -> Option<&'static str> {
    let mut start = Vec::new();
    if !file.is_file() || Disk.read_start(file, &mut start).is_err() || is_own_output(&start) {
        return None;
    }
    // A symbolic link in the site is a part of it, wherever it leads.
    let is_in = |folder: &PathBuf| {
        [file, &paths::absolute(path)].iter().any(|path| path.starts_with(real(folder)))
    };
    let options = &settings.options;
    let name = file.file_name()?.to_string_lossy().to_lowercase();
    let extension = name.rsplit('.').next()?;
    let is_document = match Format::of(name.as_bytes()) {
        Format::Xml => extract::is_feed(&extract::data::text(&start)),
        Format::Other => {
            PAGE_EXTENSIONS.contains(&extension)
                || ["js", "mjs"].contains(&extension)
                || name == "manifest.json"
        }
        _ => true,
    };
    if name == "linkproof.toml" || HOST_SETTINGS.contains(&&*name) {
        Some("a config")
    } else if is_document
        && options.mounts.iter().map(|mount| &mount.folder).chain([&options.root]).any(is_in)
    {
        Some("a page or another file of the site")
    } else {
        (settings.sources.iter().any(is_in) && crate::sources::can_be_source(&name))
            .then_some("a source")
    }
}

/// Whether a file that starts with these bytes is a report, a cache or a baseline of ours.
fn is_own_output(start: &[u8]) -> bool {
    const OPENINGS: [&str; 5] = [
        "{\n  \"version\": 1,\n  \"root\"",
        "{\n  \"version\": 1,\n  \"findings\"",
        "{\n  \"version\": 1,\n  \"urls\"",
        "[\n    {\"check_name\"",
        "{\"$schema\":\"https://json.schemastore.org/sarif",
    ];
    let text = String::from_utf8_lossy(start).replace('\r', "");
    is_own_report(start)
        || matches!(text.trim(), "" | "[]")
        || text.contains("<testsuites name=\"linkproof\"")
        || OPENINGS.iter().any(|opening| text.starts_with(opening))
}
