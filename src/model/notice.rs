//! What a run tells the user besides its findings. A notice never changes the exit status.

use std::fmt;
use std::path::PathBuf;

use super::paths::with_slashes;
use super::windows::git_bash_advice;
use super::wording::{count, for_shell, grouped, listed};

/// One remark, with its facts. A `file` is a path as the report shows it.
#[derive(Debug, Clone, PartialEq, Eq)]
#[cfg_attr(not(feature = "external"), allow(dead_code))]
pub(crate) enum Notice {
    // Flags and config.
    FlagOnlyKey {
        key: &'static str,
        danger: &'static str,
    },
    PublishedNeedsWholeSite,
    FlavorNeedsMarkdown,
    NotAsStaged {
        path: PathBuf,
    },
    UnstagedFileUnused {
        path: PathBuf,
    },
    UnstagedChangesUnused {
        path: PathBuf,
    },
    UnmatchedInput {
        glob: String,
    },
    OtherCheckersConfig {
        files: Vec<String>,
    },
    SitemapOfOtherServer {
        origin: String,
    },
    OutsideOnly {
        urls: usize,
    },
    GithubApiRefused {
        status: u16,
    },
    UnusedExclude {
        glob: String,
    },
    UnusedIgnore {
        target: String,
    },
    /// An ignore that has only `pages`.
    UnusedIgnoreOfPages {
        globs: Vec<String>,
    },
    BroadIgnores {
        ignored: usize,
        own_links: usize,
    },

    // The site's address and host.
    LikelySetting {
        setting: LikelySetting,
        explained: usize,
        errors: usize,
    },
    OtherDomain {
        source: String,
        domain: String,
        base_url: String,
    },
    RemoteAddressUnused {
        remote: String,
    },
    SeveralHosts {
        files: Vec<String>,
    },

    // git's index.
    RenamedOnlyOnDisk {
        in_git: String,
        on_disk: String,
    },
    MoreRenamedOnlyOnDisk {
        files: usize,
    },
    GitNamesUnknown {
        cause: String,
    },
    SparseCheckout {
        files: usize,
    },

    // The host's config.
    MisspelledConfig {
        found: String,
        expected: String,
    },
    MisspelledPath {
        written: PathBuf,
        on_disk: PathBuf,
    },
    UnreadHostFile {
        host: String,
        file: &'static str,
    },
    MisplacedHostFile {
        file: String,
    },
    UnappliedRules {
        file: String,
        lines: Vec<usize>,
        reason: String,
    },
    CarriageReturnsOnly {
        file: String,
    },
    UnknownRewriteBase {
        file: String,
        base: String,
    },
    LfsUnknown {
        cause: String,
    },
    RewriteToHtml {
        file: &'static str,
    },

    // Generators.
    UnreadGeneratorConfig {
        error: String,
    },
    UnreadFrontMatter {
        file: String,
        reason: String,
    },
    UnreadTheme {
        theme: String,
    },

