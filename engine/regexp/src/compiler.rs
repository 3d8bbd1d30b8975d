//! Turns a parsed pattern into a program.

use rustc_hash::FxHashMap;

use crate::Flags;
use crate::ast::{Assertion, Node, Pattern, Referent, Repeat, UNBOUNDED};
use crate::char_set::{CharSet, MAX_CODE_POINT};
use crate::lookahead::{Lookahead, first};
use crate::program::{Address, Class, ClassId, GuardId, Instruction, Program, Register, Start};

pub fn compile(pattern: &Pattern, flags: Flags) -> Program {
    let guard = first(&pattern.root, Lookahead::ANYTHING);
    let group_count = pattern.group_count as usize;
    let mut compiler = Compiler {
        pattern,
        program: Program {
            code: Vec::new(),
            classes: Vec::new(),
            guards: Vec::new(),
            referents: Vec::new(),
            group_count,
            register_count: 2 * group_count,
            unicode: flags.is_unicode(),
            start: Start { anchored: is_anchored(&pattern.root), guard, bytes: guard.few_bytes(), leading_span: None },
        },
        named_groups: pattern.group_names.iter().map(|named| (named.name.as_str(), &named.groups[..])).collect(),
        class_ids: FxHashMap::default(),
        guard_ids: FxHashMap::default(),
        backward: false,
    };
    compiler.node(&pattern.root, Lookahead::ANYTHING);
    compiler.emit(Instruction::Accept);
    if !pattern.has_back_references {
        compiler.program.start.leading_span = leading_span(&pattern.root).map(|set| compiler.class(&set));
    }
    compiler.program
}

fn is_anchored(node: &Node) -> bool {
    match node {
        Node::Assertion(assertion) => *assertion == Assertion::InputStart,
        Node::Sequence(terms) => terms.first().is_some_and(is_anchored),
        Node::Alternatives(alternatives) => alternatives.iter().all(is_anchored),
        Node::Capture { body, .. } => is_anchored(body),
        _ => false,
    }
}

fn leading_span(node: &Node) -> Option<CharSet> {
    match node {
        Node::Sequence(terms) => leading_span(terms.first()?),
        Node::Capture { body, .. } => leading_span(body),
        Node::Repeat(repeat) if repeat.max == UNBOUNDED => one_character(&repeat.body),
        _ => None,
    }
}

/// The characters that `node` matches, if it always matches exactly one and captures nothing.
fn one_character(node: &Node) -> Option<CharSet> {
    match node {
        Node::Char(point) => Some(CharSet::single(*point)),
        Node::Set(set) => Some(set.clone()),
        Node::Alternatives(alternatives) => {
            let sets: Vec<_> = alternatives.iter().map(one_character).collect::<Option<_>>()?;
            Some(CharSet::new(sets.iter().flat_map(CharSet::ranges).copied().collect()))
        }
        _ => None,
    }
}

fn can_match_nothing(node: &Node) -> bool {
    match node {
        Node::Char(_) | Node::Set(_) => false,
        Node::Sequence(terms) => terms.iter().all(can_match_nothing),
        Node::Alternatives(alternatives) => alternatives.iter().any(can_match_nothing),
        Node::Capture { body, .. } => can_match_nothing(body),
        Node::Repeat(repeat) => repeat.min == 0 || can_match_nothing(&repeat.body),
        Node::Look { .. } | Node::BackReference { .. } | Node::Assertion(_) => true,
    }
}

struct Compiler<'a> {
    pattern: &'a Pattern,
    program: Program,
    named_groups: FxHashMap<&'a str, &'a [u32]>,
    class_ids: FxHashMap<CharSet, ClassId>,
    guard_ids: FxHashMap<Lookahead, GuardId>,
    /// Inside a lookbehind.
    backward: bool,
}

