//! One visit to what it adds to the static reading: files, anchors and faults.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use url::Url;

use super::browser::{Maker, Purpose, Request, Snapshot, Visit};
use super::serve::as_link;
use super::suspect::Suspect;
use super::written::{Subject, applies_in_a_browser, wanted_anchor};
use crate::check::Setup;
use crate::diagnose::{self, Diagnoser};
use crate::extract::{self, Link, Role};
use crate::links::{
    AnchorIndex, AnchorPresence, Destination, LinkBase, LinkRequest, Lookup, ParsedDocument,
    look_up,
};

use crate::generator::{self, Generator};
use crate::model::{Problem, decode_path, readable};
use crate::project::Deployment;
use crate::resolve::{Href, Target, split_fragment};
use crate::site::{FileId, Format, split_name};

/// What a page has only once its scripts have run.
#[derive(Default)]
pub(super) struct Review {
    pub anchors: Vec<String>,
    /// The files that it asks for or links to.
    pub files: Vec<FileId>,
    /// Those that it runs, applies or frames.
    pub parts: Vec<FileId>,
    pub suspects: Vec<Suspect>,
    /// The origins of other sites that it asked in vain.
    pub refused: Vec<String>,
}

pub(super) struct Reviewer<'a> {
    pub setup: &'a Setup<'a>,
    pub diagnoser: &'a Diagnoser<'a>,
    pub anchors: &'a AnchorIndex,
}

/// A page while it is reviewed.
struct Page<'a> {
    reviewer: &'a Reviewer<'a>,
    deployment: &'a Deployment,
    opened: &'a ParsedDocument<'a>,
    url: &'a Url,
    generator: Option<&'static Generator>,
    review: Review,
    /// For each subject, its number among the suspects. `None` if it is not to be reported.
    seen: HashMap<Subject, Option<usize>>,
}

impl Reviewer<'_> {
    pub(super) fn review(&self, opened: &ParsedDocument<'_>, url: &Url, visit: &Visit) -> Review {
        let (deployment, review, seen) = (opened.deployment, Review::default(), HashMap::default());
        let generator = generator::of_page(opened.text).or(deployment.generator);
        let mut page = Page { reviewer: self, deployment, opened, url, generator, review, seen };
        // The document comes first, since it has each link as its author spelled it.
        if let Ok(snapshot) = &visit.document {
            page.snapshot(snapshot);
        }
        let from = page.viewpoint(None);
        visit.requests.iter().for_each(|request| page.request(request, &from));
        page.review.files.sort_unstable();
        page.review.files.dedup();
        page.review
    }
}

