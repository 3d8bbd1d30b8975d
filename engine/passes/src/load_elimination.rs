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

#[derive(Clone, Copy)]
struct Entry {
    place: Place,
    value: NodeId,
    /// A dependency keeps it true, whatever is called or stored.
    lasts: bool,
    /// It would have been forgotten otherwise.
    has_lasted: bool,
}

/// The contents of some places, oldest first.
type Known = Vec<Entry>;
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
        None => known.retain_mut(|entry| {
            others.iter().all(|&other| {
                let is_same = |there: &&Entry| (there.value, there.place) == (entry.value, entry.place);
                let Some(there) = at_end[graph[other].position as usize].iter().find(is_same) else { return false };
                (entry.lasts, entry.has_lasted) = (entry.lasts && there.lasts, entry.has_lasted || there.has_lasted);
                true
            })
        }),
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
        let is_spared = |other: Place| match place.field {
            Field::Property(..) => other.cell != place.cell && context.planted(Fault::StoreAliasIgnored),
            Field::Element => other.index != place.index && context.planted(Fault::ElementAliasIgnored),
            Field::Typed(_) => other.field != place.field && context.planted(Fault::ViewAliasIgnored),
            _ => false,
        };
        known.retain_mut(|entry| entry.survives(place.may_overlap(entry.place, graph) && !is_spared(entry.place)));
    } else if graph.op(node).calls_out() {
        known.retain_mut(|entry| {
            entry.lasts |= match entry.place.field {
                Field::Shape => context.planted(Fault::ShapeSurvivesCall),
                Field::Property(..) => context.planted(Fault::FieldSurvivesCall),
                _ => false,
            };
            entry.survives(!entry.place.field.is_immutable())
        });
    } else if matches!(graph.op(node), Op::Tick | Op::Poll) {
        known.retain(|entry| entry.place.field != Field::TypedData);
    }
}

impl Entry {
    fn new(graph: &Graph, place: Place, value: NodeId) -> Entry {
        let lasts = match place.field {
            Field::Property(_, name) => graph.constant_fields.contains(&name),
            Field::Shape => is_stable(graph, value),
            _ => false,
        };
        Entry { place, value, lasts, has_lasted: false }
    }

    fn survives(&mut self, is_threatened: bool) -> bool {
        self.has_lasted |= is_threatened;
        self.lasts || !is_threatened
    }

    fn rule(&self) -> Rule {
        match self.place.field {
            Field::Shape if self.has_lasted => Rule::ForwardStableShape,
            _ if self.has_lasted => Rule::ForwardConstantField,
            Field::Element => Rule::ForwardElement,
            Field::Typed(_) => Rule::ForwardTyped,
            _ => Rule::ForwardField,
        }
    }
}

fn is_stable(graph: &Graph, shape: NodeId) -> bool {
    graph.as_bits(shape).is_some_and(|shape| graph.stable_shapes.contains(&shape))
}

/// Past a guard that a shape is one of some stable ones, its object keeps it.
fn pass_guard(graph: &Graph, known: &mut Known, condition: NodeId) {
    if graph.op(condition) == Op::IsOneOf && graph[condition].inputs[1..].iter().all(|&shape| is_stable(graph, shape)) {
        let shape = graph.input(condition, 0);
        known.iter_mut().filter(|entry| entry.value == shape).for_each(|entry| entry.lasts = true);
    }
}

fn visit(context: &mut Context, known: &mut Known, node: NodeId) {
    let find = |known: &Known, place| known.iter().rev().find(|entry| entry.place == place).copied();
    match context.graph.op(node) {
        Op::Check(_) => return pass_guard(context.graph, known, context.graph.input(node, 0)),
        Op::Load(field, _) => {
            let place = Place::of(context.graph, node, field);
            return match find(known, place).filter(|entry| context.allow(entry.rule(), node)) {
                Some(entry) => context.graph.replace(node, entry.value),
                None => known.push(Entry::new(context.graph, place, node)),
            };
        }
        _ => {}
    }
    // A typed array does not give back the value that was stored.
    let place = written(context.graph, node).filter(|place| !matches!(place.field, Field::Typed(_)));
    let stored = place.map(|place| match context.graph.op(node) {
        Op::Reserve => Entry::new(context.graph, place, node),
        _ => Entry::new(context.graph, place, context.graph.input(node, context.graph[node].inputs.len() - 1)),
    });
    let is_there = |new: Entry| find(known, new.place).is_some_and(|old| old.value == new.value && !old.has_lasted);
    if stored.is_some_and(is_there) && context.allow(Rule::RedundantStore, node) {
        return context.graph.remove(node);
    }
    forget(context, known, node);
    known.extend(stored);
}
