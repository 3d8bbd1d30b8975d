//! Gives every node a [`Type`]. Each rule falls back to all that the node's representation can hold.

use crate::{Context, Type};
use t8_config::{Fault, Rule};
use t8_ir::{Checks, Field, Graph, Kinds, MathFunction, NodeId, Op, Rep};
use t8_runtime::{BinaryOp, TypedKind};

fn rule_for(op: Op) -> Option<Rule> {
    use BinaryOp::*;
    Some(match op {
        Op::Int32(op, _) | Op::Float64(op) => match op {
            Add => Rule::TypeAdd,
            Sub => Rule::TypeSubtract,
            Mul => Rule::TypeMultiply,
            Div => Rule::TypeDivide,
            Mod => Rule::TypeModulus,
            Or | Xor | And => Rule::TypeBitwise,
            ShiftLeft | ShiftRight | ShiftRightLogical => Rule::TypeShift,
            Exp => return None,
        },
        Op::Math(_) | Op::Int32Min | Op::Int32Max | Op::CountLeadingZeros => Rule::TypeMath,
        Op::Load(..) | Op::CharCodeAt => Rule::TypeLoad,
        Op::BoxInt32
        | Op::BoxFloat64
        | Op::BoxNumber
        | Op::UnboxInt32
        | Op::UnboxNumber
        | Op::TruncateNumber
        | Op::Int32ToFloat64
        | Op::Uint32ToFloat64
        | Op::TruncateFloat64
        | Op::Float64ToInt32(_)
        | Op::Clamp => Rule::TypeConversion,
        Op::Helper { caught: false, .. } | Op::Call { caught: false, .. } if op.kinds() != Kinds::ANY => Rule::TypeCall,
        Op::Phi(rep) if rep != Rep::Bool => Rule::TypePhi,
        _ => return None,
    })
}

/// What is known without any rule.
fn plain_type(op: Op) -> Type {
    match op {
        Op::Int32Constant(value) => Type::of_number(value.into()),
        Op::Float64Constant(bits) => Type::of_number(f64::from_bits(bits)),
        Op::Constant(value, kinds) => Type { kinds, ..value.as_number().map_or(Type::NONE, Type::of_number) },
        _ if op.rep() == Rep::Int32 => Type::INT32,
        _ if op.rep() == Rep::Float64 => Type::NUMBER,
        _ => Type::of_kinds(op.kinds()),
    }
}

pub fn run(context: &mut Context) {
    let ruled: Vec<_> =
        context.graph.placed_nodes().filter_map(|node| Some((node, rule_for(context.graph.op(node))?))).collect();
    let ruled: Vec<_> = ruled.into_iter().filter(|&(node, rule)| context.allow(rule, node)).collect();
    let graph = &*context.graph;
    let mut types: Vec<_> = graph.nodes.iter().map(|node| plain_type(node.op)).collect();
    ruled.iter().for_each(|(node, _)| types[node.index()] = Type::NONE);
    let mut in_loop_header = vec![false; types.len()];
    let headers = graph.order.iter().filter(|&&block| graph.loop_span(block).is_some());
    headers.flat_map(|&block| &graph[block].phis).for_each(|phi| in_loop_header[phi.index()] = true);
    let mut is_settled = false;
    while !std::mem::replace(&mut is_settled, true) {
        for &(node, _) in &ruled {
            let (old, mut new) = (types[node.index()], type_of(context, &types, node));
            if in_loop_header[node.index()] {
                new = new.widened(old);
                is_settled &= new == old;
            }
            types[node.index()] = new;
        }
    }
    if context.assert_types {
        assert_types(context.graph, &types, &ruled);
    } else {
        context.types = types;
    }
}

