//! Liquid, Jinja, Tera, Nunjucks, Go templates, Handlebars and ERB, around any other language.

pub(super) mod helpers;

use std::ops::Range;

use super::mention::{Mention, MentionForm, MentionKind, looks_like_path};
use crate::extract::Link;
use crate::extract::spans::{SpanSet, masked, span_of};
use crate::extract::template::tokens::{Token, tokens};
use crate::extract::template::{self, TemplateTag, TemplateTags};

pub(super) struct TemplateSource<'a> {
    text: &'a str,
    /// Where the text after the front matter begins.
    body: usize,
    found: TemplateTags<'a>,
}

impl<'a> TemplateSource<'a> {
    pub(super) fn read(text: &'a str, body: usize) -> Self {
        Self { text, body, found: template::read(text, body) }
    }

    /// The text for the parser of the other language: one word for each tag that writes
    /// something, and spaces for the other tags, the comments and the front matter.
    pub(super) fn masked(&self) -> String {
        let tags = self.found.tags.iter().map(|tag| (tag.span.clone(), filler(tag)));
        let blanks = self.found.hidden.iter().cloned().chain(std::iter::once(0..self.body));
        masked(self.text, tags.chain(blanks.map(|span| (span, b' '))))
    }

    /// The tags from the first that ends after `offset`.
    fn tags_after(&self, offset: usize) -> &[TemplateTag<'a>] {
        &self.found.tags[self.found.tags.partition_point(|tag| tag.span.end <= offset)..]
    }

    /// What the other language's parser took for a link.
    pub(super) fn link(&self, link: Link<'_>, kind: MentionKind) -> Option<Mention> {
        let next_tag = self.tags_after(link.span.start).first();
        if next_tag.is_some_and(|tag| tag.span.start < link.span.end) {
            return self.computed(link.span).map(|mention| Mention { kind, ..mention });
        }
        Some(Mention::of_link(link, kind))
    }

    /// The literal path in a destination that has tags: the one after the site's address, or the
    /// one that a helper is given.
    pub(super) fn computed(&self, span: Range<usize>) -> Option<Mention> {
        let mut tags =
            self.tags_after(span.start).iter().take_while(|tag| tag.span.start < span.end);
        let mut at = span.start;
        let mut helper = None;
        for tag in tags.by_ref() {
            if tag.span.start != at || helper.is_some() {
                return None;
            }
            at = tag.span.end;
            if !helpers::is_site_address(tag.content) {
                helper = Some(helpers::whole_call(tag.content)?);
            }
        }
        let rest = self.text.get(at..span.end).filter(|_| at > span.start)?;
        let Some((path, form)) = helper else {
            let mention = Mention::plain(self.text, at..span.end, MentionKind::Link);
            return Some(Mention { form: MentionForm::FromRoot, ..mention })
                .filter(|_| !rest.is_empty());
        };
        let inside = span_of(self.text, path);
        let (end, gap) = match rest.chars().next() {
            None => (inside.end, 0..0),
            Some('#' | '?') if !path.contains(['#', '?']) => {
                (span.end, path.len()..at - inside.start)
            }
            Some(_) => return None,
        };
        Some(Mention {
            gap,
            form,
            ..Mention::plain(self.text, inside.start..end, MentionKind::Link)
        })
    }

    /// Adds the strings in the tags to `links`, and leaves out what is in comments and samples.
    /// `shown` is text that the page shows or runs, in which nothing is edited.
    pub(super) fn finish(
        self,
        mut links: Vec<Mention>,
        mut hidden: Vec<Range<usize>>,
        mut shown: Vec<Range<usize>>,
    ) -> Vec<Mention> {
        self.found.tags.iter().for_each(|tag| self.add_strings(tag, &mut links));
        hidden.extend(self.found.hidden);
        shown.extend(self.found.raw);
        let hidden = SpanSet::new(hidden);
        let shown = SpanSet::new(shown);
        links.retain(|mention| !hidden.covers(mention.span.start));
        for mention in links.iter_mut().filter(|mention| shown.covers(mention.span.start)) {
            mention.kind = MentionKind::Text;
        }
        links
    }

    fn add_strings(&self, tag: &TemplateTag<'a>, mentions: &mut Vec<Mention>) {
        let tokens = Vec::from_iter(tokens(tag.content));
        for (at, token) in tokens.iter().enumerate() {
            let &Token::Quoted(string) = token else { continue };
            let helper = helpers::form_of_argument(&tokens, at);
            // Hugo's own shortcode for an image. What any other does with a string is not known.
            let is_figure = tag.is_shortcode()
                && tag.name() == "figure"
                && matches!(tokens[..at], [.., Token::Word("src" | "link"), Token::Mark('=')]);
            // What a tag writes is a link only in a destination. What it keeps is written elsewhere.
            let is_link = is_figure || (helper.is_some() && tag.is_silent());
            if is_link || looks_like_path(string) {
                let kind = if is_link { MentionKind::Link } else { MentionKind::Text };
                let mention = Mention::plain(self.text, span_of(self.text, string), kind);
                mentions.push(Mention { form: helper.unwrap_or(MentionForm::Literal), ..mention });
            }
        }
    }
}

