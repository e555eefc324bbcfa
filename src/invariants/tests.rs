use fastrand::Rng;

use super::*;
use crate::Rule;

fn pick(random: &mut Rng, choices: &'static str) -> &'static str {
    random.choice(Vec::from_iter(choices.split('¦'))).unwrap()
}

fn soup(random: &mut Rng, pieces: &'static str, most: usize) -> String {
    (0..random.usize(..=most)).map(|_| pick(random, pieces)).collect()
}

const ELEMENTS: &str = "a¦a¦A¦b¦p¦div¦span¦img¦image¦table¦table¦td¦th¦tr¦tbody¦caption¦col¦colgroup¦form¦select¦option¦\
    input¦svg¦svg¦math¦mi¦g¦use¦title¦desc¦foreignObject¦template¦script¦style¦textarea¦xmp¦iframe¦noscript¦noframes¦\
    html¦head¦body¦frame¦base¦link¦meta¦font¦nobr¦button¦object¦li¦blockquote¦script¦template¦a\0¦\
    TD¦colgroups¦plaintexts¦a?b¦a=b¦td\x0b¦t\x04¦a-long-custom-element¦sixteen-letters-¦é";
const ATTRIBUTES: &str = "href¦href¦id¦id¦ID¦name¦src¦srcset¦style¦background¦xlink:href¦rel¦content¦http-equiv¦type¦\
    color¦class¦=¦data-linkproof-ignore¦onclick¦ONLOAD¦data-src¦data-srcset¦srcdoc¦action¦integrity¦disabled¦\
    title¦href?¦h\x12ef¦data-src-x¦DATA-SRC¦integrity2¦aria-labelledby-it¦i<d";
const VALUES: &str = "x¦y.html¦#z¦ ¦/¦&amp;¦&amp¦&notit;¦&#x80;¦&#0;¦&#xD800¦&nGt;¦&¦=¦é¦\r\n¦\r¦\0¦,¦ 2x¦url(u)¦url(&quot;v\\61 &quot;)¦\
    0;url=w¦refresh¦image¦hidden¦all¦stylesheet¦importmap¦import(`./m`)¦<img src=i>¦<b>¦'¦\"";
const TEXT: &str = "x¦ ¦\r\n¦<¦>¦&¦&lt¦</>¦</ x>¦<?p>¦<!-->¦<!--¦-->¦--!>¦<![CDATA[¦]]>¦<!doctype html>¦\0¦é¦a{b:url(c)}¦\
    import('./n');¦`o.png`¦<!-- linkproof-off -->¦<!--linkproof-on-->¦<!linkproof-off>¦<!--<script>¦</script>";

fn awkward_markup(random: &mut Rng) -> String {
    let mut page = String::new();
    for _ in 0..random.usize(1..14) {
        let kind = random.u8(..10);
        if kind < 2 {
            page += pick(random, TEXT);
            continue;
        }
        page += if kind < 5 { "</" } else { "<" };
        page += pick(random, ELEMENTS);
        for _ in 0..random.usize(..if kind < 4 { 1 } else { 3 }) {
            let (space, quote) = (pick(random, " ¦ ¦ ¦\n¦/¦"), pick(random, "\"¦\"¦'¦"));
            let (name, equals) = (pick(random, ATTRIBUTES), pick(random, "=¦=¦=¦ = "));
            page += &format!("{space}{name}{equals}{quote}{}{quote}", soup(random, VALUES, 3));
        }
        page += pick(random, ">¦>¦>¦>¦>¦>¦/>¦ >");
    }
    // The scanner has another way for the last few bytes of a page.
    page + pick(random, "<td id=last>¦<a href=last>") + pick(random, "¦ and more text after it")
}

#[test]
fn the_parsers_agree_on_awkward_markup() {
    let mut random = Rng::with_seed(1);
    let scanned = (0..30_000).filter(|_| parsers_agree(&awkward_markup(&mut random))).count();
    assert!(scanned > 10_000, "the scanner took only {scanned} pages");
}

#[test]
fn the_parsers_agree_on_where_a_script_ends() {
    let mut random = Rng::with_seed(5);
    for _ in 0..5000 {
        let pieces = "<!--¦-->¦<script>¦<SCRIPT ¦</script>¦</script¦<¦-¦>¦!¦<a href=a>¦`b.png`;¦\n";
        assert!(parsers_agree(&format!("<script>{}<a href=last>", soup(&mut random, pieces, 10))));
    }
}

#[test]
fn scripts_take_any_text() {
    let mut random = Rng::with_seed(6);
    let pieces = "import(¦new URL(¦,import.meta.url)¦new Worker(¦'./a.js'¦`\\u0062.png`¦\"é\\\n.js\"¦\
        (¦)¦)¦{¦}¦`¦${¦'¦\\¦/¦/*¦*/¦<!--¦-->¦;¦\n¦=¦a¦é¦if(a)¦\u{2028}";
    let read = (0..30_000).filter(|_| script_is_read(&soup(&mut random, pieces, 6))).count();
    assert!(read > 3000, "only {read} scripts parsed");
}

#[test]
fn the_parsers_agree_wherever_the_input_is_cut_for_html5ever() {
    let tail =
        "&am<a href='é&amp;\r\n'><<img src=a><!-- <a> --><svg><![CDATA[<a ]]><use href=b/></svg>";
    for length in (16 << 10) - tail.len()..=16 << 10 {
        assert!(parsers_agree(&("x".repeat(length) + tail)));
    }
}

#[test]
#[ignore = "reads the JSON list of html5lib's inputs that HTML5LIB_INPUTS names"]
fn the_parsers_agree_on_the_inputs_of_html5lib() {
    let inputs = std::fs::read(std::env::var_os("HTML5LIB_INPUTS").unwrap()).unwrap();
    let inputs: Vec<String> = serde_json::from_slice(&inputs).unwrap();
    let (mut pages, mut scanned) = (0, 0);
    for input in &inputs {
        let marked = |at: usize| format!(" id=i{at} href=h{at} src=s{at} style=b:url(u{at}) ");
        let name_end = |at: usize| Some(at + input[at..].find([' ', '/', '>'])?);
        let starts = input
            .match_indices('<')
            .filter(|(at, _)| input[at + 1..].starts_with(char::is_alphabetic));
        let mut ends: Vec<_> = starts.filter_map(|(at, _)| name_end(at)).collect();
        ends.dedup();
        let insert = |places: &[usize], text: &dyn Fn(usize) -> String| {
            let mut page = input.clone();
            places.iter().rev().for_each(|&at| page.insert_str(at, &text(at)));
            page
        };
        // Every tag marked, each tag alone, and a link at each place in the text.
        let places = (0..=input.len()).filter(|&at| input.is_char_boundary(at));
        let variants = [insert(&ends, &marked)]
            .into_iter()
            .chain(ends.iter().map(|&at| insert(&[at], &marked)));
        for page in
            variants.chain(places.map(|at| insert(&[at], &|at| format!("<a{}>", marked(at)))))
        {
            pages += 1;
            scanned += usize::from(parsers_agree(&page));
        }
    }
    assert!(scanned * 2 > pages, "the scanner took only {scanned} of {pages} pages");
}

#[test]
fn the_shortcut_agrees_with_url() {
    let mut random = Rng::with_seed(2);
    for _ in 0..50_000 {
        let href = soup(&mut random, "a¦b.c¦/¦/¦.¦..¦../¦./¦~+@!,=¦%2e¦%2F¦?¦#¦:¦\\¦ ¦é¦c|¦\t", 6);
        let page = format!("/{}x.html", soup(&mut random, "d/¦é/¦%2F/¦c:/¦c|/¦a b/¦\\/¦.../", 3));
        let base = random
            .choice([
                None,
                None,
                Some("../"),
                Some("/a%2Fb/c"),
                Some("//b.example/"),
                Some("e//f/?g/"),
            ])
            .unwrap();
        shortcut_agrees(
            pick(&mut random, "/¦/v/¦https://own.example/é/"),
            page.as_bytes(),
            base,
            &href,
        );
    }
}

#[test]
fn srcset_and_refresh_take_any_text() {
    let mut random = Rng::with_seed(3);
    for _ in 0..20_000 {
        srcset_is_split(&soup(&mut random, "a¦é¦,¦ ¦\n¦(¦)¦2x", 10));
        refresh_is_read(&soup(&mut random, "0¦1.¦;¦,¦ ¦url¦U¦=¦'¦\"¦é", 8));
    }
}

#[test]
fn redirect_rules_take_any_text() {
    // The path multiplies in length at each hop.
    rules_are_read("/:x*/:x:x*\n/b:x\x01\0\x11\0/:/:x*");
    let mut random = Rng::with_seed(4);
    let pieces = "/¦/¦/a¦*¦**¦:x¦:splat¦$1¦ ¦ /¦\n/¦ 200¦ 301!¦ x=:x¦#¦?¦(¦)¦{¦}¦@(¦\\¦%¦é¦https://b.example";
    for _ in 0..500 {
        rules_are_read(&format!("/{}", soup(&mut random, pieces, 10)));
    }
}

#[test]
fn names_that_differ_only_in_case_collide_and_make_a_fix_uncertain() {
    let files = [
        ("index.html", "<img src=a.png><img src=A.png><img src=A.PNG>"),
        ("a.png", ""),
        ("A.png", ""),
    ];
    let report = memory::check(&files, &Options::new("")).unwrap();
    let found: Vec<_> = report
        .findings()
        .iter()
        .map(|finding| (finding.file(), finding.rule(), finding.is_certain()))
        .collect();
    assert_eq!(
        found,
        [("a.png", Rule::CaseCollision, false), ("index.html", Rule::CaseMismatch, false)]
    );
}

#[test]
fn a_file_that_vanishes_is_a_failure_and_causes_no_false_alarm() {
    let files = [("index.html", "<a href=a.html#x><a href=void>"), ("a.html", memory::VANISHED)];
    let report = memory::check(&files, &Options::new("")).unwrap();
    assert_eq!(
        Vec::from_iter(report.failures().iter().map(crate::Failure::file)),
        [Some("a.html")]
    );
    assert_eq!(Vec::from_iter(report.findings().iter().map(crate::Finding::href)), [Some("void")]);
}

#[test]
fn a_config_s_strings_lie_in_its_text() {
    let pieces = "a¦é¦😀¦: ¦ = ¦- ¦\n¦\r\n¦\r¦  ¦\t¦'¦\"¦\\¦&a ¦*a¦!b ¦<<¦[¦]¦{¦}¦,¦ #¦|¦>¦? ¦---\n¦+++\n¦\0¦\u{feff}¦%";
    let mut random = Rng::with_seed(6);
    for _ in 0..10_000 {
        config_is_placed(&soup(&mut random, pieces, 10));
    }
}

#[test]
fn a_notebook_s_links_lie_in_its_text() {
    let pieces = r#"[a](¦)¦é¦\n¦\"¦\\¦\u00e9¦\ud83d\ude00¦\b¦", "¦<img src=¦>¦[a]: ¦[a]¦ ¦$¦] ("#;
    let mut random = Rng::with_seed(7);
    for _ in 0..500 {
        let source = soup(&mut random, pieces, 10);
        markdown_is_placed(&format!(
            r#"{{"cells": [{{"cell_type": "markdown", "source": ["{source}"]}}]}}"#
        ));
    }
}
