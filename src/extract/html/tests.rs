use crate::extract::{Extracted, Link, Parser, characters, extract};
use crate::model::Format;

/// What both parsers find.
#[track_caller]
fn read(text: &str, format: Format) -> Extracted<'_> {
    let found = extract(text, format, Parser::Auto).unwrap().0;
    assert_eq!(found, extract(text, format, Parser::Html5ever).unwrap().0);
    for link in found.links.iter().chain(&found.hints) {
        let spelled: String =
            characters(&text[link.span.clone()], link.syntax).map(|c| c.0).collect();
        assert_eq!(spelled, link.href);
    }
    found
}

#[track_caller]
fn page(text: &str) -> Extracted<'_> {
    read(text, Format::Html)
}

fn listed(links: &[Link<'_>]) -> String {
    Vec::from_iter(links.iter().map(|link| format!("{:?} {}", link.role, link.href))).join(", ")
}

#[test]
fn a_scripts_type_decides_what_it_is() {
    let found = page(
        "<script src=1>import('./no')</script><script type=' Text/JavaScript ' src=2></script>
         <script type=text/babel src=3></script><script language=VBScript>x = 'no.png</script>
         <script language=JavaScript1.2><!--\nx = '4.png'\n//--></script>
         <script type=text/template>import './no'</script><script type=module>import './5'</script>",
    );
    assert_eq!(listed(&found.links), "Script 1, Script 2, Asset 3, Import ./5");
    assert_eq!(listed(&found.hints), "PageAsset 4.png");
    assert!(found.has_script && found.unread_scripts.is_empty());
    assert!(!page("<script type=text/json>1</script><template><script>a</script>").has_script);
}

#[test]
fn handlers_and_lazy_attributes_give_hints() {
    let found = page(
        r#"<a onMouseOver="a.src = &quot;1&amp;.png&quot;; return import('./2')" on="'no.png'">
           <img data-src=3.png data-srcset="4.png 1x, 5/6 2x" data-id=no.png><p data-bg=7.png data-src=a/b>"#,
    );
    assert_eq!(listed(&found.links), "Import ./2");
    assert_eq!(
        listed(&found.hints),
        "PageAsset 1&.png, Lazy 3.png, Lazy 4.png, Lazy 5/6, Asset 7.png"
    );
    assert!(page("<body onload=start()>").has_script);
}

#[test]
fn what_does_not_parse_is_named_by_its_line() {
    let found = page("<script>\na b</script>\n<script type=importmap>{</script><img src=1>");
    assert_eq!(
        Vec::from_iter(found.unread_scripts.iter().map(|cause| &cause[..6])),
        ["line 2", "line 3"]
    );
    assert_eq!(listed(&found.links), "Asset 1");
}

#[test]
fn an_import_map_gives_entries_and_links() {
    let found = page(
        r#"<script type=importmap>{"scopes": {"/old/": {"a": ".\/1.js"}},
           "imports": {"a": "./2.js", "b/": "./b/", "c": null}}</script>"#,
    );
    assert_eq!(listed(&found.links), "Asset ./1.js, Asset ./2.js");
    let entries =
        found.import_map.iter().map(|it| (it.scope.as_deref(), &*it.specifier, &*it.target));
    assert_eq!(
        Vec::from_iter(entries),
        [(None, "a", "./2.js"), (None, "b/", "./b/"), (Some("/old/"), "a", "./1.js")]
    );
}

#[test]
fn structured_data_has_images_and_breadcrumbs() {
    let found = page(
        r#"<script type="application/ld+json">{"@context": {"image": "no"}, "url": "no", "@graph": [
           {"image": ["1", {"@id": "no", "url": "2", "caption": "no"}], "item": "no"},
           {"@type": "BreadcrumbList", "itemListElement": [{"item": "3"}, {"item": {"@id": "no"}}]}]}</script>"#,
    );
    assert_eq!(listed(&found.links), "Asset 1, Asset 2, Reference 3");
}

#[test]
fn what_loads_a_file_gives_its_role() {
    let text = "<link rel=stylesheet href=1 integrity=a><link rel=icon href=2 integrity=no>\
        <style>@import '3'; @font-face { src: url(4) } p { mask: url(5) }</style>\
        <iframe src=6></iframe><script src=' 7' integrity=b></script><a href><img src=' '>";
    let found = page(text);
    assert_eq!(
        listed(&found.links),
        "Style 1, Asset 2, Style 3, Font 4, Asset 5, Frame 6, Script 7, Click "
    );
    let at = |part| text.find(part).unwrap();
    assert_eq!(found.pins, [(at("1"), "a".into()), (at("7"), "b".into())]);
    assert_eq!(found.empty, [at("><img"), text.len() - 2]);
}

#[test]
fn skipped_links_are_kept_apart() {
    let found = page(
        "<nav data-linkproof-ignore=ALL><p id=kept><a href=1></a><img data-src=no.png></nav>
         <a data-linkproof-ignore href=2><img src=3></a><link rel=stylesheet disabled href=4>
         <!-- linkproof-off: old --><script>import('./5')</script><!--linkproof-on--><img src=6>
         <form action=7><button formaction=8></form><template><a id=no href=9></template>",
    );
    assert_eq!(listed(&found.links), "Asset 3, Asset 6");
    assert_eq!(listed(&found.ignored), "Click 1, Click 2, Style 4, Import ./5");
    assert_eq!(listed(&found.inert), "Reference 7, Reference 8, Click 9");
    assert_eq!((found.anchors, found.hints), (vec!["kept".into()], vec![]));
}

#[test]
fn an_anchor_is_listed_once_for_each_element_that_is_written() {
    assert_eq!(page("<p><a id=a name=a>x<p>reopened<p id=a>").anchors, ["a", "a"]);
}

#[test]
fn srcdoc_is_a_page_in_an_attribute() {
    let found = page(
        r#"<iframe src=1 srcdoc="<p id=no><a href=#no></a><img src=&quot;2&quot;><style>p{b:url(3)}</style>"></iframe>
           <iframe srcdoc="<base href=a/><img src=no>"></iframe>"#,
    );
    assert_eq!(listed(&found.links), "Asset 2, Asset 3");
    assert!(found.anchors.is_empty() && found.base.is_none());
}

#[test]
fn includes_count_only_where_the_server_reads_them() {
    let text = r#"<title><!--#include file="1"--></title><!--# include virtual='/2' -->
        <!--#include virtual="$no" --><a href="<!--#echo var='a' -->/no"><!--#exec cgi="no" -->"#;
    assert_eq!(listed(&read(text, Format::Shtml).links), "Include 1, Include /2");
    assert!(page(text).links.iter().all(|link| link.href.ends_with("/no")));
}

#[test]
fn an_svg_file_has_links_unless_it_is_malformed() {
    let found = read(
        "<?xml-stylesheet href='0'?><svg><image n:href='1'/><script href='2'/><script>/*<![CDATA[*/ a < import('./3') /*]]>*/</script>
         <g data-linkproof-ignore='all'><use href='4'/></g><!-- linkproof-off --><a href='5'/></svg>",
        Format::Svg,
    );
    assert_eq!(listed(&found.links), "Style 0, Asset 1, Script 2, Import ./3");
    assert_eq!(listed(&found.ignored), "Symbol 4, Click 5");

    let broken = read("<svg><g id='a'><image href='no'></svg>", Format::Svg);
    assert_eq!((broken.links, broken.anchors), (vec![], vec!["a".into()]));
    assert!(broken.unread.unwrap().contains("malformed XML"));
}
