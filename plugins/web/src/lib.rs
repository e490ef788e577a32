//! `web.fetch`. The host decides where it may go; this follows redirects and decodes the body.

use std::collections::BTreeMap;

use base64::Engine;
use bindings::exports::witmoot::web::web::{Guest, Method, Request, Response};
use encoding_rs::{Encoding, UTF_8};
use url::Url;
use witmoot_sdk::serde_json::{self, Value};
use witmoot_sdk::{Error, Result, http};

witmoot_sdk::plugin!(Web, wit = "../../wit/web");
struct Web;

const DEFAULT_MAX_REDIRECTS: u32 = 10;
const DEFAULT_MAX_BYTES: u32 = 4 << 20;
/// All that goes on to another origin. Any other header may be a credential.
const HARMLESS_HEADERS: [&str; 4] = ["accept", "accept-language", "content-type", "user-agent"];
/// How far into a page a browser looks for its `<meta charset>`.
const SNIFFED_BYTES: usize = 1024;

type Headers = BTreeMap<String, String>;

impl Guest for Web {
    fn fetch(request: Request) -> Result<Response> {
        let mut url = checked(Url::parse(request.url.trim()), &request.url)?;
        let mut headers = read_headers(request.headers.as_deref())?;
        let mut body = request.body.map(|json| read_body(json, &mut headers));
        let mut method = request.method.unwrap_or(if body.is_some() { Method::Post } else { Method::Get });
        let max_redirects = request.max_redirects.unwrap_or(DEFAULT_MAX_REDIRECTS);
        for _ in 0..=max_redirects {
            let response =
                send(method, &url, &headers, body.as_deref(), request.max_bytes.unwrap_or(DEFAULT_MAX_BYTES))?;
            let redirects = max_redirects > 0 && matches!(response.status, 301..=303 | 307 | 308);
            let Some(location) = response.header("location").filter(|_| redirects) else {
                return Ok(describe(response, url));
            };
            let next = checked(url.join(location), location)?;
            if next.origin() != url.origin() {
                headers.retain(|name, _| HARMLESS_HEADERS.contains(&name.as_str()));
            }
            if matches!((response.status, method), (301 | 302, Method::Post) | (303, _)) && method != Method::Head {
                (method, body) = (Method::Get, None);
                headers.remove("content-type");
            }
            url = next;
        }
        Err(Error::unavailable(format!(
            "There were more than {max_redirects} redirects. Raise maxRedirects, if it is no loop."
        )))
    }
}

fn checked(url: Result<Url, url::ParseError>, given: &str) -> Result<Url> {
    let given: String = given.chars().take(200).collect();
    let mut url = url.ok().filter(|url| matches!(url.scheme(), "http" | "https")).ok_or_else(|| {
        Error::invalid_argument(format!("{given:?} is not a URL that starts with http:// or https://."))
    })?;
    if !url.username().is_empty() || url.password().is_some() {
        return Err(Error::invalid_argument("A URL may not hold a user or password. Send an authorization header."));
    }
    url.set_fragment(None);
    Ok(url)
}

fn read_headers(json: Option<&str>) -> Result<Headers> {
    let given: Headers = serde_json::from_str(json.unwrap_or("{}"))
        .map_err(|_| Error::invalid_argument("headers must be an object whose values are strings."))?;
    let mut headers: Headers = given.into_iter().map(|(name, value)| (name.to_ascii_lowercase(), value)).collect();
    // The length is the body's to say, and a compressed answer could not be read.
    headers.retain(|name, _| !matches!(name.as_str(), "content-length" | "accept-encoding"));
    headers.entry("user-agent".into()).or_insert_with(|| concat!("witmoot/", env!("CARGO_PKG_VERSION")).into());
    Ok(headers)
}

fn read_body(json: String, headers: &mut Headers) -> String {
    let (body, kind) = serde_json::from_str(&json)
        .map_or((json.clone(), "application/json"), |text| (text, "text/plain; charset=utf-8"));
    headers.entry("content-type".into()).or_insert_with(|| kind.into());
    body
}

fn send(method: Method, url: &Url, headers: &Headers, body: Option<&str>, max_bytes: u32) -> Result<http::Response> {
    let method = match method {
        Method::Get => http::Method::Get,
        Method::Head => http::Method::Head,
        Method::Post => http::Method::Post,
        Method::Put => http::Method::Put,
        Method::Patch => http::Method::Patch,
        Method::Delete => http::Method::Delete,
        Method::Options => http::Method::Options,
    };
    let request = http::Request::new(method, url.as_str()).response_limit(max_bytes.into());
    let request = headers.iter().fold(request, |request, (name, value)| request.header(name, value.as_str()));
    let sent = match body {
        Some(body) => request.body(body).send(),
        None => request.send(),
    };
    sent.map_err(|mut error| {
        error.message.extend(error.message.ends_with(&format!(" {max_bytes} bytes.")).then_some(" Raise maxBytes."));
        error
    })
}

fn describe(response: http::Response, url: Url) -> Response {
    let mut headers = Headers::new();
    for (name, value) in &response.headers {
        let all = headers.entry(name.to_ascii_lowercase()).or_default();
        all.extend([if all.is_empty() { "" } else { ", " }, &String::from_utf8_lossy(value)]);
    }
    // Some servers compress though nobody asked them to.
    let is_plain = response.header("content-encoding").is_none_or(|coding| coding.eq_ignore_ascii_case("identity"));
    let text = decode(&response.body, response.header("content-type").unwrap_or_default()).filter(|_| is_plain);
    let base64 = text.is_none().then(|| base64::engine::general_purpose::STANDARD.encode(&response.body));
    Response { status: response.status, url: url.into(), headers: Value::from_iter(headers).to_string(), text, base64 }
}

/// None if the body is not text.
fn decode(body: &[u8], content_type: &str) -> Option<String> {
    let content_type = content_type.to_ascii_lowercase();
    let start = String::from_utf8_lossy(&body[..body.len().min(SNIFFED_BYTES)]).to_ascii_lowercase();
    let declared = charset(&content_type).or_else(|| charset(&start).filter(|_| content_type.contains("html")));
    let (text, _, had_errors) = declared.unwrap_or(UTF_8).decode(body);
    let is_called_text = declared.is_some() || content_type.starts_with("text/");
    (is_called_text || !had_errors && !text.contains('\0')).then(|| text.into_owned())
}

fn charset(text: &str) -> Option<&'static Encoding> {
    let label = text.split_once("charset=")?.1.trim_start_matches(['"', '\'']);
    Encoding::for_label(label.split(['"', '\'', ';', ' ', '>', '/']).next()?.as_bytes())
}
