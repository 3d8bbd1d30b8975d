//! Runs a program against a text.

use std::ops::Range;

use crate::Regex;
use crate::ast::Assertion;
use crate::case::{KELVIN_SIGN, LONG_S, canonicalize};
use crate::char_set::{is_lead_surrogate, is_trail_surrogate, join_surrogates};
use crate::lookahead::Lookahead;
use crate::program::{Address, Class, ClassId, GuardId, Instruction, Program, Register};

const UNSET: u32 = u32::MAX;
const STEPS_PER_READING: i64 = 1 << 14;
const MAX_STACK_ENTRIES: usize = 1 << 24;

/// A Latin-1 or UTF-16 code unit.
trait CodeUnit: Copy + Into<u32> + PartialEq {
    /// Whether it can be above U+00FF.
    const WIDE: bool;

    /// The text as bytes, if it is Latin-1.
    fn as_bytes(text: &[Self]) -> Option<&[u8]>;
}

impl CodeUnit for u8 {
    const WIDE: bool = false;

    fn as_bytes(text: &[u8]) -> Option<&[u8]> {
        Some(text)
    }
}

impl CodeUnit for u16 {
    const WIDE: bool = true;

    fn as_bytes(_: &[u16]) -> Option<&[u8]> {
        None
    }
}

/// Is told of the steps that a search takes, now and then and at its end, and says whether it may go on.
pub type Meter<'a> = &'a mut dyn FnMut(u64) -> bool;

/// Why a search was given up.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Limit {
    /// The meter stopped it.
    Steps,
    /// Too many choices are open at once.
    Memory,
}

/// What to do when the way being tried fails.
#[derive(Clone, Copy)]
enum Entry {
    Choice {
        address: Address,
        position: u32,
    },
    Restore {
        register: Register,
        value: u32,
    },
    /// Give back characters of the span before `address`, down to `floor`.
    Span {
        address: Address,
        floor: u32,
        position: u32,
    },
    /// The start of a lookaround. A negated one goes on at `exit` when its body fails.
    Look {
        negated: bool,
        exit: Address,
        position: u32,
    },
}

/// The memory that searches work in, which also holds the groups of the last match.
#[derive(Default)]
pub struct Matcher {
    registers: Vec<u32>,
    stack: Vec<Entry>,
}

impl Matcher {
    /// Looks for the first match in Latin-1 `text` at or, unless `sticky`, after `start`.
    pub fn find_latin1(&mut self, regex: &Regex, text: &[u8], start: usize, sticky: bool, meter: Meter) -> Found {
        self.find(&regex.program, text, start, sticky, meter)
    }

    /// Like [`Self::find_latin1`], in UTF-16 `text`.
    pub fn find_utf16(&mut self, regex: &Regex, text: &[u16], start: usize, sticky: bool, meter: Meter) -> Found {
        self.find(&regex.program, text, start, sticky, meter)
    }

    /// What `group` matched in the last search, if that succeeded and the group took part.
    #[inline]
    pub fn group(&self, group: usize) -> Option<Range<usize>> {
        captured(&self.registers, group)
    }

    fn find<U: CodeUnit>(&mut self, program: &Program, text: &[U], start: usize, sticky: bool, meter: Meter) -> Found {
        let Self { registers, stack } = self;
        registers.resize(program.register_count, UNSET);
        let mut search = Search { program, text, registers, stack, steps_left: STEPS_PER_READING, meter };
        let found = search.scan(start, sticky).and_then(|found| search.read_meter().map(|()| found));
        stack.clear();
        stack.shrink_to(1 << 12);
        found
    }
}

type Found = Result<bool, Limit>;

fn captured(registers: &[u32], group: usize) -> Option<Range<usize>> {
    let (start, end) = (registers[2 * group], registers[2 * group + 1]);
    (start != UNSET && end != UNSET).then_some(start as usize..end as usize)
}

fn is_line_terminator(unit: u32) -> bool {
    matches!(unit, 0x0A | 0x0D | 0x2028 | 0x2029)
}

impl Class {
    #[inline(always)]
    fn contains(&self, point: u32) -> bool {
        self.latin1.get(point as usize).copied().unwrap_or_else(|| self.set.contains(point))
    }
}