    // What the check left out.
    InstalledPackages {
        folder: String,
    },
    TestInput {
        files: usize,
    },
    OnlyUrlsRead {
        example: String,
    },
    NamedButUnread {
        example: String,
    },
    UncheckedFiles {
        markdown: usize,
        others: Vec<(&'static str, usize)>,
    },
    NeedsBuild {
        links: usize,
        reason: String,
    },
    GeneratorsDeadLinks {
        links: usize,
    },

    PublishedElsewhere {
        list: PathBuf,
        urls: usize,
        base_url: String,
    },

    // The browser.
    BrowserSkippedUnlisted {
        pages: usize,
    },
    BrowserSkippedUnserved {
        pages: usize,
        example: String,
    },
    BrowserKeptFromSites {
        sites: usize,
        example: String,
    },

    // Other sites.
    #[cfg(feature = "external")]
    HeaderNotSent {
        header: String,
        host: String,
    },
    #[cfg(feature = "external")]
    CacheRebuilt {
        damage: String,
    },
    #[cfg(feature = "external")]
    CacheNotWritten {
        path: PathBuf,
        cause: String,
    },

    // The baseline.
    BaselineRecorded {
        path: PathBuf,
        findings: usize,
    },
    BaselineNotUpdated {
        path: PathBuf,
    },
    BaselineHasOldNames {
        path: PathBuf,
        findings: usize,
    },
    BaselineFollowsRenames {
        path: PathBuf,
    },
    BaselineHasStaleEntries {
        path: PathBuf,
        entries: usize,
    },
    StaleBaselineEntry {
        file: String,
        rule: String,
        target: String,
    },

    // The comparison with an earlier commit.
    EarlierSiteUnknown {
        cause: String,
    },
    OldUrlsNotAsked {
        urls: usize,
    },
    MostErrorsAreOld {
        errors: usize,
        branch: &'static str,
    },

    // Fixes.
    NotFixed {
        file: String,
        reason: String,
    },
    NotFixedInSources {
        links: usize,
    },
    FixNotStaged {
        file: String,
    },
    /// `--staged` has found links that `--fix` would fix.
    HowToFixStaged {
        /// The site's folder, or `--markdown`.
        subject: String,
    },
    FixesUnfinished {
        rounds: usize,
    },
    FixNeedsRebuild {
        generator: &'static str,
    },

    // Moves.
    Moved {
        from: String,
        to: String,
        links: usize,
        files: usize,
    },
    InterruptedMoveFinished {
        from: String,
        to: String,
    },
    MoveLeftUnjudgedLinks {
        places: Vec<String>,
    },
    MoveLeftProse {
        places: Vec<String>,
    },
    MoveDropsFiles {
        files: Vec<String>,
    },
    MoveLeftTranslations {
        files: Vec<String>,
    },
    MoveDidNotSearch {
        files: Vec<String>,
    },
    MoveLeftText {
        places: Vec<String>,
    },
    UnfinishedMove {
        journal: String,
        from: String,
        to: String,
    },
    ChangedSinceMoveBegan {
        file: String,
    },
    NoLongerIgnored {
        file: String,
    },
    RedirectAdvice {
        from: String,
        advice: String,
    },
    MoreRedirects {
        files: usize,
    },
}

/// A setting that the user has probably forgotten, since it would explain most of the errors.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum LikelySetting {
    SubPath(String),
    DomainRoot,
    CleanUrls,
    IndexPage(String),
    Encoding,
}

impl fmt::Display for Notice {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::FlagOnlyKey { key, danger } => {
                write!(out, "`{key}` in the config is ignored, as it would {danger}; pass --{key}")
            }
            Self::PublishedNeedsWholeSite => {
                write!(out, "--published is ignored, as it needs a check of the whole built site")
            }
            Self::FlavorNeedsMarkdown => write!(out, "--flavor is ignored without --markdown"),
            Self::NotAsStaged { path } => write!(
                out,
                "{} is used as it is on disk, which is not what is staged",
                with_slashes(path)
            ),
            Self::UnstagedFileUnused { path } => {
                write!(out, "{} is not used, as it is not staged; `git add` it", with_slashes(path))
            }
            Self::UnstagedChangesUnused { path } => {
                write!(out, "{} is used as it is staged, not as it is on disk", with_slashes(path))
            }
            Self::UnmatchedInput { glob } => write!(out, "`{glob}` matches no file"),
            Self::OtherCheckersConfig { files } => write!(
                out,
                "another checker's settings are not used; to take them over, run \
                 `linkproof --import {} > linkproof.toml`",
                files.join(" ")
            ),
            Self::SitemapOfOtherServer { origin } => write!(
                out,
                "the sitemap lists pages of {origin}, which are not crawled; \
                 if this server is its preview, name that site with --base-url"
            ),
            Self::OutsideOnly { urls } => {
                write!(out, "`only` leaves {} on other sites unasked", count(*urls, "URL"))
            }
            Self::GithubApiRefused { status } => write!(
                out,
                "GitHub's API answered {status}, and was not asked again; \
                 GITHUB_TOKEN is not valid, or its limit is used up"
            ),
            Self::UnusedExclude { glob } if glob.contains("://") || glob.contains("\\.") => write!(
                out,
                "the exclude `{glob}` matches no page; to skip links to a URL, use --ignore or --ignore-regex"
            ),
            Self::UnusedIgnore { target } if target.starts_with('^') || target.contains(".*") => {
                write!(
                    out,
                    "the ignore `{target}` matches no link; it is read as a glob, and --ignore-regex takes a regular expression"
                )
            }
            Self::UnusedExclude { glob } => {
                let advice = git_bash_advice(glob);
                write!(
                    out,
                    "the exclude `{glob}` matches no page; paths start at the site's root{advice}"
                )
            }
            Self::UnusedIgnore { target } => {
                write!(out, "the ignore `{target}` matches no link{}", git_bash_advice(target))
            }
            Self::UnusedIgnoreOfPages { globs } => write!(
                out,
                "the ignore for the pages `{}` matches no link; paths start at the site's root, \
                 and name built pages unless you pass --markdown",
                globs.join("`, `")
            ),
            Self::BroadIgnores { ignored, own_links } => write!(
                out,
                "ignores skip {} of the site's {} to itself; is a glob too broad?",
                grouped(*ignored),
                count(*own_links, "link")
            ),

