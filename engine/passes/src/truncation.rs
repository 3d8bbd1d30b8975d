//! Computes in 32 bits what is only used in 32 bits.

use crate::types::MAX_SAFE;
use crate::{Context, Type};
use t8_config::{Fault, Rule};
use t8_ir::{Checks, NodeId, Op};
use t8_runtime::BinaryOp::{Add, Div, Mod, Mul, Sub};
use t8_runtime::number::to_int32;

/// Drops the checks of int32 arithmetic whose result only goes, perhaps through some sums, into bitwise operators.
pub fn checked(context: &mut Context) {
    /// So few sums of int32s are still exact as doubles.
    const MAX_SUMS: u8 = 16;
    const EXACT: u8 = u8::MAX;
    // For each node, how many sums lie between it and its furthest truncation.
    let mut sums = vec![0; context.graph.nodes.len()];
    let nodes: Vec<_> = context.graph.placed_nodes().collect();
    let phis = context.graph.order.iter().flat_map(|&block| &context.graph[block].phis);
    phis.flat_map(|&phi| &context.graph[phi].inputs).for_each(|input| sums[input.index()] = EXACT);
    let mut is_visited = vec![false; context.graph.states.len()];
    for &node in nodes.iter().rev() {
        let distance = sums[node.index()];
        if let Op::Int32(op, checks) = context.graph.op(node) {
            let kept = match op {
                Add | Sub if distance < MAX_SUMS => Checks::empty(),
                Mul if distance == 0 && context.planted(Fault::TruncateCheckedProduct) => Checks::empty(),
                Div | Mod if distance == 0 => Checks::empty(),
                _ if distance < MAX_SUMS => checks & Checks::OVERFLOW,
                _ => checks,
            };
            if kept != checks && context.allow(Rule::TruncateChecked, node) {
                let inputs = context.graph[node].inputs.clone();
                context.graph.rewrite(node, Op::Int32(op, kept), &inputs);
            }
        }
        let graph = &*context.graph;
        let of_inputs = match graph.op(node) {
            Op::Int32(op, _) if op.is_bitwise() => 0,
            // Nothing uses it, or only a frame state that has now gone.
            Op::BoxInt32 if distance == 0 => 0,
            Op::Int32(Add | Sub, checks) if checks.is_empty() && distance < MAX_SUMS => distance + 1,
            _ => EXACT,
        };
        graph[node].inputs.iter().for_each(|input| sums[input.index()] = sums[input.index()].max(of_inputs));
        if graph[node].state.is_some_and(|state| !std::mem::replace(&mut is_visited[state.index()], true)) {
            graph
                .state_chain(graph[node].state)
                .flat_map(|state| state.nodes())
                .for_each(|value| sums[value.index()] = EXACT);
        }
    }
}

/// Turns ToInt32 of arithmetic on whole doubles into int32 arithmetic.
pub fn floats(context: &mut Context) {
    if context.types.is_empty() {
        return;
    }
    for position in 0..context.graph.order.len() {
        let block = context.graph.order[position];
        let mut nodes = Vec::with_capacity(context.graph[block].nodes.len());
        for node in std::mem::take(&mut context.graph[block].nodes) {
            let input = (context.graph.op(node) == Op::TruncateFloat64).then(|| context.graph.input(node, 0));
            match input.filter(|&input| is_truncatable(context, input) && context.allow(Rule::TruncateFloat, node)) {
                Some(input) => {
                    let truncated = truncate(context, input, &mut nodes);
                    context.graph.replace(node, truncated);
                }
                None => nodes.push(node),
            }
        }
        context.graph[block].nodes = nodes;
    }
}

fn is_truncatable(context: &Context, node: NodeId) -> bool {
    const MAX_DEPTH: u32 = 5;
    let graph = &*context.graph;
    let is_int32 = |&input: &NodeId| {
        graph.op(input) == Op::Int32ToFloat64
            || graph.as_float64(input).is_some_and(|number| f64::from(number as i32) == number)
    };
    match graph.op(node) {
        Op::Float64(Div | Mod) => graph[node].inputs.iter().all(is_int32),
        Op::Float64(_) => is_exact(context, node, MAX_DEPTH),
        _ => false,
    }
}

/// Whether a double is made from 32-bit integers by sums and products that cannot round.
fn is_exact(context: &Context, node: NodeId, depth: u32) -> bool {
    let graph = &*context.graph;
    let is_safe = |found: Type| found.is_within(Type::whole(1.0 - MAX_SAFE, MAX_SAFE - 1.0));
    match graph.op(node) {
        Op::Int32ToFloat64 | Op::Uint32ToFloat64 => true,
        Op::Float64Constant(bits) => is_safe(Type::of_number(f64::from_bits(bits))),
        Op::Float64(op @ (Add | Sub | Mul)) if depth > 0 => {
            let cannot_round =
                is_safe(context.types[node.index()]) || (op == Mul && context.planted(Fault::TruncateProduct));
            cannot_round && graph[node].inputs.iter().all(|&input| is_exact(context, input, depth - 1))
        }
        _ => false,
    }
}

fn truncate(context: &mut Context, node: NodeId, placed: &mut Vec<NodeId>) -> NodeId {
    match context.graph.op(node) {
        Op::Float64Constant(bits) => context.graph.int32(to_int32(f64::from_bits(bits))),
        Op::Float64(op) => {
            let inputs = [0, 1].map(|index| truncate(context, context.graph.input(node, index), placed));
            placed.push(context.graph.add(Op::Int32(op, Checks::empty()), &inputs, None, context.graph[node].site));
            placed[placed.len() - 1]
        }
        _ => context.graph.input(node, 0),
    }
}
