//! From the paths that the user names to what is checked: each site's folder, and the files in it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use url::Url;

use crate::model::{Format, Notice, paths};
use crate::project::discover::{self, HoldingSite};
use crate::{Error, project, site};

/// What one check covers: a built site, or a repository's Markdown and other text.
pub(crate) struct CheckSubject {
    pub root: PathBuf,
    pub root_origin: RootOrigin,
    /// If there are any, only the links in these files and folders are checked.
    pub files: Vec<PathBuf>,
    pub markdown: bool,
    /// The site is to be crawled from this URL. `root` is then only the current folder.
    pub start_url: Option<Url>,
}

/// Who chose the site's folder.
pub(crate) enum RootOrigin {
    /// It is a path that the user named, or it holds those paths.
    User,
    /// The `root` key.
    Config,
    /// linkproof found it, by this evidence unless it is simply the current folder.
    Discovery(Option<String>),
}

/// The settings that decide what a path stands for.
pub(crate) struct SubjectChoice {
    /// The config's `root`.
    pub configured_root: Option<PathBuf>,
    pub markdown: bool,
    pub staged: bool,
    /// A flag or a key that only a built site has a use for is set, such as `--host`.
    pub expects_site: bool,
}

impl SubjectChoice {
    /// One subject for each site that the inputs lie in, and one for the rest of each repository.
    /// There is at least one.
    pub(crate) fn subjects(
        &self,
        inputs: &[PathBuf],
        notices: &mut Vec<Notice>,
    ) -> Result<Vec<CheckSubject>, Error> {
        let (urls, inputs): (Vec<_>, Vec<_>) =
            inputs.iter().cloned().partition(|input| is_url(input));
        let mut subjects = Vec::new();
        if urls.is_empty() || !inputs.is_empty() {
            subjects = self.subjects_on_disk(&inputs, notices)?;
        }
        for url in urls {
            let url = Url::parse(&url.to_string_lossy())
                .map_err(|error| Error::new(format!("the URL to crawl is not valid: {error}")))?;
            let subject = CheckSubject::whole(paths::current_folder(), RootOrigin::User, false);
            subjects.push(CheckSubject { start_url: Some(url), ..subject });
        }
        Ok(subjects)
    }

    fn subjects_on_disk(
        &self,
        inputs: &[PathBuf],
        notices: &mut Vec<Notice>,
    ) -> Result<Vec<CheckSubject>, Error> {
        match &expand_globs(inputs, notices)?[..] {
            [] => Ok(vec![self.unnamed()?]),
            [folder] if !folder.is_file() => Ok(vec![CheckSubject::folder(
                folder,
                self.markdown || self.implies_markdown(folder),
            )?]),
            named => self.sort_into_subjects(named),
        }
    }

    fn implies_markdown(&self, folder: &Path) -> bool {
        !self.expects_site
            && project::real_folder(folder)
                .is_ok_and(|real| discover::has_only_markdown(&real, self.staged))
    }

    fn configured_root_around(&self, real: &Path) -> Option<&Path> {
        let root = self.configured_root.as_deref()?;
        paths::canonical(root).is_ok_and(|root| real.starts_with(root)).then_some(root)
    }

    fn unnamed(&self) -> Result<CheckSubject, Error> {
        let current = paths::current_folder();
        if self.markdown {
            return Ok(CheckSubject::whole(markdown_root(&current), RootOrigin::User, true));
        }
        if let Some(root) = &self.configured_root {
            return Ok(CheckSubject::whole(root.clone(), RootOrigin::Config, false));
        }
        match discover::built_site(self.staged) {
            Ok((root, evidence)) => {
                Ok(CheckSubject::whole(root, RootOrigin::Discovery(evidence), false))
            }
            Err(_) if self.implies_markdown(&current) => {
                let evidence = "--markdown (there is Markdown, and no site)".to_owned();
                Ok(CheckSubject::whole(
                    markdown_root(&current),
                    RootOrigin::Discovery(Some(evidence)),
                    true,
                ))
            }
            Err(error) => Err(error),
        }
    }

    fn sort_into_subjects(&self, named: &[PathBuf]) -> Result<Vec<CheckSubject>, Error> {
        if let Some(missing) = named.iter().find(|path| !path.is_file() && !path.is_dir()) {
            return Err(Error::in_file(missing, "no such file or folder"));
        }
        let mut sorter =
            InputSorter { choice: self, subjects: Vec::new(), holders: BTreeMap::new() };
        // Folders and pages show where the sites are, so they come before the other files.
        let mut named = Vec::from_iter(named);
        named.sort_by_cached_key(|path| (path.is_file(), !format_of(path).is_page()));
        for path in named {
            if path.is_dir() {
                sorter.add_folder(path)?;
            } else {
                sorter.add_file(path)?;
            }
        }
        Ok(sorter.subjects.into_iter().map(|(_, subject)| subject).collect())
    }
}

impl CheckSubject {
    fn whole(root: PathBuf, root_origin: RootOrigin, markdown: bool) -> Self {
        Self { root, root_origin, files: Vec::new(), markdown, start_url: None }
    }

