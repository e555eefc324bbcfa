use super::*;
use crate::extract::characters;

/// Each link as `Role address`, then each hint as `Role? address`.
fn found(source: &str) -> Vec<String> {
    let ScriptReferences { links, hints } = read(source).unwrap();
    for link in links.iter().chain(&hints) {
        let spelled: String =
            characters(&source[link.span.clone()], link.syntax).map(|c| c.0).collect();
        assert_eq!(spelled, link.href, "in {source}");
    }
    let links = links.iter().map(|link| format!("{:?} {}", link.role, link.href));
    links.chain(hints.iter().map(|hint| format!("{:?}? {}", hint.role, hint.href))).collect()
}

#[track_caller]
fn finds(source: &str, wanted: &[&str]) {
    assert_eq!(found(source), wanted, "in {source}");
}

#[test]
fn imports_are_links_as_they_are_written() {
    finds(
        r##"import a from "./a.js"; import "lit"; export * as b from '\x2e/b'; export {c} from "../c";
           import(`./d.js`, {with: {type: "json"}}); import "#e"; import "f/"; import "node:fs""##,
        &["Import ./a.js", "Import lit", "Import ./b", "Import ../c", "Import ./d.js", "Import #e"],
    );
    finds("import(`./${a}.js`); import('./' + b); // import 'c.js'\n/import('d.js')/", &[]);
    finds("import(a ? './b.js' : './c.js')", &["Import? ./b.js", "Import? ./c.js"]);
}

#[test]
fn a_url_beside_the_module_is_an_asset_until_a_worker_gets_it() {
    let url = |name: &str| format!("new URL('{name}', import.meta.url)");
    finds(
        &[url("a.png"), url("./"), url(".."), url("data")].join(";"),
        &["Asset a.png", "Asset? data"],
    );
    finds(&format!("new SharedWorker({}, {{}})", url("w.js")), &["Worker w.js"]);
    finds(&format!("const u = {}; new Worker(u.href)", url("w.js")), &["Worker w.js"]);
    finds(
        &format!("new Worker(new URL('' + {}.href, import.meta.url))", url("w.js")),
        &["Worker w.js"],
    );
    finds(&format!("import({}.toString())", url("m.js")), &["Script m.js"]);
    finds("new URL('a.png', location.href)", &["PageAsset? a.png"]);
}

#[test]
fn workers_given_as_strings_start_at_the_page() {
    finds(
        "new window.Worker('a.js'); navigator.serviceWorker?.register('/b', {scope: '/'});
         self.importScripts('c.js', 'd.js'); users.register('e.js')",
        &[
            "PageWorker a.js",
            "PageWorker /b",
            "PageScript c.js",
            "PageScript d.js",
            "PageAsset? e.js",
        ],
    );
    finds("new Worker('Ann')", &["PageWorker? Ann"]);
    finds(
        "function f(Worker) { new Worker('a.js') } new Worker('b.js')",
        &["PageWorker b.js", "PageAsset? a.js"],
    );
}

#[test]
fn code_for_another_runtime_gives_only_hints() {
    for source in [
        "try { X } catch {}",
        "if (typeof process === 'object' && process.versions) X",
        "typeof window != 'undefined' ? 0 : X",
        "typeof document > 'u' && X",
        "globalThis.Deno?.version && X",
        "if (ENVIRONMENT_IS_NODE) X",
        "var n = typeof process < 'u', m = !n; function f() { m || X }",
        "function f() { if (!isNodeJS) { throw 1 } X }",
    ] {
        finds(&source.replace("X", "import('./a.js')"), &["Import? ./a.js"]);
    }
    finds("import('fs/promises')", &["Import? fs/promises"]);
    finds("if (false) import('./a.js'); !1 && import('./b.js'); 1 ? 0 : 'c.png'", &[]);
}

#[test]
fn other_tests_leave_a_link_a_link() {
    for source in [
        "try {} finally { X }",
        "if (typeof process === 'object') {} else X",
        "if (typeof window !== 'undefined') X",
        "if (route.module || element.parentNode || isNode) X",
        "let n = typeof process < 'u'; (n => n && X)",
        "function f() { var n = typeof process < 'u' } n && X",
        "let ready = false; if (ready) X",
        "function f() { if (isNode) return; X }",
    ] {
        finds(&source.replace("X", "import('./a.js')"), &["Import ./a.js"]);
    }
}

