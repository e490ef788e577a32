//! What must hold for any input, tried on the real binary with random ones.

mod framing;
mod hub;
mod ledger;
#[cfg(unix)]
mod paths;
mod values;

use proptest::strategy::Strategy;
use proptest::test_runner::{Config, RngSeed, TestRunner, contextualize_config};

/// Every run tries the same inputs, unless `PROPTEST_RNG_SEED` or `PROPTEST_CASES` asks for others or more.
#[track_caller]
fn for_any<S: Strategy>(cases: u32, inputs: S, check: impl Fn(S::Value)) {
    let config = Config {
        cases,
        rng_seed: RngSeed::Fixed(1),
        max_shrink_iters: 100,
        failure_persistence: None,
        ..Config::default()
    };
    let outcome = TestRunner::new(contextualize_config(config)).run(&inputs, |input| {
        check(input);
        Ok(())
    });
    if let Err(failure) = outcome {
        panic!("{failure}");
    }
}