fn type_of(context: &Context, types: &[Type], node: NodeId) -> Type {
    let (op, inputs) = (context.graph.op(node), &context.graph[node].inputs);
    let of = |input: Option<&NodeId>| input.map_or(Type::NONE, |input| types[input.index()]);
    let (left, right) = (of(inputs.first()), of(inputs.last()));
    match op {
        Op::Phi(_) => inputs.iter().map(|input| types[input.index()]).fold(Type::NONE, Type::union),
        Op::Load(Field::Typed(TypedKind::Int16), _) if context.planted(Fault::TyperInt16Unsigned) => {
            Type::whole(0.0, u16::MAX.into())
        }
        Op::Load(field, _) => loaded(field).unwrap_or(plain_type(op)),
        Op::CharCodeAt => Type::whole(0.0, u16::MAX.into()),
        Op::CountLeadingZeros => Type::whole(0.0, 32.0),
        Op::Clamp => Type::whole(0.0, 255.0),
        Op::Helper { .. } | Op::Call { .. } => plain_type(op),
        _ if left == Type::NONE || right == Type::NONE => Type::NONE,
        Op::BoxInt32 | Op::BoxFloat64 | Op::BoxNumber => Type { kinds: op.kinds(), ..left },
        Op::UnboxNumber | Op::Int32ToFloat64 => Type { kinds: Kinds::NUMBER, ..left },
        Op::UnboxInt32 | Op::Float64ToInt32(_) => left.hull().as_int32(),
        Op::Uint32ToFloat64 if left.min >= 0.0 => left,
        Op::Uint32ToFloat64 => Type::whole(0.0, u32::MAX.into()),
        Op::TruncateNumber | Op::TruncateFloat64 => {
            let left = Type { minus_zero: left.minus_zero || left.nan, ..left }.hull();
            wrapped(Type::whole(left.min.trunc(), left.max.trunc()))
        }
        Op::Int32Min => Type::whole(left.min.min(right.min), left.max.min(right.max)),
        Op::Int32Max => Type::whole(left.min.max(right.min), left.max.max(right.max)),
        Op::Int32(..) if !left.has_range() || !right.has_range() => Type::NONE,
        Op::Int32(op, checks) => {
            let exact = int32(context, op, left, right);
            if checks.contains(Checks::OVERFLOW) { exact.as_int32() } else { wrapped(exact) }
        }
        Op::Float64(op) => float64(op, left, right),
        Op::Math(MathFunction::Ceil) if context.planted(Fault::TyperCeilMinusZero) => {
            Type { minus_zero: left.minus_zero, ..math(MathFunction::Ceil, left, right) }
        }
        Op::Math(function) => math(function, left, right),
        _ => plain_type(op),
    }
}

fn wrapped(exact: Type) -> Type {
    if exact.is_within(Type::INT32) { exact.as_int32() } else { Type::INT32 }
}

fn loaded(field: Field) -> Option<Type> {
    let (min, max): (i32, i32) = match field {
        Field::Length | Field::FixedLength => (0, i32::MAX),
        Field::Typed(TypedKind::Int8) => (i8::MIN.into(), i8::MAX.into()),
        Field::Typed(TypedKind::Uint8 | TypedKind::Uint8Clamped) => (0, u8::MAX.into()),
        Field::Typed(TypedKind::Int16) => (i16::MIN.into(), i16::MAX.into()),
        Field::Typed(TypedKind::Uint16) => (0, u16::MAX.into()),
        _ => return None,
    };
    Some(Type::whole(min.into(), max.into()))
}

/// The range of an operator that is monotonic in each operand.
fn corners(op: BinaryOp, left: Type, right: Type) -> Type {
    let results = [left.min, left.max]
        .into_iter()
        .flat_map(|left| [right.min, right.max].map(|right| op.on_numbers(left, right)));
    let ranges =
        results.map(|result| if result.is_nan() { Type::NUMBER } else { Type::whole(result + 0.0, result + 0.0) });
    let all = ranges.fold(Type::NONE, Type::union);
    Type::whole(all.min, all.max)
}

/// The range before it is wrapped to 32 bits. Both operands have one.
pub fn int32(context: &Context, op: BinaryOp, left: Type, right: Type) -> Type {
    let is_natural = left.min >= 0.0 && right.min >= 0.0;
    let shift = (right.min == right.max).then(|| f64::from(1u32 << (right.min as i32 & 31)));
    match op {
        BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul => corners(op, left, right),
        BinaryOp::Div => Type::whole(if is_natural { 0.0 } else { -left.magnitude() }, left.magnitude()),
        BinaryOp::Mod => {
            let bound = (right.magnitude() - 1.0).max(0.0);
            let may_be_negative = left.min < 0.0 && !context.planted(Fault::TyperModulusSign);
            Type::whole(if may_be_negative { left.min.max(-bound) } else { 0.0 }, left.max.clamp(0.0, bound))
        }
        BinaryOp::And if is_natural => Type::whole(0.0, left.max.min(right.max)),
        BinaryOp::And if left.min >= 0.0 => Type::whole(0.0, left.max),
        BinaryOp::And if right.min >= 0.0 => Type::whole(0.0, right.max),
        BinaryOp::Or if is_natural && context.planted(Fault::TyperOrRange) => Type::whole(0.0, left.max.max(right.max)),
        BinaryOp::Or | BinaryOp::Xor if is_natural => {
            Type::whole(0.0, ((left.max.max(right.max) as u64 + 1).next_power_of_two() - 1) as f64)
        }
        BinaryOp::ShiftLeft => shift.map_or(Type::INT32, |factor| Type::whole(left.min * factor, left.max * factor)),
        BinaryOp::ShiftRight if context.planted(Fault::TyperShiftRange) => Type::whole(0.0, left.max.max(0.0)),
        BinaryOp::ShiftRight | BinaryOp::ShiftRightLogical if op == BinaryOp::ShiftRight || left.min >= 0.0 => {
            match shift {
                Some(factor) => Type::whole((left.min / factor).floor(), (left.max / factor).floor()),
                None => Type::whole(left.min.min(0.0), left.max.max(-1.0)),
            }
        }
        BinaryOp::ShiftRightLogical => Type::whole(0.0, (f64::from(u32::MAX) / shift.unwrap_or(1.0)).floor()),
        _ => Type::INT32,
    }
}

