//! Reads the tables in `rules/`. Their notation is described in `docs/generator.md`.

use crate::types::{Type, Types};
use std::sync::LazyLock;

const TABLES: [&str; 11] = [
    include_str!("../rules/values.rules"),
    include_str!("../rules/expressions.rules"),
    include_str!("../rules/statements.rules"),
    include_str!("../rules/builtins.rules"),
    include_str!("../rules/assumptions.rules"),
    include_str!("../rules/language.rules"),
    include_str!("../rules/library.rules"),
    include_str!("../rules/specialisations.rules"),
    include_str!("../rules/drills.rules"),
    include_str!("../rules/sweeps.rules"),
    include_str!("../rules/ambushes.rules"),
];

pub static GRAMMAR: LazyLock<Grammar> = LazyLock::new(Grammar::read);

/// Every rule, and the groups that they come in.
#[derive(Default)]
pub struct Grammar {
    pub groups: Vec<Group>,
    pub rules: Vec<Rule>,
}

/// Rules that a program has or lacks together.
pub struct Group {
    name: &'static str,
    /// The share of programs that have it.
    pub percent: u32,
    pub caveat: Option<Caveat>,
    /// Whether it is about numbers and control flow alone.
    pub is_numeric: bool,
    /// Code that throws in an engine that lacks the feature.
    pub probe: Option<&'static str>,
}

/// Why a group does not suit every campaign.
#[derive(Clone, Copy, PartialEq)]
pub enum Caveat {
    Approximate,
    OneEngine,
    RealmWide,
    /// It pays most where code can be kept after a failed guard, and garbage collected at will.
    Twisted,
}

/// Whether a rule computes a value or is a literal, and how surprising a one.
#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Role {
    Computed,
    Tame,
    Mild,
    Edge,
    Wild,
}

/// One line of a table: a piece of JavaScript with holes.
#[derive(Debug)]
pub struct Rule {
    /// Its place in [`Grammar::rules`].
    pub index: usize,
    pub text: &'static str,
    pub ty: Type,
    pub role: Role,
    pub weight: u32,
    pub group: usize,
    pub probe: Option<&'static str>,
    pub pieces: Vec<Piece>,
    pub needs: Needs,
}

/// What must hold at a place for a rule to be used there.
#[derive(Default, Debug)]
pub struct Needs {
    /// Types of which a value must be at hand, as a variable or as a literal.
    pub values: Types,
    /// Those of `values` that are objects.
    pub objects: Types,
    pub variables: Types,
    pub assignable: Types,
    pub nests: bool,
    pub repeats: bool,
    pub calls: bool,
    pub sloppy: bool,
}

/// A part of a rule's text.
#[derive(Debug)]
pub enum Piece {
    Text(&'static str),
    /// The text of an earlier hole, again.
    Again(usize),
    Hole(Hole),
    /// The parameters go out of scope.
    Close,
    /// The rest calls no generated function.
    Leaf,
    /// The rest is the body of a generator.
    Generator,
}

/// What the builder has to fill in.
#[derive(Debug)]
pub enum Hole {
    Value(Type),
    /// Something that can be written twice: a variable or, for a primitive, a literal.
    Atom(Type),
    Assignable(Type),
    Literal(Type, Role),
    Binding {
        ty: Type,
        assignable: bool,
    },
    Parameter(Type),
    Name,
    OneOf(Vec<&'static str>),
    Statements {
        braces: bool,
        repeated: bool,
    },
    Trips,
    /// How many calls bring a drill to the top tier.
    Warm,
    /// A value of the type that the enclosing function returns.
    Result,
}

impl Grammar {
    fn read() -> Grammar {
        let mut grammar = Grammar::default();
        let mut group = 0;
        for line in TABLES.iter().flat_map(|table| table.lines()) {
            if line.is_empty() || line.starts_with('#') {
                continue;
            }
            let (row, probe) = line.split_once(" ## ").map_or((line, None), |(row, probe)| (row, Some(probe)));
            let read = match row.strip_prefix('[') {
                Some(header) => grammar.group(header, probe).map(|index| group = index),
                None => Rule::read(grammar.rules.len(), row, group, probe).map(|rule| grammar.rules.push(rule)),
            };
            assert!(read.is_some(), "malformed rule: {line}");
        }
        grammar
    }

