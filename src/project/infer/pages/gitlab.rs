//! The job that publishes to GitLab Pages.

use serde_json::Value;

use super::{PagesHost, SiteSurroundings};
use crate::Error;
use crate::extract::config::Config;
use crate::host::HostName;
use crate::model::paths;
use crate::resolve::BaseUrl;
use crate::site::Remote;

const PIPELINE: &str = ".gitlab-ci.yml";

/// The host, and the evidence for it.
pub(super) fn infer(place: &SiteSurroundings<'_>) -> Result<Option<(PagesHost, String)>, Error> {
    let Some(repository) = &place.repository else { return Ok(None) };
    let path = repository.top.join(PIPELINE);
    let Some(text) = place.files.text(&path)? else { return Ok(None) };
    // GitLab runs no job of a pipeline that it cannot parse.
    let Ok(pipeline) = Config::parse(&path, &text) else { return Ok(None) };
    let mut jobs = pipeline.values().as_object().into_iter().flatten();
    let job = jobs.find(|(name, job)| {
        let folder = published(name, job).map(|folder| paths::join(repository.top, folder));
        folder.is_some_and(|it| place.is_published_as(Some(&it))) || is_moved(place, name, job)
    });
    Ok(job.map(|(name, _)| (addresses(place), format!("the job `{name}` in {PIPELINE}"))))
}

pub(super) fn addresses(place: &SiteSurroundings<'_>) -> PagesHost {
    let remote = place.repository.as_ref().and_then(Remote::of);
    let remote_address = remote.and_then(|remote| {
        remote.pages_address("gitlab.com", "gitlab.io").and_then(|url| BaseUrl::parse(&url).ok())
    });
    PagesHost { name: HostName::GitlabPages, domain: None, remote_address }
}

/// The folder that the job publishes, if it is a Pages job.
fn published<'j>(name: &str, job: &'j Value) -> Option<&'j str> {
    let is_pages_job = match &job["pages"] {
        Value::Bool(is_on) => *is_on,
        Value::Object(_) => true,
        _ => name == "pages",
    };
    let folder = job["pages"]["publish"].as_str().or(job["publish"].as_str());
    // A name that starts with a dot is a template for other jobs.
    (is_pages_job && !name.starts_with('.')).then(|| folder.unwrap_or("public"))
}

/// Where `public` is a generator's input, the job puts the output in its place.
fn is_moved(place: &SiteSurroundings<'_>, name: &str, job: &Value) -> bool {
    let folder = place.root.file_name().unwrap_or_default().to_string_lossy();
    let commands = job["script"].as_array().into_iter().flatten().filter_map(Value::as_str);
    let mut words = commands.flat_map(|command| command.split([' ', '/']));
    place.is_generated && published(name, job).is_some() && words.any(|word| word == folder)
}
