//! Escape analysis: an allocation that is only loaded from and stored to becomes one SSA variable for each word.
//!
//! Frame states go on referring to it, with its words, so that the deoptimiser can make it after all. An object that
//! is stored in another escapes until that one has been removed, so the pass goes round again.

use crate::{Context, constant_folding};
use rustc_hash::FxHashMap;
use t8_config::{Fault, Rule};
use t8_ir::{BlockId, Field, Graph, Inputs, NodeId, Op, Rep, VirtualObject};

/// For each removable allocation, its words: a field, its offset, and the variable that holds it.
type Objects = FxHashMap<NodeId, Vec<(Field, i32, usize)>>;
/// The value of each variable; `None` where its object has not been allocated.
type Variables = Vec<Option<NodeId>>;

pub fn run(context: &mut Context) {
    const MAX_ROUNDS: usize = 4;
    for _ in 0..MAX_ROUNDS {
        let (objects, variables) = find_objects(context);
        if objects.is_empty() {
            return;
        }
        remove_objects(context, &objects, variables);
        context.graph.settle();
        constant_folding::run(context);
    }
}

/// The field and offset of a load or store, if the offset is constant.
fn word_of(graph: &Graph, node: NodeId) -> Option<(Field, i32)> {
    match graph.op(node) {
        Op::Load(field @ Field::Element, _) | Op::Store(field @ Field::Element) => {
            let index = i32::from(u16::try_from(graph.as_int32(graph.input(node, 1))?).ok()?);
            Some((field, field.offset() + 8 * index))
        }
        Op::Load(field, _) | Op::Store(field) if !field.is_indexed() => Some((field, field.offset())),
        _ => None,
    }
}

fn find_objects(context: &mut Context) -> (Objects, usize) {
    const MAX_VARIABLES: usize = 512;
    let graph = &*context.graph;
    let allocations: Vec<_> = graph.placed_nodes().filter(|&node| matches!(graph.op(node), Op::Allocate(..))).collect();
    let mut objects: Objects = allocations.iter().map(|&node| (node, Vec::new())).collect();
    for node in graph.placed_nodes().take(if objects.is_empty() { 0 } else { usize::MAX }) {
        for (index, &input) in graph[node].inputs.iter().enumerate() {
            let (Op::Allocate(bytes, _), Some(words)) = (graph.op(input), objects.get_mut(&input)) else { continue };
            // Code after a guard that must fail may take the cell for something else.
            let fits = |&(field, offset): &(Field, i32)| {
                offset < bytes as i32 && words.iter().all(|word| word.1 != offset || word.0.rep() == field.rep())
            };
            match word_of(graph, node).filter(|word| index == 0 && fits(word)) {
                Some((_, offset)) if words.iter().any(|word| word.1 == offset) => {}
                Some((field, offset)) => words.push((field, offset, 0)),
                None => _ = objects.remove(&input),
            }
        }
    }
    let mut variables = 0;
    for node in allocations {
        let Some(words) = objects.get_mut(&node) else { continue };
        let is_list = words.iter().any(|word| word.0 == Field::Element);
        let rule = if is_list { Rule::ScalarList } else { Rule::ScalarReplacement };
        if variables + words.len() <= MAX_VARIABLES && context.allow(rule, node) {
            words.iter_mut().zip(variables..).for_each(|(word, variable)| word.2 = variable);
            variables += words.len();
        } else {
            objects.remove(&node);
        }
    }
    (objects, variables)
}

