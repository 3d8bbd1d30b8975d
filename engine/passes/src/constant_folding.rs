//! Constant folding and local simplification.

use crate::Context;
use t8_config::{Fault, Rule};
use t8_ir::{BlockId, Graph, Kinds, MathFunction, NodeId, Op};
use t8_runtime::number::{to_int32, to_uint8_clamp};
use t8_runtime::{BinaryOp, Comparison, Value};

enum Folded {
    Node(NodeId),
    Constant(Op),
    Unary(Op, NodeId),
    Binary(Op, NodeId, NodeId),
}

use Folded::{Binary, Node, Unary};

fn int32(value: i32) -> Folded {
    Folded::Constant(Op::Int32Constant(value))
}

fn float64(value: f64) -> Folded {
    Folded::Constant(Op::Float64Constant(if value.is_nan() { f64::NAN } else { value }.to_bits()))
}

fn boolean(value: bool) -> Folded {
    Folded::Constant(Op::BoolConstant(value))
}

fn tagged(value: Value) -> Folded {
    Folded::Constant(Op::Constant(value, Kinds::of(value)))
}

pub fn run(context: &mut Context) {
    const MAX_ROUNDS: usize = 3;
    for _ in 0..MAX_ROUNDS {
        let mut lost_edges = false;
        for position in 0..context.graph.order.len() {
            let block = context.graph.order[position];
            for index in 0..context.graph[block].nodes.len() {
                simplify(context, context.graph[block].nodes[index]);
            }
            lost_edges |= fold_control(context, block);
        }
        context.graph.settle();
        if !lost_edges {
            break;
        }
    }
}

fn simplify(context: &mut Context, node: NodeId) {
    context.graph.refresh(node);
    while let Some((_, folded)) = fold(context, node).filter(|&(rule, _)| context.allow(rule, node)) {
        let graph = &mut *context.graph;
        match folded {
            Node(other) => return graph.replace(node, other),
            Folded::Constant(op) => {
                let constant = graph.constant(op);
                return graph.replace(node, constant);
            }
            Unary(op, input) => graph.rewrite(node, op, &[input]),
            Binary(op, left, right) => graph.rewrite(node, op, &[left, right]),
        }
    }
}

fn fold_control(context: &mut Context, block: BlockId) -> bool {
    let (graph, control) = (&*context.graph, context.graph.control(block));
    let taken = match graph[control].inputs.first().map(|&input| (graph.op(control), graph.op(input))) {
        Some((Op::Branch, Op::BoolConstant(truth))) => usize::from(!truth),
        Some((Op::Switch, Op::Int32Constant(index))) => (index as u32 as usize).min(graph[block].successors.len() - 1),
        _ => return false,
    };
    let allowed = context.allow(Rule::FoldBranch, control);
    if allowed {
        context.graph.keep_successor(block, taken);
    }
    allowed
}

fn fold(context: &mut Context, node: NodeId) -> Option<(Rule, Folded)> {
    let graph = &*context.graph;
    let (op, inputs) = (graph.op(node), &graph[node].inputs);
    let (&first, &last) = inputs.first().zip(inputs.last())?;
    let with = |rule| move |folded| (rule, folded);
    match op {
        Op::Load(..) | Op::Store(_) | Op::Helper { .. } | Op::Call { .. } => None,
        Op::Check(_) => (graph.op(first) == Op::BoolConstant(true)).then_some((Rule::FoldCondition, Node(first))),
        Op::Int32(..) | Op::Int32Min | Op::Int32Max | Op::CountLeadingZeros | Op::Float64(_) | Op::Math(_) => {
            let folded = arithmetic(context, op, first, last).map(with(Rule::FoldArithmetic));
            let folded = folded.or_else(|| identity(context, op, first, last).map(with(Rule::FoldIdentity)));
            folded.or_else(|| reciprocal(context, op, first, last).map(with(Rule::FoldStrength)))
        }
        _ if op.rep() == t8_ir::Rep::Bool => {
            let folded = condition(context, node, first, last).map(with(Rule::FoldCondition));
            folded.or_else(|| narrower_comparison(context.graph, op, first, last).map(with(Rule::FoldStrength)))
        }
        _ => conversion(graph, op, first).map(with(Rule::FoldConversion)),
    }
}

