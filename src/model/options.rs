use std::path::PathBuf;
use std::sync::Arc;

use super::Parser;
use super::crawl::Crawl;
use crate::model::Levels;
use crate::{Rule, Severity};

/// What to check, and how. Each setting is the command-line flag of the same name.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Options {
    pub(crate) root: PathBuf,
    /// The project's folder, where that is not simply the work tree around `root`: for example the
    /// config's folder outside git. See `site::boundary`.
    pub(crate) project_folder: Option<PathBuf>,
    pub(crate) base_url: Option<String>,
    pub(crate) host: Option<String>,
    pub(crate) encoding: Option<String>,
    pub(crate) levels: Levels,
    pub(crate) ignore: Vec<Ignore>,
    pub(crate) exclude: Vec<String>,
    pub(crate) staged: bool,
    /// Only the findings that are new since this branch, tag or commit are reported.
    pub(crate) since: Option<String>,
    pub(crate) published: Option<PathBuf>,
    pub(crate) parser: Parser,
    pub(crate) clean_urls: bool,
    pub(crate) indexes: Vec<String>,
    pub(crate) mounts: Vec<MountOption>,
    pub(crate) markdown: bool,
    pub(crate) flavor: Option<String>,
    /// `[external] code`: the URLs in code samples are links too.
    pub(crate) reads_code: bool,
    /// If the site is a server's, what that answered. `root` is then the crawl's own folder.
    pub(crate) crawl: Option<Arc<Crawl>>,
    /// If there are any, only the links in these files are checked.
    pub(crate) files: Vec<PathBuf>,
}

impl Options {
    /// The defaults for the built site, or with [`Self::markdown`] the Markdown, in the folder `root`.
    pub fn new(root: impl Into<PathBuf>) -> Self {
        Self {
            root: root.into(),
            project_folder: None,
            base_url: None,
            host: None,
            encoding: None,
            levels: Levels::default(),
            ignore: Vec::new(),
            exclude: Vec::new(),
            staged: false,
            since: None,
            published: None,
            parser: Parser::Auto,
            clean_urls: false,
            indexes: Vec::new(),
            mounts: Vec::new(),
            markdown: false,
            flavor: None,
            reads_code: false,
            crawl: None,
            files: Vec::new(),
        }
    }

    /// Where the site is served: a full URL, or a path such as `/blog/`. Inferred by default.
    #[must_use]
    pub fn base_url(self, url: impl Into<String>) -> Self {
        Self { base_url: Some(url.into()), ..self }
    }

    /// The host whose behaviour to predict, such as `netlify`. Inferred by default, else `plain`.
    #[must_use]
    pub fn host(self, name: impl Into<String>) -> Self {
        Self { host: Some(name.into()), ..self }
    }

    /// The server also answers `/page` with `page.html`, whatever the host.
    #[must_use]
    pub fn clean_urls(self, clean_urls: bool) -> Self {
        Self { clean_urls, ..self }
    }

    /// Adds a name of a folder's index page, such as `default.htm`. The names replace the host's.
    #[must_use]
    pub fn index(mut self, name: impl Into<String>) -> Self {
        self.indexes.push(name.into());
        self
    }

    /// Adds a folder that is served at `url`: a path such as `/api/`, or another origin.
    /// Its files and anchors are targets, and its own links are not checked.
    #[must_use]
    pub fn mount(mut self, url: impl Into<String>, folder: impl Into<PathBuf>) -> Self {
        self.mounts.push(MountOption { url: url.into(), folder: folder.into() });
        self
    }

    /// Checks the Markdown in the folder as it is written, with no build. Its links may lead anywhere
    /// in the git repository, and [`Finding::file`](crate::Finding::file) starts at the repository's root.
    #[must_use]
    pub fn markdown(self, markdown: bool) -> Self {
        Self { markdown, ..self }
    }

    /// Who renders the Markdown, such as `github` or `mkdocs`. Inferred for each folder by default.
    #[must_use]
    pub fn flavor(self, name: impl Into<String>) -> Self {
        Self { flavor: Some(name.into()), ..self }
    }

    /// The charset that the server declares, such as `windows-1250`.
    #[must_use]
    pub fn encoding(self, label: impl Into<String>) -> Self {
        Self { encoding: Some(label.into()), ..self }
    }

    /// Sets the level of a rule; `None` turns it off.
    #[must_use]
    pub fn level(mut self, rule: Rule, level: Option<Severity>) -> Self {
        self.levels.set(rule, level);
        self
    }

    /// Skips the links whose resolved target matches the glob.
    #[must_use]
    pub fn ignore(mut self, glob: impl Into<String>) -> Self {
        self.ignore.push(Ignore::everywhere(glob.into()));
        self
    }

    /// Skips the links in the pages that match the glob. The pages stay valid targets.
    #[must_use]
    pub fn exclude(mut self, glob: impl Into<String>) -> Self {
        self.exclude.push(glob.into());
        self
    }
}

/// Links that are not reported: one entry of `ignore`, or one `--ignore`.
#[derive(Debug, Clone)]
pub(crate) struct Ignore {
    pub target: String,
    pub syntax: IgnoreSyntax,
    /// All rules, if empty.
    pub rules: Vec<Rule>,
    /// All pages, if there is no list.
    pub pages: Option<Vec<String>>,
}

/// How an ignore's `target` is read.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum IgnoreSyntax {
    /// It matches the whole of the link's resolved target.
    Glob,
    /// It is searched in the link as written, and as resolved.
    Regex,
    /// It is searched only in the link as written, so that `^/` does not match every path.
    RegexAsWritten,
}

impl Ignore {
    pub(crate) fn everywhere(target: String) -> Self {
        Self { target, syntax: IgnoreSyntax::Glob, rules: Vec::new(), pages: None }
    }
}

/// A folder that is served beside the site, at a path or on another origin.
#[derive(Debug, Clone, serde::Deserialize)]
#[serde(try_from = "String")]
pub(crate) struct MountOption {
    pub url: String,
    pub folder: PathBuf,
}

impl TryFrom<String> for MountOption {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        match text.split_once('=') {
            Some((url, folder)) if !url.is_empty() && !folder.is_empty() => {
                Ok(Self { url: url.to_owned(), folder: folder.into() })
            }
            _ => Err(format!("`{text}` is not URL=DIR, as in /api/=target/doc")),
        }
    }
}