fn remove_objects(context: &mut Context, objects: &Objects, count: usize) {
    let mut is_merged = vec![true; count];
    if context.planted(Fault::EscapeLosesStore) {
        objects.values().flatten().for_each(|&(field, _, variable)| is_merged[variable] = field == Field::Element);
    }
    let keeps_first_item = context.planted(Fault::EscapeKeepsFirstItem);
    let graph = &mut *context.graph;
    let mut at_end: Vec<Variables> = Vec::with_capacity(graph.order.len());
    let mut loop_phis = Vec::new();
    for position in 0..graph.order.len() {
        let block = graph.order[position];
        let mut variables = match graph[block].predecessors.first() {
            Some(&first) => at_end[graph[first].position as usize].clone(),
            None => vec![None; count],
        };
        if graph.loop_span(block).is_some() {
            for (variable, value) in variables.iter_mut().enumerate() {
                *value = value.map(|first| add_phi(graph, block, &[first]));
                loop_phis.extend(value.map(|phi| (phi, variable, graph[block].predecessors[1])));
            }
        } else if graph[block].predecessors.len() > 1 {
            for (variable, value) in
                variables.iter_mut().enumerate().filter(|(at, value)| value.is_some() && is_merged[*at])
            {
                let sides =
                    graph[block].predecessors.iter().map(|&from| at_end[graph[from].position as usize][variable]);
                *value = sides.collect::<Option<Inputs>>().map(|inputs| {
                    if inputs.iter().all(|&input| input == inputs[0]) {
                        inputs[0]
                    } else {
                        add_phi(graph, block, &inputs)
                    }
                });
            }
        }
        let mut nodes = std::mem::take(&mut graph[block].nodes);
        nodes.retain(|&node| visit(graph, objects, &mut variables, node, keeps_first_item));
        graph[block].nodes = nodes;
        at_end.push(variables);
    }
    for (phi, variable, from) in loop_phis {
        let value = at_end[graph[from].position as usize][variable].unwrap_or(phi);
        graph[phi].inputs.push(value);
    }
}

fn add_phi(graph: &mut Graph, block: BlockId, inputs: &[NodeId]) -> NodeId {
    let phi = graph.add(Op::Phi(graph.rep(inputs[0])), inputs, None, graph[graph.control(block)].site);
    graph[block].phis.push(phi);
    phi
}

/// Says whether the node stays.
fn visit(
    graph: &mut Graph,
    objects: &Objects,
    variables: &mut Variables,
    node: NodeId,
    keeps_first_item: bool,
) -> bool {
    if let (Op::Allocate(bytes, _), Some(words)) = (graph.op(node), objects.get(&node)) {
        graph[node].op = Op::Virtual(bytes);
        for &(field, _, variable) in words {
            variables[variable] =
                Some(graph.constant(if field.rep() == Rep::Int32 { Op::Int32Constant(0) } else { Op::Word(0) }));
        }
        return false;
    }
    let accessed = graph[node].inputs.first().and_then(|cell| objects.get(cell)).zip(word_of(graph, node));
    let Some(&(.., variable)) = accessed.and_then(|(words, (_, offset))| words.iter().find(|word| word.1 == offset))
    else {
        describe_objects(graph, objects, variables, node);
        return true;
    };
    match graph.op(node) {
        Op::Store(Field::Element) if keeps_first_item && variables[variable] != Some(graph.constant(Op::Word(0))) => {}
        Op::Store(_) => variables[variable] = Some(graph.input(node, graph[node].inputs.len() - 1)),
        _ => graph.replace(node, variables[variable].expect("an allocation comes before its uses")),
    }
    false
}

/// Gives a node a frame state of its own that says what the removed objects in it hold at this point.
fn describe_objects(graph: &mut Graph, objects: &Objects, variables: &Variables, node: NodeId) {
    let Some(state) = graph[node].state else { return };
    let mentioned = graph.state_chain(Some(state)).flat_map(|state| state.nodes());
    let mut found: Vec<_> =
        mentioned.filter(|&value| matches!(graph.op(value), Op::Virtual(_)) && objects.contains_key(&value)).collect();
    if found.is_empty() {
        return;
    }
    found.sort_unstable();
    found.dedup();
    let mut state = graph[state].clone();
    state.objects.extend(found.into_iter().map(|node| {
        let fields =
            objects[&node].iter().filter_map(|&(field, offset, variable)| Some((field, offset, variables[variable]?)));
        VirtualObject { node, fields: fields.collect() }
    }));
    graph[node].state = Some(graph.add_state(state));
}