struct Search<'a, U> {
    program: &'a Program,
    text: &'a [U],
    registers: &'a mut [u32],
    stack: &'a mut Vec<Entry>,
    /// Until the next reading of the meter.
    steps_left: i64,
    meter: Meter<'a>,
}

impl<'a, U: CodeUnit> Search<'a, U> {
    fn scan(&mut self, mut position: usize, sticky: bool) -> Found {
        let start = &self.program.start;
        if position > self.text.len() {
            return Ok(false);
        }
        if self.splits_pair(position) {
            position -= 1;
        }
        if sticky || start.anchored {
            return self.attempt(position);
        }
        while position <= self.text.len() {
            let candidate = self.next_candidate(position);
            self.spend((candidate.unwrap_or(self.text.len()) - position) / 8 + 1)?;
            let Some(candidate) = candidate else { break };
            if !self.splits_pair(candidate) && self.attempt(candidate)? {
                return Ok(true);
            }
            position = 1 + start.leading_span.map_or(candidate, |class| self.span(class, candidate, u32::MAX).0);
        }
        Ok(false)
    }

    #[inline(always)]
    fn next_candidate(&self, from: usize) -> Option<usize> {
        let (start, rest) = (&self.program.start, &self.text[from..]);
        let offset = match (U::as_bytes(rest), start.bytes.as_deref()) {
            (Some(bytes), Some(&[a])) => memchr::memchr(a, bytes),
            (Some(bytes), Some(&[a, b])) => memchr::memchr2(a, b, bytes),
            (Some(bytes), Some(&[a, b, c])) => memchr::memchr3(a, b, c, bytes),
            _ => (rest.iter().position(|&unit| start.guard.allows(Self::guard_bit(unit))))
                .or(start.guard.allows(Lookahead::END).then_some(rest.len())),
        };
        Some(from + offset?)
    }

    /// Whether the pattern matches from `start` exactly.
    fn attempt(&mut self, start: usize) -> Found {
        self.registers[..2 * self.program.group_count].fill(UNSET);
        let code = &self.program.code[..];
        let (mut address, mut position) = (0, start);
        loop {
            let instruction = &code[address as usize];
            address += 1;
            let next_position = match *instruction {
                Instruction::Unit(unit) => (self.unit(position) == Some(unit.into())).then_some(position + 1),
                Instruction::Class(class) => self.step(self.class(class), position),
                Instruction::ClassBackward(class) => self.step_back(self.class(class), position),
                Instruction::Span { class, min, max, follow } => {
                    let (end, count) = self.span(class, position, max);
                    self.spend(count / 4)?;
                    if follow.is_some() && count > min as usize {
                        let has_pairs = end - position > count;
                        let floor = if has_pairs { self.span(class, position, min).0 } else { position + min as usize };
                        self.stack.push(Entry::Span { address, floor: floor as u32, position: end as u32 });
                    }
                    (count >= min as usize).then_some(end)
                }
                Instruction::Fork { first, first_guard, second, second_guard } => {
                    self.spend(1)?;
                    let second_is_open = self.passes(second_guard, position);
                    if self.passes(first_guard, position) {
                        if second_is_open {
                            self.stack.push(Entry::Choice { address: second, position: position as u32 });
                        }
                        address = first;
                        continue;
                    }
                    address = second;
                    second_is_open.then_some(position)
                }
                Instruction::Jump(target) => {
                    address = target;
                    continue;
                }
                Instruction::SavePosition(register) => {
                    self.set(register, position as u32);
                    continue;
                }
                Instruction::Forget { from, to } => {
                    self.spend((to - from) as usize / 4)?;
                    (from..to).for_each(|register| self.set(register, UNSET));
                    continue;
                }
                Instruction::Assert(assertion) => self.holds(assertion, position).then_some(position),
                Instruction::BackReference { referent, ignore_case, backward } => {
                    self.back_reference(referent, ignore_case, backward, position)
                }
                Instruction::ResetCounter(counter) => {
                    self.set(counter, 0);
                    continue;
                }
                Instruction::CheckCounter { counter, min, max, exit } => {
                    match self.registers[counter as usize] {
                        rounds if rounds < min => address += 1,
                        rounds if rounds >= max => address = exit,
                        _ => {}
                    }
                    continue;
                }
                Instruction::CountRound { counter, min, head } => {
                    self.spend(1)?;
                    let rounds = self.registers[counter as usize];
                    let advanced = self.registers[counter as usize + 1] as usize != position;
                    self.set(counter, rounds.saturating_add(1));
                    address = head;
                    (advanced || rounds < min).then_some(position)
                }
                Instruction::EnterLook { negated, exit } => {
                    self.stack.push(Entry::Look { negated, exit, position: position as u32 });
                    continue;
                }
                Instruction::LeaveLook { negated } => self.leave_look().filter(|_| !negated),
                Instruction::Accept => {
                    self.registers[..2].copy_from_slice(&[start as u32, position as u32]);
                    return Ok(true);
                }
            };
            match next_position {
                Some(next) => position = next,
                None => {
                    let Some(resumed) = self.backtrack() else { return Ok(false) };
                    self.spend(1)?;
                    (address, position) = resumed;
                }
            }
        }
    }

