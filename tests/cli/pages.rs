//! The HTML pages, in a browser.

use crate::browser::Browser;
use crate::support::{Folder, NEGATES_ZERO};

const MARKUP: &str =
    "</script></pre><script>document.title = 'owned'</script><img src=x onerror=\"document.title = 'owned'\"><!--";

#[test]
fn the_report_page_shows_findings_tiers_and_plots_and_keeps_text_as_text() {
    let folder = Folder::new();
    let path = folder.reduce(NEGATES_ZERO, "--plant negate-zero");
    let source = format!("{}// {MARKUP}\n", folder.read(format!("{path}/repro.js")));
    folder.write(&format!("{path}/repro.js"), &source);
    let id = path.strip_prefix("reports/").unwrap();
    folder.write("known.txt", format!("{id} {MARKUP}"));
    folder.run("fuzz --programs 40 --seed 1 --plant baseline-add-wraps").exits(1);
    folder.run("report reports --known known.txt").exits(0);
    let Some(mut page) = Browser::open(&folder, "reports/index.html") else { return };
    assert_eq!(page.texts(".index td:last-child"), ["new", "known"]);
    assert!(page.texts(".counts tr").iter().any(|row| row.contains("turbofan-deopt") && row.contains('%')));
    assert_eq!(page.texts("figcaption").len(), 2);
    page.click(".index a", id);
    assert_eq!(page.texts(":target .source"), [source]);
    assert!(page.texts(":target h3")[0].contains(MARKUP));
    assert!(page.texts(":target .changed").contains(&"-InfinityInfinity".to_owned()));
    assert_eq!(page.evaluate("document.title + document.images.length"), "tierdiff findings0");
    assert!(page.noise.is_empty(), "{:?}", page.noise);
}

#[test]
fn the_explain_page_links_every_stage_by_source_line() {
    let source = format!(
        "// é {MARKUP}\nfunction outer() {{ var kept = 10; return function inner(a) {{\n  return a * kept;\n}}; }}
        var f = outer();\nfor (var i = 0; i < 8; i++) f(i);\nconsole.log(f(0.25), {MARKUP:?});"
    );
    let folder = Folder::with("app.js", &source);
    folder.run("explain app.js").exits(0).says("app.explain.html");
    let Some(mut page) = Browser::open(&folder, "app.explain.html") else { return };
    assert_eq!(page.texts("#source .row").join("\n"), source);
    assert_eq!(page.texts("#output .row"), [format!("2.5 {MARKUP}")]);
    assert!(page.texts("#scopes .row").iter().any(|row| row.contains("kept") && row.contains("context")));
    let timeline = page.texts("#timeline .row").join("\n");
    assert!(timeline.contains("turbofan compiles inner") && timeline.contains("inner leaves turbofan"), "{timeline}");

    page.click("#source .row", "a * kept");
    assert!(page.texts("#bytecode .linked").iter().any(|row| row.contains("Mul")));
    assert!(page.texts("#stage .linked").iter().any(|row| row.contains("Mul")));
    page.click("#stages button", "lowering");
    assert!(!page.texts("#stage .added").is_empty());
    page.evaluate("document.querySelector('#stages button:last-child').click()");
    assert!(page.texts("#stage .linked").iter().any(|row| row.contains("mul")));
    page.click("#bytecode .row", "CreateClosure");
    page.click("#timeline .row", "leaves");
    assert_eq!(page.texts("#source .linked"), ["  return a * kept;"]);
    assert_eq!(page.evaluate("document.title + document.images.length"), "app.js0");
    assert!(page.noise.is_empty(), "{:?}", page.noise);
}

#[test]
fn the_explain_page_of_a_finding_opens_at_the_blamed_rewrite() {
    let folder = Folder::new();
    let path = folder.reduce(NEGATES_ZERO, "--plant negate-zero");
    folder.run(&format!("explain {path}")).exits(0);
    let Some(mut page) = Browser::open(&folder, &format!("{path}/explain.html")) else { return };
    assert_eq!(page.texts("#stages .current"), ["blamed rewrite"]);
    assert!(page.texts("#rewrites")[0].contains("graph-builder/negation"));
    assert!(!page.texts("#stage .added").is_empty() && !page.texts("#stage .removed").is_empty());
    assert!(page.texts("#source .linked")[0].contains('-'));
}
