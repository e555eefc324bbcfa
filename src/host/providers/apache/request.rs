//! Apache's steps for one request: access, `MultiViews`, rewrites, redirects, folders, the file.

use super::rewrite::RewritePass;
use super::visit::{ApacheRequest, Effect, Redirection, RuleReach, SiteAddress};
use super::walk::{Folders, Walk};
use crate::host::answer::Answer;
use crate::host::lookup::without_dots;
use crate::host::profile::{Handling, Profile};
use crate::model::readable;
use crate::site::{Entry, FileId, Site};

/// `LimitInternalRecursion`
const MOST_PASSES: usize = 10;
/// Files that are run, and that take the rest of a path as their input.
const PROGRAMS: [&str; 6] = [".php", ".phtml", ".shtml", ".cgi", ".pl", ".py"];

pub(super) enum RequestOutcome {
    /// With the site path that a rewrite looked for, if one did.
    Answer(Answer, Option<String>),
    Redirect(Redirection),
    /// A rule for the whole site takes the request.
    CaughtByFallback,
}

impl From<Answer> for RequestOutcome {
    fn from(answer: Answer) -> Self {
        Self::Answer(answer, None)
    }
}

#[derive(Clone, Copy)]
pub(super) struct Httpd<'a> {
    pub site: &'a Site,
    pub profile: &'a Profile,
    pub address: &'a SiteAddress,
    pub folders: &'a Folders,
    /// Without rules, to learn what the files alone would give.
    pub applies_rules: bool,
}

