//! What `/metrics` serves. A label is a `&'static str` or a status, so no text from outside can make a series.
//! The one exception, an operation's name, is bounded in `operations`.

mod operations;
mod sessions;

use std::hash::Hash;
use std::sync::OnceLock;
use std::time::{Duration, SystemTime};

use prometheus_client::encoding::{EncodeLabelSet, prometheus_text};
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::Histogram;
use prometheus_client::registry::{Metric, Registry};

use self::operations::Operations;
use self::sessions::Sessions;

pub const CONTENT_TYPE: &str = "text/plain; version=0.0.4; charset=utf-8";

/// In seconds: from a read of the store to a run's time limit.
const BUCKETS: [f64; 15] =
    [0.000_025, 0.000_1, 0.000_25, 0.000_5, 0.001, 0.002_5, 0.005, 0.01, 0.025, 0.1, 0.25, 1.0, 2.5, 10.0, 30.0];

static METRICS: OnceLock<Metrics> = OnceLock::new();

type Labels<const N: usize> = [(&'static str, &'static str); N];
type Histograms<L> = Family<L, Histogram, fn() -> Histogram>;

pub struct Metrics {
    registry: Registry,
    operations: Operations,
    sessions: Sessions,
    runs: Family<Labels<2>, Counter>,
    run_times: Histograms<Labels<1>>,
    kills: Family<Labels<1>, Counter>,
    denials: Family<Labels<1>, Counter>,
    store_times: Histograms<Labels<1>>,
    requests: Family<Answered, Counter>,
    request_times: Histograms<Labels<1>>,
    spans: Family<Labels<1>, Counter>,
    store_failures: Counter,
    turned_away: Counter,
    queued: Gauge,
    event_streams: Gauge,
    readings: Readings,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, EncodeLabelSet)]
struct Answered {
    route: &'static str,
    status: u16,
}

/// Gauges that are set when they are asked for, and cost nothing in between.
struct Readings {
    runs: Gauge,
    max_runs: Gauge,
    instances: Gauge,
    max_instances: Gauge,
    sessions: Gauge,
    memory: Gauge,
    connections: Family<Labels<1>, Gauge>,
}

/// How much of the host is in use.
pub struct Pool {
    pub runs: usize,
    pub max_runs: usize,
    pub instances: usize,
    pub max_instances: usize,
    pub busy_connections: usize,
    pub idle_connections: usize,
}

/// Counts as one on a gauge until it is dropped.
pub struct Counted(&'static Gauge);

/// Starts counting. Only a process that can be scraped does.
pub fn enable() -> &'static Metrics {
    METRICS.get_or_init(Metrics::new)
}

#[inline]
pub fn get() -> Option<&'static Metrics> {
    METRICS.get()
}

impl Metrics {
    /// `error` is the kind of failure, if it failed.
    pub fn operation_ended(&self, name: &str, time: Duration, error: Option<&'static str>) {
        self.operations.record(name, time, error);
    }

    pub fn run_ended(&self, kind: &'static str, outcome: &'static str, time: Duration) {
        self.runs.get_or_create(&[("kind", kind), ("outcome", outcome)]).inc();
        self.run_times.get_or_create(&[("kind", kind)]).observe(time.as_secs_f64());
    }

    pub fn session_seen(&self, session: impl Hash) {
        self.sessions.note(session);
    }

    pub fn killed(&self, limit: &'static str) {
        self.kills.get_or_create(&[("limit", limit)]).inc();
    }

    pub fn denied(&self, by: &'static str) {
        self.denials.get_or_create(&[("by", by)]).inc();
    }

    pub fn store_used(&self, action: &'static str, time: Duration) {
        self.store_times.get_or_create(&[("action", action)]).observe(time.as_secs_f64());
    }

    pub fn store_failed(&self) {
        self.store_failures.inc();
    }

    pub fn request_answered(&self, route: &'static str, status: u16, time: Duration) {
        self.requests.get_or_create(&Answered { route, status }).inc();
        self.request_times.get_or_create(&[("route", route)]).observe(time.as_secs_f64());
    }

    pub fn turned_away(&self) {
        self.turned_away.inc();
    }

    pub fn queued(&'static self) -> Counted {
        Counted::on(&self.queued)
    }

    pub fn event_stream(&'static self) -> Counted {
        Counted::on(&self.event_streams)
    }

    /// Starts series at zero. Prometheus sees no increase in a series that first appears at one.
    pub fn expect(&self, limits: &[&'static str], deniers: &[&'static str]) {
        limits.iter().for_each(|&limit| drop(self.kills.get_or_create(&[("limit", limit)])));
        deniers.iter().for_each(|&by| drop(self.denials.get_or_create(&[("by", by)])));
    }

