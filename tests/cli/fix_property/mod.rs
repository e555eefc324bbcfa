//! For seeded random sites: fixing adds no finding, and changes no byte outside a link.

mod decoys;

use fastrand::Rng;

use crate::project::{Project, encode};

const TARGETS: [&str; 5] =
    ["img/Foto.png", "img/žluť.png", "Docs/index.html", "Docs/guide.html", "a&b.html"];
/// What comes before and after a link.
const PLACES: [(&str, &str); 6] = [
    ("<a href=\"", "\">"),
    ("<A HREF='", "'>"),
    ("<img src=", " alt=IMG/foto.png>"),
    ("<img srcset=\"", " 2x\">"),
    ("<p style=\"b:url('", "')\">"),
    ("<svg><foreignObject><a href=\"", "\"></a></foreignObject></svg>"),
];
const BETWEEN: [&str; 5] = ["\r\n", "\n", " příliš ", "<!-- img/foto.png -->", "&amp;\t"];
/// Stands on both sides of every link's place, and is one byte in every encoding but UTF-16.
const FENCE: char = '|';

fn link(random: &mut Rng, in_css: bool) -> String {
    let target = random.choice(TARGETS).unwrap();
    let fragment = if target.ends_with("guide.html") {
        random.choice(["", "#Part", "#part", "#void"]).unwrap()
    } else {
        ""
    };
    let start = random.choice(["", "", "./", "/v/", "/", "../", "/V/"]).unwrap();
    let spelled = target.chars().map(|c| match random.u8(..24) {
        0 | 1 => c.to_uppercase().to_string(),
        2 | 3 => c.to_lowercase().to_string(),
        4 => format!("&#{};", u32::from(c)),
        5 if c != '/' => c.to_string().bytes().map(|byte| format!("%{byte:02x}")).collect(),
        6..12 if c == '/' && !in_css => "\\".to_owned(),
        12 if random.u8(..4) == 0 => String::new(),
        _ if c == '&' => "&amp;".to_owned(),
        _ => c.to_string(),
    });
    format!("{start}{}{fragment}", spelled.collect::<String>())
}

#[test]
fn fixing_converges_and_touches_only_links() {
    let mut fixed = 0;
    for seed in 0..24 {
        let mut random = Rng::with_seed(seed);
        let label = ["utf-8", "windows-1250", "utf-16le"][seed as usize % 3];
        let arguments =
            format!(". --base-url /v/ --fix {}", if seed % 2 == 0 { "--unsafe-fixes" } else { "" });
        let places: Vec<_> = (0..40)
            .map(|_| (random.choice(BETWEEN).unwrap(), random.choice(PLACES).unwrap()))
            .collect();
        let page: String = (places.iter())
            .map(|(text, (before, after))| {
                format!("{FENCE}{text}{before}{}{after}", link(&mut random, before.contains("url")))
            })
            .collect();
        let project = Project::new(&TARGETS.map(|target| (target, "<p id=Part>")));
        project.write("index.html", encode(&format!("<meta charset={label}>{page}"), label));
        let before = project.check(". --base-url /v/").findings();

        let run = project.check(&arguments);
        let bytes = project.bytes("index.html");
        let text = encoding_rs::Encoding::for_label(label.as_bytes()).unwrap().decode(&bytes).0;
        assert_eq!(encode(&text, label), bytes, "seed {seed}");
        let pieces: Vec<_> = text.split(FENCE).skip(1).collect();
        assert_eq!(pieces.len(), places.len());
        for ((piece, old), (text, (start, end))) in
            pieces.iter().zip(page.split(FENCE).skip(1)).zip(&places)
        {
            assert!(
                piece.starts_with(&format!("{text}{start}")) && piece.ends_with(end),
                "seed {seed}: {old} became {piece}"
            );
        }
        let (after, newly_fixed) = (run.findings(), run.json()["fixed"].as_array().unwrap().len());
        assert!(after.len() <= before.len(), "seed {seed}");
        // Only a fragment that was missing all along can come to light.
        for finding in &after {
            let was_there = before
                .iter()
                .any(|old| old["href"] == finding["href"] && old["rule"] == finding["rule"]);
            assert!(
                was_there || finding["href"].as_str().unwrap().ends_with("#void"),
                "seed {seed}: {finding}"
            );
            assert!(
                finding["rule"] != "case-mismatch" && finding["rule"] != "backslash",
                "seed {seed}: {finding}"
            );
        }
        project.check(&arguments);
        assert_eq!(
            project.bytes("index.html"),
            bytes,
            "seed {seed}: a second run changed the page"
        );
        fixed += newly_fixed;
    }
    assert!(fixed > 500, "only {fixed} links were fixed");
}