impl<'a> Page<'a> {
    fn viewpoint(&self, base: Option<&str>) -> LinkBase<'a> {
        let (own, path) = (&self.deployment.own, decode_path(self.url.path()));
        LinkBase::new(own, own.base_url.site_path(&path).unwrap_or(b"/").to_vec(), base)
    }

    fn snapshot(&mut self, snapshot: &Snapshot) {
        let (written, parser) = (self.opened.found, self.deployment.reading.parser);
        let from = self.viewpoint(Some(&snapshot.base));
        let has_moved = from.base.folder() != self.viewpoint(written.base.as_deref()).base.folder();
        let hrefs: HashSet<_> = written.links.iter().map(|link| &*link.href).collect();
        let anchors: HashSet<_> = written.anchors.iter().map(|name| &**name).collect();
        // An element keeps what it loaded before a script changed the page's address.
        let is_new = |link: &&Link<'_>| {
            let is_stale =
                has_moved && link.role != Role::Click && Href::split(&link.href).is_path_relative();
            // The error page is served at every missing address, so the one that it claims is made up.
            let is_made_up =
                from.is_error_page && matches!(link.role, Role::Canonical | Role::Alternate);
            !is_stale && !is_made_up && !hrefs.contains(&*link.href) && !is_in_script(link.role)
        };
        for (markup, number) in [&snapshot.markup].into_iter().chain(&snapshot.shadows).zip(0..) {
            let Ok((found, _)) = extract::extract(markup, Format::Html, parser) else { continue };
            // A fragment does not reach into a shadow tree.
            let is_shadow = number > 0;
            let drawn =
                found.anchors.iter().filter(|name| !is_shadow && !anchors.contains(&***name));
            self.review.anchors.extend(drawn.map(|name| name.to_string()));
            for link in &found.ignored {
                let href = split_fragment(&link.href).0;
                let ask = LinkRequest { href, role: link.role, is_hint: false, from: &from };
                let subject = Subject::of(self.deployment, &ask, &look_up(self.deployment, &ask));
                self.seen.insert(subject, None);
            }
            let is_local =
                |link: &Link<'_>| link.role == Role::Symbol && link.href.starts_with('#');
            for link in
                found.links.iter().filter(is_new).filter(|link| !(is_shadow && is_local(link)))
            {
                self.link(link, &from);
            }
        }
    }

    fn link(&mut self, link: &Link<'_>, from: &LinkBase<'_>) {
        // The origin that stands in for an unknown one would only puzzle a reader.
        let own = &self.deployment.own.base_url;
        let stand_in = &self.url[..url::Position::BeforePath];
        let path = link.href.strip_prefix(stand_in).filter(|_| !own.has_origin());
        let (href, fragment) = split_fragment(path.unwrap_or(&link.href));
        let ask = LinkRequest { href, role: link.role, is_hint: false, from };
        self.judge((&ask, fragment), None);
    }

    fn request(&mut self, request: &Request, from: &LinkBase<'_>) {
        let href = as_link(self.deployment, &request.url);
        // Browsers ask for it by themselves. A link to it is in the document.
        if href == "/favicon.ico" && request.purpose == Purpose::Other && request.script.is_none() {
            return;
        }
        let ask = LinkRequest { href, role: role(request), is_hint: false, from };
        let (destination, suspect) = self.judge((&ask, ""), Some(request.maker));
        match (destination, request.purpose) {
            (_, Purpose::Navigation) => {}
            (Destination::External(_), _) => {
                self.review.refused.push(request.url.origin().ascii_serialization());
            }
            // A page that is only fetched ahead of time loads nothing.
            _ if ask.role == Role::Reference => {}
            (destination, _) => self.review.parts.extend(destination.file()),
        }
        if let Some((number, script)) = suspect.zip(request.script.as_ref()) {
            self.review.suspects[number].trace(script, self.url, self.opened.text);
        }
    }

    /// Gives where a link leads, and its number among the suspects if it is one. A request has a `maker`.
    fn judge(
        &mut self,
        (ask, fragment): (&LinkRequest<'_>, &str),
        maker: Option<Maker>,
    ) -> (Destination, Option<usize>) {
        let (Reviewer { setup, diagnoser, anchors }, deployment) = (self.reviewer, self.deployment);
        let lookup = look_up(deployment, ask);
        let destination = lookup.destination(deployment, ask.role);
        self.review.files.extend(destination.file());

        let mut problems = diagnoser.diagnose(ask, &lookup);
        problems.retain(|known| applies_in_a_browser(&known.problem));
        let missing = wanted_anchor(deployment, (ask, fragment), &lookup).filter(|wanted| {
            problems.is_empty() && anchors.find(deployment, wanted) == AnchorPresence::Absent
        });
        let is_foreign = matches!(lookup.target, Target::Web(_));
        let subject = match missing {
            Some(wanted) => {
                problems.push(diagnose::missing_anchor(
                    diagnoser,
                    (ask, fragment),
                    wanted.page,
                    None,
                ));
                Subject::Anchor(wanted)
            }
            None if problems.is_empty() && !is_foreign => return (destination, None),
            None => Subject::of(deployment, ask, &lookup),
        };
        if self.is_generators_own(&lookup, &[ask.href, fragment].concat()) {
            problems.retain(|known| matches!(known.problem, Problem::Misspelled { .. }));
        }
        // An address that a script fetches may be a service that answers only that script.
        let external_url = match &destination {
            Destination::External(url) if setup.prober.is_some() && maker.is_none() => {
                Some(Arc::clone(url))
            }
            _ => None,
        };
        let suspects = &mut self.review.suspects;
        let number = *self.seen.entry(subject.clone()).or_insert_with(|| {
            (!problems.is_empty() || external_url.is_some()).then(|| {
                let source = match maker {
                    Some(_) => "requested in the browser",
                    None => "a script adds this link",
                };
                suspects.push(Suspect {
                    subject,
                    maker: maker.unwrap_or(Maker::Page),
                    href: [ask.href, fragment].concat(),
                    problems,
                    external_url,
                    globs: setup.filter.ignores.matching(
                        &lookup.server.base_url,
                        &lookup.target,
                        ask.href,
                    ),
                    source: source.to_owned(),
                    written: None,
                });
                suspects.len() - 1
            })
        });
        (destination, number)
    }

    /// Whether it is one of the harmless dead links that a generator has in every site.
    fn is_generators_own(&self, lookup: &Lookup<'_>, href: &str) -> bool {
        self.generator.zip(lookup.site_path()).is_some_and(|(generator, path)| {
            generator.excuses(&self.opened.document.label(self.deployment), href, &readable(path))
        })
    }
}

/// What an inline script names is known better from its requests.
fn is_in_script(role: Role) -> bool {
    role.starts_at_page() || matches!(role, Role::Import | Role::Worker)
}

fn role(request: &Request) -> Role {
    match request.purpose {
        Purpose::Navigation => Role::Click,
        Purpose::Frame => Role::Frame,
        Purpose::Script => Role::Script,
        Purpose::Style => Role::Style,
        Purpose::Font => Role::Font,
        Purpose::Media => Role::Asset,
        Purpose::Other => {
            // A router fetches pages, and an application's shell is a good answer for those.
            let name = split_name(request.url.path().as_bytes()).1;
            let is_page = !name.contains(&b'.') || Format::of(name).is_page();
            if is_page { Role::Reference } else { Role::Asset }
        }
    }
}
