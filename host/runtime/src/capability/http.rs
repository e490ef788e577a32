//! Outgoing HTTP, to declared origins only. Redirects are the guest's to follow, so each passes here.

use http::{Request, Response};
use http_body_util::{BodyExt, Limited};
use wasmtime_wasi_http::{Error, RequestOptions, WasiBody, WasiHttpHooks, default_send_request};
use witmoot_catalog::Origin;

use super::policy::Use;
use crate::Failure;
use crate::dispatch::Call;
use crate::effect::Effect;
use crate::failure::code;

type Connection = Box<dyn Future<Output = Result<(), Error>> + Send>;
type Sending = Box<dyn Future<Output = Result<(Response<WasiBody>, Connection), Error>> + Send>;

impl WasiHttpHooks for Call {
    fn send_request(&mut self, request: Request<WasiBody>, options: Option<RequestOptions>, _: Connection) -> Sending {
        let effect = match self.announce(&request) {
            Ok(effect) => effect,
            Err(failure) => {
                self.refusal = Some(failure.message);
                return Box::new(std::future::ready(Err(Error::HttpRequestDenied)));
            }
        };
        let max_bytes = self.run.limits().output;
        Box::new(async move {
            let sent = default_send_request(request, options).await;
            let outcome = match &sent {
                Ok((response, _)) => format!("Answered {}", response.status()),
                Err(error) => format!("Failed: {error}"),
            };
            let recorded = tokio::task::spawn_blocking(move || effect.conclude(&outcome)).await;
            if !matches!(recorded, Ok(Ok(()))) {
                return Err(Error::InternalError(Some("the outcome could not be recorded on the ledger".into())));
            }
            let (response, connection) = sent?;
            let too_large = move |error: Box<dyn std::error::Error + Send + Sync>| {
                error.downcast().map_or(Error::HttpResponseBodySize(Some(max_bytes as u64)), |error| *error)
            };
            let response = response.map(|body| Limited::new(body, max_bytes).map_err(too_large).boxed_unsync());
            Ok((response, Box::new(connection) as Connection))
        })
    }
}

impl Call {
    fn announce(&self, request: &Request<WasiBody>) -> Result<Effect, Failure> {
        let uri = request.uri();
        let authority = uri.authority().map_or("", |authority| authority.as_str());
        let address = format!("{}://{authority}", uri.scheme_str().unwrap_or_default());
        // Only the canonical spelling is sent, so that the check and the connection cannot read it differently.
        let is_canonical = |origin: &Origin| {
            let (canonical, spelt) = (origin.to_string(), address.to_ascii_lowercase());
            spelt.strip_prefix(&canonical).is_some_and(|rest| matches!(rest, "" | ":80" | ":443"))
        };
        let origin = Origin::of_url(&address)
            .ok()
            .filter(is_canonical)
            .ok_or_else(|| Failure::new(code::DENIED, "a request's address must be a plain scheme, host and port"))?;
        self.may(Use::Http(&origin))?;
        // The query is left out, as it often carries keys and personal data.
        let intent = format!("{} {origin}{}", request.method(), uri.path());
        Effect::announce(self.run.clone(), self.place.steps.clone(), "http", &intent)
    }
}
