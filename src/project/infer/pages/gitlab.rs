//! The job that publishes to GitLab Pages.

use serde_json::Value;

use super::{PagesHost, Place};
use crate::host::HostName;
use crate::model::paths;

const PIPELINE: &str = ".gitlab-ci.yml";

/// The host, and the evidence for it.
pub(super) fn infer(place: &Place<'_>) -> Option<(PagesHost, String)> {
    let top = place.repository.as_ref()?.top;
    let pipeline = place.files.config(&top.join(PIPELINE)).ok()??;
    let (job, _) = pipeline.values().as_object()?.iter().find(|(name, job)| {
        published(name, job).is_some_and(|it| place.is_published_as(Some(&paths::join(top, it))))
            || is_moved(place, name, job)
    })?;
    Some((named(place), format!("the job `{job}` in {PIPELINE}")))
}

pub(super) fn named(place: &Place<'_>) -> PagesHost {
    let remote = place.repository.as_ref().and_then(|repository| repository.remote());
    let remote_address = remote.and_then(|remote| remote.pages_address("gitlab.com", "gitlab.io"));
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
fn is_moved(place: &Place<'_>, name: &str, job: &Value) -> bool {
    let folder = place.root.file_name().unwrap_or_default().to_string_lossy();
    let commands = job["script"].as_array().into_iter().flatten().filter_map(Value::as_str);
    let mut words = commands.flat_map(|command| command.split([' ', '/']));
    place.is_generated && published(name, job).is_some() && words.any(|word| word == folder)
}