    /// Every loop in a program passes through here, so this also bounds the stack.
    #[inline(always)]
    fn spend(&mut self, steps: usize) -> Result<(), Limit> {
        self.steps_left -= steps as i64;
        if self.steps_left < 0 { self.read_meter() } else { Ok(()) }
    }

    #[cold]
    fn read_meter(&mut self) -> Result<(), Limit> {
        if !(self.meter)(STEPS_PER_READING.abs_diff(std::mem::replace(&mut self.steps_left, STEPS_PER_READING))) {
            return Err(Limit::Steps);
        }
        if self.stack.len() > MAX_STACK_ENTRIES { Err(Limit::Memory) } else { Ok(()) }
    }

    #[inline(always)]
    fn backtrack(&mut self) -> Option<(Address, usize)> {
        loop {
            match self.stack.pop()? {
                Entry::Choice { address, position } | Entry::Look { negated: true, exit: address, position } => {
                    return Some((address, position as usize));
                }
                Entry::Look { .. } => {}
                Entry::Restore { register, value } => self.registers[register as usize] = value,
                Entry::Span { address, floor, position } => {
                    let Instruction::Span { follow: Some(follow), .. } = self.program.code[address as usize - 1] else {
                        unreachable!("only a span that gives back leaves an entry")
                    };
                    let mut shorter = (floor as usize..position as usize).rev();
                    if let Some(end) = shorter.find(|&end| self.passes(follow, end) && !self.splits_pair(end)) {
                        self.stack.push(Entry::Span { address, floor, position: end as u32 });
                        return Some((address, end));
                    }
                }
            }
        }
    }

    /// Drops the choices made inside the innermost lookaround, keeping what undoes its captures, and returns the
    /// position where it started.
    fn leave_look(&mut self) -> Option<usize> {
        let (base, position) = self.stack.iter().enumerate().rev().find_map(|(index, entry)| match entry {
            Entry::Look { position, .. } => Some((index, *position as usize)),
            _ => None,
        })?;
        self.stack.extract_if(base.., |entry| !matches!(entry, Entry::Restore { .. })).for_each(drop);
        Some(position)
    }

    #[inline(always)]
    fn set(&mut self, register: Register, value: u32) {
        let old = std::mem::replace(&mut self.registers[register as usize], value);
        // With no choice left to return to, nothing would read the old value.
        if old != value && !self.stack.is_empty() {
            self.stack.push(Entry::Restore { register, value: old });
        }
    }