impl Compiler<'_> {
    fn here(&self) -> Address {
        self.program.code.len() as Address
    }

    fn emit(&mut self, instruction: Instruction) {
        self.program.code.push(instruction);
    }

    /// Leaves room for an instruction whose target is not known yet.
    fn reserve(&mut self) -> Address {
        self.emit(Instruction::Accept);
        self.here() - 1
    }

    fn fill(&mut self, address: Address, instruction: Instruction) {
        self.program.code[address as usize] = instruction;
    }

    fn class(&mut self, set: &CharSet) -> ClassId {
        if let Some(&id) = self.class_ids.get(set) {
            return id;
        }
        let id = self.program.classes.len() as ClassId;
        let members = Lookahead::of_set(set);
        let beyond_units = set.overlaps(0xD800, 0xDFFF) || set.overlaps(0x1_0000, MAX_CODE_POINT);
        self.program.classes.push(Class {
            latin1: std::array::from_fn(|unit| members.allows(unit)),
            set: set.clone(),
            joins_pairs: self.program.unicode && beyond_units,
        });
        self.class_ids.insert(set.clone(), id);
        id
    }

    fn guard(&mut self, lookahead: Lookahead) -> GuardId {
        let lookahead = if self.backward { Lookahead::ANYTHING } else { lookahead };
        *self.guard_ids.entry(lookahead).or_insert_with(|| {
            self.program.guards.push(lookahead);
            self.program.guards.len() as GuardId - 1
        })
    }

    fn fork(&mut self, first: (Address, Lookahead), second: (Address, Lookahead)) -> Instruction {
        let (first_guard, second_guard) = (self.guard(first.1), self.guard(second.1));
        Instruction::Fork { first: first.0, first_guard, second: second.0, second_guard }
    }

    /// Compiles `node`, after which the text must go on with something in `follow`.
    fn node(&mut self, node: &Node, follow: Lookahead) {
        match node {
            Node::Char(point) => self.character(*point),
            Node::Set(set) => self.set(set),
            Node::Sequence(terms) => self.sequence(terms, follow),
            Node::Alternatives(alternatives) => match one_character(node) {
                Some(set) => self.set(&set),
                None => self.alternatives(alternatives, follow),
            },
            Node::Capture { group, body } => {
                let opening = 2 * group + u32::from(self.backward);
                self.emit(Instruction::SavePosition(opening));
                self.node(body, follow);
                self.emit(Instruction::SavePosition(opening ^ 1));
            }
            &Node::Look { behind, negated, ref body } => {
                let entry = self.reserve();
                let outer = std::mem::replace(&mut self.backward, behind);
                self.node(body, Lookahead::ANYTHING);
                self.backward = outer;
                self.emit(Instruction::LeaveLook { negated });
                self.fill(entry, Instruction::EnterLook { negated, exit: self.here() });
            }
            &Node::BackReference { referent, ignore_case } => self.back_reference(referent, ignore_case),
            Node::Repeat(repeat) => self.repeat(repeat, follow),
            Node::Assertion(assertion) => self.emit(Instruction::Assert(*assertion)),
        }
    }

    fn character(&mut self, point: u32) {
        match char::from_u32(point) {
            Some(character) if !self.backward => {
                character.encode_utf16(&mut [0; 2]).iter().for_each(|&unit| self.emit(Instruction::Unit(unit)));
            }
            _ => self.set(&CharSet::single(point)),
        }
    }

    fn set(&mut self, set: &CharSet) {
        let class = self.class(set);
        self.emit(if self.backward { Instruction::ClassBackward(class) } else { Instruction::Class(class) });
    }

    fn sequence(&mut self, terms: &[Node], follow: Lookahead) {
        if self.backward {
            return terms.iter().rev().for_each(|term| self.node(term, follow));
        }
        let mut follows = vec![follow; terms.len()];
        for index in (1..terms.len()).rev() {
            follows[index - 1] = first(&terms[index], follows[index]);
        }
        terms.iter().zip(follows).for_each(|(term, follow)| self.node(term, follow));
    }

    fn alternatives(&mut self, alternatives: &[Node], follow: Lookahead) {
        let Some((last, others)) = alternatives.split_last() else { return };
        let firsts: Vec<_> = alternatives.iter().map(|alternative| first(alternative, follow)).collect();
        let mut remaining = firsts.clone();
        for index in (0..others.len()).rev() {
            remaining[index] = remaining[index] | remaining[index + 1];
        }
        let mut exits = Vec::new();
        for (index, alternative) in others.iter().enumerate() {
            let choice = self.reserve();
            self.node(alternative, follow);
            exits.push(self.reserve());
            let fork = self.fork((choice + 1, firsts[index]), (self.here(), remaining[index + 1]));
            self.fill(choice, fork);
        }
        self.node(last, follow);
        exits.into_iter().for_each(|exit| self.fill(exit, Instruction::Jump(self.here())));
    }

    fn back_reference(&mut self, referent: Referent, ignore_case: bool) {
        let groups = match referent {
            Referent::Group(group) => vec![group],
            Referent::Name(index) => self.named_groups[self.pattern.referenced_names[index].as_str()].to_vec(),
        };
        let referent = self.program.referents.len() as u32;
        self.program.referents.push(groups);
        self.emit(Instruction::BackReference { referent, ignore_case, backward: self.backward });
    }

    /// §22.2.2.3.1 RepeatMatcher.
    fn repeat(&mut self, repeat: &Repeat, follow: Lookahead) {
        let &Repeat { ref body, min, max, greedy, .. } = repeat;
        if max == 0 {
            return;
        }
        if let Some(set) = one_character(body).filter(|_| !self.backward && (greedy || min == max)) {
            let gives_back = min != max && !Lookahead::of_set(&set).is_disjoint(follow);
            let (class, follow) = (self.class(&set), gives_back.then(|| self.guard(follow)));
            return self.emit(Instruction::Span { class, min, max, follow });
        }
        let again = first(body, follow);
        let choose = |compiler: &mut Self, round: Address, exit: Address| {
            let (round, exit) = ((round, again), (exit, follow));
            if greedy { compiler.fork(round, exit) } else { compiler.fork(exit, round) }
        };
        let after_round = if max == 1 { follow } else { again | follow };
        if min <= 1 && matches!(max, 1 | UNBOUNDED) && !can_match_nothing(body) {
            let skip = (min == 0).then(|| self.reserve());
            let round = self.here();
            self.round(repeat, after_round);
            let fork = choose(self, round, self.here() + u32::from(max > 1));
            if max > 1 {
                self.emit(fork);
            }
            return skip.into_iter().for_each(|skip| self.fill(skip, fork));
        }
        let counter = self.program.register_count as Register;
        self.program.register_count += 2;
        self.emit(Instruction::ResetCounter(counter));
        let (head, choice) = (self.reserve(), self.reserve());
        self.emit(Instruction::SavePosition(counter + 1));
        self.round(repeat, after_round);
        self.emit(Instruction::CountRound { counter, min, head });
        self.fill(head, Instruction::CheckCounter { counter, min, max, exit: self.here() });
        let fork = choose(self, choice + 1, self.here());
        self.fill(choice, fork);
    }

    fn round(&mut self, repeat: &Repeat, follow: Lookahead) {
        if !repeat.groups.is_empty() && repeat.max > 1 {
            self.emit(Instruction::Forget { from: 2 * repeat.groups.start, to: 2 * repeat.groups.end });
        }
        self.node(&repeat.body, follow);
    }
}
