//! Character classes, including the set operations and strings of the `v` flag.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use super::{Parsed, Parser, set_node};
use crate::ast::Node;
use crate::case::canonicalize;
use crate::char_set::CharSet;
use crate::{Error, Flags};

const UNTERMINATED: Error = Error("unterminated character class");
const INVALID_RANGE: Error = Error("invalid range in a character class");
const INVALID_OPERATION: Error = Error("invalid set operation in a character class");

/// What a class matches. Under `i`, `points` holds every case and `strings` are folded.
#[derive(Default)]
pub struct ClassContents {
    pub points: CharSet,
    /// Members that are not exactly one character long.
    pub strings: BTreeSet<Vec<u32>>,
    /// §22.2.1.7 MayContainStrings, which goes by syntax and not by the members.
    pub may_contain_strings: bool,
}

impl From<CharSet> for ClassContents {
    fn from(points: CharSet) -> Self {
        Self { points, ..Self::default() }
    }
}

enum Operand {
    Char(u32),
    Class(ClassContents),
}

/// Gathers the members of a union, so that they are sorted once.
#[derive(Default)]
struct Union {
    /// Ranges whose other cases are still to be added.
    literal: Vec<(u32, u32)>,
    closed: Vec<(u32, u32)>,
    strings: BTreeSet<Vec<u32>>,
    may_contain_strings: bool,
}

impl Union {
    fn add(&mut self, operand: Operand) {
        match operand {
            Operand::Char(point) => self.literal.push((point, point)),
            Operand::Class(class) => {
                self.closed.extend(class.points.ranges());
                self.strings.extend(class.strings);
                self.may_contain_strings |= class.may_contain_strings;
            }
        }
    }

    fn add_range(&mut self, first: &Operand, last: &Operand) -> Parsed<()> {
        match (first, last) {
            (&Operand::Char(first), &Operand::Char(last)) if first <= last => self.literal.push((first, last)),
            _ => return Err(INVALID_RANGE),
        }
        Ok(())
    }

    fn finish(mut self, parser: &Parser) -> ClassContents {
        self.closed.extend(parser.with_all_cases(CharSet::new(self.literal)).ranges());
        let points = CharSet::new(self.closed);
        ClassContents { points, strings: self.strings, may_contain_strings: self.may_contain_strings }
    }
}

