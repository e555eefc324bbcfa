use super::*;

fn read<'a>(text: &'a str, dialect: &Dialect) -> Markdown<'a> {
    parse(text, dialect, Parser::Auto).unwrap()
}

fn at<'a>(text: &'a str, spans: &[Range<usize>]) -> Vec<&'a str> {
    spans.iter().map(|span| &text[span.clone()]).collect()
}

/// What stands at the span of each link.
fn written<'a>(text: &'a str, dialect: &Dialect) -> Vec<&'a str> {
    read(text, dialect).found.links.into_iter().map(|link| &text[link.span]).collect()
}

fn forms(text: &str, dialect: &Dialect) -> Vec<Form> {
    let markdown = read(text, dialect);
    markdown.found.links.iter().map(|link| markdown.form(link)).collect()
}

#[test]
fn a_span_is_the_destination_alone() {
    let text = "[a](one.md \"t](x)\") [![b](<t w o.png>)](th\\(ree&amp;) [`](`]( four )\n\
        > [c](\n> five) [](six) <https://seven.example> <img src='eight'>\n\n\
        | a |\n|---|\n| [d](ni\\|ne) |\n\n[e][L\\]] [f][l\\]]\n\n[l\\]]:\n  <ten> 'title'\n";
    let spans =
        "one.md,t w o.png,th\\(ree&amp;,four,five,six,https://seven.example,eight,ni\\|ne,ten";
    assert_eq!(written(text, &Dialect::GITHUB).join(","), spans);
    assert_eq!(read(text, &Dialect::GITHUB).found.links[2].href, "th(ree&");
}

fn anchors(text: &str, dialect: &Dialect) -> String {
    read(text, dialect).found.anchors.join(" ")
}

#[test]
fn examples_hold_no_links() {
    let text = "---\nlogo: '[a](no)'\n---\n\
        `[a](no)` $[a](no)$ <!-- [a](no) -->\n\n\
        \t[a](no)\n\n~~~\n<img src=no>\n~~~\n<pre>\n\n[a](no)\n</pre>\n\n\
        <div><!--\n\n[a](no)\n\n<b>--></div>\n\n![[a](no)](yes)\n\n[unused]: no\n";
    assert_eq!(written(text, &Dialect::GITHUB), ["yes"]);
}

#[test]
fn a_code_element_holds_links_except_for_kramdown() {
    let text = "Type: <code>List&lt;[Kite](#kite)&gt;</code>";
    for dialect in [Dialect::GITHUB, Dialect::MKDOCS, Dialect::DOCUSAURUS, Dialect::PANDOC] {
        assert_eq!(written(text, &dialect), ["#kite"]);
    }
    assert!(written(text, &Dialect::JEKYLL).is_empty());
}

#[test]
fn autorefs_leaves_a_reference_s_label_out_of_a_heading_s_anchor() {
    let text = "## [`Wind`][kite.Wind] is now [Gale][]";
    let with_autorefs = Dialect { resolves_references: true, ..Dialect::MKDOCS };
    assert_eq!(anchors(text, &with_autorefs), "wind-is-now-gale");
    assert_eq!(anchors(text, &Dialect::MKDOCS), "windkitewind-is-now-gale");
}

#[test]
fn a_destination_in_angle_brackets_may_stand_on_the_next_line() {
    let text = "[a] [b]\n\n[a]:\n    <https://a.example/#x>\n[b]:\r\n  <wind.md>\n";
    for dialect in [Dialect::GITHUB, Dialect::MKDOCS, Dialect::PANDOC] {
        assert_eq!(written(text, &dialect), ["https://a.example/#x", "wind.md"]);
    }
}

#[test]
fn python_markdown_and_kramdown_read_on_after_a_comment_or_an_image() {
    let text = "<!-- [a](no) --> [b](1)\n\n- <!-- c --> [c](2)\n\n> <img src=3>\n> [d](\n> <4>)\n";
    for dialect in [Dialect::MKDOCS, Dialect::JEKYLL] {
        assert_eq!(written(text, &dialect), ["1", "2", "3", "4"]);
    }
}

#[test]
fn bare_addresses_end_before_the_sentence_does() {
    let text = "See (https://a.example/x_(y)_z), www.b.example. Not xhttp://c, <www.d.example> or http://.";
    assert_eq!(written(text, &Dialect::GITHUB), ["https://a.example/x_(y)_z", "www.b.example"]);
}