    pub(crate) fn spans_exported(&self, spans: u64, succeeded: bool) {
        self.spans.get_or_create(&[("outcome", if succeeded { "sent" } else { "failed" })]).inc_by(spans);
    }

    /// In Prometheus's text format.
    pub fn render(&self, pool: &Pool) -> String {
        let Readings { runs, max_runs, instances, max_instances, sessions, memory, connections } = &self.readings;
        for (gauge, value) in [
            (runs, pool.runs),
            (max_runs, pool.max_runs),
            (instances, pool.instances),
            (max_instances, pool.max_instances),
            (&connections.get_or_create_owned(&[("state", "busy")]), pool.busy_connections),
            (&connections.get_or_create_owned(&[("state", "idle")]), pool.idle_connections),
            (sessions, self.sessions.count()),
            (memory, resident_bytes().unwrap_or_default()),
        ] {
            gauge.set(value as i64);
        }
        let mut text = String::new();
        prometheus_text::encode(&mut text, &self.registry).expect("writing to a string cannot fail");
        text
    }

    fn new() -> Self {
        let mut registry = Registry::default();
        let started = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs() as i64;
        add::<Gauge>(&mut registry, "process_start_time_seconds", "When the server started").set(started);
        let memory = add(&mut registry, "process_resident_memory_bytes", "Resident memory, on Linux");

        let ours = registry.sub_registry_with_prefix("witmoot");
        let build: Family<Labels<1>, Gauge> = add(ours, "build_info", "The server's version");
        build.get_or_create(&[("version", env!("CARGO_PKG_VERSION"))]).set(1);
        let metrics = Self {
            operations: Operations::new(ours),
            sessions: Sessions::default(),
            runs: add(ours, "runs", "Scripts and direct calls that have ended"),
            run_times: add_histograms(ours, "run_duration_seconds", "From a run's arrival until its reply"),
            kills: add(ours, "sandbox_kills", "Instances that a limit stopped"),
            denials: add(ours, "sandbox_denials", "Calls, capabilities, paths and origins that were refused"),
            store_times: add_histograms(ours, "store_duration_seconds", "Time that runs spent in the store"),
            store_failures: add(ours, "store_failures", "Faults of the disk or the database"),
            requests: add(ours, "http_requests", "HTTP requests that were answered"),
            request_times: add_histograms(ours, "http_request_duration_seconds", "Until a response's headers"),
            spans: add(ours, "trace_spans", "Spans that were offered to the collector"),
            turned_away: add(ours, "pool_refusals", "Runs that found no room within the `queue` limit"),
            queued: add(ours, "pool_runs_queued", "Runs that are waiting for room"),
            event_streams: add(ours, "event_streams", "Clients that are following /events"),
            readings: Readings {
                runs: add(ours, "pool_runs", "Runs under way"),
                max_runs: add(ours, "pool_runs_max", "The `runs` limit"),
                instances: add(ours, "pool_instances", "WebAssembly instances that are in use or ready"),
                max_instances: add(ours, "pool_instances_max", "The size of the pool of instances"),
                sessions: add(ours, "active_sessions", "Callers' contexts that started a run in the last five minutes"),
                connections: add(ours, "database_connections", "Pooled connections to PostgreSQL"),
                memory,
            },
            registry,
        };
        [true, false].into_iter().for_each(|succeeded| metrics.spans_exported(0, succeeded));
        metrics
    }
}

impl Counted {
    fn on(gauge: &'static Gauge) -> Self {
        gauge.inc();
        Self(gauge)
    }
}

impl Drop for Counted {
    fn drop(&mut self) {
        self.0.dec();
    }
}

fn add<M: Metric + Clone + Default>(registry: &mut Registry, name: &str, help: &str) -> M {
    let metric = M::default();
    registry.register(name, help, metric.clone());
    metric
}

fn add_histograms<L: Clone + Hash + Eq>(registry: &mut Registry, name: &str, help: &str) -> Histograms<L>
where
    Histograms<L>: Metric,
{
    let histograms = Histograms::<L>::new_with_constructor(|| Histogram::new(BUCKETS));
    registry.register(name, help, histograms.clone());
    histograms
}

fn resident_bytes() -> Option<usize> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let kibibytes = status.lines().find_map(|line| line.strip_prefix("VmRSS:"))?.split_whitespace().next()?;
    Some(kibibytes.parse::<usize>().ok()? << 10)
}
