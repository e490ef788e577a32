//! Rejected promises that nothing handles. They are kept here, not in the prelude, because a promise
//! may be rejected when no stack is left to call JavaScript with.

use std::cell::RefCell;
use std::collections::HashMap;
use std::hash::{BuildHasherDefault, DefaultHasher};

use rquickjs::{Ctx, Function, Object, Persistent, Result, Value};

type Saved = Persistent<Value<'static>>;

#[derive(Default)]
struct Rejections {
    /// By promise: when it was rejected, and why.
    unhandled: HashMap<Saved, (u64, Saved), BuildHasherDefault<DefaultHasher>>,
    count: u64,
    /// Told of each reason that is not an `Error`, while the stack still shows where it came from.
    observer: Option<Persistent<Function<'static>>>,
}

thread_local! {
    static REJECTIONS: &'static RefCell<Rejections> = Box::leak(Box::default());
}

pub(super) fn add_to(native: &Object<'_>) -> Result<()> {
    native.set("takeRejections", Function::new(native.ctx().clone(), take))?;
    native.set("observeRejections", Function::new(native.ctx().clone(), observe))
}

pub(super) fn track<'js>(ctx: Ctx<'js>, promise: Value<'js>, reason: Value<'js>, handled: bool) {
    let promise = Persistent::save(&ctx, promise);
    let observer = REJECTIONS.with(|rejections| {
        let mut rejections = rejections.borrow_mut();
        if handled {
            rejections.unhandled.remove(&promise);
            return None;
        }
        rejections.count += 1;
        let entry = (rejections.count, Persistent::save(&ctx, reason.clone()));
        rejections.unhandled.insert(promise, entry);
        rejections.observer.clone().filter(|_| !reason.is_error())
    });
    if let Some(observer) = observer
        && observer.restore(&ctx).and_then(|observer| observer.call::<_, ()>((reason,))).is_err()
    {
        // Only the line number is lost.
        ctx.catch();
    }
}

fn observe(observer: Function<'_>) {
    let observer = Persistent::save(&observer.ctx().clone(), observer);
    REJECTIONS.with(|rejections| rejections.borrow_mut().observer = Some(observer));
}

fn take(ctx: Ctx<'_>) -> Result<Vec<Value<'_>>> {
    let unhandled = REJECTIONS.with(|rejections| std::mem::take(&mut rejections.borrow_mut().unhandled));
    let mut reasons: Vec<_> = unhandled.into_values().collect();
    reasons.sort_unstable_by_key(|(order, _)| *order);
    reasons.into_iter().map(|(_, reason)| reason.restore(&ctx)).collect()
}