impl Httpd<'_> {
    pub(super) fn serve(self, request: &ApacheRequest) -> RequestOutcome {
        let Some(uri) = without_dots(request.uri.as_bytes()) else {
            return Answer::NotFound.into();
        };
        let request = &ApacheRequest {
            uri: readable(&uri).into_owned(),
            depth: request.depth + 1,
            ..request.clone()
        };
        let Some(path) = self.address.site_path(&request.uri) else {
            return Answer::Unknown.into();
        };
        if request.depth > MOST_PASSES + 1 {
            return Answer::Refused(500).into();
        }
        let mut walk = Walk::new(self.site, self.folders, path);
        if walk.denial().is_none()
            && let Some(file) = self.other_name(&walk, request)
        {
            (walk.file, walk.entry) =
                (readable(&self.site.path(file)).into_owned(), Some(Entry::File(file)));
        }
        match (walk.denial(), walk.entry) {
            (_, Some(Entry::Opaque)) => return Answer::Unknown.into(),
            (Some(reason), Some(Entry::File(file))) => {
                return Answer::NotDeployed(file, reason).into();
            }
            (Some(_), _) => return Answer::Refused(403).into(),
            (None, _) => {}
        }
        let (effect, in_doubt) =
            if self.applies_rules { self.rules(&walk, request) } else { (None, false) };
        let lacks_slash = matches!(walk.entry, Some(Entry::Folder(_))) && !path.ends_with('/');
        let outcome = match effect {
            Some(Effect::Refuse(status)) => return Answer::Refused(status).into(),
            Some(Effect::Proxy) => Answer::Unknown.into(),
            Some(Effect::Redirect(redirection)) if redirection.reach == RuleReach::WholeSite => {
                RequestOutcome::CaughtByFallback
            }
            Some(Effect::Redirect(redirection)) => RequestOutcome::Redirect(redirection),
            _ if lacks_slash && walk.setting(|file| file.adds_slash) != Some(false) => {
                let to = format!("{}/", request.uri);
                let query = request.query.clone();
                RequestOutcome::Redirect(Redirection {
                    to,
                    query,
                    has_fragment: false,
                    rule: None,
                    reach: RuleReach::Narrow,
                })
            }
            Some(Effect::Rewrite(next, reach)) => self.rewrite(&next, reach),
            None => self.deliver(&walk, request),
        };
        match outcome {
            RequestOutcome::Answer(answer, _) if in_doubt && !answer.works() => {
                Answer::Unknown.into()
            }
            outcome => outcome,
        }
    }

    /// The file that `MultiViews` or `--clean-urls` finds for a name that has none.
    fn other_name(self, walk: &Walk<'_>, request: &ApacheRequest) -> Option<FileId> {
        let is_bare = walk.path_info.is_empty() && !walk.file.ends_with('/');
        if self.profile.page.bare == Handling::Serve
            && is_bare
            && walk.entry.and_then(Entry::file).is_none()
        {
            let folder = self.site.folder(walk.folder);
            let has_index = walk.entry.is_some()
                && self.indexes(walk).iter().any(|it| folder.file(it.as_bytes()).is_some());
            let page =
                self.site.find(format!("{}.html", walk.file).as_bytes()).and_then(Entry::file);
            if let Some(page) = page.filter(|_| !has_index) {
                return Some(page);
            }
        }
        if walk.entry.is_some() || walk.setting(|file| file.multi_views) != Some(true) {
            return None;
        }
        let start = format!("{}.", walk.name());
        let variants = self.site.folder(walk.folder).children_starting_with(start.as_bytes());
        let files = variants
            .filter_map(|child| child.entry.file())
            .filter(|&file| !self.refuses(request, file));
        files.min_by_key(|&file| !self.site.format(file).is_page())
    }

    fn refuses(self, request: &ApacheRequest, file: FileId) -> bool {
        let inner = subrequest(
            request,
            &[&self.address.prefix, &*readable(&self.site.path(file))].concat(),
        );
        matches!(self.effect_on(&inner), Some(Effect::Refuse(_)))
    }

    fn effect_on(self, request: &ApacheRequest) -> Option<Effect> {
        let path = self.address.site_path(&request.uri).filter(|_| self.applies_rules)?;
        self.rules(&Walk::new(self.site, self.folders, path), request).0
    }

    fn has_file_for(self, request: &ApacheRequest) -> bool {
        matches!(
            Self { applies_rules: false, ..self }.serve(request),
            RequestOutcome::Answer(Answer::File(_), _)
        )
    }

    /// Also whether a rule that cannot be evaluated may serve the path.
    fn rules(self, walk: &Walk<'_>, request: &ApacheRequest) -> (Option<Effect>, bool) {
        let mut effect = None;
        let mut in_doubt = false;
        // A folder's own rules do not see the request for it that lacks the slash.
        let rewrites = walk
            .rewrites()
            .filter(|(folder, ..)| !request.rules_ended && walk.file.len() >= folder.len());
        if let Some((folder, file, lists)) = rewrites {
            let mut pass = RewritePass::new(
                (self.site, self.address),
                request,
                (folder, &walk.file, walk.path_info),
            );
            lists.into_iter().for_each(|rules| pass.run(rules));
            in_doubt = pass.in_doubt;
            effect = pass.finish(&walk.file, file.base.as_deref());
        }
        // `Redirect` sees the path from before a rewrite, and beats it.
        if matches!(effect, None | Some(Effect::Rewrite(..))) {
            for alias in walk
                .settings
                .iter()
                .rev()
                .flat_map(|(_, file)| file.aliases.candidates(&request.uri))
            {
                match alias.apply(self.address, request) {
                    Some(Effect::Redirect(it)) if alias.is_conditional => {
                        in_doubt |= it.reach == RuleReach::Narrow
                    }
                    Some(effect) if !alias.is_conditional => return (Some(effect), in_doubt),
                    _ => {}
                }
            }
        }
        (effect, in_doubt)
    }

    fn rewrite(self, next: &ApacheRequest, reach: RuleReach) -> RequestOutcome {
        if reach == RuleReach::WholeSite {
            return RequestOutcome::CaughtByFallback;
        }
        match self.serve(next) {
            RequestOutcome::Answer(answer, to) => {
                let answer = match answer {
                    Answer::File(file) if reach == RuleReach::AnyAsset => Answer::Shell(file),
                    Answer::File(file)
                        if reach == RuleReach::Some && self.site.format(file).is_page() =>
                    {
                        Answer::Shell(file)
                    }
                    answer => answer,
                };
                // Where rewrites go round, the path that they have built by the end says nothing.
                let own = self.address.site_path(&next.uri).map(str::to_owned);
                let to = to.or(own).filter(|_| answer != Answer::Refused(500));
                RequestOutcome::Answer(answer, to)
            }
            outcome => outcome,
        }
    }

    fn deliver(self, walk: &Walk<'_>, request: &ApacheRequest) -> RequestOutcome {
        match walk.entry {
            Some(Entry::File(file)) => {
                let is_program = PROGRAMS.iter().any(|ending| walk.file.ends_with(ending));
                match walk.path_info.is_empty()
                    || walk.setting(|it| it.accepts_path_info).unwrap_or(is_program)
                {
                    true => Answer::File(file).into(),
                    false => Answer::NotFound.into(),
                }
            }
            Some(Entry::Folder(folder)) => {
                // The fallback answers for a folder by answering for its index page.
                let found = self.index(walk, request).or_else(|| {
                    self.indexes(walk)
                        .first()
                        .filter(|_| walk.file.ends_with('/'))
                        .and_then(|_| self.fallback(walk, request))
                });
                found.unwrap_or_else(|| match walk.setting(|file| file.lists_folders) {
                    Some(true) => Answer::Unknown.into(),
                    _ => Answer::NoIndex(folder).into(),
                })
            }
            _ => self.fallback(walk, request).unwrap_or(Answer::NotFound.into()),
        }
    }

    fn indexes<'w>(&'w self, walk: &Walk<'w>) -> &'w [String] {
        let own =
            walk.setting(|file| file.indexes.as_ref()).filter(|_| !self.profile.user_chose_indexes);
        own.unwrap_or(&self.profile.indexes)
    }

    /// Apache makes a request of its own for each name, which rules apply to.
    fn index(self, walk: &Walk<'_>, request: &ApacheRequest) -> Option<RequestOutcome> {
        if !walk.file.ends_with('/') || request.is_subrequest {
            return None;
        }
        self.indexes(walk).iter().find_map(|name| {
            let inner = subrequest(request, name);
            if self.has_file_for(&inner) {
                return Some(self.serve(&inner));
            }
            match self.effect_on(&inner) {
                Some(Effect::Redirect(it)) if it.reach == RuleReach::Narrow => {
                    Some(RequestOutcome::Redirect(it))
                }
                _ => None,
            }
        })
    }

    fn fallback(self, walk: &Walk<'_>, request: &ApacheRequest) -> Option<RequestOutcome> {
        let with_fallback = walk
            .settings
            .iter()
            .rev()
            .find_map(|(folder, file)| Some((*folder, file.fallback.as_ref()?)));
        let (folder, resource) = with_fallback
            .filter(|(_, it)| !it.is_empty() && self.applies_rules && !request.is_subrequest)?;
        let reach = if folder == "/" { RuleReach::WholeSite } else { RuleReach::AnyAsset };
        let inner = subrequest(request, resource);
        self.has_file_for(&inner).then(|| self.rewrite(&inner, reach))
    }
}

/// `name` is a URL path, or a name in the request's folder.
fn subrequest(request: &ApacheRequest, name: &str) -> ApacheRequest {
    let folder = &request.uri[..request.uri.rfind('/').map_or(0, |slash| slash + 1)];
    let uri = if name.starts_with('/') { name.to_owned() } else { [folder, name].concat() };
    ApacheRequest { uri, is_subrequest: true, ..request.clone() }
}
