//! For seeded random projects in which every link's text also stands where it is no link: `--fix`
//! changes the broken links and no other byte, once, and `--diff` gives the same.

use fastrand::Rng;

use crate::project::{Project, with_bom_and_crlf};

/// Ways to write a file. `@` stands for an image's path from the site's root.
struct Language {
    extension: &'static str,
    links: &'static [&'static str],
    decoys: &'static [&'static str],
}

const BUILT: Language = Language {
    extension: "html",
    links: &["<img src=\"/v@\">", "<img srcset='/v@ 2x'>", "<p style=\"b:url(/v@)\"></p>"],
    decoys: &[
        "<!-- <img src=\"/v@\"> -->",
        "<pre><code>&lt;img src=\"/v@\"&gt;</code></pre>",
        "<p title=\"/v@\">/v@</p>",
        "<textarea><img src=\"/v@\"></textarea>",
        "<style>/* url(/v@) */ p::after { content: '/v@' }</style>",
        "<script>// <img src=\"/v@\">\n</script>",
    ],
};

const SOURCES: [Language; 5] = [
    Language {
        extension: "md",
        links: &[
            "![a](@)",
            "> - ![a](<@> \"title\")",
            "![a]({{ site.baseurl }}@)",
            "![a]({{ '@' | relative_url }})",
            "<img src=\"@\">",
            "{{< figure src=\"@\" >}}",
            "!!! note\n\n    ![a](@)",
        ],
        decoys: &[
            "`![a](@)`",
            "```md\n![a](@)\n```",
            "- ~~~\n  <img src=\"@\">\n  ~~~",
            "Like so:\n\n<!-- -->\n\n    ![a](@)",
            "<!--\n\n![a](@)\n\n-->",
            "<code>![a](@)</code>",
            "<pre>\n<img src=\"@\">\n</pre>",
            "{% highlight md %}\n![a](@)\n{% endhighlight %}",
            "{{< highlight md >}}\n![a](@)\n{{< /highlight >}}",
            "{% raw %}![a](@){% endraw %}",
            "{% comment %}![a](@){% endcomment %}",
            "{{</* figure src=\"@\" */>}}",
            "Příliš \"@\" or (@) or !\\[a\\](@).",
        ],
    },
    Language {
        extension: "mdx",
        links: &["![a](@)", "<img src={useBaseUrl('@')} />", "<Picture src=\"@\" />"],
        decoys: &[
            "{/* ![a](@) */}",
            "```jsx\n<Picture src=\"@\" />\n```",
            "export const a = '<img src=\"@\" />';",
            "<CodeBlock>{`<img src=\"@\" />`}</CodeBlock>",
            "<Picture title=\"@\" />",
        ],
    },
    Language {
        extension: "html",
        links: &[
            "<img src=\"@\">",
            "<img src=\"{{ \"@\" | relURL }}\">",
            "<p style=\"b:url(@)\"></p>",
        ],
        decoys: &[
            "<!-- <img src=\"@\"> -->",
            "{# <img src=\"@\"> #}",
            "{{/* <img src=\"@\"> */}}",
            "<code>&lt;img src=\"@\"&gt;</code>",
            "{% if page.image == '@' %}<p>@</p>{% endif %}",
            "<script>show('@')</script>",
        ],
    },
    Language {
        extension: "rst",
        links: &[".. image:: @", "See `a <@>`__.", ".. figure:: @\n   :alt: a"],
        decoys: &[
            "``.. image:: @``",
            "Like so::\n\n   .. image:: @",
            ".. code-block:: rst\n\n   `a <@>`__",
            ".. `a <@>`__",
            "The file <@> is \"@\".",
        ],
    },
    Language {
        extension: "adoc",
        links: &["image::@[]", "See link:@[a]."],
        decoys: &[
            "----\nimage::@[]\n----",
            "// image::@[]",
            "`image:@[]`",
            " image:@[]",
            "Use \"@\".",
        ],
    },
];

const FRONT_MATTER: [&str; 4] =
    ["redirect_from: @", "aliases:\n  - '@'", "description: \"@\"", "# image: @\nlayout: a"];

/// A file as it is written, and as it must be after the fix.
#[derive(Default)]
struct File {
    path: String,
    before: String,
    after: String,
}

impl File {
    fn add(&mut self, piece: &str, before: &str, after: &str) {
        self.before += &(piece.replace('@', before) + "\n\n");
        self.after += &(piece.replace('@', after) + "\n\n");
    }

    fn add_decoys(&mut self, language: &Language, path: &str, random: &mut Rng) {
        for _ in 0..random.usize(..3) {
            self.add(random.choice(language.decoys).unwrap(), path, path);
        }
    }
}

/// A source, its built page, and the images that they show.
fn page(name: &str, with_sources: bool, random: &mut Rng) -> Vec<File> {
    let language = random.choice(&SOURCES).unwrap();
    let mut source = File { path: format!("src/{name}.{}", language.extension), ..File::default() };
    let mut built = File { path: format!("out/{name}.{}", BUILT.extension), ..File::default() };
    let mut files = Vec::new();
    for number in 0..8 {
        let (right, wrong) =
            (format!("/img/{name}{number}.png"), format!("/Img/{name}{number}.PNG"));
        files.push(File { path: format!("out{right}"), ..File::default() });
        let written = if random.u8(..4) == 0 { &right } else { &wrong };
        if number == 0 {
            source.add(
                &format!("---\n{}\n---", random.choice(FRONT_MATTER).unwrap()),
                written,
                written,
            );
        }
        // The others come from a theme that is not among the sources.
        let is_in_source = random.u8(..3) > 0;
        source.add_decoys(language, written, random);
        if is_in_source {
            let fixed = if with_sources { &right } else { written };
            source.add(random.choice(language.links).unwrap(), written, fixed);
        }
        source.add_decoys(language, written, random);
        let fixed = if is_in_source || !with_sources { &right } else { written };
        built.add(random.choice(BUILT.links).unwrap(), written, fixed);
        built.add_decoys(&BUILT, written, random);
    }
    for mut file in [source, built] {
        if random.bool() {
            (file.before, file.after) =
                (with_bom_and_crlf(&file.before), with_bom_and_crlf(&file.after));
        }
        files.push(file);
    }
    files
}

fn check(seed: u64, with_sources: bool) {
    let mut random = Rng::with_seed(seed);
    let files = Vec::from_iter(
        ["a", "b", "c", "d"].iter().flat_map(|name| page(name, with_sources, &mut random)),
    );
    assert!(files.iter().any(|file| file.before != file.after), "seed {seed} has nothing to fix");
    let written =
        Vec::from_iter(files.iter().map(|file| (file.path.as_str(), file.before.as_str())));
    let arguments =
        format!("out --base-url /v/ {}", if with_sources { "--sources src" } else { "" });
    let is_fixed = |project: &Project, step: &str| {
        for file in &files {
            assert_eq!(project.read(&file.path), file.after, "seed {seed}, {step}: {}", file.path);
        }
    };

    let project = Project::new(&written);
    for step in ["the first run", "the second run"] {
        project.run(&format!("{arguments} --fix"));
        is_fixed(&project, step);
    }

    let project = Project::new(&written);
    project.write("patch", project.run(&format!("{arguments} --diff")).stdout);
    project.git("apply --whitespace=nowarn patch");
    is_fixed(&project, "the patch");
}

#[test]
fn only_links_change_in_built_pages() {
    (0..8).for_each(|seed| check(seed, false));
}

#[test]
fn only_links_change_in_sources() {
    (0..40).for_each(|seed| check(seed, true));
}
