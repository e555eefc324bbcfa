//! One `.htaccess`, read into what it sets for its folder.

use super::access::Access;
use super::alias::{Alias, Aliases};
use super::regex::Regex;
use super::rewrite::RewriteRules;
use super::rewrite_rule::{Condition, RewriteRule, Test};
use super::syntax::{Directive, directives};
use super::text::Variable;
use super::visit::SiteAddress;
use crate::extract::{Link, Role};
use crate::host::rules::file::{Remarks, Skipped};
use crate::host::rules::lines::is_url;
use crate::host::rules::pattern::decoded;
use crate::site::{Entry, Site};

/// What is `None` is inherited from the folder above.
#[derive(Default)]
pub(super) struct Htaccess {
    pub indexes: Option<Vec<String>>,
    pub lists_folders: Option<bool>,
    pub multi_views: Option<bool>,
    pub adds_slash: Option<bool>,
    pub accepts_path_info: Option<bool>,
    /// Empty for `disabled`.
    pub fallback: Option<String>,
    /// URL paths.
    pub error_pages: Vec<String>,
    pub access: Access,
    pub file_access: Vec<Access>,
    pub aliases: Aliases,
    /// It has a directive of mod_rewrite, so its rules replace those of the folders above.
    pub rewrites: bool,
    pub engine_is_on: Option<bool>,
    pub base: Option<String>,
    pub inheritance: Option<Inheritance>,
    pub rules: RewriteRules,
}

/// Whether the rules of the folder above run too, and when.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Inheritance {
    Before,
    After,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum SectionEffect {
    InForce,
    PassedOver,
    Files,
    Unknown,
}

pub(super) struct HtaccessParser<'a> {
    site: &'a Site,
    address: &'a SiteAddress,
    text: &'a str,
    /// Added to a rule's place in the text, to tell the rules of a site apart.
    first_number: usize,
    /// For each open section, the most limiting of it and those around it.
    sections: Vec<SectionEffect>,
    conditions: Vec<Condition>,
    /// The environment variables that rules have set so far.
    known_variables: foldhash::HashSet<String>,
    /// Where the first `RewriteRule` is.
    pub first_rule: Option<std::ops::Range<usize>>,
    pub file: Htaccess,
    pub remarks: Remarks,
}

impl<'a> HtaccessParser<'a> {
    pub(super) fn parse(
        site: &'a Site,
        address: &'a SiteAddress,
        text: &'a str,
        first_number: usize,
    ) -> Self {
        let (sections, conditions, first_rule, file, remarks) = Default::default();
        let known_variables = ["REDIRECT_STATUS".to_owned()].into_iter().collect();
        let mut parser = Self {
            site,
            address,
            text,
            first_number,
            sections,
            conditions,
            known_variables,
            first_rule,
            file,
            remarks,
        };
        for directive in directives(text) {
            if let Err(why) = parser.read(&directive) {
                parser.remarks.skip(directive.span, why);
            }
        }
        parser
    }

    fn read(&mut self, directive: &Directive<'a>) -> Result<(), Skipped> {
        let name = &*directive.name;
        let arguments = &directive.arguments[..];
        let section = self.sections.last().copied().unwrap_or(SectionEffect::InForce);
        match name {
            _ if name.starts_with("</") => drop(self.sections.pop()),
            _ if name.starts_with('<') => self.open(name, arguments, section),
            _ if section == SectionEffect::PassedOver => {}
            "redirect" | "redirectmatch" | "redirectpermanent" | "redirecttemp" => {
                return self.alias(directive, section);
            }
            "rewritecond" => self.conditions.push(Condition::parse(arguments)?),
            "rewriterule" => return self.rule(directive, section),
            "require" | "order" | "allow" | "deny" => {
                match (section, self.file.file_access.last_mut()) {
                    (SectionEffect::InForce, _) => self.file.access.add(name, arguments),
                    (SectionEffect::Files, Some(access)) => access.add(name, arguments),
                    _ => {}
                }
            }
            "checkspelling"
                if arguments.first().is_some_and(|it| it.eq_ignore_ascii_case("on")) =>
            {
                return Err(Skipped::Unevaluated("few servers have mod_speling".to_owned()));
            }
            "directoryindex" | "fallbackresource" | "options"
                if section != SectionEffect::InForce =>
            {
                return Err(in_section());
            }
            _ => self.setting(name, arguments),
        }
        Ok(())
    }

