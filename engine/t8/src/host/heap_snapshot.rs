//! The `.heapsnapshot` format that Chrome's DevTools opens.

use serde_json::json;
use t8_runtime::{HeapEdge, HeapNodeKind, Vm};

const NODE_FIELDS: [&str; 6] = ["type", "name", "id", "self_size", "edge_count", "detachedness"];
const NODE_TYPES: [&str; 15] = [
    "hidden",
    "array",
    "string",
    "object",
    "code",
    "closure",
    "regexp",
    "number",
    "native",
    "synthetic",
    "concatenated string",
    "sliced string",
    "symbol",
    "bigint",
    "object shape",
];
const EDGE_TYPES: [&str; 7] = ["context", "element", "property", "internal", "hidden", "shortcut", "weak"];

fn code(types: &[&str], name: &str) -> usize {
    types.iter().position(|&known| known == name).expect("the type is in its table")
}

fn node_type(kind: HeapNodeKind) -> &'static str {
    match kind {
        HeapNodeKind::Roots => "synthetic",
        HeapNodeKind::Object | HeapNodeKind::Context => "object",
        HeapNodeKind::Closure => "closure",
        HeapNodeKind::String => "string",
        HeapNodeKind::Symbol => "symbol",
        HeapNodeKind::BigInt => "bigint",
        HeapNodeKind::Internal => "hidden",
    }
}

/// What the VM keeps alive, as the JSON text of a heap snapshot.
pub fn heap_snapshot(vm: &Vm) -> String {
    let graph = vm.heap_graph();
    let mut strings = indexmap::IndexSet::new();
    let (mut nodes, mut edges) = (Vec::new(), Vec::new());
    for (index, node) in graph.iter().enumerate() {
        let name = strings.insert_full(node.name.as_str()).0;
        nodes.extend([code(&NODE_TYPES, node_type(node.kind)), name, 2 * index + 1, node.bytes, node.edges.len(), 0]);
        for (position, (edge, target)) in node.edges.iter().enumerate() {
            let (kind, label) = match edge {
                HeapEdge::Property(name) => ("property", strings.insert_full(name).0),
                HeapEdge::Variable(name) => ("context", strings.insert_full(name).0),
                HeapEdge::Internal(name) => ("internal", strings.insert_full(name).0),
                HeapEdge::Element(index) => ("element", *index as usize),
                HeapEdge::Hidden => ("hidden", position),
            };
            edges.extend([code(&EDGE_TYPES, kind), label, target * NODE_FIELDS.len()]);
        }
    }
    let header = json!({
        "meta": {
            "node_fields": NODE_FIELDS,
            "node_types": [NODE_TYPES, "string", "number", "number", "number", "number"],
            "edge_fields": ["type", "name_or_index", "to_node"],
            "edge_types": [EDGE_TYPES, "string_or_number", "node"],
        },
        "node_count": graph.len(),
        "edge_count": edges.len() / 3,
        "trace_function_count": 0,
    });
    // DevTools reads the file as a stream, and needs the keys in this order.
    let strings = json!(Vec::from_iter(strings));
    format!(r#"{{"snapshot":{header},"nodes":{nodes:?},"edges":{edges:?},"strings":{strings}}}"#)
}
