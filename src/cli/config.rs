//! Finds `linkproof.toml` and lays the command line over it.

use std::path::{Path, PathBuf};

use super::flags::Flags;
use crate::Error;
use crate::extract::data;
use crate::model::paths;

const FILE_NAME: &str = "linkproof.toml";

/// The flags with the config's settings beneath them. `config` then names the file that was read.
pub(super) fn with_config(mut flags: Flags) -> Result<Flags, Error> {
    flags.config = flags.config.or_else(nearest);
    let Some(path) = &flags.config else { return Ok(flags) };
    let mut config: Flags =
        data::toml(&data::read(path)?).map_err(|cause| Error::in_file(path, cause))?;

    let folder = path.parent().unwrap_or(Path::new(""));
    let single = [
        &mut config.root,
        &mut config.published,
        &mut config.baseline,
        &mut config.output,
        &mut config.network.cache,
    ];
    for path in single.into_iter().flatten().chain(&mut config.sources) {
        *path = folder.join(&*path);
    }
    config.rules = [config.take_level_lists(), config.rules].concat();
    let levels_beneath = config.levels();
    // A report that the command line asks for does not go to the config's file.
    let output = flags
        .output
        .or(config.output.filter(|_| flags.format.is_none() || flags.format == config.format));
    Ok(Flags {
        root: flags.root.or(config.root),
        base_url: flags.base_url.or(config.base_url),
        host: flags.host.or(config.host),
        encoding: flags.encoding.or(config.encoding),
        staged: flags.staged || config.staged,
        published: flags.published.or(config.published),
        external: flags.external || config.network.enabled,
        ignore: [config.ignore, flags.ignore].concat(),
        exclude: [config.exclude, flags.exclude].concat(),
        baseline: flags.baseline.or(config.baseline),
        update_baseline: flags.update_baseline || config.update_baseline,
        sources: if flags.sources.is_empty() { config.sources } else { flags.sources },
        fix: flags.fix || config.fix,
        diff: flags.diff || config.diff && !flags.fix,
        unsafe_fixes: flags.unsafe_fixes || config.unsafe_fixes,
        format: flags.format.or(config.format),
        output,
        list_links: flags.list_links || config.list_links,
        color: flags.color.or(config.color),
        quiet: flags.quiet || config.quiet && !flags.verbose,
        verbose: flags.verbose || config.verbose && !flags.quiet,
        parser: flags.parser.or(config.parser),
        jobs: flags.jobs.or(config.jobs),
        levels_beneath,
        network: config.network,
        ..flags
    })
}

/// Relative to the current folder, as messages should name it.
fn nearest() -> Option<PathBuf> {
    let current = paths::current_folder();
    let folders = paths::folders_up(&current, Path::new(""));
    let path = folders.iter().map(|folder| folder.join(FILE_NAME)).find(|path| path.is_file())?;
    Some(paths::relative(&path, &current).into())
}