fn float64(op: BinaryOp, left: Type, right: Type) -> Type {
    let (a, b) = (left.hull(), right.hull());
    if !a.has_range() || !b.has_range() {
        return Type::NUMBER;
    }
    let (fractions, nan) = (a.fractions || b.fractions, a.nan || b.nan);
    let both_infinite = a.may_be_infinite() && b.may_be_infinite();
    match op {
        BinaryOp::Add | BinaryOp::Sub => {
            let minus_zero = a.minus_zero && if op == BinaryOp::Add { b.minus_zero } else { b.may_be(0.0) };
            Type { fractions, minus_zero, nan: nan || both_infinite, ..corners(op, a, b) }
        }
        BinaryOp::Mul => {
            let minus_zero =
                (a.may_be_negative() || b.may_be_negative()) && (a.may_be(0.0) || b.may_be(0.0) || fractions);
            let nan = nan || (a.may_be(0.0) && b.may_be_infinite()) || (b.may_be(0.0) && a.may_be_infinite());
            Type { fractions, minus_zero, nan, ..corners(op, a, b) }
        }
        BinaryOp::Div if b.min > 0.0 => {
            Type { fractions: true, minus_zero: a.may_be_negative(), nan: nan || both_infinite, ..corners(op, a, b) }
        }
        BinaryOp::Mod => {
            let range = Type::whole(a.min.clamp(-b.magnitude(), 0.0), a.max.clamp(0.0, b.magnitude()));
            Type {
                fractions,
                minus_zero: a.may_be_negative(),
                nan: nan || a.may_be_infinite() || b.may_be(0.0),
                ..range
            }
        }
        _ => Type::NUMBER,
    }
}

fn math(function: MathFunction, left: Type, right: Type) -> Type {
    use MathFunction::*;
    let (a, b) = (left.hull(), right.hull());
    let monotonic = Type { min: function.apply(a.min, b.min) + 0.0, max: function.apply(a.max, b.max) + 0.0, ..a };
    match function {
        _ if !a.has_range() || !b.has_range() => Type::NUMBER,
        Abs => Type { min: a.min.max(-a.max).max(0.0), max: a.magnitude(), minus_zero: false, ..a },
        Floor | Sign => Type { fractions: false, ..monotonic },
        Ceil | Trunc | Round => {
            Type { fractions: false, minus_zero: a.minus_zero || (a.min < 0.0 && a.fractions), ..monotonic }
        }
        Sqrt => Type { min: 0.0, max: a.max.max(0.0).sqrt(), fractions: true, nan: a.nan || a.min < 0.0, ..a },
        Fround => Type { minus_zero: a.may_be_negative(), ..monotonic },
        Min | Max => Type { min: monotonic.min, max: monotonic.max, ..a.union(b) },
        Sin | Cos => Type { min: -1.0, max: 1.0, ..Type::NUMBER },
        Exp => Type { min: 0.0, minus_zero: false, ..Type::NUMBER },
        Log => Type::NUMBER,
    }
}

/// Puts a check of its type after each number that a rule typed.
fn assert_types(graph: &mut Graph, types: &[Type], ruled: &[(NodeId, Rule)]) {
    let mut rules = vec![None; types.len()];
    ruled.iter().for_each(|&(node, rule)| rules[node.index()] = Some(rule));
    for block in graph.order.clone() {
        let mut nodes = Vec::new();
        for (index, node) in [graph[block].phis.clone(), graph[block].nodes.clone()].concat().into_iter().enumerate() {
            nodes.extend((index >= graph[block].phis.len()).then_some(node));
            let (Some(rule), site) = (rules[node.index()], graph[node].site) else { continue };
            let boxing = match graph.op(node) {
                op if op.rep() == Rep::Int32 => Op::BoxInt32,
                op if op.rep() == Rep::Float64 => Op::BoxNumber,
                // Other words may not be values at all.
                _ => continue,
            };
            let [claim, min, max] = types[node.index()].pack();
            let [claim, min, max] = [claim | (rule as u64) << 32, min, max].map(|bits| graph.constant(Op::Word(bits)));
            let value = graph.add(boxing, &[node], None, site);
            nodes.extend([value, graph.add(Op::AssertType, &[value, claim, min, max], None, site)]);
        }
        graph[block].nodes = nodes;
    }
}
