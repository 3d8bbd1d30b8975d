//! `--trace-turbo`: the JSON that V8's Turbolizer opens, with a graph for each pass.

use crate::compile::function_at;
use crate::inspect::{name, position};
use serde_json::{Value as Json, json};
use std::collections::BTreeSet;
use t8_config::{Pass, Stage};
use t8_ir::{Graph, InlinedFrame, NodeId, Site};
use t8_runtime::{Gc, Shared, Vm};

/// Turbolizer draws a sea of nodes, so the order of a block is shown as a chain of effect edges.
pub fn phase(pass: Pass, graph: &Graph) -> Json {
    let edge = |from: NodeId, to: NodeId, index: usize, kind| json!({ "source": from.0, "target": to.0, "index": index, "type": kind });
    let (mut shown, mut edges) = (BTreeSet::new(), Vec::new());
    for &block in &graph.order {
        let mut before: Vec<_> =
            graph[block].predecessors.iter().map(|&from| (graph.control(from), "control")).collect();
        for &node in graph[block].phis.iter().chain(&graph[block].nodes) {
            shown.extend(graph[node].inputs.iter().copied().chain([node]));
            let values = graph[node].inputs.iter().map(|&input| (input, "value"));
            let is_ordered = graph.op(node).is_required() || !graph.op(node).is_repeatable();
            let order = if is_ordered { std::mem::replace(&mut before, vec![(node, "effect")]) } else { Vec::new() };
            edges.extend(values.chain(order).enumerate().map(|(index, (from, kind))| edge(from, node, index, kind)));
        }
    }
    let describe = |node: NodeId| {
        let (op, site) = (graph.op(node), graph[node].site);
        let label = op.to_string();
        let opcode = if op.is_constant() { "Constant" } else { label.split(['(', '[']).next().unwrap_or_default() };
        let offset = position(function_at(&graph.frames, site), Some(site.pc()));
        json!({
            "id": node.0, "label": label, "title": graph.describe(node), "live": true, "properties": "", "opcode": opcode,
            "control": op.is_control(), "opinfo": format!("{} v in, {:?} out", graph[node].inputs.len(), op.rep()),
            "sourcePosition": { "scriptOffset": offset, "inliningId": site.frame() as i64 - 1 },
        })
    };
    let nodes: Vec<_> = shown.into_iter().map(describe).collect();
    json!({ "name": pass.name(), "type": "graph", "data": { "nodes": nodes, "edges": edges } })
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
            let offset = position(function_at(frames, caller), Some(caller.pc()));
            let at = json!({ "scriptOffset": offset, "inliningId": caller.frame() as i64 - 1 });
            inlinings.insert(id.to_string(), json!({ "inliningId": id, "sourceId": id, "inliningPosition": at }));
        }
    }
    let code = code.map(
        |code| json!({ "name": "disassembly", "type": "disassembly", "data": code.text(), "blockIdToOffset": {} }),
    );
    let phases: Vec<_> = graphs.iter().chain(&code).collect();
    let json =
        json!({ "function": source(-1, function), "phases": phases, "sources": sources, "inlinings": inlinings });
    let number: u64 = vm.statistics.tiers.iter().map(|tier| tier.compilations).sum();
    let safe_name: String =
        function.name().chars().filter(|letter| letter.is_alphanumeric() || *letter == '_').take(100).collect();
    let path = format!("turbo-{}-{number}.json", if safe_name.is_empty() { "none" } else { &safe_name });
    if let Err(error) = std::fs::write(&path, json.to_string()) {
        eprintln!("cannot write {path}: {error}");
    }
}