            Self::LikelySetting { setting, explained, errors } => write!(
                out,
                "{} of {} would vanish {setting}",
                grouped(*explained),
                count(*errors, "error")
            ),
            Self::OtherDomain { source, domain, base_url } => write!(
                out,
                "{source} puts the site at {domain}, but it is written for {base_url}; \
                 if it is served there, pass --base-url {domain}"
            ),
            Self::RemoteAddressUnused { remote } => write!(
                out,
                "no sampled link is written for the git remote's address, so the site is checked \
                 at the root of a domain; if it is served at {remote}, pass --base-url {remote}"
            ),
            Self::SeveralHosts { files } => {
                write!(out, "{} name different hosts; choose one with --host", files.join(" and "))
            }

            Self::RenamedOnlyOnDisk { in_git, on_disk } => write!(
                out,
                "{on_disk} is checked as {in_git}, the name that git has for it; \
                 to commit the new name, run `git mv {} {}`",
                for_shell(in_git),
                for_shell(on_disk)
            ),
            Self::MoreRenamedOnlyOnDisk { files } => {
                write!(out, "git has another name for {} too", count(*files, "more file"))
            }
            Self::GitNamesUnknown { cause } => write!(
                out,
                "names are taken from the disk, \
                 though git may have them in another letter case: {cause}"
            ),
            Self::SparseCheckout { files } => write!(
                out,
                "the sparse checkout leaves out {}; \
                 links to them pass, and their own links and anchors are not checked",
                count(*files, "file")
            ),

            Self::MisspelledConfig { found, expected } => {
                write!(out, "{found} is not read: the name must be {expected}, in that letter case")
            }
            Self::MisspelledPath { written, on_disk } => write!(
                out,
                "the config names {}, which Linux will not find: it is spelled {}",
                with_slashes(written),
                with_slashes(on_disk)
            ),
            Self::UnreadHostFile { host, file } => {
                write!(out, "the host `{host}` does not read {file}")
            }
            Self::MisplacedHostFile { file } => {
                write!(out, "{file} is not read: it counts only in the site's root")
            }
            Self::UnappliedRules { file, lines, reason } => {
                let noun = if lines.len() == 1 { "line" } else { "lines" };
                let lines: Vec<_> = lines.iter().map(usize::to_string).collect();
                write!(out, "{file}, {noun} {}: not applied, as {reason}", lines.join(", "))
            }
            Self::CarriageReturnsOnly { file } => {
                write!(out, "{file} ends its lines with CR alone, so Apache reads it as one line")
            }
            Self::UnknownRewriteBase { file, base } => write!(
                out,
                "{file} has `RewriteBase {base}`; \
                 if the site is served there, give that with --base-url"
            ),
            Self::LfsUnknown { cause } => {
                write!(out, "files in Git LFS are not served, and could not be listed: {cause}")
            }
            Self::RewriteToHtml { file } => write!(
                out,
                "{file}: with `cleanUrls`, write a rewrite's destination without `.html`"
            ),

            Self::UnreadGeneratorConfig { error } => {
                write!(out, "{error}; the Markdown beside it is read as GitHub shows it")
            }
            Self::UnreadFrontMatter { file, reason } => write!(out, "{file}: {reason}"),
            Self::UnreadTheme { theme } => write!(
                out,
                "the theme `{theme}` is not read: \
                 links to styles, scripts and fonts under /assets/ pass"
            ),