fn conversion(graph: &Graph, op: Op, input: NodeId) -> Option<Folded> {
    use Op::*;
    let inner = || graph.input(input, 0);
    let number = graph.as_float64(input).or_else(|| graph.as_value(input)?.as_number());
    Some(match (op, graph.op(input), number) {
        (UnboxInt32 | TruncateNumber | TruncateFloat64, _, Some(number)) => int32(to_int32(number)),
        (UnboxNumber, _, Some(number)) => float64(number),
        (Clamp, _, Some(number)) => int32(to_uint8_clamp(number).into()),
        (Float64ToInt32(_), _, Some(number)) => int32(Value::number(number).as_int()?),
        (BoxFloat64 | BoxNumber, _, Some(number)) => tagged(Value::number(number)),
        (BoxInt32, Int32Constant(value), _) => tagged(Value::int(value)),
        (BoxBool, BoolConstant(value), _) => tagged(value.into()),
        (Int32ToFloat64, Int32Constant(value), _) => float64(value.into()),
        (Uint32ToFloat64, Int32Constant(value), _) => float64((value as u32).into()),
        (UnboxInt32 | TruncateNumber, BoxInt32, _)
        | (UnboxNumber, BoxFloat64 | BoxNumber, _)
        | (TruncateFloat64, Int32ToFloat64 | Uint32ToFloat64, _)
        | (Float64ToInt32(_), Int32ToFloat64, _) => Node(inner()),
        (UnboxInt32 | TruncateNumber, BoxFloat64 | BoxNumber, _) => Unary(TruncateFloat64, inner()),
        (UnboxNumber, BoxInt32, _) => Unary(Int32ToFloat64, inner()),
        (BoxFloat64 | BoxNumber, Int32ToFloat64, _) => Unary(BoxInt32, inner()),
        (OddballToNumber, source, _) if Kinds::NUMBER.contains(source.kinds()) => Node(input),
        _ => return None,
    })
}

fn arithmetic(context: &Context, op: Op, left: NodeId, right: NodeId) -> Option<Folded> {
    let graph = &*context.graph;
    if let Some((left, right)) = graph.as_float64(left).zip(graph.as_float64(right)) {
        return match op {
            Op::Float64(op) => Some(float64(op.on_numbers(left, right))),
            Op::Math(function) => Some(float64(function.apply(left, right))),
            _ => None,
        };
    }
    let (left, right) = graph.as_int32(left).zip(graph.as_int32(right))?;
    Some(int32(match op {
        Op::Int32(BinaryOp::ShiftLeft, _) if right > 31 && context.planted(Fault::FoldLongShift) => 0,
        Op::Int32(op, checks) if !checks.is_empty() => op.on_ints(left, right)?,
        Op::Int32(BinaryOp::Mul, _) => left.wrapping_mul(right),
        Op::Int32(op, _) => to_int32(op.on_numbers(left.into(), right.into())),
        Op::Int32Min => left.min(right),
        Op::Int32Max => left.max(right),
        _ => left.leading_zeros() as i32,
    }))
}

fn identity(context: &Context, op: Op, left: NodeId, right: NodeId) -> Option<Folded> {
    use BinaryOp::*;
    use MathFunction::{Ceil, Floor, Round, Trunc};
    let graph = &*context.graph;
    let is_neutral = |op, operand| match (op, graph.op(operand)) {
        (Add | Sub | Or | Xor | ShiftLeft | ShiftRight | ShiftRightLogical, Op::Int32Constant(0))
        | (Mul | Div, Op::Int32Constant(1))
        | (And, Op::Int32Constant(-1)) => true,
        (Mul | Div, Op::Float64Constant(bits)) => bits == 1f64.to_bits(),
        (Sub, Op::Float64Constant(0)) => true,
        (Add, Op::Float64Constant(bits)) => {
            bits == (-0f64).to_bits() || (bits == 0 && context.planted(Fault::FoldAddZero))
        }
        _ => false,
    };
    match op {
        Op::Int32(op, _) | Op::Float64(op) if is_neutral(op, right) => Some(Node(left)),
        Op::Int32(op, _) | Op::Float64(op) if op.commutes() && is_neutral(op, left) => Some(Node(right)),
        Op::Int32(Or | And, _) | Op::Int32Min | Op::Int32Max if left == right => Some(Node(left)),
        Op::Int32(Sub | Xor, _) if left == right => Some(int32(0)),
        Op::Math(Ceil | Floor | Round | Trunc)
            if matches!(graph.op(left), Op::Int32ToFloat64 | Op::Uint32ToFloat64) =>
        {
            Some(Node(left))
        }
        _ => None,
    }
}

