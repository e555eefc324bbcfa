//! The page inside `<iframe srcdoc>`. Its addresses resolve as those of the page around it do.

use super::InheritedSettings;
use super::collector::{LinkCollector, Zone};
use crate::extract::link::{Excerpt, Link, Role};

const DEEPEST: u8 = 8;

pub(super) fn collect<'a>(page: &mut LinkCollector<'a>, markup: &Excerpt<'a>) {
    let inherited = InheritedSettings { frames: page.inherited.frames + 1, ..page.inherited };
    let parsed = match inherited.frames {
        ..=DEEPEST => super::collect(&markup.text, inherited).and_then(|(inner, _)| inner.finish()),
        _ => Err(format!("`srcdoc` is nested deeper than the limit of {DEEPEST}")),
    };
    let inner = match parsed {
        Ok(inner) => inner,
        Err(refusal) => {
            page.refusal = page.refusal.take().or((page.zone == Zone::Checked).then_some(refusal));
            return;
        }
    };
    // The outer page has neither the inner one's anchors nor its base.
    let can_judge = |link: &&Link<'_>| match inner.base {
        Some(_) => link.href.contains("://"),
        None => !link.href.is_empty() && (!link.href.starts_with('#') || link.role == Role::Import),
    };
    let zones = [
        (Zone::Checked, &inner.links),
        (Zone::Ignored, &inner.ignored),
        (Zone::Inert, &inner.inert),
    ];
    for (zone, links) in zones {
        page.within(zone, |page| {
            links.iter().filter(can_judge).for_each(|link| page.link(markup.nested(link)));
        });
    }
    inner.hints.iter().filter(can_judge).for_each(|hint| page.hint(markup.nested(hint)));
    let start = markup.document_offset(0);
    if let Some(cause) = inner.unread_scripts.first() {
        page.unread_script(start, format!("in `srcdoc`, {cause}"));
    }
    if page.zone != Zone::Inert {
        page.found.has_script |= inner.has_script;
        page.import_maps.push((start, inner.import_map));
        let pins = inner
            .pins
            .iter()
            .map(|(at, pin)| (markup.document_offset(*at), pin.to_string().into()));
        page.found.pins.extend(pins);
    }
}
