//! What each page's front matter was when a generator's routes were worked out. While that stays
//! the same, an edit to the page moves no page, and `--watch` need not check everything again.

use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use foldhash::HashMap;
use rayon::prelude::*;

use crate::extract::{config, data};
use crate::model::digest;
use crate::project::Deployment;
use crate::site::{FileId, Format, Site};

/// Some disks keep the time of a change only to two seconds.
const CLOCK_STEP: Duration = Duration::from_secs(2);

/// A digest for each Markdown file.
#[derive(Default)]
pub(crate) struct FrontMatters(HashMap<PathBuf, u64>);

impl FrontMatters {
    /// The deployment was read after `started`. A file that may have changed since is left out,
    /// because the routes may have been made from its older text.
    pub(crate) fn of(deployment: &Deployment, started: SystemTime) -> Self {
        if !deployment.is_markdown_only {
            return Self::default();
        }
        let site = deployment.site();
        let files = Vec::from_iter(site.files().filter(|&it| site.format(it) == Format::Markdown));
        let digests = files.into_par_iter().filter_map(|file| {
            let digest = front_matter_digest(site, file)?;
            let path = site.real_path(file);
            let changed = path.metadata().and_then(|it| it.modified()).ok()?;
            // A time with a fraction of a second comes from a finer clock.
            let is_coarse =
                changed.duration_since(SystemTime::UNIX_EPOCH).ok()?.subsec_nanos() == 0;
            let step = if is_coarse { CLOCK_STEP } else { Duration::from_millis(20) };
            (changed + step < started).then_some((path, digest))
        });
        Self(digests.collect::<Vec<_>>().into_iter().collect())
    }

    /// Whether the page at `path` has changed in no way that its generator's routes depend on.
    pub(super) fn keeps_routes(&self, deployment: &Deployment, path: &Path) -> bool {
        let site = deployment.site();
        let (Some(file), Some(renderers)) = (site.file_at(path), &deployment.markdown) else {
            return false;
        };
        !renderers.routes_depend_on_text_of(file)
            && self.0.get(path).is_some_and(|&old| front_matter_digest(site, file) == Some(old))
    }
}

fn front_matter_digest(site: &Site, file: FileId) -> Option<u64> {
    let mut bytes = Vec::new();
    site.read(file, &mut bytes).ok()?;
    let text = data::text(&bytes);
    Some(digest(&text[..config::body_start(&text)]))
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;

    use super::*;
    use crate::check::{Check, CheckSetup};
    use crate::{Options, Report};

    /// A generator's config, and the pages that are edited.
    const PROJECTS: [(&str, &str, [&str; 3]); 5] = [
        ("mkdocs.yml", "site_name: Kite", ["docs/a.md", "docs/b.md", "docs/c.md"]),
        (
            "hugo.toml",
            "baseURL = '/'",
            ["content/a.md", "content/b.md", "layouts/shortcodes/part.md"],
        ),
        (
            "astro.config.mjs",
            "import starlight from '@astrojs/starlight';
             export default { integrations: [starlight({ locales: { root: {}, fr: {} } })] };",
            ["src/content/docs/a.md", "src/content/docs/b.md", "src/content/docs/fr/a.md"],
        ),
        (".gitbook.yaml", "root: ./", ["a.md", "b.md", "SUMMARY.md"]),
        ("_quarto.yml", "project: { type: book }", ["a.qmd", "b.qmd", "index.qmd"]),
    ];

    const BLOCKS: [&str; 13] = [
        "## Wind",
        "## Tail v1.2",
        "<p id=wind></p>",
        "{{% part %}}",
        "{{< include \"b.md\" >}}",
        "[x](#wind)",
        "[x](/a/#wind)",
        "[x](/fr/a/#wind)",
        "[x](/b/#tail-v1-2)",
        "[x](a.md#wind)",
        "[x](b.md#tail-v1-2)",
        "[x](/gone/)",
        "<a href=/gone/>x</a>",
    ];

    fn write_page(path: &Path, random: &mut Rng) {
        let blocks = Vec::from_iter((0..3).filter_map(|_| random.choice(BLOCKS)));
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, format!("---\ntitle: Kite\n---\n{}\n", blocks.join("\n\n"))).unwrap();
    }

    fn edit(check: &mut Check<'_>, page: &Path, write: impl FnOnce()) {
        // As if the last edit were long ago, so that every page has a digest.
        let later = SystemTime::now() + 2 * CLOCK_STEP;
        let mut front_matters = FrontMatters::of(&check.deployment, later);
        write();
        check.update(&[page.to_owned()], &mut front_matters).unwrap();
    }

    fn verdict(report: &Report) -> String {
        let findings = report.findings.iter().map(|it| (it.file(), it.line(), it.message()));
        format!("{:?} {:?}", Vec::from_iter(findings), report.counts)
    }

    #[test]
    fn after_edits_below_the_front_matter_a_check_equals_a_fresh_one() {
        for (seed, (config, settings, pages)) in PROJECTS.into_iter().enumerate() {
            let mut random = Rng::with_seed(seed as u64);
            let folder = tempfile::tempdir().unwrap();
            let root = dunce::canonicalize(folder.path()).unwrap();
            std::fs::write(root.join(config), settings).unwrap();
            let pages = pages.map(|page| root.join(page));
            pages.iter().for_each(|page| write_page(page, &mut random));
            let options = Options::new(&root).markdown(true);
            let setup = CheckSetup::new(&options).unwrap();
            let mut check = Check::new(&setup, &()).unwrap();
            for step in 0..150 {
                let page = random.choice(&pages).unwrap();
                edit(&mut check, page, || write_page(page, &mut random));
                let fresh = crate::check(&options).unwrap();
                assert_eq!(verdict(&check.report()), verdict(&fresh), "{config}, step {step}");
            }
        }
    }

    #[test]
    fn a_missing_anchor_is_reported_once_the_included_file_no_longer_excuses_it() {
        let folder = tempfile::tempdir().unwrap();
        let root = dunce::canonicalize(folder.path()).unwrap();
        let part = root.join("content/part.md");
        std::fs::create_dir(root.join("content")).unwrap();
        std::fs::write(root.join("hugo.toml"), "baseURL = '/'").unwrap();
        std::fs::write(root.join("content/a.md"), "{{< include \"part.md\" >}}\n\n[x](#wind)")
            .unwrap();
        // By itself this is code, so the edit changes none of the part's own anchors.
        std::fs::write(&part, "    ## Wind").unwrap();
        let options = Options::new(&root).markdown(true);
        let setup = CheckSetup::new(&options).unwrap();
        let mut check = Check::new(&setup, &()).unwrap();
        assert!(check.report().passed());

        edit(&mut check, &part, || std::fs::write(&part, "    ## Calm").unwrap());
        assert!(!check.report().passed());
    }
}