fn filler(tag: &TemplateTag<'_>) -> u8 {
    if tag.is_silent() { b' ' } else { b'x' }
}

#[cfg(test)]
mod tests {
    use crate::extract::languages::found;

    fn in_href(destination: &str) -> Vec<String> {
        found("a.html", &format!("<a href=\"{destination}\">"))
    }

    #[test]
    fn a_path_for_a_helper_or_after_the_address_is_a_link() {
        for destination in [
            "{{ '/a.png' | relative_url }}",
            "{{- \"/a.png\" | absURL -}}",
            "{{ relURL \"/a.png\" }}",
            "{{ '/a.png' | prepend: site.baseurl | prepend: site.url }}",
            "{{ page.image | default: '/a.png' | relative_url }}",
            "{{ get_url(path='/a.png', cachebust=true) | safe }}",
            "<%- url_for('/a.png') %>",
            "{{ site.url }}{{ site.baseurl }}/a.png",
            "{{ .Site.BaseURL }}/a.png",
            "{{ config.base_url | safe }}/a.png",
        ] {
            assert_eq!(in_href(destination), ["FromRoot /a.png"], "{destination}");
        }
    }

    #[test]
    fn a_tag_can_name_a_file() {
        assert_eq!(in_href("{{ site.baseurl }}{% link d/a.md %}#top"), ["File d/a.md#top"]);
        assert_eq!(in_href("{% post_url 2020-01-02-a %}"), ["File 2020-01-02-a"]);
        assert_eq!(in_href("{{< relref \"a.md#top\" >}}"), ["File a.md#top"]);
    }

    #[test]
    fn a_piece_of_a_path_is_no_link() {
        assert_eq!(in_href("{{ folder }}/a.png"), [""; 0]);
        assert_eq!(in_href("/a{{ number }}.png"), [""; 0]);
        assert_eq!(in_href("{{ dir | append: '/a.png' | relative_url }}"), ["Text /a.png"]);
        assert_eq!(in_href("{{ '/a/' | relative_url }}b.png"), ["Text /a/"]);
    }

    #[test]
    fn other_strings_are_only_named() {
        let text = "{% if page.url == '/1' %}{% include a src='/2' %}{{ '/3' | relative_url }}
            {{ $logo := \"/4\" | relURL }}{{< figure src=\"/5\" title=\"/6\" >}}";
        assert_eq!(
            found("a.html", text),
            ["Text /1", "Text /2", "Text /3", "FromRoot /4", "/5", "Text /6"]
        );
    }

    #[test]
    fn comments_and_samples_hold_nothing() {
        for (before, after) in [
            ("{% comment %}", "{% endcomment %}"),
            ("{%- highlight html linenos -%}", "{%- endhighlight -%}"),
            ("{{< highlight html >}}", "{{< /highlight >}}"),
            ("{% codeblock lang:html %}", "{% endcodeblock %}"),
            ("{{< code-sample >}}", "{{</ code-sample >}}"),
            ("{#", "#}"),
            ("{{/*", "*/}}"),
            ("{{- /*", "*/ -}}"),
            ("{{</*", "*/>}}"),
            ("{{!--", "--}}"),
            ("<%#", "%>"),
            ("{/*", "*/}"),
            ("<!--", "-->"),
        ] {
            let inside = "<img src='/1'> {% assign a = '/2' | relative_url %}";
            let inside = if after == "%>" { "<img src='/1'>" } else { inside };
            for name in ["a.html", "a.md"] {
                let text = format!("{before}\n{inside}\n{after}\n\n<img src='/3'>");
                assert_eq!(found(name, &text), ["/3"], "{name}: {before}");
            }
        }
    }

    #[test]
    fn raw_text_is_not_edited() {
        assert_eq!(found("a.md", "{% raw %}[a](/1){% endraw %} [b](/2)"), ["Text /1", "/2"]);
    }

    #[test]
    fn a_condition_does_not_hide_an_attribute() {
        assert_eq!(found("a.html", "<a {% if a > b %}href=/1{% endif %}>"), ["/1"]);
        assert_eq!(found("a.html", "<a {{ if .A }}href=\"/1\"{{ end }}>"), ["/1"]);
    }
}
