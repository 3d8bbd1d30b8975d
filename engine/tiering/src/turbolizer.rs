//! `--trace-turbo`: the JSON that V8's Turbolizer opens, with a graph for each pass.

use crate::compile::function_at;
use crate::inspect::{name, position};
use serde_json::{Value as Json, json};
use std::collections::BTreeSet;
use t8_config::{Pass, Stage};
use t8_ir::{BlockId, Graph, InlinedFrame, NodeId, Op, Site};
use t8_runtime::{Gc, Shared, Vm};

fn node(id: u32, opcode: &str, label: &str, title: &str, is_control: bool) -> Json {
    json!({
        "id": id, "label": label, "title": title, "live": true, "properties": "", "opcode": opcode,
        "control": is_control, "opinfo": "",
    })
}

/// Turbolizer draws a sea of nodes, so a block is a control node that a chain of effect edges starts from. Its layout
/// ends only if each cycle goes through a `Loop`'s second input or a `Phi`, whose last input must be its block.
pub fn phase(pass: Pass, graph: &Graph) -> Json {
    const FIRST_BLOCK_ID: usize = 100_000;
    let id_of = |block: BlockId| graph.nodes.len().max(FIRST_BLOCK_ID) as u32 + block.0;
    let (mut nodes, mut shown, mut edges) = (Vec::new(), BTreeSet::new(), Vec::new());
    let mut connect = |to: u32, inputs: &mut dyn Iterator<Item = (u32, &str)>| {
        let edge = |(index, (from, kind))| json!({ "source": from, "target": to, "index": index, "type": kind });
        edges.extend(inputs.enumerate().map(edge));
    };
    for &block in &graph.order {
        let opcode = match graph[block].predecessors.len() {
            0 => "Start",
            _ if graph.loop_span(block).is_some() => "Loop",
            _ => "Merge",
        };
        nodes.push(node(id_of(block), opcode, &format!("{opcode} {block}"), &block.to_string(), true));
        connect(id_of(block), &mut graph[block].predecessors.iter().map(|&from| (graph.control(from).0, "control")));
        let mut previous = (id_of(block), "control");
        for &node in graph[block].phis.iter().chain(&graph[block].nodes) {
            shown.extend(graph[node].inputs.iter().copied().chain([node]));
            let order = match graph.op(node) {
                Op::Phi(_) => Some(previous),
                op => {
                    (!op.is_repeatable() || op.is_guard()).then(|| std::mem::replace(&mut previous, (node.0, "effect")))
                }
            };
            connect(node.0, &mut graph[node].inputs.iter().map(|input| (input.0, "value")).chain(order));
        }
    }
    nodes.extend(shown.into_iter().map(|id: NodeId| {
        let (op, site, label) = (graph.op(id), graph[id].site, graph.op(id).to_string());
        let opcode = if op.is_constant() { "Constant" } else { label.split(['(', '[']).next().unwrap_or_default() };
        let mut described = node(id.0, opcode, &label, &graph.describe(id), op.is_control());
        described["sourcePosition"] = source_position(&graph.frames, site);
        described
    }));
    json!({ "name": pass.name(), "type": "graph", "data": { "nodes": nodes, "edges": edges } })
}

fn source_position(frames: &[InlinedFrame], site: Site) -> Json {
    json!({ "scriptOffset": position(function_at(frames, site), Some(site.pc())), "inliningId": site.frame() as i64 - 1 })
}

fn source(id: i64, function: Gc<Shared>) -> Json {
    let template = &function.info.template;
    let (start, end) = (template.span.start, template.span.end);
    let text = String::from_utf8_lossy(&template.source.text[start as usize..end as usize]);
    json!({
        "sourceId": id, "functionName": name(function), "sourceName": template.source.name, "sourceText": text,
        "startPosition": start, "endPosition": end,
    })
}

/// Writes `turbo-NAME-N.json` in the working directory, as V8 does.
pub fn write(vm: &Vm, function: Gc<Shared>, frames: &[InlinedFrame], graphs: &[Json], code: Option<&Stage>) {
    let (mut sources, mut inlinings) = (serde_json::Map::new(), serde_json::Map::new());
    for (index, frame) in frames.iter().enumerate() {
        let id = index as i64 - 1;
        sources.insert(id.to_string(), source(id, function_at(frames, Site::new(index, 0))));
        if let Some(caller) = frame.caller {
            let at = source_position(frames, caller);
            inlinings.insert(id.to_string(), json!({ "inliningId": id, "sourceId": id, "inliningPosition": at }));
        }
    }
    let code = code.map(
        |code| json!({ "name": "disassembly", "type": "disassembly", "data": code.text(), "blockIdToOffset": {} }),
    );
    let phases: Vec<_> = graphs.iter().chain(&code).collect();
    let nodes = graphs.iter().filter_map(|phase| phase["data"]["nodes"].as_array()).flatten();
    let mut positions: serde_json::Map<_, _> =
        nodes.filter_map(|node| Some((node["id"].to_string(), node.get("sourcePosition")?.clone()))).collect();
    // Turbolizer tells the format of this map from its entry for node 0.
    positions.entry("0").or_insert_with(|| source_position(frames, Site::default()));
    let json = json!({
        "function": source(-1, function), "phases": phases, "nodePositions": positions, "sources": sources,
        "inlinings": inlinings,
    });
    let number: u64 = vm.statistics.tiers.iter().map(|tier| tier.compilations).sum();
    let safe_name: String =
        function.name().chars().filter(|letter| letter.is_alphanumeric() || *letter == '_').take(100).collect();
    let path = format!("turbo-{}-{number}.json", if safe_name.is_empty() { "none" } else { &safe_name });
    if let Err(error) = std::fs::write(&path, json.to_string()) {
        eprintln!("cannot write {path}: {error}");
    }
}