    fn open(&mut self, name: &str, arguments: &[&str], around: SectionEffect) {
        let first = arguments.first().copied().unwrap_or_default();
        let section = match name {
            _ if around == SectionEffect::PassedOver => around,
            // The server is taken to be Apache 2.4 with every module.
            "<ifmodule" | "<ifversion" if first.starts_with(['!', '<']) => {
                SectionEffect::PassedOver
            }
            "<ifmodule" | "<ifversion" | "<requireany" => around,
            "<files" | "<filesmatch" if around == SectionEffect::InForce => {
                let source = match arguments {
                    ["~", regex] => (*regex).to_owned(),
                    _ if name == "<filesmatch" => first.to_owned(),
                    _ => format!(
                        "^{}$",
                        fancy_regex::escape(first).replace(r"\*", ".*").replace(r"\?", ".")
                    ),
                };
                Regex::new(&source, false).map_or(SectionEffect::Unknown, |names| {
                    self.file.file_access.push(Access::for_names(names));
                    SectionEffect::Files
                })
            }
            _ => SectionEffect::Unknown,
        };
        self.sections.push(section);
    }

    fn setting(&mut self, name: &str, arguments: &[&'a str]) {
        let first = arguments.first().copied().unwrap_or_default();
        let value = first.to_ascii_lowercase();
        let file = &mut self.file;
        file.rewrites |= name.starts_with("rewrite");
        match (name, arguments) {
            ("directoryindex", [_]) if value == "disabled" => file.indexes = Some(Vec::new()),
            ("directoryindex", _) => file
                .indexes
                .get_or_insert_default()
                .extend(arguments.iter().map(|&it| it.to_owned())),
            ("directoryslash", _) => file.adds_slash = Some(value == "on"),
            ("acceptpathinfo", _) => file.accepts_path_info = Some(value == "on"),
            ("options", _) => file.set_options(arguments),
            ("rewriteengine", _) => file.engine_is_on = Some(value == "on"),
            ("rewritebase", _) => file.base = Some(first.to_owned()),
            ("rewriteoptions", _) if value == "inherit" => {
                file.inheritance = Some(Inheritance::After)
            }
            ("rewriteoptions", _) if value == "inheritbefore" => {
                file.inheritance = Some(Inheritance::Before)
            }
            ("fallbackresource", _) if value == "disabled" => file.fallback = Some(String::new()),
            ("fallbackresource", [_]) => {
                file.fallback = Some(first.to_owned());
                if first.starts_with('/') {
                    self.link(first, Role::Rewrite);
                }
            }
            // Anything else is the text of the message.
            ("errordocument", &[_, page]) if !page.contains([' ', '%']) => {
                if page.starts_with('/') {
                    file.error_pages.push(page.split('?').next().unwrap_or(page).to_owned());
                    self.link(page, Role::Rewrite);
                } else if is_url(page) {
                    self.link(page, Role::Reference);
                }
            }
            _ => {}
        }
    }

    fn link(&mut self, word: &'a str, role: Role) {
        let link = Link::bare(self.text, word);
        self.remarks.links.push(Link { href: word.to_owned().into(), role, ..link });
    }

    fn alias(&mut self, directive: &Directive<'a>, section: SectionEffect) -> Result<(), Skipped> {
        let number = self.first_number + directive.span.start;
        let mut alias = Alias::parse(number, &directive.name, &directive.arguments)?;
        let target = directive.arguments.last().copied().unwrap_or_default();
        let path = self.address.own_path(target).map(decoded).unwrap_or_default();
        let entry = self.address.site_path(&path).and_then(|path| self.site.find(path.as_bytes()));
        let is_folder = !path.is_empty() && matches!(entry, Some(Entry::Folder(_)));
        if alias.has_fixed_target() && !(is_folder && alias.moves_folder()) {
            self.link(target, Role::Reference);
        }
        alias.is_conditional = section != SectionEffect::InForce;
        self.file.aliases.list.push(alias);
        if section == SectionEffect::InForce { Ok(()) } else { Err(in_section()) }
    }

    fn rule(&mut self, directive: &Directive<'a>, section: SectionEffect) -> Result<(), Skipped> {
        self.file.rewrites = true;
        self.first_rule.get_or_insert(directive.span.clone());
        let number = self.first_number + directive.span.start;
        let conditions = std::mem::take(&mut self.conditions);
        let mut rule = RewriteRule::parse(number, &directive.arguments, conditions)?;
        if rule.only_changes_origin() {
            return Ok(());
        }
        let doubt =
            if section == SectionEffect::InForce { self.doubt(&rule) } else { Some(in_section()) };
        if section != SectionEffect::InForce || rule.variables().any(|it: &Variable| matches!(it, Variable::Environment(name) if !self.known_variables.contains(name))) {
            rule.conditions.insert(0, Condition::unknown());
        }
        self.known_variables.extend(rule.flags.environment.iter().map(|(name, _)| name.clone()));
        // A rule that asks whether a file exists is written for a target that may not.
        let asks_for_file =
            rule.conditions.iter().any(|it| !it.negated && matches!(it.test, Test::IsFile));
        let written = directive.arguments[1];
        let status = rule.flags.status;
        let is_plain =
            rule.target.as_ref().is_some_and(|target| target.is_fixed()) && !written.contains('\\');
        if is_plain
            && !asks_for_file
            && !rule.flags.proxy
            && status.is_none_or(|it| (300..400).contains(&it))
        {
            let redirects = status.is_some() || is_url(written);
            self.link(written, if redirects { Role::Reference } else { Role::Rewrite });
        }
        let doubt = doubt.filter(|_| rule.has_effect());
        self.file.rules.list.push(rule);
        doubt.map_or(Ok(()), Err)
    }

    /// Why it cannot be told when a rule applies, if so.
    fn doubt(&self, rule: &RewriteRule) -> Option<Skipped> {
        let tests_host = rule
            .conditions
            .iter()
            .flat_map(|it| it.subject.variables())
            .any(|it| *it == Variable::Host);
        let reason = if rule.variables().any(|it| *it == Variable::Visitor) {
            "it depends on the visitor"
        } else if rule.variables().any(|variable: &Variable| match variable {
            Variable::Environment(name) => !self.known_variables.contains(name),
            variable => *variable == Variable::Unknown,
        }) {
            "it depends on the server's own settings"
        } else if rule.conditions.iter().any(|it| matches!(it.test, Test::Unknown)) {
            "it has a condition that linkproof does not read"
        } else if tests_host && !self.address.has_origin {
            "it depends on the site's domain; give that with --base-url"
        } else {
            return None;
        };
        Some(Skipped::Unevaluated(reason.to_owned()))
    }
}

fn in_section() -> Skipped {
    Skipped::Unevaluated("it stands in a section that linkproof does not read".to_owned())
}

impl Htaccess {
    /// Options without `+` or `-` replace all that were set before.
    fn set_options(&mut self, words: &[&str]) {
        if !words.iter().any(|word| word.starts_with(['+', '-'])) {
            (self.lists_folders, self.multi_views) = (Some(false), Some(false));
        }
        for word in words {
            let is_on = Some(!word.starts_with('-'));
            match &*word.trim_start_matches(['+', '-']).to_ascii_lowercase() {
                "indexes" | "all" => self.lists_folders = is_on,
                "multiviews" => self.multi_views = is_on,
                _ => {}
            }
        }
    }
}
