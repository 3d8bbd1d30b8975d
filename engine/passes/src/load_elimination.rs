//! Replaces a load by what was last stored or loaded there, and drops a store of what is there already.

use crate::Context;
use t8_config::{Fault, Rule};
use t8_ir::{BlockId, Field, Graph, NodeId, Op};

#[derive(Clone, Copy, PartialEq)]
struct Place {
    field: Field,
    cell: NodeId,
    index: Option<NodeId>,
}

/// The contents of some places, oldest first.
type Known = Vec<(Place, NodeId)>;
const MAX_KNOWN: usize = 48;

impl Place {
    fn of(graph: &Graph, node: NodeId, field: Field) -> Place {
        Place { field, cell: graph.input(node, 0), index: field.is_indexed().then(|| graph.input(node, 1)) }
    }

    fn may_overlap(self, other: Place, graph: &Graph) -> bool {
        let are_constants =
            |left, right| left != right && graph.op(left).is_constant() && graph.op(right).is_constant();
        // A cell is not anything that was computed before it was allocated.
        let is_newer =
            |cell, than| matches!(graph.op(cell), Op::Allocate(..)) && (cell > than || graph.op(than).is_constant());
        match (self.field, other.field) {
            (Field::Typed(_), Field::Typed(_)) => true,
            (left, right) => {
                left == right
                    && !self.index.zip(other.index).is_some_and(|(left, right)| are_constants(left, right))
                    && !(are_constants(self.cell, other.cell)
                        || is_newer(self.cell, other.cell)
                        || is_newer(other.cell, self.cell))
            }
        }
    }
}

pub fn run(context: &mut Context) {
    let mut at_end: Vec<Known> = vec![Known::new(); context.graph.order.len()];
    for position in 0..context.graph.order.len() {
        let block = context.graph.order[position];
        let mut known = on_entry(context, block, &mut at_end);
        for index in 0..context.graph[block].nodes.len() {
            let node = context.graph[block].nodes[index];
            visit(context, &mut known, node);
            if known.len() > MAX_KNOWN {
                known.drain(..MAX_KNOWN / 4);
            }
        }
        at_end[position] = known;
    }
}

fn on_entry(context: &Context, block: BlockId, at_end: &mut [Known]) -> Known {
    let graph = &*context.graph;
    let Some((&first, others)) = graph[block].predecessors.split_first() else { return Known::new() };
    let before = &mut at_end[graph[first].position as usize];
    let mut known = if graph[first].successors.len() == 1 { std::mem::take(before) } else { before.clone() };
    match graph.loop_span(block) {
        Some(span) => graph.order[span]
            .iter()
            .flat_map(|&inner| &graph[inner].nodes)
            .for_each(|&node| forget(context, &mut known, node)),
        None => {
            known.retain(|entry| others.iter().all(|&other| at_end[graph[other].position as usize].contains(entry)))
        }
    }
    known
}

/// The place that a node writes.
fn written(graph: &Graph, node: NodeId) -> Option<Place> {
    match graph.op(node) {
        Op::Store(field) => Some(Place::of(graph, node, field)),
        Op::Reserve => Some(Place::of(graph, node, Field::Elements)),
        _ => None,
    }
}

/// Forgets whatever a node may change.
fn forget(context: &Context, known: &mut Known, node: NodeId) {
    let graph = &*context.graph;
    if let Some(place) = written(graph, node) {
        let spares_others = matches!(place.field, Field::Property(..)) && context.planted(Fault::StoreAliasIgnored);
        let spares_indices = place.field == Field::Element && context.planted(Fault::ElementAliasIgnored);
        let is_spared = |other: Place| {
            (spares_others && other.cell != place.cell) || (spares_indices && other.index != place.index)
        };
        known.retain(|&(other, _)| !place.may_overlap(other, graph) || is_spared(other));
    } else if graph.op(node).calls_out() {
        known.retain(|(place, _)| place.field.is_immutable());
    } else if graph.op(node) == Op::Tick {
        known.retain(|(place, _)| place.field != Field::TypedData);
    }
}

fn visit(context: &mut Context, known: &mut Known, node: NodeId) {
    let contents = |known: &Known, place| known.iter().rev().find(|entry| entry.0 == place).map(|entry| entry.1);
    if let Op::Load(field, _) = context.graph.op(node) {
        let place = Place::of(context.graph, node, field);
        let rule = if field.is_indexed() { Rule::ForwardElement } else { Rule::ForwardField };
        return match contents(known, place).filter(|_| context.allow(rule, node)) {
            Some(value) => context.graph.replace(node, value),
            None => known.push((place, node)),
        };
    }
    // A typed array does not give back the value that was stored.
    let place = written(context.graph, node).filter(|place| !matches!(place.field, Field::Typed(_)));
    let stored = place.map(|place| match context.graph.op(node) {
        Op::Reserve => (place, node),
        _ => (place, context.graph.input(node, context.graph[node].inputs.len() - 1)),
    });
    if stored.is_some_and(|(place, value)| contents(known, place) == Some(value))
        && context.allow(Rule::RedundantStore, node)
    {
        return context.graph.remove(node);
    }
    forget(context, known, node);
    known.extend(stored);
}
