//! The commands in docs/tour.md print what the page says they do.

use crate::{assert_has_in_order, t8_in};

const TOUR: &str = include_str!("../../docs/tour.md");

fn blocks(language: &str) -> impl Iterator<Item = &'static str> {
    TOUR.split("```").filter_map(move |block| block.strip_prefix(language)?.strip_prefix('\n'))
}

#[test]
#[cfg_attr(not(all(target_arch = "x86_64", target_os = "linux")), ignore = "the compilers make x86-64 code")]
fn the_tour_is_true() {
    let directory = tempfile::tempdir().unwrap();
    for script in blocks("js") {
        let name =
            script.lines().next().and_then(|line| line.strip_prefix("// ")).expect("a script starts with its name");
        std::fs::write(directory.path().join(name), script).unwrap();
    }
    assert!(blocks("console").count() > 3);
    for session in blocks("console") {
        let (command, shown) = session.split_once('\n').unwrap();
        let arguments: Vec<_> = command.strip_prefix("$ t8 ").unwrap().split(' ').collect();
        let output = t8_in(directory.path(), &arguments);
        let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        // An ellipsis stands for text that the page leaves out.
        assert_has_in_order(&printed, &shown.split('…').map(|part| part.trim_matches('\n')).collect::<Vec<_>>());
    }
}