    /// A group may go on in a later table.
    fn group(&mut self, header: &'static str, probe: Option<&'static str>) -> Option<usize> {
        let (name, rest) = header.split_once("] ")?;
        let mut words = rest.split(' ');
        let percent = words.next()?.parse().ok()?;
        let mark = words.next();
        let caveat = match mark {
            None | Some("numeric") => None,
            Some("approximate") => Some(Caveat::Approximate),
            Some("one-engine") => Some(Caveat::OneEngine),
            Some("realm-wide") => Some(Caveat::RealmWide),
            Some("twisted") => Some(Caveat::Twisted),
            Some(_) => return None,
        };
        self.groups.iter().position(|group| group.name == name).or_else(|| {
            self.groups.push(Group { name, percent, caveat, is_numeric: mark == Some("numeric"), probe });
            Some(self.groups.len() - 1)
        })
    }
}

impl Rule {
    fn read(index: usize, row: &'static str, group: usize, probe: Option<&'static str>) -> Option<Rule> {
        let (head, rest) = row.split_once(' ')?;
        let (weight, text) = rest.split_once(' ')?;
        let (ty, role) = match head.split_once('.') {
            None => (head, Role::Computed),
            Some((ty, "tame")) => (ty, Role::Tame),
            Some((ty, "mild")) => (ty, Role::Mild),
            Some((ty, "edge")) => (ty, Role::Edge),
            Some((ty, "wild")) => (ty, Role::Wild),
            Some(_) => return None,
        };
        let mut pieces = Vec::new();
        for (index, mut chunk) in text.split('@').enumerate() {
            if index > 0 {
                pieces.push(piece(&mut chunk)?);
            }
            for (line, text) in chunk.split('¶').enumerate() {
                pieces.extend((line > 0).then_some(Piece::Text("\n")));
                pieces.extend((!text.is_empty()).then_some(Piece::Text(text)));
            }
        }
        let needs = Needs::of(text, &pieces);
        Some(Rule {
            index,
            text,
            ty: Type::named(ty)?,
            role,
            weight: weight.parse().ok()?,
            group,
            probe,
            pieces,
            needs,
        })
    }
}

/// Takes what follows an `@` off the front of `chunk`.
fn piece(chunk: &mut &'static str) -> Option<Piece> {
    let sigil = chunk.chars().next().filter(|first| !first.is_ascii_uppercase());
    *chunk = &chunk[usize::from(sigil.is_some())..];
    match sigil {
        Some(digit @ '0'..='9') => return Some(Piece::Again(digit.to_digit(10)? as usize)),
        Some('~') => return Some(Piece::Close),
        Some('$') => return Some(Piece::Hole(Hole::Name)),
        Some('[') => {
            let (options, rest) = chunk.split_once(']')?;
            *chunk = rest;
            let options = options.split(' ').map(|option| if option == "/**/" { "" } else { option });
            return Some(Piece::Hole(Hole::OneOf(options.collect())));
        }
        _ => {}
    }
    let (word, rest) = chunk.split_at(chunk.find(|c: char| !c.is_ascii_alphabetic()).unwrap_or(chunk.len()));
    *chunk = rest;
    Some(Piece::Hole(match (sigil, word) {
        (None, "Leaf") => return Some(Piece::Leaf),
        (None, "Generator") => return Some(Piece::Generator),
        (None, "Block") => Hole::Statements { braces: true, repeated: false },
        (None, "Loop") => Hole::Statements { braces: true, repeated: true },
        (None, "Stmts") => Hole::Statements { braces: false, repeated: false },
        (None, "Repeated") => Hole::Statements { braces: false, repeated: true },
        (None, "Trips") => Hole::Trips,
        (None, "Warm") => Hole::Warm,
        (None, "Result") => Hole::Result,
        (None, _) => Hole::Value(Type::named(word)?),
        (Some(sigil), _) => {
            let ty = Type::named(word)?;
            match sigil {
                '.' => Hole::Atom(ty),
                '=' => Hole::Assignable(ty),
                '%' => Hole::Literal(ty, Role::Tame),
                '#' => Hole::Literal(ty, Role::Edge),
                '?' => Hole::Literal(ty, Role::Wild),
                '+' | '!' => Hole::Binding { ty, assignable: sigil == '+' },
                ':' => Hole::Parameter(ty),
                _ => return None,
            }
        }
    }))
}

impl Needs {
    fn of(text: &str, pieces: &[Piece]) -> Needs {
        let mut needs = Needs { sloppy: text.starts_with("with "), ..Needs::default() };
        for piece in pieces {
            let Piece::Hole(hole) = piece else { continue };
            match *hole {
                Hole::Atom(ty) if ty.is_object() => {
                    needs.variables.insert(ty);
                    needs.calls |= ty.is_callable();
                }
                Hole::Value(ty) | Hole::Atom(ty) if !ty.is_statement() => {
                    needs.values.insert(ty.of_literals());
                    needs.calls |= ty.is_callable();
                    if ty.is_object() {
                        needs.objects.insert(ty);
                    }
                }
                Hole::Literal(ty, _) => needs.values.insert(ty),
                Hole::Assignable(ty) => needs.assignable.insert(ty),
                Hole::Parameter(_) => needs.repeats = true,
                Hole::Statements { repeated, .. } => {
                    needs.nests = true;
                    needs.repeats |= repeated;
                }
                _ => {}
            }
        }
        needs
    }
}
