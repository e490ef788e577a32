//! Which addresses may be used, and where a server may send us next.

use anyhow::{Context, Result, ensure};
use url::{Position, Url};
pub(crate) use witmoot_outbound::is_loopback;

/// The host and any port: all of an address that errors show, since the rest may be a signed link.
pub(crate) fn host_of(url: &Url) -> String {
    url[Position::BeforeHost..Position::AfterPort].to_owned()
}

pub(crate) fn check_address(url: &Url) -> Result<()> {
    ensure!(
        url.username().is_empty() && url.password().is_none(),
        "the URL has a user name or password in it; leave that out, or download the file yourself and give its path"
    );
    ensure!(
        url.scheme() == "https" || url.scheme() == "http" && is_loopback(url),
        "plain HTTP is only for loopback addresses, which {} is not; use https://",
        host_of(url)
    );
    Ok(())
}

/// Where the server at `from` points, by a redirect, an upload's location or a token service's address.
pub(crate) fn onward(from: &Url, location: &str) -> Result<Url> {
    let host = host_of(from);
    let next = from.join(location).ok().filter(|next| matches!(next.scheme(), "https" | "http"));
    let next = next.with_context(|| format!("{host} points to something that is not a web address; tell its owner"))?;
    ensure!(
        from.scheme() == "http" || next.scheme() == "https",
        "{host} points from HTTPS down to plain HTTP at {}, which is never followed; ask its owner to use HTTPS",
        host_of(&next)
    );
    check_address(&next).with_context(|| format!("{host} points to an address that is refused"))?;
    Ok(next)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn plain_http_is_for_loopback_alone() {
        let allowed = |text: &str| check_address(&Url::parse(text).unwrap()).is_ok();
        for text in
            ["http://localhost:1/", "http://LOCALHOST/", "http://127.9.9.9/", "http://[::1]/", "https://a.test/"]
        {
            assert!(allowed(text), "{text}");
        }
        for text in
            ["http://localhost.a.test/", "http://127.0.0.1.a.test/", "http://localhost@a.test/", "http://a.test/"]
        {
            assert!(!allowed(text), "{text}");
        }
    }
}