impl Parser<'_> {
    /// Reads a class, after its `[`.
    pub(super) fn class(&mut self) -> Parsed<Node> {
        let contents = self.bracketed()?;
        Ok(self.class_node(contents))
    }

    /// Longer members are tried first (§22.2.2.7).
    pub(super) fn class_node(&self, contents: ClassContents) -> Node {
        if contents.strings.is_empty() {
            return set_node(contents.points);
        }
        let mut strings = Vec::from_iter(contents.strings);
        strings.sort_by_key(|string| Reverse(string.len()));
        let spell = |string: &Vec<u32>| Node::Sequence(string.iter().map(|&point| self.literal(point)).collect());
        let mut alternatives: Vec<_> = strings.iter().map(spell).collect();
        alternatives.insert(strings.partition_point(|string| !string.is_empty()), set_node(contents.points));
        Node::Alternatives(alternatives)
    }

    pub(super) fn folded(&self, string: Vec<u32>) -> Vec<u32> {
        if self.ignore_case() { string.into_iter().map(|point| canonicalize(point, true)).collect() } else { string }
    }

    fn bracketed(&mut self) -> Parsed<ClassContents> {
        let negated = self.eat("^");
        let sets_mode = self.flags.contains(Flags::UNICODE_SETS);
        let contents = if sets_mode { self.nested(Self::set_expression)? } else { self.class_ranges()? };
        match (negated, contents.may_contain_strings) {
            (false, _) => Ok(contents),
            (true, false) => Ok(contents.points.complement().into()),
            (true, true) => Err(Error("a negated character class may not contain strings")),
        }
    }

    fn class_ranges(&mut self) -> Parsed<ClassContents> {
        let mut union = Union::default();
        while !self.eat("]") {
            let first = self.class_atom()?;
            if self.looking_at("-]") || !self.eat("-") {
                union.add(first);
                continue;
            }
            let last = self.class_atom()?;
            if !self.unicode() && matches!((&first, &last), (Operand::Class(_), _) | (_, Operand::Class(_))) {
                [first, Operand::Char('-'.into()), last].into_iter().for_each(|operand| union.add(operand));
            } else {
                union.add_range(&first, &last)?;
            }
        }
        Ok(union.finish(self))
    }

    fn class_atom(&mut self) -> Parsed<Operand> {
        if !self.eat("\\") {
            return self.next_character(self.unicode()).map(Operand::Char).ok_or(UNTERMINATED);
        }
        match self.class_escape()? {
            Some(class) => Ok(Operand::Class(class)),
            None => self.character_escape(true).map(Operand::Char),
        }
    }

    fn set_expression(&mut self) -> Parsed<ClassContents> {
        let mut union = Union::default();
        let mut is_first = true;
        while !self.eat("]") {
            let operand = self.set_operand()?;
            if let Some(operator) = ["&&", "--"].into_iter().find(|operator| self.looking_at(operator)) {
                return if is_first { self.set_operation(operand, operator) } else { Err(INVALID_OPERATION) };
            }
            if self.eat("-") {
                union.add_range(&operand, &self.set_operand()?)?;
            } else {
                union.add(operand);
            }
            is_first = false;
        }
        Ok(union.finish(self))
    }

    fn set_operation(&mut self, first: Operand, operator: &str) -> Parsed<ClassContents> {
        let intersect = operator == "&&";
        let mut result = self.contents_of(first);
        while !self.eat("]") {
            if !self.eat(operator) || intersect && self.looking_at("&") {
                return Err(INVALID_OPERATION);
            }
            let operand = self.set_operand()?;
            let other = self.contents_of(operand);
            result.strings.retain(|string| other.strings.contains(string) == intersect);
            if intersect {
                result.points = result.points.intersection(&other.points);
                result.may_contain_strings &= other.may_contain_strings;
            } else {
                result.points = result.points.difference(&other.points);
            }
        }
        Ok(result)
    }

    fn contents_of(&self, operand: Operand) -> ClassContents {
        match operand {
            Operand::Char(point) => self.with_all_cases(CharSet::single(point)).into(),
            Operand::Class(class) => class,
        }
    }

    fn set_operand(&mut self) -> Parsed<Operand> {
        if self.eat("[") {
            return self.bracketed().map(Operand::Class);
        }
        if self.eat("\\q{") {
            return self.class_strings().map(Operand::Class);
        }
        if self.eat("\\") {
            if let Some(class) = self.class_escape()? {
                return Ok(Operand::Class(class));
            }
            self.position -= 1;
        }
        self.set_character().map(Operand::Char)
    }

    /// Reads `abc|de}`.
    fn class_strings(&mut self) -> Parsed<ClassContents> {
        let mut union = Union::default();
        loop {
            let mut string = Vec::new();
            while !matches!(self.peek(), Some('|' | '}')) {
                string.push(self.set_character()?);
            }
            if let [point] = string[..] {
                union.add(Operand::Char(point));
            } else {
                union.strings.insert(self.folded(string));
                union.may_contain_strings = true;
            }
            if self.eat("}") {
                return Ok(union.finish(self));
            }
            self.position += 1;
        }
    }

    fn set_character(&mut self) -> Parsed<u32> {
        let character = self.peek().ok_or(UNTERMINATED)?;
        if self.eat("\\") {
            return match self.peek() {
                Some(punctuator) if "&-!#%,:;<=>@`~".contains(punctuator) => {
                    self.position += 1;
                    Ok(punctuator.into())
                }
                _ => self.character_escape(true),
            };
        }
        let doubled = self.peek_at(1) == Some(character) && "&!#$%*+,.:;<=>?@^`~".contains(character);
        if doubled || "()[]{}/-|".contains(character) {
            return Err(Error("invalid character in a character class"));
        }
        self.next_character(true).ok_or(UNTERMINATED)
    }
}