#[test]
fn only_brackets_meant_as_a_link_are_undefined() {
    let text = "- [ ] [one][gone], [two][], m[i][j], [0][1], [a-z][0-9], [^1][^2], int[][], [x]";
    assert_eq!(at(text, &read(text, &Dialect::GITHUB).undefined), ["[one][gone]", "[two][]"]);
}

#[test]
fn comments_switch_checking_off_and_on() {
    let text = "[a](1) <!-- linkproof-off --> [b](2) [c][d]\n\n<!--linkproof-on-->\n[e](3)";
    let markdown = read(text, &Dialect::GITHUB);
    assert_eq!(written(text, &Dialect::GITHUB), ["1", "3"]);
    assert_eq!(markdown.found.ignored[0].href, "2");
    assert!(markdown.undefined.is_empty());
    let text = "{/* linkproof-off */}\n[a](1)\n{/* linkproof-on */} [b](2)";
    assert_eq!(written(text, &Dialect::DOCUSAURUS), ["2"]);
}

#[test]
fn a_byte_order_mark_and_crlf_change_nothing() {
    let clean = "---\na: b\n---\n## One\nTwo\n---\n-\t[a](x) [b]\n\n```\n[c](no)\n```\n\n[b]: y\n";
    let saved = format!("\u{feff}{}", clean.replace('\n', "\r\n"));
    for dialect in DIALECTS {
        assert_eq!(written(&saved, dialect), ["x", "y"]);
        assert_eq!(anchors(&saved, dialect), "one two");
        let old_mac = clean.replace('\n', "\r");
        assert_eq!(written(&old_mac, dialect), ["x", "y"]);
    }
}

const DIALECTS: &[Dialect] = &[
    Dialect::GITHUB,
    Dialect::MKDOCS,
    Dialect::MDBOOK,
    Dialect::DOCUSAURUS,
    Dialect::VITEPRESS,
    Dialect::JEKYLL,
    Dialect::ANY,
    Dialect::PANDOC,
];

#[test]
fn admonitions_and_tabs_hold_indented_markdown() {
    let text = "!!! tip \"[a](1)\"\n\n    [b](2)\n\n        [c](no)\n\n    === \"Tab\"\n\n\t\t[d](3)\n\n\
        <figure markdown>\n![e](my 4.png)\n</figure>\n\nText\n\n    [f](no)\n";
    let dialect = Dialect { indented_blocks: true, ..Dialect::MKDOCS };
    assert_eq!(written(text, &dialect), ["1", "2", "3", "my 4.png"]);
}

#[test]
fn components_hold_markdown_and_expressions_do_not() {
    let text = "import A from '@theme/A';\nexport const b = {\n\n  c: '[a](no)' };\n\n\
        <A list={[{ x: '>' }]}\n   src=\"no\" id=\"own\">\n        [a](1) `{` {'[a](no)'}\n\
        \x20   ```js\n    [a](no) {\n    ```\n</A>\n\n\
        <Link to=\"2\">b</Link> <img src={'3'} /> <img src={url} /> {/* [a](no) */}\n";
    let markdown = read(text, &Dialect::DOCUSAURUS);
    assert_eq!(written(text, &Dialect::DOCUSAURUS), ["1", "2", "3"]);
    assert_eq!(forms(text, &Dialect::DOCUSAURUS), [Form::Markdown, Form::Component, Form::Html]);
    assert_eq!(markdown.found.anchors, ["own"]);
    assert_eq!(markdown.computed.len(), 1);
    assert!(!markdown.has_generated_content);
}

#[test]
fn jekylls_tags_give_their_constant_part() {
    let text = "[a]({{ site.baseurl }}/1) <a href=\"{{ \"/2\" | relative_url }}\">b</a>\n\
        [c]({{site.baseurl}}{% link 3.md %}) [d]({%- post_url 4 -%}) [e]({{ page.url }})\n\
        {% highlight md %}\n[a](no)\n{% endhighlight %}{% comment %}[a](no){% endcomment %}";
    assert_eq!(written(text, &Dialect::JEKYLL), ["/1", "/2", "3.md", "4"]);
    let expected = [Form::Prefixed, Form::Prefixed, Form::LinkTag, Form::PostTag];
    assert_eq!(forms(text, &Dialect::JEKYLL), expected);
    assert_eq!(at(text, &read(text, &Dialect::JEKYLL).computed), ["{{ page.url }}"]);
}

