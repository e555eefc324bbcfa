//! A list page repeats the start of a post: the same link, followed by the same text.

use foldhash::HashMap;

use crate::Finding;
use crate::model::TracedSource;
use crate::resolve::Href;

/// Gives each of the `untraced` findings the source of those that it repeats, if they have but one.
pub(super) fn trace(findings: &mut [Finding], untraced: &[usize]) {
    let mut originals: HashMap<_, Option<Box<TracedSource>>> = HashMap::default();
    for finding in findings.iter() {
        if let (Some(source), Some(wording)) = (&finding.source, wording(finding)) {
            let known = originals.entry(wording).or_insert_with(|| Some(source.clone()));
            known.take_if(|known| {
                known.content != source.content || known.written.span != source.written.span
            });
        }
    }
    for &number in untraced {
        let original = wording(&findings[number]).and_then(|wording| originals.get(&wording));
        findings[number].source = original.cloned().flatten();
    }
}

/// A relative link leads elsewhere from another page, so it is no repeat.
fn wording(finding: &Finding) -> Option<(String, String)> {
    let excerpt = &finding.written.as_ref()?.place.excerpt;
    excerpt.text_after_tag()?;
    let href = finding.href().filter(|href| !Href::split(href).is_path_relative())?;
    Some((href.to_owned(), excerpt.parts()[2].to_owned()))
}