            Self::InstalledPackages { folder } => {
                write!(out, "{folder} holds installed packages: its pages are targets only")
            }
            Self::TestInput { files } => write!(
                out,
                "skipped {} in folders of test input; name a file or folder to check it",
                count(*files, "Markdown file")
            ),
            Self::OnlyUrlsRead { example } => {
                write!(out, "in files such as {example}, only whole URLs are read as links")
            }
            Self::NamedButUnread { example } => {
                write!(out, "files such as {example} are named, but their links are not read")
            }
            Self::UncheckedFiles { markdown, others } => {
                write_unchecked_files(out, *markdown, others)
            }
            Self::NeedsBuild { links, reason } => write!(
                out,
                "{} {reason} can be judged only after a build; check the built site too",
                count(*links, "link")
            ),
            Self::GeneratorsDeadLinks { links } => write!(
                out,
                "passed {} that the generator itself leaves dead, and that no visitor misses",
                count(*links, "link")
            ),

            Self::PublishedElsewhere { list, urls, base_url } => write!(
                out,
                "{}: skipped {} outside {base_url}",
                with_slashes(list),
                count(*urls, "URL")
            ),

            Self::BrowserSkippedUnlisted { pages } => write!(
                out,
                "the browser skipped {} outside `[browser] pages`",
                count(*pages, "page")
            ),
            Self::BrowserSkippedUnserved { pages, example } => write!(
                out,
                "the browser skipped {} that the host does not serve as written, such as {example}",
                count(*pages, "page")
            ),
            Self::BrowserKeptFromSites { sites, example } => write!(
                out,
                "the browser was kept from {}, such as {example}, \
                 so what that would load or draw is not checked; --mount can serve a copy",
                count(*sites, "other site")
            ),

            #[cfg(feature = "external")]
            Self::HeaderNotSent { header, host } => {
                write!(out, "{header} is not sent to {host}: its environment variable is not set")
            }
            #[cfg(feature = "external")]
            Self::CacheRebuilt { damage } => write!(out, "{damage}; it is rebuilt"),
            #[cfg(feature = "external")]
            Self::CacheNotWritten { path, cause } => {
                write!(out, "{}: cannot write the cache: {cause}", with_slashes(path))
            }

            Self::BaselineRecorded { path, findings } => {
                write!(out, "recorded {} in {}", count(*findings, "finding"), with_slashes(path))
            }
            Self::BaselineNotUpdated { path } => write!(
                out,
                "{} is left as it was, since not everything could be checked",
                with_slashes(path)
            ),
            Self::BaselineHasOldNames { path, findings } => write!(
                out,
                "{} has {} under a name that this commit changes; \
                 run --fix or --update-baseline, and add the file",
                with_slashes(path),
                count(*findings, "finding")
            ),
            Self::BaselineFollowsRenames { path } => {
                write!(out, "{}: its entries follow the renamed files", with_slashes(path))
            }
            Self::EarlierSiteUnknown { cause } => write!(
                out,
                "every finding counts as new, since the project cannot be checked as it was: {cause}"
            ),
            Self::OldUrlsNotAsked { urls } => write!(
                out,
                "--since asks only new URLs, and leaves out {} on other sites",
                count(*urls, "old URL")
            ),
            Self::MostErrorsAreOld { errors, branch } => write!(
                out,
                "{} of the errors are in files that are the same in `{branch}`; \
                 `--since {branch}` fails only on what a change breaks",
                grouped(*errors)
            ),
            Self::BaselineHasStaleEntries { path, entries } => write!(
                out,
                "{}: {} of its entries no longer occur; --update-baseline removes them",
                with_slashes(path),
                grouped(*entries)
            ),
            Self::StaleBaselineEntry { file, rule, target } => {
                write!(out, "no longer occurs: {file}: {rule} {target}")
            }

