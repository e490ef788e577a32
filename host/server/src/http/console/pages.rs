//! The console's own files. They hold no data, so anyone may fetch them.

use axum::Router;
use axum::extract::{Request, State};
use axum::middleware::{Next, from_fn_with_state};
use axum::response::{IntoResponse, Response};
use http::header::{
    CACHE_CONTROL, CONTENT_ENCODING, CONTENT_SECURITY_POLICY, CONTENT_TYPE, REFERRER_POLICY, VARY,
    X_CONTENT_TYPE_OPTIONS,
};
use http::{HeaderMap, Method};

use super::gzip::takes_gzip;

/// Finds a file by its path, which has no slash at its start.
pub type ConsoleFiles = fn(&str) -> Option<&'static [u8]>;

const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; font-src 'self'; \
                      connect-src 'self'; manifest-src 'self'; base-uri 'none'; form-action 'none'; \
                      frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'";
const PAGE: &str = "index.html";
/// A line for each first part of a path that the page has a view for.
const VIEWS: &str = "views.txt";

pub(in crate::http) fn with_pages(routes: Router, files: Option<ConsoleFiles>) -> Router {
    files.into_iter().fold(routes, |routes, files| routes.layer(from_fn_with_state(files, serve)))
}

async fn serve(State(files): State<ConsoleFiles>, request: Request, next: Next) -> Response {
    let is_fetch = matches!(*request.method(), Method::GET | Method::HEAD);
    let path = request.uri().path().strip_prefix('/').filter(|_| is_fetch);
    match path.and_then(|path| respond(files, path, request.headers())) {
        Some(response) => response,
        None => next.run(request).await,
    }
}

fn respond(files: ConsoleFiles, path: &str, asked: &HeaderMap) -> Option<Response> {
    let name = if files(path).is_none() && is_view(files, path) { PAGE } else { path };
    let plain = files(name)?;
    let compressed = files(&format!("{name}.gz")).filter(|_| takes_gzip(asked));
    // The name of an asset has its content's hash in it.
    let keeping = if name.starts_with("assets/") { "public, max-age=31536000, immutable" } else { "no-cache" };
    let headers = [
        (CONTENT_TYPE, media_type(name)),
        (CACHE_CONTROL, keeping),
        (VARY, "accept-encoding"),
        (CONTENT_SECURITY_POLICY, POLICY),
        (X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (REFERRER_POLICY, "no-referrer"),
    ];
    Some((headers, compressed.map(|_| [(CONTENT_ENCODING, "gzip")]), compressed.unwrap_or(plain)).into_response())
}

fn is_view(files: ConsoleFiles, path: &str) -> bool {
    let first = path.split('/').next().unwrap_or_default();
    let mut views = files(VIEWS).unwrap_or_default().split(|byte| *byte == b'\n');
    path.is_empty() || views.any(|view| !view.is_empty() && view == first.as_bytes())
}

fn media_type(name: &str) -> &'static str {
    match name.rsplit('.').next().unwrap_or_default() {
        "html" => "text/html; charset=utf-8",
        "js" => "text/javascript; charset=utf-8",
        "css" => "text/css; charset=utf-8",
        "md" | "txt" => "text/plain; charset=utf-8",
        "webmanifest" => "application/manifest+json",
        "svg" => "image/svg+xml",
        "png" => "image/png",
        "woff2" => "font/woff2",
        _ => "application/octet-stream",
    }
}
