//! Lets a phi of boxed numbers or booleans merge the unboxed values.

use crate::Context;
use t8_config::{DeoptReason, Fault, Rule};
use t8_ir::{BlockId, Graph, Kinds, NodeId, Op, Rep};
use t8_runtime::Value;

struct Phi {
    node: NodeId,
    block: BlockId,
    /// For a loop's phi that is used as a number: the `LoopEntry` at which to check its first value, and the least
    /// representation to take that value for.
    entry: Option<(NodeId, Rep)>,
}

/// `Rep::None` stands for "not known yet".
fn join(left: Rep, right: Rep) -> Rep {
    match (left, right) {
        (Rep::None, other) | (other, Rep::None) => other,
        (Rep::Int32, Rep::Float64) | (Rep::Float64, Rep::Int32) => Rep::Float64,
        _ if left == right => left,
        _ => Rep::Tagged,
    }
}

pub fn run(context: &mut Context) {
    let mut phis = candidates(context);
    let mut reps = vec![Rep::Tagged; context.graph.nodes.len()];
    phis.iter().for_each(|phi| reps[phi.node.index()] = Rep::None);
    propagate(context, &phis, &mut reps);
    for phi in &phis {
        let rule = match reps[phi.node.index()] {
            Rep::Int32 => Some(Rule::UntagInt32),
            Rep::Float64 => Some(Rule::UntagFloat64),
            Rep::Bool => Some(Rule::UntagBoolean),
            _ => None,
        };
        if !rule.is_some_and(|rule| context.allow(rule, phi.node)) {
            reps[phi.node.index()] = Rep::Tagged;
        }
    }
    propagate(context, &phis, &mut reps);
    phis.retain(|phi| reps[phi.node.index()] != Rep::Tagged);

    // Each phi becomes a box around a new one, so that its uses need not change.
    let widening = if context.planted(Fault::UntagUnsigned) { Op::Uint32ToFloat64 } else { Op::Int32ToFloat64 };
    let int32s = if context.planted(Fault::LoopEntryTakesDouble) { Kinds::NUMBER } else { Kinds::SMI };
    let graph = &mut *context.graph;
    for phi in &phis {
        let (rep, inputs) = (reps[phi.node.index()], graph[phi.node].inputs.clone());
        let boxing = match rep {
            Rep::Int32 => Op::BoxInt32,
            Rep::Bool => Op::BoxBool,
            _ if inputs.iter().any(|&input| graph.op(input) == Op::BoxFloat64) => Op::BoxFloat64,
            _ => Op::BoxNumber,
        };
        let unboxed = graph.add(Op::Phi(rep), &inputs, None, graph[phi.node].site);
        graph.rewrite(phi.node, boxing, &[unboxed]);
        graph[phi.block].phis.iter_mut().filter(|old| **old == phi.node).for_each(|old| *old = unboxed);
        graph[phi.block].nodes.insert(0, phi.node);
    }
    for phi in &phis {
        let unboxed = graph.input(phi.node, 0);
        for index in 0..graph[unboxed].inputs.len() {
            let (input, from) = (graph.input(unboxed, index), graph[phi.block].predecessors[index]);
            graph[unboxed].inputs[index] = match (graph.op(input), graph.rep(unboxed)) {
                (Op::BoxInt32, Rep::Float64) => graph.append(from, widening, &[graph.input(input, 0)]),
                (_, rep) => unbox(graph, input, rep, from, phi.entry.map(|entry| entry.0), int32s),
            };
        }
    }
}

fn candidates(context: &mut Context) -> Vec<Phi> {
    let graph = &*context.graph;
    let mut phis = Vec::new();
    for &block in &graph.order {
        let tagged = graph[block].phis.iter().filter(|&&node| graph.rep(node) == Rep::Tagged);
        phis.extend(tagged.map(|&node| Phi { node, block, entry: None }));
    }
    if phis.iter().all(|phi| graph.loop_span(phi.block).is_none()) {
        return phis;
    }
    let mut uses = vec![Rep::None; graph.nodes.len()];
    for node in graph.placed_nodes() {
        match graph.op(node) {
            Op::UnboxInt32 => uses[graph.input(node, 0).index()] = Rep::Int32,
            Op::UnboxNumber | Op::TruncateNumber if uses[graph.input(node, 0).index()] == Rep::None => {
                uses[graph.input(node, 0).index()] = Rep::Float64;
            }
            _ => {}
        }
    }
    for phi in phis.iter_mut().filter(|phi| uses[phi.node.index()] != Rep::None) {
        let graph = &*context.graph;
        let first = graph.op(graph.input(phi.node, 0));
        let is_unknown = !first.is_box() && !first.is_constant() && first.kinds().contains(Kinds::SMI);
        let before = graph[phi.block].predecessors[0];
        let entry = graph[before].nodes.iter().rev().nth(1).copied().filter(|&node| graph.op(node) == Op::LoopEntry);
        phi.entry = entry
            .filter(|_| is_unknown && context.allow(Rule::UntagAtLoopEntry, phi.node))
            .map(|entry| (entry, uses[phi.node.index()]));
    }
    phis
}

fn propagate(context: &Context, phis: &[Phi], reps: &mut [Rep]) {
    let graph = &*context.graph;
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for phi in phis {
            let of_input = |(index, &input): (usize, &NodeId)| match graph.op(input) {
                Op::BoxInt32 | Op::Constant(_, Kinds::SMI) => Rep::Int32,
                Op::Constant(value, _) if value == Value::number(-0.0) && context.planted(Fault::UntagMinusZero) => {
                    Rep::Int32
                }
                Op::BoxFloat64 | Op::BoxNumber | Op::Constant(_, Kinds::DOUBLE) => Rep::Float64,
                Op::BoxBool | Op::Constant(_, Kinds::BOOLEAN) => Rep::Bool,
                _ => match (reps[input.index()], phi.entry) {
                    (Rep::Tagged, Some((_, guess))) if index == 0 => guess,
                    (rep, _) => rep,
                },
            };
            let rep = graph[phi.node].inputs.iter().enumerate().map(of_input).fold(reps[phi.node.index()], join);
            changed |= std::mem::replace(&mut reps[phi.node.index()], rep) != rep;
        }
    }
}

/// `value` in this representation, at the end of block `from`.
fn unbox(graph: &mut Graph, value: NodeId, rep: Rep, from: BlockId, entry: Option<NodeId>, int32s: Kinds) -> NodeId {
    match (graph.op(value), rep) {
        (Op::Constant(constant, _), _) => match (constant.as_number(), rep) {
            (Some(number), Rep::Int32) => graph.int32(number as i32),
            (Some(number), _) => graph.float64(number),
            (None, _) => graph.boolean(constant == Value::TRUE),
        },
        (op, _) if op.is_box() => graph.input(value, 0),
        _ => {
            let entry = entry.expect("only the first value of a loop's phi can be of unknown kind");
            let (kinds, reason, unboxing) = match rep {
                Rep::Int32 => (int32s, DeoptReason::NotASmi, Op::UnboxInt32),
                _ => (Kinds::NUMBER, DeoptReason::NotANumber, Op::UnboxNumber),
            };
            let fits = graph.append(from, Op::Is(kinds), &[value]);
            let check = graph.append(from, Op::Check(reason), &[fits]);
            (graph[check].state, graph[check].site) = (graph[entry].state, graph[entry].site);
            graph.append(from, unboxing, &[value])
        }
    }
}