#[test]
fn only_a_file_outside_code_is_included() {
    let text = "{{#include a.md}}\n\\{{#include no}}\n```\n{{#include b.rs:2:5}}\n```\n";
    let links = read(text, &Dialect::MDBOOK).found.links;
    let links: Vec<_> = links.iter().map(|link| (&*link.href, link.role)).collect();
    assert_eq!(links, [("a.md", Role::Include), ("b.rs", Role::Reference)]);
}

#[test]
fn each_renderer_has_its_own_anchors() {
    let text = "## 2. Über `a_b` & co\n## Same\n## Same\n## Named {#mine}\n";
    assert_eq!(anchors(text, &Dialect::GITHUB), "2-über-a_b--co same same-1 named-mine");
    assert_eq!(anchors(text, &Dialect::MKDOCS), "2-uber-a_b-co same same_1 named-mine");
    assert_eq!(anchors(text, &Dialect::MDBOOK), "2-über-a_b--co same same-1 mine 2-Über-a_b--co");
    assert_eq!(anchors(text, &Dialect::VITEPRESS), "_2-uber-a-b-co same same-1 mine");
    assert_eq!(anchors(text, &Dialect::DOCUSAURUS), "2-über-a_b--co same same-1 mine");
    assert_eq!(anchors(text, &Dialect::JEKYLL), "2-über-a_b--co same same-1 mine");
}

#[test]
fn some_headings_are_only_one_renderers() {
    let text = "<h2 align=center><b>Q</b> &amp; A</h2>\n\n## Q & A\n\n#Tight\n";
    assert_eq!(read(text, &Dialect::GITHUB).found.anchors, ["q--a", "q--a-1"]);
    assert_eq!(read(text, &Dialect::MKDOCS).found.anchors, ["q-a", "tight"]);
}

#[test]
fn nesting_has_a_limit() {
    for opener in ["- ", ">", "1. > "] {
        let nested = |depth| opener.repeat(depth) + "[a](b)";
        assert_eq!(written(&nested(400), &Dialect::GITHUB), ["b"]);
        assert!(parse(&nested(1001), &Dialect::GITHUB, Parser::Auto).is_err());
    }
}

#[test]
fn any_mix_of_syntax_gives_spans_inside_the_file() {
    let pieces: Vec<_> = "[|]|(|)|](|[a](b)|![|<|>|<a href=\"|\"|'|<Link to=|/>|{|}|{{|}}|{%|%}|\
        {% raw %}|{% link é %}|{{#include |{/*|*/}|`|```|\n|\n\n|\r\n|    |\t|> |- |# |{#é}|!!! a|:::|\
        : |<!--|-->|é|\\|&amp;|$|[a]: |[a]|import |http://a| |---\n|<<< |<h1>|</h1>|#|<div markdown>|<div>|</div>|<pre>|] (|$1|::: a|\0"
        .split('|')
        .collect();
    let mut random = fastrand::Rng::with_seed(14);
    for _ in 0..4000 {
        let text: String =
            (0..random.usize(1..24)).map(|_| pieces[random.usize(..pieces.len())]).collect();
        for dialect in DIALECTS {
            let Markdown { found, undefined, computed, examples, malformed, .. } =
                read(&text, dialect);
            let links = found.links.into_iter().chain(found.inert).map(|link| link.span);
            let anchors = placed_anchors(&text, dialect).into_iter().map(|anchor| anchor.span);
            let links = links.chain(anchors).chain(malformed.into_iter().map(|link| link.span));
            for span in links.chain(undefined).chain(computed).chain(examples) {
                assert!(text.get(span).is_some(), "{text:?} in {dialect:?}");
            }
        }
    }
}

#[test]
fn tabs_and_capitals_do_not_keep_a_block_open() {
    for block in
        ["```\nx\n```\t", "> ~~~\n> x\n> ~~~ \t \r", "<PRE>\nx\n</PRE>", "<Style>a</STYLE>"]
    {
        let text = format!("{block}\n\n[a](yes)\n\n## One\t##\t\n");
        for dialect in DIALECTS {
            assert_eq!(written(&text, dialect), ["yes"], "{block:?} in {dialect:?}");
            assert_eq!(anchors(&text, dialect), "one");
        }
    }
}

