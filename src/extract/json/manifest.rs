//! Web app manifests.

use super::{json_link, json_objects};
use crate::extract::data;
use crate::extract::link::{Extracted, Role};

pub(in crate::extract) fn parse(document: &str) -> Result<Extracted<'_>, String> {
    let json = data::json(document)?;
    let Some(manifest) = json.as_ref().and_then(|value| value.as_object()) else {
        return Ok(Extracted::default());
    };
    let images = json_objects(manifest, "icons")
        .chain(json_objects(manifest, "screenshots"))
        .chain(
            json_objects(manifest, "shortcuts")
                .flat_map(|shortcut| json_objects(shortcut, "icons")),
        )
        .map(|image| (image.get_string("src"), Role::Asset));
    let pages = json_objects(manifest, "shortcuts")
        .map(|shortcut| shortcut.get_string("url"))
        .chain([manifest.get_string("start_url")])
        .map(|url| (url, Role::Reference));
    let mut links: Vec<_> = images
        .chain(pages)
        .filter_map(|(url, role)| Some(json_link(document, url?, role)))
        .filter(|link| !link.href.is_empty())
        .collect();
    links.sort_by_key(|link| link.span.start);
    Ok(Extracted { links, ..Extracted::default() })
}
