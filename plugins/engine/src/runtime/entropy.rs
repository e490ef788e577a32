//! Randomness and the clock: all that must differ between runs of one snapshot.

use std::cell::{Cell, RefCell};
use std::time::Instant;

use rquickjs::{Ctx, Exception, Function, Object, Result, TypedArray};

thread_local! {
    static GENERATOR: RefCell<fastrand::Rng> = const { RefCell::new(fastrand::Rng::with_seed(0)) };
    static RUN_START: Cell<Option<Instant>> = const { Cell::new(None) };
}

pub(super) fn add_to(native: &Object<'_>) -> Result<()> {
    let ctx = native.ctx();
    let random = || GENERATOR.with_borrow_mut(fastrand::Rng::f64);
    let now = || RUN_START.get().map_or(0.0, |start| start.elapsed().as_secs_f64() * 1000.0);
    native.set("random", Function::new(ctx.clone(), random)?.with_name("random"))?;
    native.set("now", Function::new(ctx.clone(), now)?.with_name("now"))?;
    native.set("randomBytes", Function::new(ctx.clone(), random_bytes))
}

pub(super) fn renew(seed: (u64, u64)) {
    GENERATOR.with_borrow_mut(|generator| generator.seed(seed.0 ^ seed.1.rotate_left(32)));
    RUN_START.set(Some(Instant::now()));
}

fn random_bytes(ctx: Ctx<'_>, length: usize) -> Result<TypedArray<'_, u8>> {
    let mut bytes = vec![0; length];
    getrandom::fill(&mut bytes).map_err(|error| Exception::throw_internal(&ctx, &error.to_string()))?;
    TypedArray::new_copy(ctx, bytes)
}
