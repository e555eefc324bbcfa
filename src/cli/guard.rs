//! Keeps the report, the cache and the baseline from replacing what is not theirs, and keeps a
//! symbolic link from taking any of linkproof's own files out of the project.

use std::path::{Path, PathBuf};

use super::own_output;
use super::settings::CliSettings;
use crate::model::{Format, PAGE_EXTENSIONS, paths};
use crate::site::boundary::{ProjectBoundary, real_path};
use crate::site::own_file::{is_open_stream, refuse_special_file};
use crate::site::{self, Disk, Storage, atomic};
use crate::{Error, extract, report};

/// What a file is to linkproof.
#[derive(Clone, Copy, PartialEq, Eq)]
enum OwnFileKind {
    Report(report::ReportFormat),
    Cache,
    Baseline,
    Config,
    PublishedList,
}

impl OwnFileKind {
    fn name(self) -> &'static str {
        match self {
            Self::Report(_) => "the report",
            Self::Cache => "the cache",
            Self::Baseline => "the baseline",
            Self::Config => "the config",
            Self::PublishedList => "the list of published URLs",
        }
    }
}

/// A file that this run reads or writes, apart from those of the site.
struct GuardedFile<'a> {
    kind: OwnFileKind,
    path: &'a Path,
    is_written: bool,
    /// The path comes from a config that the user did not name.
    is_from_found_config: bool,
}

pub(super) fn check_own_files(settings: &CliSettings) -> Result<(), Error> {
    let files = guarded_files(settings);
    // Outside git the project may be just the site's folder, and the report lies beside it.
    let projects = [
        ProjectBoundary::of(&settings.session.options),
        ProjectBoundary::around(&paths::current_folder()),
    ];
    for file in &files {
        // The config was tested before it was read.
        if file.kind != OwnFileKind::Config {
            refuse_links_out(file, &projects)?;
        }
        // The user may send a report to a FIFO or a device.
        let is_users_report =
            matches!(file.kind, OwnFileKind::Report(_)) && !file.is_from_found_config;
        if is_users_report && atomic::is_stream(file.path) {
            continue;
        }
        refuse_special_file(file.path)?;
        if file.is_written
            && let Some(victim) = victim_of(file, &files, settings)?
        {
            let cause = format!("{} would replace {victim}", file.kind.name());
            return Err(Error::in_file(file.path, cause + "; choose another file"));
        }
    }
    Ok(())
}

fn guarded_files(settings: &CliSettings) -> Vec<GuardedFile<'_>> {
    let mut files = Vec::new();
    if let Some(report) = &settings.printing.report_file {
        files.push(GuardedFile {
            kind: OwnFileKind::Report(report.format),
            path: &report.path,
            is_written: true,
            is_from_found_config: settings.is_config_found && !report.is_typed,
        });
    }
    if let Some(path) = settings.cache() {
        files.push(GuardedFile {
            kind: OwnFileKind::Cache,
            path,
            is_written: true,
            is_from_found_config: settings.is_config_found,
        });
    }
    if let Some(baseline) = &settings.session.baseline {
        files.push(GuardedFile::read_only(OwnFileKind::Baseline, &baseline.path));
    }
    if let Some(path) = &settings.config {
        files.push(GuardedFile::read_only(OwnFileKind::Config, path));
    }
    if let Some(path) = &settings.session.options.published
        && !path.is_dir()
    {
        files.push(GuardedFile::read_only(OwnFileKind::PublishedList, path));
    }
    files.retain(|file| !is_open_stream(file.path));
    files
}

impl<'a> GuardedFile<'a> {
    /// The baseline counts as one too: an update reads it first, and refuses a file that is no baseline.
    fn read_only(kind: OwnFileKind, path: &'a Path) -> Self {
        Self { kind, path, is_written: false, is_from_found_config: false }
    }
}

fn refuse_links_out(file: &GuardedFile<'_>, projects: &[ProjectBoundary]) -> Result<(), Error> {
    for project in projects {
        if let Err(breach) = project.check_links(file.path) {
            let name = file.kind.name();
            let cause = format!("a symbolic link on the way to {name} {breach}");
            return Err(Error::in_file(
                file.path,
                cause + "; if that is meant, give the real path",
            ));
        }
    }
    Ok(())
}

/// What a write to `file` would destroy, if that is anything that must be kept.
fn victim_of(
    file: &GuardedFile<'_>,
    all: &[GuardedFile<'_>],
    settings: &CliSettings,
) -> Result<Option<&'static str>, Error> {
    let Some(real) = real_path(file.path) else { return Ok(None) };
    for other in all.iter().filter(|other| other.kind != file.kind) {
        if real_path(other.path).as_ref() == Some(&real) {
            return Ok(Some(other.kind.name()));
        }
    }
    if !real.is_file() {
        return Ok(None);
    }
    let mut start = Vec::new();
    Disk.read_start(&real, &mut start).map_err(|error| Error::in_file(file.path, error))?;
    let is_own = match file.kind {
        OwnFileKind::Report(format) => {
            own_output::is_report(&start, format, settings.printing.quiet)
        }
        _ => own_output::is_cache(&start),
    };
    if is_own {
        return Ok(None);
    }
    // An empty file, such as `mktemp` makes, matters only if it is committed.
    let has_content = !start.is_empty();
    if has_content && let Some(input) = site_input(settings, file.path, &real, &start) {
        return Ok(Some(input));
    }
    if site::is_tracked(&real)? {
        return Ok(Some("a file that git tracks"));
    }
    // The checkout could aim at the user's own untracked files, such as `.env`.
    let is_checkouts_choice = file.is_from_found_config || file.path.is_symlink();
    Ok((has_content && is_checkouts_choice).then_some("a file that linkproof did not write"))
}

/// What the file is, if the site is made of it. `real` is where `path` leads, and `start` its first bytes.
fn site_input(
    settings: &CliSettings,
    path: &Path,
    real: &Path,
    start: &[u8],
) -> Option<&'static str> {
    let options = &settings.session.options;
    let name = real.file_name()?.to_string_lossy().to_lowercase();
    if name == super::config_file::FILE_NAME || crate::host::is_config_name(name.as_bytes()) {
        return Some("a config");
    }
    // A symbolic link in the site is a part of the site, wherever it leads.
    let places = [real.to_owned(), paths::absolute(path)];
    let roots = settings.sessions().map(|session| &session.options.root);
    let mut served = options.mounts.iter().map(|mount| &mount.folder).chain(roots);
    if is_document(&name, start) && served.any(|folder| holds_any(folder, &places)) {
        return Some("a page or another file of the site");
    }
    let is_in_sources = settings.session.sources.iter().any(|folder| holds_any(folder, &places));
    (is_in_sources && crate::sources::can_be_source(&name)).then_some("a source")
}

fn holds_any(folder: &Path, files: &[PathBuf]) -> bool {
    real_path(folder).is_some_and(|folder| files.iter().any(|file| file.starts_with(&folder)))
}

/// Whether a file with this lower-case name, which starts with these bytes, can hold links.
fn is_document(name: &str, start: &[u8]) -> bool {
    let extension = name.rsplit('.').next().unwrap_or_default();
    match Format::of(name.as_bytes()) {
        Format::Xml => extract::is_feed(&extract::data::text(start)),
        Format::Other => {
            PAGE_EXTENSIONS.contains(&extension)
                || matches!(extension, "js" | "mjs")
                || name == "manifest.json"
        }
        _ => true,
    }
}
