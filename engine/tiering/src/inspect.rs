//! Showing what the compilers do: the print and trace flags, recorded events, and the effect of a single rewrite.
//!
//! A compilation is run a second time for this, so the real one never pays for it.

use crate::compile::{self, function_at};
use crate::pipeline::Product;
use crate::turbolizer;
use t8_config::{DeoptReason, Event, Happening, Pass, RewriteRecord, Rewrites, Stage, Tier, Trace};
use t8_graph_builder::Request;
use t8_ir::{InlinedFrame, Site};
use t8_runtime::{Code, Gc, Shared, Vm};

pub fn is_wanted(vm: &Vm) -> bool {
    let Trace { graph, code, opt, turbo, record, .. } = vm.config.trace;
    graph || code || opt || turbo || record || vm.config.rewrite_limit.is_some()
}

pub fn name(function: Gc<Shared>) -> String {
    Some(function.name()).filter(|name| !name.is_empty()).unwrap_or_else(|| "<anonymous>".to_owned())
}

pub fn position(function: Gc<Shared>, pc: Option<u32>) -> u32 {
    pc.and_then(|pc| function.bytecode().position_of(pc)).unwrap_or(function.info.template.span.start)
}

fn print(vm: &Vm, text: &str) {
    // A full output has ended the run, which stops at its next tick.
    _ = vm.write_output(text);
}

/// Machine code, with each bytecode above the instructions that come from it.
fn code_lines(bytes: &[u8], starts: impl Iterator<Item = (u32, Gc<Shared>, u32)>) -> Vec<(Option<u32>, String)> {
    let (mut starts, mut lines, mut current) = (starts.peekable(), Vec::new(), None);
    for (offset, instruction) in t8_code::disassemble(bytes) {
        while let Some((_, function, pc)) = starts.next_if(|start| start.0 <= offset) {
            current = Some(position(function, Some(pc)));
            lines.push((current, format!("        -- {} @{pc}: {}", name(function), function.bytecode().describe(pc))));
        }
        lines.push((current, format!("{offset:>#6x}  {instruction}")));
    }
    lines
}

pub fn baseline(vm: &mut Vm, function: Gc<Shared>, gate: &Rewrites) {
    let stages = |_: &mut Vm, before: &Rewrites| {
        let mut rewrites = before.clone();
        let code = t8_sparkplug::compile(function, &mut rewrites);
        let starts = code
            .offsets
            .iter()
            .zip(0..function.bytecode().instructions.len() as u32)
            .map(|(&offset, pc)| (offset, function, pc));
        let lines = code_lines(code.machine_code.bytes(), starts);
        (vec![Stage { name: "code".to_owned(), rewrites: rewrites.counts_since(before), lines }], Vec::new())
    };
    report(vm, function, Tier::Sparkplug, None, gate, stages);
}

pub fn optimised(vm: &mut Vm, request: Request, code: Gc<Code>, gate: &Rewrites) {
    let stages = |vm: &mut Vm, gate: &Rewrites| {
        let (job, mut rewrites) = compile::rerun(vm, request, code, gate.clone());
        let (frames, mut stages, mut before) = (job.graph.frames.clone(), Vec::new(), gate.clone());
        let mut phases = (vm.config.trace.turbo && request.tier > Tier::Maglev).then(Vec::new);
        let locate = |site: Site| position(function_at(&frames, site), Some(site.pc()));
        _ = job.run(&mut rewrites, &mut |product, rewrites| {
            let (name, lines) = match product {
                Product::Graph(pass, graph) => {
                    phases.iter_mut().for_each(|phases| phases.push(turbolizer::phase(pass, graph)));
                    (pass.name(), graph.lines().into_iter().map(|(site, line)| (site.map(locate), line)).collect())
                }
                Product::Program(program) => {
                    let lines = program.instructions.iter().zip(&program.sites);
                    (
                        Pass::Lowering.name(),
                        lines.map(|(instruction, &site)| (Some(locate(site)), program.describe(instruction))).collect(),
                    )
                }
                Product::Code(emitted) => {
                    let starts =
                        emitted.sites.iter().map(|&(offset, site)| (offset, function_at(&frames, site), site.pc()));
                    ("code", code_lines(&emitted.bytes, starts))
                }
            };
            stages.push(Stage { name: name.to_owned(), rewrites: rewrites.counts_since(&before), lines });
            before = rewrites.clone();
        });
        phases.inspect(|phases| turbolizer::write(vm, request.function, &frames, phases, stages.last()));
        (stages, frames)
    };
    report(vm, request.function, request.tier, request.osr_pc, gate, stages);
}

