//! What each rule of the generator has paid, for those who write rules.

use tierdiff_generator::templates;

#[derive(Clone, Copy, Default)]
struct Counts {
    programs: u64,
    /// Those that completed and were compared.
    valid: u64,
    /// Those that made a compiler do something new, or showed a new finding.
    paid: u64,
}

/// The counts for each rule.
pub struct Yields {
    rules: Vec<Counts>,
}

impl Yields {
    pub fn new() -> Yields {
        Yields { rules: vec![Counts::default(); templates().len()] }
    }

    /// Counts one program under each of its `rules`.
    pub fn count(&mut self, rules: &[usize], is_valid: bool, has_paid: bool) {
        for &rule in rules {
            let counts = &mut self.rules[rule];
            counts.programs += 1;
            counts.valid += u64::from(is_valid);
            counts.paid += u64::from(has_paid);
        }
    }

    /// A table with tabs between its columns.
    pub fn table(&self) -> String {
        let row = |(Counts { programs, valid, paid }, rule): (&Counts, &str)| {
            format!("{programs}\t{valid}\t{paid}\t{rule}\n")
        };
        self.rules
            .iter()
            .zip(templates())
            .map(row)
            .fold("programs\tvalid\tpaid\trule\n".to_owned(), |table, row| table + &row)
    }
}
