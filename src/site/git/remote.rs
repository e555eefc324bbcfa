//! A repository's remote, and the address that it gives the site.

use url::Url;

use super::repository::Repository;

#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Remote {
    pub host: String,
    /// `owner/name`, with any groups between.
    path: String,
}

impl Remote {
    pub(crate) fn of(repository: &Repository<'_>) -> Option<Self> {
        Self::parse(repository.remote_url()?)
    }

    /// A URL, or ssh's short form `git@host:path`.
    pub(super) fn parse(address: &str) -> Option<Self> {
        let url = if address.contains("://") {
            Url::parse(address).ok()?
        } else {
            let (host, path) = address.split_once(':')?;
            Url::parse(&format!("ssh://{host}/{path}")).ok()?
        };
        let path = url.path().trim_matches('/').trim_end_matches(".git");
        Some(Self { host: url.host_str()?.to_lowercase(), path: path.to_owned() })
    }

    pub(crate) fn name(&self) -> &str {
        self.path.rsplit('/').next().unwrap_or_default()
    }

    /// `owner/name`, if the repository is on the forge with this domain.
    pub(crate) fn path_on(&self, forge: &str) -> Option<&str> {
        // People with two accounts give the host an alias in ssh's config, as in `github.com-work`.
        let host = self.host.trim_start_matches("ssh.").trim_start_matches("www.");
        host.strip_prefix(forge).filter(|rest| rest.is_empty() || rest.starts_with('-'))?;
        Some(&self.path)
    }

    /// Where `forge` serves this repository's pages, such as `https://owner.github.io/name/`.
    pub(crate) fn pages_address(&self, forge: &str, pages_domain: &str) -> Option<String> {
        let (owner, project) = self.path_on(forge)?.split_once('/')?;
        let domain = format!("{owner}.{pages_domain}").to_lowercase();
        Some(if project.eq_ignore_ascii_case(&domain) {
            format!("https://{domain}/")
        } else {
            format!("https://{domain}/{project}/")
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn address(remote: &str) -> Option<String> {
        Remote::parse(remote)?.pages_address("forge.example", "pages.example")
    }

    #[test]
    fn each_spelling_of_a_remote_gives_the_address() {
        for remote in [
            "https://forge.example/Ann/Seeds",
            "https://ann:secret@forge.example/Ann/Seeds.git/",
            "git@forge.example:Ann/Seeds.git",
            "git@forge.example-work:/Ann/Seeds.git",
            "ssh://git@ssh.forge.example:443/Ann/Seeds.git",
        ] {
            assert_eq!(address(remote).unwrap(), "https://ann.pages.example/Seeds/", "{remote}");
        }
        assert_eq!(address("git@forge.example:a/b/c").unwrap(), "https://a.pages.example/b/c/");
        assert_eq!(
            address("git@forge.example:A/a.pages.example").unwrap(),
            "https://a.pages.example/"
        );
    }

    #[test]
    fn other_remotes_give_none() {
        for remote in
            ["../seeds", "/srv/a/b.git", "https://forge.example.org/a/b", "git@forge.example:a"]
        {
            assert_eq!(address(remote), None, "{remote}");
        }
    }
}
