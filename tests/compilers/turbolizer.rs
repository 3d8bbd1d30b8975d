//! `--trace-turbo` writes what Turbolizer needs.

use serde_json::Value as Json;
use std::collections::HashSet;
use std::process::Command;

fn list(json: &Json) -> &[Json] {
    json.as_array().unwrap()
}

/// Turbolizer ranks a loop by its first input and a phi by its last, and never finishes if a cycle is left.
fn can_be_ranked(graph: &Json) -> bool {
    let mut ranked = HashSet::new();
    for _ in list(&graph["nodes"]) {
        for node in list(&graph["nodes"]) {
            let inputs: Vec<_> = list(&graph["edges"]).iter().filter(|edge| edge["target"] == node["id"]).collect();
            let counted = match node["opcode"].as_str().unwrap() {
                "Loop" => &inputs[..1],
                "Phi" => &inputs[inputs.len() - 1..],
                _ => &inputs,
            };
            if counted.iter().all(|edge| ranked.contains(&edge["source"])) {
                ranked.insert(&node["id"]);
            }
        }
    }
    ranked.len() == list(&graph["nodes"]).len()
}

#[test]
fn each_pass_has_a_graph_that_can_be_laid_out_and_linked_to_the_source() {
    let folder = tempfile::tempdir().unwrap();
    let text = "const g = (n) => n + 1; function f(n) { while (n < 3) n = g(n); } for (var i = 0; i < 5; i++) f(1);";
    let mut command = Command::new(env!("CARGO_BIN_EXE_t8"));
    assert!(
        command
            .args(["--mode", "turbofan", "--trace-turbo", "-e", text])
            .current_dir(&folder)
            .status()
            .unwrap()
            .success()
    );
    let mut files = std::fs::read_dir(&folder).unwrap().map(|entry| entry.unwrap());
    let file = files.find(|file| file.file_name().to_str().unwrap().starts_with("turbo-f-")).unwrap();
    let json: Json = serde_json::from_slice(&std::fs::read(file.path()).unwrap()).unwrap();
    let (code, graphs) = list(&json["phases"]).split_last().unwrap();
    assert_eq!((&code["type"], &json["sources"]["0"]["sourceText"]), (&"disassembly".into(), &"(n) => n + 1".into()));
    assert!(graphs.len() > 10 && graphs.iter().all(|phase| can_be_ranked(&phase["data"])));
    assert!(json["nodePositions"].as_object().unwrap().values().any(|position| position["inliningId"] == 0));
}
