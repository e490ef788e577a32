//! Sends spans to a collector over OTLP/HTTP, from a thread of their own. When its queue is full they are dropped.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use anyhow::{Context, Error, Result, bail};
use opentelemetry::{Key, KeyValue};
use opentelemetry_otlp::{Protocol, WithExportConfig};
use opentelemetry_sdk::Resource;
use opentelemetry_sdk::error::OTelSdkResult;
use opentelemetry_sdk::trace::{Sampler, SdkTracerProvider, SpanData, SpanExporter};
use url::Url;

use crate::settings::{Endpoint, Ratio};
use crate::{Settings, metrics};

/// The longest that a collector which does not answer can hold up the exit.
const FLUSH_TIME: Duration = Duration::from_secs(3);

/// Where traces go, if anywhere. Witmoot's own setting comes before OpenTelemetry's variables.
pub fn collector(settings: &Settings) -> Result<Option<Url>> {
    let is = |name: &str, value: &str| variable(name).is_some_and(|set| set.trim().eq_ignore_ascii_case(value));
    if is("OTEL_SDK_DISABLED", "true") {
        return Ok(None);
    } else if let Some(Endpoint(url)) = &settings.otlp_endpoint {
        return Ok(Some(url.clone()));
    } else if is("OTEL_TRACES_EXPORTER", "none") {
        return Ok(None);
    }
    let (exact, base) = ("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT", "OTEL_EXPORTER_OTLP_ENDPOINT");
    let Endpoint(url) = match (variable(exact), variable(base)) {
        (Some(address), _) => Endpoint::exactly(&address).map_err(Error::msg).context(exact)?,
        (None, Some(address)) => Endpoint::try_from(address).map_err(Error::msg).context(base)?,
        (None, None) => return Ok(None),
    };
    let protocol = variable("OTEL_EXPORTER_OTLP_TRACES_PROTOCOL").or_else(|| variable("OTEL_EXPORTER_OTLP_PROTOCOL"));
    if protocol.is_some_and(|protocol| protocol.trim().eq_ignore_ascii_case("grpc")) {
        bail!(
            "the OTEL_ variables ask for gRPC, and Witmoot speaks only OTLP/HTTP; set WITMOOT_TELEMETRY_OTLP_ENDPOINT \
             to the collector's HTTP port, which is usually 4318"
        );
    }
    Ok(Some(url))
}

pub(crate) fn provider(settings: &Settings) -> Result<Option<SdkTracerProvider>> {
    let Some(url) = collector(settings)? else { return Ok(None) };
    // The exporter builds its own client, which takes the process's provider. An error means that there is one.
    #[expect(deprecated, reason = "it lacks post-quantum key exchange, but it is the provider that wasi:http uses")]
    let cryptography = rustls::crypto::ring::default_provider();
    cryptography.install_default().ok();
    let otlp = opentelemetry_otlp::SpanExporter::builder().with_http().with_protocol(Protocol::HttpBinary);
    let otlp = otlp.with_endpoint(url.as_str()).build()?;
    let exporter = Exporter { otlp, origin: url.origin().ascii_serialization(), is_failing: AtomicBool::new(false) };
    let mut provider = SdkTracerProvider::builder().with_resource(resource(settings)).with_batch_exporter(exporter);
    if let Some(Ratio(ratio)) = settings.sample_ratio {
        provider = provider.with_sampler(Sampler::ParentBased(Box::new(Sampler::TraceIdRatioBased(ratio))));
    }
    Ok(Some(provider.build()))
}

pub(crate) fn finish(provider: &SdkTracerProvider) {
    if let Err(error) = provider.shutdown_with_timeout(FLUSH_TIME) {
        tracing::debug!("the last spans were not sent: {error}");
    }
}

fn resource(settings: &Settings) -> Resource {
    let detected = Resource::builder().build().get(&Key::new("service.name")).map(|name| name.to_string());
    let name = settings.service_name.clone().or(detected.filter(|name| !name.starts_with("unknown_service")));
    let version = KeyValue::new("service.version", env!("CARGO_PKG_VERSION"));
    Resource::builder().with_service_name(name.unwrap_or_else(|| "witmoot".into())).with_attribute(version).build()
}

fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}

/// Counts what is sent, and warns once for each outage.
#[derive(Debug)]
struct Exporter {
    otlp: opentelemetry_otlp::SpanExporter,
    origin: String,
    is_failing: AtomicBool,
}

impl SpanExporter for Exporter {
    async fn export(&self, batch: Vec<SpanData>) -> OTelSdkResult {
        let spans = batch.len() as u64;
        let outcome = self.otlp.export(batch).await;
        if let Some(metrics) = metrics::get() {
            metrics.spans_exported(spans, outcome.is_ok());
        }
        match (&outcome, self.is_failing.swap(outcome.is_err(), Relaxed)) {
            (Err(error), false) => tracing::warn!("spans are dropped until {} takes them: {error}", self.origin),
            (Ok(()), true) => tracing::info!("{} takes spans again", self.origin),
            _ => {}
        }
        outcome
    }

    fn shutdown_with_timeout(&self, timeout: Duration) -> OTelSdkResult {
        self.otlp.shutdown_with_timeout(timeout)
    }

    fn set_resource(&mut self, resource: &Resource) {
        self.otlp.set_resource(resource);
    }
}
