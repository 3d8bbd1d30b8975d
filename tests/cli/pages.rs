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
    folder.run("fuzz --programs 100 --seed 1 --plant baseline-add-wraps").exits(1);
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