/// Division by a power of two is an exact multiplication.
fn reciprocal(context: &mut Context, op: Op, left: NodeId, right: NodeId) -> Option<Folded> {
    let (takes_any, graph) = (context.planted(Fault::InexactReciprocal), &mut *context.graph);
    let divisor = graph.as_float64(right).filter(|_| op == Op::Float64(BinaryOp::Div))?;
    let is_exact = divisor.is_normal() && divisor.recip().is_normal() && (divisor.to_bits() << 12 == 0 || takes_any);
    is_exact.then(|| Binary(Op::Float64(BinaryOp::Mul), left, graph.float64(divisor.recip())))
}

fn condition(context: &Context, node: NodeId, left: NodeId, right: NodeId) -> Option<Folded> {
    let graph = &*context.graph;
    let ints = graph.as_int32(left).zip(graph.as_int32(right));
    let (kinds, other_kinds) = (graph.op(left).kinds(), graph.op(right).kinds());
    Some(match (graph.op(node), graph.op(left)) {
        (Op::Not, Op::BoolConstant(truth)) => boolean(!truth),
        (Op::Not, Op::Not) | (Op::ToBoolean, Op::BoxBool) => Node(graph.input(left, 0)),
        (Op::Is(tested), _) => boolean(kinds.test(tested)?),
        (Op::CompareInt32(comparison), _) if left == right => boolean(comparison.test(0, 0)),
        (Op::CompareInt32(comparison), _) => boolean(ints.map(|(left, right)| comparison.test(left, right))?),
        (Op::Below, _) => boolean(ints.map(|(left, right)| (left as u32) < right as u32)?),
        (Op::CompareFloat64(comparison), _) if left == right && context.planted(Fault::FoldSelfComparison) => {
            boolean(comparison.test(0, 0))
        }
        (Op::CompareFloat64(comparison), _) => {
            boolean(comparison.test(graph.as_float64(left)?, graph.as_float64(right)?))
        }
        (Op::Same, Op::BoxBool) if graph.as_value(right) == Some(Value::TRUE) => Node(graph.input(left, 0)),
        (Op::Same, _) if left == right || !kinds.intersects(other_kinds) => boolean(left == right),
        (Op::Same, _) => boolean(graph.as_bits(left)? == graph.as_bits(right)?),
        (Op::IsOneOf, Op::Word(_)) => boolean(graph[node].inputs[1..].contains(&left)),
        (Op::StrictEqual, _) if Kinds::UNIQUE.contains(kinds) || Kinds::UNIQUE.contains(other_kinds) => {
            Binary(Op::Same, left, right)
        }
        (Op::ToBoolean, Op::Int32Constant(value)) => boolean(value != 0),
        (Op::ToBoolean, Op::Float64Constant(bits)) => boolean(f64::from_bits(bits).abs() > 0.0),
        (Op::ToBoolean, Op::Constant(value, _)) if !kinds.intersects(Kinds::CELL) => boolean(value.to_boolean()),
        (Op::ToBoolean, Op::BoxInt32 | Op::BoxFloat64 | Op::BoxNumber | Op::Int32ToFloat64) => {
            Unary(Op::ToBoolean, graph.input(left, 0))
        }
        (Op::ToBoolean, _) if Kinds::TRUTHY.contains(kinds) => boolean(true),
        _ => return None,
    })
}

/// A comparison of values that are all int32s underneath.
fn narrower_comparison(graph: &mut Graph, op: Op, left: NodeId, right: NodeId) -> Option<Folded> {
    let comparison = match op {
        Op::CompareFloat64(comparison) => comparison,
        Op::Same | Op::StrictEqual => Comparison::StrictEqual,
        _ => return None,
    };
    let mut narrow = |node| match graph.op(node) {
        Op::Int32ToFloat64 | Op::BoxInt32 => Some(graph.input(node, 0)),
        Op::Float64Constant(bits) => Value::number(f64::from_bits(bits)).as_int().map(|value| graph.int32(value)),
        Op::Constant(value, _) => value.as_int().map(|value| graph.int32(value)),
        _ => None,
    };
    Some(Binary(Op::CompareInt32(comparison), narrow(left)?, narrow(right)?))
}