#[test]
fn modules_and_old_scripts_both_parse() {
    for source in [
        "#!/bin/node\nX",
        "<!-- it's hidden\nwith (a) X; 010; var await\n--> it's over",
        "await (X); for await (a of b) /'/",
        "while (a-->0) X",
        "if (a) /'/.test(b); c = (d) / 2 + '/' + X",
        "a++ / 2 + '/'; of / 2 + '/'; b.in / 2 + '/'; é / 2 + '/'; X",
        "function f() { return/[/']/g } /'/; [.../'/.exec(a)]; X",
        "`a\\${'${ {b: `'`}.b / 2 }\\\\` + X",
        "'\\\\' + '\\'' /* ' */ // '\u{2028}X",
    ] {
        finds(&source.replace("X", "import('./a.js')"), &["Import ./a.js"]);
    }
}

#[test]
fn a_script_that_does_not_parse_gives_its_line() {
    assert!(parse("a;\r\nlet 1").unwrap_err().starts_with("line 2: not valid JavaScript"));
    assert!(parse("<!doctype html><html>").is_err());
    assert!(parse(&" ".repeat(17 << 20)).unwrap_err().contains("16 MiB"));
}

/// What opens and closes one level of each way to nest.
const NESTS: &str = "( )¦[ ]¦{ }¦({a: })¦f( )¦`${ }`¦! ¦~ ¦new\n ¦typeof\u{a0} ¦a= ¦a=> ¦a** ¦a?a: ¦ +a¦ ?.b¦ ()¦ &&a¦\
    a: ¦if(a) ¦if(a)a,a;else\n ¦do\n ;while(a)¦(function(){ })¦(class{a= })¦class\ta\textends\t {}¦[']', ]¦[/]/, ]¦\
    [/*]*/ ]¦( +a+a+a)¦async\ta=> ¦[... ]";

#[test]
fn no_nesting_overflows_the_stack() {
    for nest in NESTS.split('¦') {
        let (open, close) = nest.split_once(' ').unwrap();
        // This comment makes the parser recurse down a chain that it reads in a loop otherwise.
        let pure = if open.is_empty() { "/*#__PURE__*/" } else { "" };
        let script = |depth| format!("{pure}{}a{}", open.repeat(depth), close.repeat(depth));
        assert!(read(&script(200_000)).unwrap_err().cause.contains("limit"), "{nest}");
        // The deepest that runs on this thread's stack, and the deepest that runs at all.
        for stack in [SHARED_STACK_BYTES, usize::MAX] {
            let fits =
                |depth| guard::prepare(&script(depth)).is_ok_and(|it| it.stack_bytes <= stack);
            let depths = std::iter::successors(Some(1), |depth| Some(depth * 2));
            let deepest = depths.take_while(|&depth| fits(depth)).last().unwrap();
            assert!(read(&script(deepest)).is_ok(), "{deepest} of {nest}");
        }
    }
}

#[test]
fn a_slash_that_we_misread_hides_no_brackets() {
    let brackets = "(".repeat(100_000);
    assert!(read(&format!("a = {{}} / {brackets} / 1")).is_err());
    assert!(read(&format!("var a\n/'/; {brackets} '")).is_err());
}

#[test]
fn parentheses_that_are_read_again_and_again_are_refused() {
    let script = format!("{}a{}", "(a=".repeat(5000), ")".repeat(5000));
    assert!(read(&script).unwrap_err().cause.contains("more work"));
}

#[test]
fn a_long_flat_script_is_read() {
    finds(&format!("{}import('./a.js')", "a.b = [1, 2];".repeat(50_000)), &["Import ./a.js"]);
}

#[test]
fn what_follows_a_long_string_or_pattern_keeps_its_place() {
    let long = "x".repeat(2 * LONGEST_ADDRESS);
    let start = format!("f('{long}', 'a.png', /{long}/);\n");
    finds(&format!("{start}import('./b.js')"), &["Import ./b.js", "PageAsset? a.png"]);
    assert!(parse(&format!("{start}\nlet 1")).unwrap_err().starts_with("line 3:"));
}

#[test]
fn the_strings_of_a_large_index_are_found_among_its_numbers() {
    let numbers = "1, 22,333,".repeat(20_000);
    finds(
        &format!(
            "f({{a: [{numbers}'a.png',4,5], 6: 7, 8: [{numbers}9.5,import('./b.js'),]}}, c[0,1,2])"
        ),
        &["Import ./b.js", "PageAsset? a.png"],
    );
}
