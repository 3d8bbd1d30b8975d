//! Running one program and then another gives what the second gives alone.

use t8::{Config, Engine, Mode, Program};

const VANDAL: &str = "let taken = 1; var left = Symbol.for('key'); Array.prototype[1] = Object.prototype.x = 'inherited';
    Math.max = JSON = null; /(stale)/.exec('stale'); Object.freeze(String.prototype); Math.random(); Date.now();
    Promise.resolve().then(() => print('late')); for (var junk, i = 0; i < 2e5; i++) junk = { junk: i % 9 && junk }; throw 1";

const WITNESS: &str = "let taken = 2; String.prototype.y = 3;
    for (var i = 0, sum = 0; i < 100; i++) sum = Math.max(sum, [i, , i][1] ?? i);
    print(typeof left, ({}).x, sum, JSON.stringify([RegExp.$1]), ''.y, Math.random(), Date.now())";

#[test]
fn a_run_leaves_nothing_for_the_next() {
    for &mode in Mode::ALL {
        let config = Config { deterministic: true, ..Config::new(mode) };
        let after = t8::with_engine_stack(|| {
            let mut engine = Engine::new();
            [VANDAL, WITNESS].map(|text| engine.run(&Program::parse("test.js", text, &config).unwrap(), &config))
        });
        assert!(after[1].output.starts_with("undefined undefined 99 [\"\"] 3 "), "{}", after[1].output);
        assert_eq!(after[1], crate::run(WITNESS, &config), "{mode}");
    }
}