#[test]
fn references_resolve_however_much_they_reuse() {
    let long = "x".repeat(2000);
    let text = format!("[a]: {long} 'é'\n> [b]:\n> 1\n\n{}\n\n# [b] [c][d]", "![a] ".repeat(999));
    assert_eq!(written(&text, &Dialect::GITHUB), [&*long, "1"]);
    assert_eq!(at(&text, &read(&text, &Dialect::GITHUB).undefined), ["[c][d]"]);
    assert_eq!(anchors(&text, &Dialect::GITHUB), "b-cd");
}

#[test]
fn dollar_signs_hide_links_only_in_maths() {
    let text = "$5 or [a](1) ($20)\n\n$[b](2)$\n\n$$[c](3)$$";
    assert_eq!(written(text, &Dialect::GITHUB), ["1"]);
    assert_eq!(written(text, &Dialect::JEKYLL), ["1", "2"]);
    assert_eq!(written(text, &Dialect::MKDOCS), ["1", "2", "3"]);
}

#[test]
fn older_renderers_end_a_block_of_html_at_its_closing_tag() {
    let text = "<details markdown=\"1\">\n<summary>[a](no)</summary>\n[b](1)\n</details>\n\
        <div>\n\n## Raw\n\n    <img src=2>[c](no)\n\n<div></div>\n</div>\n```\n\n[d](no)\n```\n\
        <img src=3>\n[e](4)\n\n<p markdown=\"1\">[f](5)</p>\n## Read\n";
    for dialect in [Dialect::MKDOCS, Dialect::JEKYLL] {
        assert_eq!(written(text, &dialect), ["1", "2", "3", "4", "5"], "{dialect:?}");
        assert_eq!(anchors(text, &dialect), "read");
    }
    let nested = "<table><tr><td markdown=\"span\">[a](1)</td><td>[b](no)</td></tr></table>";
    assert_eq!(written(nested, &Dialect::JEKYLL), ["1"]);
    assert!(written(nested, &Dialect::MKDOCS).is_empty());
    let in_list = "-   a\n\n    <div>\n    [a](1)\n    </div>\n\n    [b](2)";
    assert_eq!(written(in_list, &Dialect::JEKYLL), ["2"]);
    assert_eq!(written(in_list, &Dialect::MKDOCS), ["1", "2"]);
    let deep = "<div markdown=\"1\">\n\n-   a\n\n    <div>b</div>\n\n    [c](1)\n\n</div>\n\n> <p>[d](2)</p>";
    assert_eq!(written(deep, &Dialect::JEKYLL), ["1"]);
    assert_eq!(written(deep, &Dialect::MKDOCS), ["1", "2"]);
    let unclosed = "<div>\n\n[a](1)";
    assert_eq!(written(unclosed, &Dialect::JEKYLL), ["1"]);
}

#[test]
fn python_markdown_takes_loose_definitions_and_destinations() {
    let text = "[a][b] [c](d (1).md 'e')\n[b]: 2\nText";
    assert_eq!(written(text, &Dialect::MKDOCS), ["d (1).md", "2"]);
}

#[test]
fn attributes_inside_a_heading_are_no_part_of_its_anchor() {
    let dialect = Dialect {
        attribute_lists: true,
        heading_attributes: HeadingAttributes::Any,
        emoji_codes: true,
        ..Dialect::MKDOCS
    };
    let text = "## ![](a){ data_x=\"2\" } One\n## `Two`{.b} *2*{: .c }\n## :tree:{ .lg } Three\n";
    assert!(anchors(text, &dialect).starts_with("one two-2 three"));
}

#[test]
fn other_slug_functions_keep_letters_with_accents() {
    for (slugs, expected) in [
        (Slugs::PythonUnicode, "1-café-tea 1-café-tea_1"),
        (Slugs::Pymdownx { lower_case: true }, "1-café--tea 1-café--tea_1"),
        (Slugs::Pymdownx { lower_case: false }, "1-Café--tea 1-Café--tea_1"),
        (Slugs::Pandoc, "café-tea café-tea-1 1-café--tea 1-café--tea-1"),
    ] {
        let text = "# 1. Café & tea\n".repeat(2);
        assert_eq!(anchors(&text, &Dialect { slugs, ..Dialect::MKDOCS }), expected);
    }
}