    #[inline(always)]
    fn class(&self, class: ClassId) -> &'a Class {
        &self.program.classes[class as usize]
    }

    #[inline(always)]
    fn unit(&self, position: usize) -> Option<u32> {
        self.text.get(position).map(|&unit| unit.into())
    }

    #[inline(always)]
    fn unit_before(&self, position: usize) -> Option<u32> {
        self.unit(position.wrapping_sub(1))
    }

    #[inline(always)]
    fn guard_bit(unit: U) -> usize {
        (unit.into() as usize).min(Lookahead::WIDE_UNIT)
    }

    #[inline(always)]
    fn passes(&self, guard: GuardId, position: usize) -> bool {
        let bit = self.text.get(position).map_or(Lookahead::END, |&unit| Self::guard_bit(unit));
        self.program.guards[guard as usize].allows(bit)
    }

    #[inline(always)]
    fn splits_pair(&self, position: usize) -> bool {
        U::WIDE
            && self.program.unicode
            && self.unit(position).is_some_and(is_trail_surrogate)
            && self.unit_before(position).is_some_and(is_lead_surrogate)
    }

    /// The character at `position` and the position after it.
    #[inline(always)]
    fn character(&self, position: usize) -> Option<(u32, usize)> {
        let unit = self.unit(position)?;
        if is_lead_surrogate(unit) && self.splits_pair(position + 1) {
            return Some((join_surrogates(unit, self.unit(position + 1)?), position + 2));
        }
        Some((unit, position + 1))
    }

    #[inline(always)]
    fn step(&self, class: &Class, position: usize) -> Option<usize> {
        self.character(position).filter(|&(point, _)| class.contains(point)).map(|(_, next)| next)
    }

    fn step_back(&self, class: &Class, position: usize) -> Option<usize> {
        let previous = position.checked_sub(1)?;
        let previous = previous - usize::from(self.splits_pair(previous));
        self.step(class, previous).map(|_| previous)
    }

    /// Passes up to `max` characters of `class`, and returns where they end and how many they are.
    #[inline(always)]
    fn span(&self, class: ClassId, start: usize, max: u32) -> (usize, usize) {
        let class = self.class(class);
        if U::WIDE && class.joins_pairs {
            return self.span_of_code_points(class, start, max);
        }
        let rest = &self.text[start..];
        let window = &rest[..rest.len().min(max as usize)];
        let count = window.iter().position(|&unit| !class.contains(unit.into())).unwrap_or(window.len());
        (start + count, count)
    }

    fn span_of_code_points(&self, class: &Class, mut end: usize, max: u32) -> (usize, usize) {
        // Neighbours in a text tend to be in the same range, which spares most searches.
        let (mut count, mut recent) = (0, UNSET..=UNSET);
        while let Some((point, next)) = self.character(end).filter(|_| count < max as usize) {
            if !recent.contains(&point) {
                let Some(range) = class.set.range_around(point) else { break };
                recent = range;
            }
            (end, count) = (next, count + 1);
        }
        (end, count)
    }

    #[inline(always)]
    fn holds(&self, assertion: Assertion, position: usize) -> bool {
        match assertion {
            Assertion::InputStart => position == 0,
            Assertion::InputEnd => position == self.text.len(),
            Assertion::LineStart => self.unit_before(position).is_none_or(is_line_terminator),
            Assertion::LineEnd => self.unit(position).is_none_or(is_line_terminator),
            Assertion::WordBoundary { negated, folded } => {
                let is_word = |unit| match u8::try_from(unit) {
                    Ok(byte) => byte.is_ascii_alphanumeric() || byte == b'_',
                    Err(_) => folded && matches!(unit, LONG_S | KELVIN_SIGN),
                };
                (self.unit_before(position).is_some_and(is_word) != self.unit(position).is_some_and(is_word)) != negated
            }
        }
    }

    /// §22.2.2.7.2 BackreferenceMatcher.
    fn back_reference(&mut self, referent: u32, ignore_case: bool, backward: bool, position: usize) -> Option<usize> {
        let groups = &self.program.referents[referent as usize];
        let Some(original) = groups.iter().find_map(|&group| captured(self.registers, group as usize)) else {
            return Some(position);
        };
        let start = if backward { position.checked_sub(original.len())? } else { position };
        let end = start + original.len();
        if end > self.text.len() || self.splits_pair(start) || self.splits_pair(end) {
            return None;
        }
        let fold = |point| if ignore_case { canonicalize(point, self.program.unicode) } else { point };
        let (mut in_original, mut in_copy) = (original.start, start);
        while in_copy < end {
            self.steps_left -= 1;
            let (expected, found) = (self.character(in_original)?, self.character(in_copy)?);
            if expected.0 != found.0 && fold(expected.0) != fold(found.0) {
                return None;
            }
            (in_original, in_copy) = (expected.1, found.1);
        }
        Some(if backward { start } else { end })
    }
}
