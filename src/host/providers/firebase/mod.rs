//! Firebase Hosting, with `firebase.json`.
//!
//! This follows Firebase's documentation where its emulator, superstatic 11, does otherwise. The
//! emulator refuses `%2F`, skips dot files in globs, and rewrites only to a file's exact path. It
//! matches a `regex` anywhere in the path, ignores case in a source with `:name`, and reads `:name`
//! only if the destination has one.

mod glob;

use std::path::{Path, PathBuf};

use globset::GlobSet;
use jsonc_parser::ast::Object;

use crate::Error;
use crate::extract::config::Config;
use crate::extract::{Role, json_link, json_objects};
use crate::host::config_file::{HostConfigFile, below};
use crate::host::profile::Handling::{Miss, Redirect, Serve};
use crate::host::profile::{Profile, spellings};
use crate::host::responder::{Quirks, Responder};
use crate::host::rules::file::{Skipped, dropped, unevaluated};
use crate::host::rules::json::{self, UrlStyle, read_rules, url_style};
use crate::host::rules::pattern::Pattern;
use crate::host::rules::reader::{RuleDraft, RuleReader};
use crate::host::rules::rule::Action;
use crate::host::rules::set::RuleSet;
use crate::host::setup::{HostSetup, Provider};
use crate::host::unpublished::globs;
use crate::model::{paths, readable};
use crate::site::{FileId, ProjectFiles, Site};

const SETTINGS: HostConfigFile =
    HostConfigFile::of_project("firebase.json", published_folders).with_rules();

pub(super) const PROVIDER: Provider = Provider {
    // Firebase has many products besides hosting.
    evidence: |site| SETTINGS.name_if_it_holds(site, "\"hosting\""),
    config_files: &[SETTINGS],
    redirect_advice: |from, to| json::redirect_advice(SETTINGS.name, from, to),
    clean_url_advice: Some(json::CLEAN_URL_ADVICE),
    ..Provider::new("Firebase", load)
};

fn published_folders(config: &Config, project: &Path, _: ProjectFiles<'_>) -> Vec<PathBuf> {
    let sites = match config.get("hosting") {
        Some(serde_json::Value::Array(sites)) => sites.iter().collect(),
        site => Vec::from_iter(site),
    };
    sites.into_iter().filter_map(|site| Some(below(project, site["public"].as_str()?))).collect()
}

fn load(setup: &mut HostSetup<'_>) -> Result<Responder, Error> {
    let site = setup.site;
    let mut rules = RuleSet::default();
    let (style, ignore) = match SETTINGS.find(site) {
        Some(path) => {
            let folder = paths::join(&path, "..");
            setup.read_rules(path, &mut rules, |reader| read(&folder, site.root(), reader))?
        }
        None => Default::default(),
    };
    Ok(Responder::new(profile(style), rules, Firebase { ignore }))
}

fn profile(style: UrlStyle) -> Profile {
    let plain = Profile::with_indexes(&["index.html"]);
    let (page, folder) = match (style.clean, style.trailing_slash) {
        (false, Some(false)) => (plain.page, spellings(Serve, Redirect, Serve)),
        (false, _) => (plain.page, plain.folder),
        (true, None) => (spellings(Serve, Miss, Redirect), spellings(Serve, Serve, Redirect)),
        (true, Some(false)) => {
            (spellings(Serve, Redirect, Redirect), spellings(Serve, Redirect, Redirect))
        }
        (true, Some(true)) => {
            (spellings(Redirect, Serve, Redirect), spellings(Redirect, Serve, Redirect))
        }
    };
    Profile { page, folder, reserved: Some("/__/"), redirects_to_taken_spellings: true, ..plain }
}

struct Firebase {
    ignore: GlobSet,
}

impl Quirks for Firebase {
    fn retries_rules_without_slash(&self) -> bool {
        true
    }

    fn leaves_out(&self, site: &Site, file: FileId) -> Option<&'static str> {
        let is_ignored = self.ignore.is_match(&*readable(&site.path(file)[1..]));
        is_ignored.then_some("it matches `ignore` in firebase.json")
    }
}

/// `folder` holds the file, and `root` is the site. Also returns the `ignore` globs.
fn read(
    folder: &Path,
    root: &Path,
    reader: &mut RuleReader<'_>,
) -> Result<(UrlStyle, GlobSet), String> {
    let text = reader.text;
    let settings = &json::settings(text)?;
    let sites: Vec<_> =
        json_objects(settings, "hosting").chain(settings.get_object("hosting")).collect();
    let this_site = sites.iter().find(|site| {
        site.get_string("public").is_some_and(|public| paths::join(folder, &*public.value) == root)
    });
    let hosting = match (this_site, &sites[..]) {
        (Some(site), _) | (None, [site]) => *site,
        (None, []) => return Ok(Default::default()),
        (None, _) => return Err("no entry of `hosting` has this folder as its `public`".to_owned()),
    };
    read_rules(text, hosting, reader, |rule, action, reader| draft(text, rule, action, reader))?;
    let ignore = hosting.get_array("ignore").into_iter().flat_map(|list| &list.elements);
    let ignore = globs(ignore.filter_map(|glob| Some(&*glob.as_string_lit()?.value)))?;
    Ok((url_style(text, hosting)?, ignore))
}

fn draft<'a>(
    text: &'a str,
    rule: &Object<'a>,
    action: Action,
    reader: &RuleReader<'_>,
) -> Result<RuleDraft<'a>, Skipped> {
    let glob = rule.get_string("source").or(rule.get_string("glob"));
    let pattern = match (glob, rule.get_string("regex")) {
        (Some(glob), _) => glob::pattern(&reader.site_path(&glob.value))?,
        (None, Some(regex)) => Pattern::from_regex(&regex.value).or_else(unevaluated)?,
        (None, None) => return dropped("it needs a `source` or a `regex`"),
    };
    let to = rule.get_string("destination").map(|to| json_link(text, to, Role::Reference));
    if to.is_none() && action == Action::Redirect {
        return dropped("it needs a `destination`");
    }
    Ok(RuleDraft::new(pattern, to, action))
}
