//! When functions change tier.

use crate::{config, observed, run, with_engine};
use t8::{Config, DeoptReason, DeoptStress, Ending, Happening, Mode, RewriteLimit, Rule, Tier};

const HOT_LOOP: &str = "let sum = 0; for (let i = 0; i < 3e6; i++) sum = (sum + i) | 0; print(sum);";

#[test]
fn a_hot_loop_climbs_through_every_tier() {
    with_engine(|engine| {
        let tiers = run(engine, HOT_LOOP, &config(Mode::Tiered)).tiers;
        for tier in [Tier::Sparkplug, Tier::Maglev, Tier::Turbofan] {
            assert!(tiers[tier as usize].ran && tiers[tier as usize].osr_entries > 0, "{tier:?}");
        }
    });
}

#[test]
fn code_from_the_background_thread_is_installed() {
    let text = "function f(n) { return n + 1; } while (!%ActiveTierIsTurbofan(f)) [1, 2, 3].map(f); print(f(1));";
    let report = with_engine(|engine| run(engine, text, &Config { natives: true, ..Config::new(Mode::Tiered) }));
    assert_eq!((report.output.as_str(), report.tier(Tier::Turbofan).ran), ("2\n", true));
}

#[test]
fn a_guess_that_keeps_failing_is_given_up() {
    let text = "function f(o, k) { return o[k] + o.a; }
        for (let i = 0; i < 50000; i++) f({ ['p' + (i >> 9)]: 1, a: i % 3 ? i : 'x' }, i & 1 ? 'a' : i);";
    let counts = with_engine(|engine| run(engine, text, &config(Mode::Maglev)).tier(Tier::Maglev));
    assert!(counts.ran && counts.deopts < 20, "{counts:?}");
}

#[test]
fn a_seeded_schedule_replays_from_its_points() {
    with_engine(|engine| {
        let text = "function f(a) { return a.length * 2; } for (let i = 0; i < 500; i++) f([i]);";
        let seeded = run(engine, text, &Config { seed: 7, ..config(Mode::MaglevDeopt) });
        let replay = Config { deopt_stress: DeoptStress::At(seeded.stress_points.clone()), ..config(Mode::Maglev) };
        let replayed = run(engine, text, &replay);
        assert!(seeded.stress_points.len() > 5);
        assert_eq!((&replayed.stress_points, observed(&replayed)), (&seeded.stress_points, observed(&seeded)));
    });
}

#[test]
fn natives_steer_the_tiers() {
    let text = "function f(n) { if (n < 0) %DeoptimizeNow(); return n + 1; }
        const status = () => print(%GetOptimizationStatus(f));
        %PrepareFunctionForOptimization(f); f(1); status();
        %CompileBaseline(f); status();
        %OptimizeMaglevOnNextCall(f); f(1); status();
        %OptimizeFunctionOnNextCall(f); f(1); status();
        f(-1); status();
        %OptimizeFunctionOnNextCall(f); %DeoptimizeFunction(f); status();
        %NeverOptimizeFunction(f); %OptimizeFunctionOnNextCall(f); status();
        (function () { for (let i = 0; i < 3; i++) if (i == 1) %OptimizeOsr(); })();";
    let report = with_engine(|engine| run(engine, text, &config(Mode::Tiered)));
    assert_eq!(report.output, "129\n32769\n49\n81\n32769\n32769\n32769\n");
    assert_eq!(report.tier(Tier::Turbofan).osr_entries, 1);
}

#[test]
fn a_change_of_type_is_recorded_as_a_deopt_at_its_operator() {
    let text = "function f(a) { return a * 2; } for (let i = 0; i < 6; i++) f(i); f(0.5);";
    let mut config = config(Mode::Maglev);
    config.trace.record = true;
    let deopt = with_engine(|engine| run(engine, text, &config)).events.pop().unwrap();
    assert_eq!(deopt.what, Happening::Deoptimised(DeoptReason::NotASmi));
    assert!(text[deopt.position as usize..].starts_with("* 2"), "{deopt:?}");
}

#[test]
fn a_limited_rule_shows_its_last_rewrite() {
    let text = "function f(a) {\n  const x = a + 1;\n  return x - 2;\n}\nfor (let i = 0; i < 6; i++) f(i);";
    let limit = Some(RewriteLimit { rule: Rule::Int32Arithmetic, count: 2 });
    let record = with_engine(|engine| run(engine, text, &Config { rewrite_limit: limit, ..config(Mode::Maglev) }))
        .last_rewrite
        .unwrap();
    assert_eq!((record.function.as_str(), record.line), ("f", 3));
    assert!(record.before.contains("Float64Sub") && record.after.contains("Int32Sub"), "{record:?}");
}

#[test]
fn a_function_past_the_size_limit_is_counted_and_still_runs() {
    let text =
        format!("function f(n) {{ {} return n; }} for (let i = 0; i < 8; i++) f(i);", "n = n + 1;".repeat(10_000));
    let report = with_engine(|engine| run(engine, &text, &config(Mode::Turbofan)));
    assert_eq!((report.tier(Tier::Turbofan).too_large, &report.ending), (1, &Ending::Completed));
}

#[test]
fn endless_recursion_in_a_large_function_is_a_range_error() {
    let body = "o.a = o.b + 1;".repeat(1500);
    let text = format!(
        "function f(o) {{ if (o.b < 0) {{ {body} }} f(o); }} try {{ f({{ b: 0 }}); }} catch (e) {{ print(e.name); }}"
    );
    with_engine(|engine| {
        for mode in [Mode::MaglevEager, Mode::TurbofanEager] {
            assert_eq!(run(engine, &text, &config(mode)).output, "RangeError\n");
        }
    });
}

#[test]
fn a_loop_without_a_limit_still_collects_what_it_allocates() {
    let text = "var last; function make(i) { last = [i, i]; } function idle(n) { let sum = 0; while (n--) sum ^= n; return sum; }
        for (let i = 0; i < 3e6; i++) { make(i); idle(2); } print(last);";
    let mut config = Config::new(Mode::Turbofan);
    config.limits.heap_bytes = 32 << 20;
    with_engine(|engine| {
        let report = run(engine, text, &config);
        assert_eq!(report.output, "2999999,2999999\n");
        assert!(report.rewrites.iter().any(|&(rule, _)| rule == Rule::DeadPoll), "{:?}", report.rewrites);
        assert!(engine.vm().collections > 4);
    });
}