            Self::NotFixed { file, reason } => write!(out, "{file}: not fixed: {reason}"),
            Self::NotFixedInSources { links } => write!(
                out,
                "left {} that could be fixed in the built site, \
                 as the source is not certain or must not be edited",
                count(*links, "link")
            ),
            Self::FixNotStaged { file } => {
                write!(out, "{file} is fixed in the working tree, and needs `git add`")
            }
            Self::HowToFixStaged { subject } => write!(
                out,
                "to fix the links, `git add` your changes, run `linkproof {subject} --staged --fix`, \
                 and add the files that it names"
            ),
            Self::FixesUnfinished { rounds } => write!(
                out,
                "stopped after {rounds} rounds of fixes, each of which uncovered more; \
                 run --fix again for the rest"
            ),
            Self::FixNeedsRebuild { generator } => write!(
                out,
                "{generator} draws its pages again from a bundle, \
                 so the fixes need a rebuild to take effect"
            ),

            Self::Moved { from, to, links, files } => write!(
                out,
                "moved {from} to {to}; rewrote {}, and changed {}",
                count(*links, "link"),
                count(*files, "file")
            ),
            Self::InterruptedMoveFinished { from, to } => {
                write!(out, "finished the interrupted move of {from} to {to}")
            }
            Self::MoveLeftUnjudgedLinks { places } => write!(
                out,
                "left {} in what was moved, which only a build can judge: {}",
                count(places.len(), "relative link"),
                places.join(", ")
            ),
            Self::MoveLeftProse { places } => write!(
                out,
                "the old path is still named in prose, a comment or a code sample: {}",
                places.join(", ")
            ),
            Self::MoveDropsFiles { files } => write!(
                out,
                "after the move, the site is built without these; a translation must be moved as \
                 its original was: {}",
                files.join(", ")
            ),
            Self::MoveLeftTranslations { files } => write!(
                out,
                "a menu of languages may link these to the old address; move them in the same way: {}",
                files.join(", ")
            ),
            Self::MoveDidNotSearch { files } => {
                write!(out, "could not search these for the old path: {}", files.join(", "))
            }
            Self::MoveLeftText { places } => write!(
                out,
                "text that may be a link is left, and a later run will not report it; \
                 --unsafe-fixes rewrites it with the move: {}",
                places.join(", ")
            ),
            Self::UnfinishedMove { journal, from, to } => write!(
                out,
                "{journal}: a move was interrupted; finish it first, with `--move {from} {to}`"
            ),
            Self::ChangedSinceMoveBegan { file } => {
                write!(out, "{file} changed since the move began, so it is left as it is")
            }
            Self::NoLongerIgnored { file } => {
                write!(out, "git ignored what was moved, and does not ignore {file}")
            }
            Self::RedirectAdvice { from, advice } => {
                write!(out, "for links from other sites to {from}, {advice}")
            }
            Self::MoreRedirects { files } => {
                write!(out, "{} would need such a redirect too", count(*files, "more file"))
            }
        }
    }
}

/// `others` has the name of each other kind of file, such as `PHP file`, and how many there are.
fn write_unchecked_files(
    out: &mut fmt::Formatter<'_>,
    markdown: usize,
    others: &[(&str, usize)],
) -> fmt::Result {
    let mut kinds = Vec::new();
    let mut remedies = Vec::new();
    if markdown > 0 {
        kinds.push(count(markdown, "Markdown file"));
        remedies.push("--markdown checks Markdown");
    }
    if !others.is_empty() {
        kinds.extend(others.iter().map(|&(kind, files)| count(files, kind)));
        remedies.push("to cover what a server or generator runs, check its output");
    }
    write!(out, "the links in {} were not checked; {}", listed(&kinds), remedies.join("; "))
}

impl fmt::Display for LikelySetting {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::SubPath(prefix) => {
                write!(out, "if the site is served under {prefix}: pass `--base-url {prefix}`")
            }
            Self::DomainRoot => {
                write!(out, "if the site is served at the root of its domain: pass `--base-url /`")
            }
            Self::CleanUrls => write!(
                out,
                "if the server answers /page with page.html: \
                 pass `--clean-urls`, or name the `--host`"
            ),
            Self::IndexPage(name) => write!(
                out,
                "if the server takes {name} for an index page: \
                 pass `--index index.html --index {name}`"
            ),
            Self::Encoding => {
                write!(out, "if the server declares the pages' charset: pass it with `--encoding`")
            }
        }
    }
}