#[test]
fn some_anchors_come_from_no_heading_s_words() {
    assert_eq!(anchors("Term\n  : Meaning\n", &Dialect::MDBOOK), "term");
    assert_eq!(anchors("<p name=a><a name=b></a>", &Dialect::GITHUB), "b a");
    assert_eq!(anchors("## All <!-- #flags -->", &Dialect::DOCUSAURUS), "flags");
}

#[test]
fn the_end_of_an_admonition_ends_its_fence() {
    let text =
        ":::tip\n```\n[a](no)\n:::\n\n[b](1)\n\n::::tip\n```\n:::\n[c](no)\n```\n::::\n[d](2)";
    assert_eq!(written(text, &Dialect::DOCUSAURUS), ["1", "2"]);
    assert_eq!(written(text, &Dialect::VITEPRESS), ["1", "2"]);
}

#[test]
fn an_attribute_may_hold_tags() {
    let text =
        "<a b={[<Link to=\"1\">it's</Link>, '<a href=\"no\">', <img src=\"2\" />]} href=\"3\">";
    assert_eq!(written(text, &Dialect::DOCUSAURUS), ["1", "2", "3"]);
    assert_eq!(forms(text, &Dialect::DOCUSAURUS), [Form::Component, Form::Html, Form::Html]);
}

#[test]
fn only_an_imported_component_outside_a_sentence_may_write_headings() {
    for (body, expected) in
        [("A <B /> c", false), ("<B />", true), ("{B()}", true), ("<C />", false)]
    {
        let text = format!("import {{\n  A,\n  B }} from 'b';\n\n{body}");
        assert_eq!(read(&text, &Dialect::DOCUSAURUS).has_generated_content, expected, "{body}");
    }
}

#[test]
fn an_import_of_a_file_is_a_link() {
    let text = "import A from './a.mdx'\nimport B from '@site/b'\nimport C from 'c'\n\
        import d from '!!raw-loader!../d.md'\nimport type E from './e'\n\nSee <A />";
    assert_eq!(written(text, &Dialect::DOCUSAURUS), ["./a.mdx", "b", "../d.md"]);
    let links = read(text, &Dialect::DOCUSAURUS).found.links;
    let roles = Vec::from_iter(links.iter().map(|link| link.role));
    assert_eq!(roles, [Role::Include, Role::Reference, Role::Import]);
}

#[test]
fn vitepress_names_files_in_includes_snippets_and_scripts() {
    let text = "A <!--@include: @/1.md--> `<!--@include: no-->`\n\n<<<@/[2].js#a{1 ts} [Title]\n\n\
        <script setup>\nimport A from './3.vue'\n</script>\n";
    assert_eq!(written(text, &Dialect::VITEPRESS), ["1.md", "[2].js", "./3.vue"]);
}

#[test]
fn text_that_fails_to_be_a_link_is_noted() {
    let text = "[a](1 1 \"t\") [*b*] (2) (c)[3] [d](4 and \n`[e] (no)` \\[f\\] (no) [g](ok)\n\n\
        <p>\n![h](5)<code>[i](no)</code><!-- [j](no) -->\n</p>\n";
    let malformed = read(text, &Dialect::GITHUB).malformed;
    let found = malformed.iter().map(|link| format!("{:?} {}", link.flaw, link.destination));
    assert_eq!(
        Vec::from_iter(found),
        ["SpaceInDestination 1 1", "Gap 2", "Reversed 3", "Unclosed 4", "InHtmlBlock 5"]
    );
}

#[test]
fn a_notebook_s_links_have_their_places_in_its_json() {
    let text = r##"{"cells": [
        {"cell_type": "markdown", "source": ["# A b\n", "\"é\" [a](caf\u00e9\/1)\n", "```"]},
        {"cell_type": "code", "source": ["[a](no)"]},
        {"cell_type": "markdown", "source": "<img src=\"2\"> ![](attachment:no)"}]}"##;
    assert_eq!(written(text, &Dialect::NOTEBOOK), [r"caf\u00e9\/1", "2"]);
    assert_eq!(read(text, &Dialect::NOTEBOOK).found.links[0].href, "café/1");
    assert_eq!(forms(text, &Dialect::NOTEBOOK), [Form::Markdown, Form::Html]);
    assert_eq!(anchors(text, &Dialect::NOTEBOOK), "A-b a-b");
    assert!(read("{", &Dialect::NOTEBOOK).found.unread.is_some());
}
