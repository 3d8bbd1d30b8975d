//! The part of a test's front matter that decides how it is run.

#[derive(Default)]
pub struct Metadata<'a> {
    pub includes: Vec<&'a str>,
    pub flags: Vec<&'a str>,
    /// The phase in which the test must throw, and the name of the error's constructor.
    pub negative: Option<(&'a str, &'a str)>,
}

/// The text of a top-level key: the rest of its line, and the indented lines under it.
fn field<'a>(yaml: &'a str, key: &str) -> Option<&'a str> {
    let value = yaml.split_once(&format!("\n{key}:"))?.1;
    let next_key = value.match_indices('\n').find(|&(at, _)| value[at + 1..].starts_with(char::is_alphabetic));
    Some(&value[..next_key.map_or(value.len(), |(at, _)| at)])
}

fn words<'a>(yaml: &'a str, key: &str) -> Vec<&'a str> {
    let words = field(yaml, key).unwrap_or_default().split(|c: char| c.is_whitespace() || "[],".contains(c));
    words.filter(|word| !matches!(*word, "" | "-")).collect()
}

impl<'a> Metadata<'a> {
    pub fn parse(test: &'a str) -> Self {
        let Some((yaml, _)) = test.split_once("/*---").and_then(|(_, rest)| rest.split_once("---*/")) else {
            return Self::default();
        };
        let negative = words(yaml, "negative");
        let after = |key| negative.windows(2).find(|pair| pair[0] == key).map(|pair| pair[1]);
        Self {
            includes: words(yaml, "includes"),
            flags: words(yaml, "flags"),
            negative: after("phase:").zip(after("type:")),
        }
    }

    pub fn has(&self, flag: &str) -> bool {
        self.flags.contains(&flag)
    }
}
