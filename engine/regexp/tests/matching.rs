//! The engine against known answers, its limits, and another engine on random patterns.

use std::ops::Range;

use t8_regexp::{Flags, Limit, Matcher, Regex, validate};

type Groups = Vec<Option<Range<usize>>>;

fn utf16(text: &str) -> Vec<u16> {
    text.encode_utf16().collect()
}

fn compile(pattern: &str, flags: &str) -> Regex {
    Regex::new(&utf16(pattern), Flags::parse(flags).unwrap()).unwrap()
}

/// Searches as UTF-16, and checks that Latin-1 gives the same where the text allows it.
fn find(regex: &Regex, text: &str) -> Option<Groups> {
    let groups = |matcher: &Matcher| (0..regex.group_count()).map(|group| matcher.group(group)).collect::<Groups>();
    let mut matcher = Matcher::default();
    let found = matcher.find_utf16(regex, &utf16(text), 0, false, &mut |_| true).unwrap().then(|| groups(&matcher));
    if let Ok(bytes) = text.chars().map(u8::try_from).collect::<Result<Vec<_>, _>>() {
        let narrow = matcher.find_latin1(regex, &bytes, 0, false, &mut |_| true).unwrap().then(|| groups(&matcher));
        assert_eq!(narrow, found);
    }
    found
}

#[test]
fn finds_known_matches() {
    for (pattern, flags, text, expected) in [
        (r"(z)((a+)?(b+)?(c))*", "", "zaacbbbcac", "zaacbbbcac,z,ac,a,-,c"),
        (r"(a*)*", "", "b", ",-"),
        (r"(?<=(\d+)(\d+))$", "", "1053", ",1,053"),
        (r"(?:(?<x>a)|(?<x>b))\k<x>", "", "abb", "bb,-,b"),
        (r"a(?i:b)c", "", "ABc aBC aBc", "aBc"),
        (r"\u212a", "iu", "K", "K"),
        (r"\u212a", "i", "K", "none"),
        (r"^.{2}$", "u", "😀é", "😀é"),
        (r".*\udE00", "u", "😀", "none"),
        (r"[\p{L}--[a-z]]+", "v", "abÉΩc", "ÉΩ"),
        (r"[\q{ab|abc|}x]", "v", "abc", "abc"),
        (r"\p{RGI_Emoji}", "v", "a👍🏽", "👍🏽"),
        (r"\8\c]{\101", "", r"8\c]{A", r"8\c]{A"),
    ] {
        let units = utf16(text);
        let show = |group: Option<Range<usize>>| group.map_or("-".into(), |at| String::from_utf16_lossy(&units[at]));
        let found = find(&compile(pattern, flags), text);
        let shown = found.map_or("none".into(), |groups| groups.into_iter().map(show).collect::<Vec<_>>().join(","));
        assert_eq!(shown, expected, "/{pattern}/{flags}");
    }
}

#[test]
fn rejects_invalid_patterns() {
    let deep = "(".repeat(10_000) + &")".repeat(10_000);
    for (pattern, flags) in [
        ("a", "gg"),
        ("a", "uv"),
        ("a**", ""),
        ("a{2,1}", ""),
        ("(?<a>.)(?<a>.)", ""),
        (r"(?<a>.)\k<b>", ""),
        ("(?i-i:a)", ""),
        (r"\p{ascii}", "u"),
        (r"[^\q{ab}]", "v"),
        ("[a&&b--c]", "v"),
        (&deep, ""),
    ] {
        assert!(validate(&utf16(pattern), flags).is_err(), "/{pattern}/{flags}");
    }
}

#[test]
fn exponential_backtracking_spends_the_budget() {
    let mut spent = 0;
    let meter = &mut |steps| {
        spent += steps;
        spent < 100_000
    };
    assert_eq!(Matcher::default().find_latin1(&compile("(a+)+b", ""), &[b'a'; 64], 0, false, meter), Err(Limit::Steps));
    assert!((100_000..200_000).contains(&spent));
}

struct Random(u64);

impl Random {
    fn pick<'a>(&mut self, options: &[&'a str]) -> &'a str {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        options[(self.0 >> 33) as usize % options.len()]
    }

    fn pattern(&mut self, depth: u32) -> String {
        let mut pattern = String::new();
        while pattern.is_empty() || self.pick(&["more", "more", "stop"]) == "more" {
            let opening = self.pick(&["", "", "", "", "", "(", "(", "(?:", "(?=", "(?!", "(?<=", "(?<!"]);
            if opening.is_empty() || depth == 0 {
                pattern += self.pick(&["a", "b", "c", ".", "[ab]", "[^a]", r"\w", r"\s"]);
            } else {
                pattern += &format!("{opening}{})", self.pattern(depth - 1));
            }
            if matches!(opening, "" | "(" | "(?:") {
                pattern += self.pick(&["", "", "", "*", "+", "?", "*?", "+?", "??", "{2}", "{1,2}", "{0,2}?"]);
            }
            pattern += self.pick(&["", "", "", "", "", "", "", "|", "|", "^", "$", r"\b"]);
        }
        pattern
    }
}

#[test]
fn agrees_with_regress_on_random_patterns() {
    let mut random = Random(1);
    for _ in 0..5_000 {
        let (pattern, flags) = (random.pattern(1), random.pick(&["", "i", "m", "su"]));
        let (ours, theirs) = (compile(&pattern, flags), regress::Regex::with_flags(&pattern, flags).unwrap());
        for length in 0..7 {
            let text: String = (0..length).map(|_| random.pick(&["a", "a", "b", "c", "A", " ", "\n"])).collect();
            let expected = theirs.find(&text).map(|found| found.groups().collect());
            assert_eq!(find(&ours, &text), expected, "/{pattern}/{flags} on {text:?}");
        }
    }
}
