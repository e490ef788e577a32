//! Outgoing HTTP, to granted origins only. Redirects are the guest's to follow, so each passes here.

use std::sync::{Arc, OnceLock};

use http::{Request, Response};
use http_body_util::{BodyExt, Limited};
use wasmtime_wasi_http::{Error, RequestOptions, WasiBody, WasiHttpHooks};
use witmoot_catalog::Origin;

use super::policy::Use;
use crate::Failure;
use crate::dispatch::Call;
use crate::effect::Effect;
use crate::failure::code;
use crate::limits::Limit;
use crate::network::{self, Connection, Unreachable, Zone};
use crate::observe::Denier;
use crate::plugin::Plugin;

type Sending = Box<dyn Future<Output = Result<(Response<WasiBody>, Connection), Error>> + Send>;

impl WasiHttpHooks for Call {
    fn send_request(&mut self, request: Request<WasiBody>, options: Option<RequestOptions>, _: Connection) -> Sending {
        let (origin, effect) = match self.announce(&request) {
            Ok(announced) => announced,
            Err(failure) => {
                self.run.note_if_denied(Denier::Network, &self.target.operation().name, &failure);
                self.refusal = Some(failure.message);
                return Box::new(std::future::ready(Err(Error::HttpRequestDenied)));
            }
        };
        let (run, plugin) = (self.run.clone(), self.target.plugin.clone());
        let refusal: Arc<OnceLock<String>> = self.network_refusal.get_or_insert_default().clone();
        Box::new(async move {
            let sent = match network::addresses(&origin, plugin.grants.private_network, network::system_resolver).await
            {
                Ok(addresses) => network::send(&origin, &addresses, request, options.unwrap_or_default()).await,
                Err(unreachable) => Err(explain(&unreachable, &origin, &plugin, &refusal)),
            };
            let outcome = match &sent {
                Ok((response, _)) => format!("Answered {}", response.status()),
                Err(error) => format!("Failed: {error}"),
            };
            let recorded = tokio::task::spawn_blocking(move || effect.conclude(&outcome)).await;
            if !matches!(recorded, Ok(Ok(()))) {
                return Err(Error::InternalError(Some("the outcome could not be recorded on the ledger".into())));
            }
            let (response, connection) = sent?;
            let max_bytes = run.limits().output;
            let broken_off = move |error: Box<dyn std::error::Error + Send + Sync>| match error.downcast() {
                Ok(error) => Error::Hyper(*error),
                Err(_) => {
                    refusal.get_or_init(|| run.limits().exceeded(Limit::Output, "the server").message);
                    Error::HttpResponseBodySize(Some(max_bytes as u64))
                }
            };
            Ok((response.map(|body| Limited::new(body, max_bytes).map_err(broken_off).boxed_unsync()), connection))
        })
    }
}

impl Call {
    fn announce(&self, request: &Request<WasiBody>) -> Result<(Origin, Effect), Failure> {
        let uri = request.uri();
        let authority = uri.authority().map_or("", |authority| authority.as_str());
        let origin = Origin::of_url(&format!("{}://{authority}", uri.scheme_str().unwrap_or_default()));
        let origin = origin
            .ok()
            .filter(|_| !authority.contains('@'))
            .ok_or_else(|| Failure::new(code::DENIED, "a request's address must be a plain scheme, host and port"))?;
        self.may(Use::Http(&origin))?;
        if request.method() == http::Method::CONNECT {
            return Err(Failure::new(code::DENIED, "CONNECT would open a tunnel to another origin, so it is refused"));
        }
        // The query is left out, as it often carries keys and personal data.
        let intent = format!("{} {origin}{}", request.method(), uri.path());
        Ok((origin, Effect::announce(self.run.clone(), self.place.steps.clone(), "http", &intent)?))
    }
}

/// WASI has only a code for the guest, so the reason is kept for whoever called it.
fn explain(unreachable: &Unreachable, origin: &Origin, plugin: &Plugin, refusal: &OnceLock<String>) -> Error {
    let host = &origin.host;
    refusal.get_or_init(|| match unreachable {
        Unreachable::Unresolved(error) => format!("{host} cannot be resolved: {error}"),
        Unreachable::Forbidden(address, Zone::Private) => {
            let fix = plugin.how_to_grant("--private-network", |by| by.private_network, false);
            format!("{host} leads to the private address {address}; {fix}")
        }
        Unreachable::Forbidden(address, _) => {
            format!("{host} leads to {address}, where no name may lead; only that address itself can be granted")
        }
    });
    match unreachable {
        Unreachable::Unresolved(_) => Error::DnsError { rcode: None, info_code: None },
        Unreachable::Forbidden(..) => Error::DestinationIpProhibited,
    }
}
