//! Calls, errors and latency by operation.

use std::collections::HashMap;
use std::time::Duration;

use parking_lot::RwLock;
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::histogram::Histogram;
use prometheus_client::registry::Registry;

use super::{Histograms, add, add_histograms};

/// The names are the catalog's, but an upstream server chooses its tools' names, and can keep changing them.
const MAX_NAMED: usize = 1_000;
const THE_REST: &str = "other";

type Labels<const N: usize> = [(&'static str, String); N];

pub(super) struct Operations {
    calls: Family<Labels<1>, Counter>,
    errors: Family<Labels<2>, Counter>,
    times: Histograms<Labels<1>>,
    /// Each name's series, so that a call that succeeds allocates nothing.
    named: RwLock<HashMap<String, (Counter, Histogram)>>,
}

impl Operations {
    pub(super) fn new(registry: &mut Registry) -> Self {
        Self {
            calls: add(registry, "operation_calls", "Calls that have ended, nested ones included"),
            errors: add(registry, "operation_errors", "Calls that failed"),
            times: add_histograms(registry, "operation_duration_seconds", "From the gate until a call's result"),
            named: RwLock::default(),
        }
    }

    pub(super) fn record(&self, name: &str, time: Duration, error: Option<&'static str>) {
        let mut named = self.named.read();
        let name = if named.len() < MAX_NAMED || named.contains_key(name) { name } else { THE_REST };
        if !named.contains_key(name) {
            drop(named);
            let labels = [("operation", name.to_owned())];
            let series = (self.calls.get_or_create_owned(&labels), self.times.get_or_create_owned(&labels));
            self.named.write().insert(name.to_owned(), series);
            named = self.named.read();
        }
        let (calls, times) = &named[name];
        calls.inc();
        times.observe(time.as_secs_f64());
        if let Some(code) = error {
            self.errors.get_or_create(&[("operation", name.to_owned()), ("code", code.to_owned())]).inc();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_beyond_the_bound_share_one_series() {
        let mut registry = Registry::default();
        let operations = Operations::new(&mut registry);
        for number in (0..MAX_NAMED + 50).chain([0]) {
            operations.record(&format!("mcp.server.tool{number}"), Duration::ZERO, Some("failed"));
        }
        let calls = |name: &str| operations.calls.get_or_create(&[("operation", name.to_owned())]).get();
        assert_eq!((calls("mcp.server.tool0"), calls(THE_REST)), (2, 50));
        let mut text = String::new();
        prometheus_client::encoding::text::encode(&mut text, &registry).unwrap();
        let series = |ending: &str| text.matches(&format!("{ending}{{operation=")).count();
        assert_eq!(["calls_total", "errors_total", "_count"].map(series), [MAX_NAMED + 1; 3]);
    }
}
