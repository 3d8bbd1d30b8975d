//! What follows a backslash, and group names.

use icu_properties::CodePointSetData;
use icu_properties::props::{IdContinue, IdStart};

use super::class::ClassContents;
use super::{MAX_PROPERTY_MEMBERS, Parsed, Parser, Purpose};
use crate::char_set::{CharSet, MAX_CODE_POINT, is_lead_surrogate, is_trail_surrogate, join_surrogates};
use crate::properties::Property;
use crate::{Error, Flags};

impl Parser<'_> {
    /// `\d`, `\s`, `\w`, `\p{…}` and their opposites, with all their cases under `i`.
    pub(super) fn class_escape(&mut self) -> Parsed<Option<ClassContents>> {
        let Some(letter) = self.peek() else { return Ok(None) };
        let negated = letter.is_ascii_uppercase();
        let set = match letter.to_ascii_lowercase() {
            'd' => CharSet::digits(),
            's' => CharSet::white_space(),
            'w' => self.with_all_cases(CharSet::word_characters()),
            'p' if self.unicode() => {
                self.position += 1;
                return self.property_escape(negated).map(Some);
            }
            _ => return Ok(None),
        };
        self.position += 1;
        Ok(Some(if negated { set.complement() } else { set }.into()))
    }

    fn property_escape(&mut self, negated: bool) -> Parsed<ClassContents> {
        let sets_mode = self.flags.contains(Flags::UNICODE_SETS);
        let property = self.property().filter(|property| !property.has_strings() || sets_mode && !negated);
        let property = property.ok_or(Error("invalid property name"))?;
        let mut contents = ClassContents { may_contain_strings: property.has_strings(), ..ClassContents::default() };
        if self.purpose == Purpose::Validate {
            return Ok(contents);
        }
        let points = property.code_points();
        contents.points = match (negated, sets_mode) {
            (false, _) => self.with_all_cases(points),
            (true, true) => self.with_all_cases(points).complement(),
            (true, false) => self.with_all_cases(points.complement()),
        };
        contents.strings = property.strings().into_iter().map(|string| self.folded(string)).collect();
        self.property_members += contents.points.ranges().len() + contents.strings.iter().map(Vec::len).sum::<usize>();
        if self.property_members > MAX_PROPERTY_MEMBERS { Err(Error("too large")) } else { Ok(contents) }
    }

    fn property(&mut self) -> Option<Property> {
        self.eat("{").then_some(())?;
        let mut text = String::new();
        while !self.eat("}") {
            text.push(self.peek()?);
            self.position += 1;
        }
        Property::find(&text)
    }

    /// An escape that stands for one character.
    pub(super) fn character_escape(&mut self, in_class: bool) -> Parsed<u32> {
        let letter = self.peek().ok_or(Error("\\ at end of pattern"))?;
        let unicode = self.unicode();
        if let Some(point) = self.attempt(|parser| parser.meaningful_escape(in_class)) {
            return Ok(point);
        }
        let stands_for_itself = match letter {
            '-' if in_class => true,
            _ if unicode => "^$\\.*+?()[]{}|/".contains(letter),
            // The backslash is literal, and the `c` is read again.
            'c' => return Ok('\\'.into()),
            'k' => !self.named_references,
            _ => true,
        };
        self.next_character(unicode).filter(|_| stands_for_itself).ok_or(Error("invalid escape"))
    }

    fn meaningful_escape(&mut self, in_class: bool) -> Option<u32> {
        let unicode = self.unicode();
        let letter = self.peek()?;
        self.position += 1;
        match letter {
            'b' if in_class => Some(0x08),
            't' => Some(0x09),
            'n' => Some(0x0A),
            'v' => Some(0x0B),
            'f' => Some(0x0C),
            'r' => Some(0x0D),
            'c' => {
                let control = self.peek()?;
                self.position += 1;
                let legacy = in_class && !unicode && (control.is_ascii_digit() || control == '_');
                (control.is_ascii_alphabetic() || legacy).then_some(u32::from(control) % 32)
            }
            'x' => self.hex_digits(2),
            'u' => self.unicode_escape(unicode),
            '0' if unicode => self.digit(10).is_none().then_some(0),
            '0'..='7' if !unicode => {
                let more_digits = if letter < '4' { 2 } else { 1 };
                let first = letter.to_digit(8)?;
                Some((0..more_digits).map_while(|_| self.digit(8)).fold(first, |value, digit| value * 8 + digit))
            }
            _ => None,
        }
    }

    fn hex_digits(&mut self, count: usize) -> Option<u32> {
        (0..count).try_fold(0, |value, _| Some(value * 16 + self.digit(16)?))
    }

    /// What follows `\u`.
    fn unicode_escape(&mut self, unicode: bool) -> Option<u32> {
        if unicode && self.eat("{") {
            let point = u32::try_from(self.number(16)?).ok()?;
            return (point <= MAX_CODE_POINT && self.eat("}")).then_some(point);
        }
        let unit = self.hex_digits(4)?;
        let trail = self.attempt(|parser| {
            (unicode && is_lead_surrogate(unit) && parser.eat("\\u")).then_some(())?;
            parser.hex_digits(4).filter(|&trail| is_trail_surrogate(trail))
        });
        Some(trail.map_or(unit, |trail| join_surrogates(unit, trail)))
    }

    /// Reads `name>`.
    pub(super) fn group_name(&mut self) -> Parsed<String> {
        let mut name = String::new();
        while name.is_empty() || !self.eat(">") {
            let point = if self.eat("\\u") { self.unicode_escape(true) } else { self.next_character(true) };
            let character = point.and_then(char::from_u32).filter(|&character| match character {
                '$' | '_' => true,
                _ if name.is_empty() => CodePointSetData::new::<IdStart>().contains(character),
                '\u{200C}' | '\u{200D}' => true,
                _ => CodePointSetData::new::<IdContinue>().contains(character),
            });
            name.push(character.ok_or(Error("invalid group name"))?);
        }
        Ok(name)
    }
}