    pub(super) fn folder(folder: &Path, markdown: bool) -> Result<Self, Error> {
        let mut root = folder.to_owned();
        let mut files = Vec::new();
        if markdown && folder.is_dir() {
            let real = project::real_folder(folder)?;
            root = markdown_root(&real);
            if real != root {
                files.push(real);
            }
        }
        Ok(Self { root, root_origin: RootOrigin::User, files, markdown, start_url: None })
    }
}

/// No path in a list of changed files is taken for a URL, since git never writes `//` in a path.
fn is_url(input: &Path) -> bool {
    let text = input.to_string_lossy().to_lowercase();
    text.starts_with("http://") || text.starts_with("https://")
}

/// A glob that matches nothing is an error only if there is no other input.
fn expand_globs(inputs: &[PathBuf], notices: &mut Vec<Notice>) -> Result<Vec<PathBuf>, Error> {
    let mut named = Vec::new();
    for input in inputs {
        if !site::is_glob(input) {
            named.push(input.clone());
            continue;
        }
        let matches = site::expand_glob(input)?;
        if matches.is_empty() {
            notices.push(Notice::UnmatchedInput { glob: paths::with_slashes(input) });
        }
        named.extend(matches);
    }
    match inputs.first() {
        Some(glob) if named.is_empty() => Err(Error::in_file(glob, "no file matches")),
        _ => Ok(named),
    }
}

/// Gives each named file and folder to the subject that it belongs to.
struct InputSorter<'a> {
    choice: &'a SubjectChoice,
    /// Each with the real path of its root.
    subjects: Vec<(PathBuf, CheckSubject)>,
    /// The site around each folder that was asked about, since finding it reads many files.
    holders: BTreeMap<PathBuf, HoldingSite>,
}

impl InputSorter<'_> {
    fn add_folder(&mut self, folder: &Path) -> Result<(), Error> {
        let real = project::real_folder(folder)?;
        if self.choice.markdown || !discover::is_meant_as_site(&real) {
            return self.add_to(&markdown_root(&real), RootOrigin::User, true, real);
        }
        if let Some(root) = self.choice.configured_root_around(&real) {
            return self.add_to(root, RootOrigin::Config, false, real);
        }
        let root = discover::build_around(&real).unwrap_or_else(|| folder.to_owned());
        self.add_to(&root, RootOrigin::User, false, real)
    }

    fn add_file(&mut self, file: &Path) -> Result<(), Error> {
        let absolute = paths::absolute(file);
        let folder = absolute.parent().unwrap_or(&absolute);
        let format = format_of(file);
        if !self.choice.markdown && format != Format::Markdown {
            if let Some(root) = self.choice.configured_root_around(folder) {
                return self.add_to(root, RootOrigin::Config, false, file.to_owned());
            }
            if let Some(root) = self.site_of(&absolute, folder, format)? {
                return self.add_to(&root, RootOrigin::User, false, file.to_owned());
            }
        }
        self.add_to(&markdown_root(folder), RootOrigin::User, true, file.to_owned())
    }

    /// `None` for source code, whose paths only a build resolves: a template, or a script with no
    /// pages around it.
    fn site_of(
        &mut self,
        file: &Path,
        folder: &Path,
        format: Format,
    ) -> Result<Option<PathBuf>, Error> {
        if format == Format::Other {
            let mut sites = self.subjects.iter().filter(|(_, subject)| !subject.markdown);
            let holder = sites.find(|(root, _)| file.starts_with(root));
            return Ok(holder.map(|(_, subject)| subject.root.clone()));
        }
        if !self.holders.contains_key(folder) {
            self.holders
                .insert(folder.to_owned(), discover::site_holding(file, self.choice.staged)?);
        }
        let HoldingSite { root, is_guessed } = &self.holders[folder];
        let is_source = !format.is_page() && !discover::has_pages(root)
            || *is_guessed && discover::is_input_of_build(file) && site::is_tracked(file)?;
        Ok((!is_source).then(|| root.clone()))
    }

    fn add_to(
        &mut self,
        root: &Path,
        root_origin: RootOrigin,
        markdown: bool,
        path: PathBuf,
    ) -> Result<(), Error> {
        let real = project::real_folder(root)?;
        match self.subjects.iter_mut().find(|(known, it)| *known == real && it.markdown == markdown)
        {
            Some((_, subject)) => subject.files.push(path),
            None => {
                let subject = CheckSubject {
                    root: root.to_owned(),
                    root_origin,
                    files: vec![path],
                    markdown,
                    start_url: None,
                };
                self.subjects.push((real, subject));
            }
        }
        Ok(())
    }
}

fn format_of(file: &Path) -> Format {
    Format::when_named(file.as_os_str().as_encoded_bytes())
}

/// Links in a folder of Markdown lead all over its repository, so the repository is the site.
/// Outside git, the current folder stands in for the repository if it holds `folder`.
fn markdown_root(folder: &Path) -> PathBuf {
    if let Some(repository) = paths::repository_root(folder) {
        return repository.to_owned();
    }
    let current = paths::current_folder();
    if folder.starts_with(&current) { current } else { folder.to_owned() }
}