/// `stages` compiles the function under a gate, and gives its stages and frames.
fn report(
    vm: &mut Vm,
    function: Gc<Shared>,
    tier: Tier,
    osr_pc: Option<u32>,
    gate: &Rewrites,
    stages: impl Fn(&mut Vm, &Rewrites) -> (Vec<Stage>, Vec<InlinedFrame>),
) {
    let (trace, reached) = (vm.config.trace, vm.rewrites.take_limit_reached());
    let keeps_stages = trace.record && vm.statistics.events.len() < Event::MAX_KEPT / 10;
    let is_shown = trace.graph || trace.code || trace.turbo || keeps_stages || reached.is_some();
    let (after, frames) = if is_shown { stages(vm, gate) } else { Default::default() };
    let target = format!("<JSFunction {}> (target {})", name(function), tier.name().to_uppercase());
    if trace.opt {
        print(vm, &format!("[completed compiling {target}{}]\n", if osr_pc.is_some() { " OSR" } else { "" }));
    }
    let is_printed = |stage: &&Stage| {
        if stage.name == "code" { trace.code } else { trace.graph && stage.name != Pass::Lowering.name() }
    };
    for stage in after.iter().filter(is_printed) {
        let heading = if stage.name == "code" { "Code".to_owned() } else { format!("After {}", stage.name) };
        print(vm, &format!("--- {heading}: {target} ---\n{}\n", stage.text()));
    }
    if let Some(((rule, site), fewer)) = reached.zip(gate.with_one_fewer()) {
        let (without, _) = stages(vm, &fewer);
        let texts = without.iter().zip(&after).map(|(before, after)| (before.text(), after.text()));
        let (before, after) = texts.into_iter().find(|(before, after)| before != after).unwrap_or_default();
        let (function, pc) =
            if frames.is_empty() { (function, site) } else { (function_at(&frames, Site(site)), Site(site).pc()) };
        let (line, _) = function.info.template.source.line_and_column(position(function, Some(pc)));
        vm.statistics.last_rewrite = Some(RewriteRecord { rule, tier, function: name(function), line, before, after });
    }
    let stages = if keeps_stages { after } else { Vec::new() };
    record(vm, function, osr_pc, tier, Happening::Compiled { osr: osr_pc.is_some(), stages });
}

fn record(vm: &mut Vm, function: Gc<Shared>, pc: Option<u32>, tier: Tier, what: Happening) {
    if vm.config.trace.record && vm.statistics.events.len() < Event::MAX_KEPT {
        let event =
            Event { fuel: vm.fuel_used(), function: name(function), position: position(function, pc), tier, what };
        vm.statistics.events.push(event);
    }
}

/// `function` is the one whose guard failed, which may have been inlined.
pub fn deopt(vm: &mut Vm, code: Gc<Code>, function: Gc<Shared>, pc: u32, reason: DeoptReason) {
    if vm.config.trace.deopt {
        let (source, at) = (&function.info.template.source, position(function, Some(pc)));
        let (place, kind) = (source.locate(at), if reason == DeoptReason::Invalidated { "lazy" } else { "eager" });
        let line: String = String::from_utf8_lossy(&source.text[place.line_range]).trim().chars().take(160).collect();
        let (name, tier, reason) = (name(code.function), code.tier.name().to_uppercase(), reason.text());
        let heading =
            format!("[bailout (kind: deopt-{kind}, reason: {reason}): begin. deoptimizing <JSFunction {name}>");
        let place = format!("{}:{}:{}", source.name, place.line, place.column);
        print(
            vm,
            &format!(
                "{heading}, <Code {tier}>, bytecode offset {pc}]\n            ;;; deoptimize at <{place}>, {reason}: {line}\n"
            ),
        );
    }
    record(vm, function, Some(pc), code.tier, Happening::Deoptimised(reason));
}
