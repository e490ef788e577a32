use std::error::Error as _;
use std::time::Duration;

/// Each text goes on from the provider's name, as in "`local` answered 500".
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The request is more than the model can take.
    #[error("{0}")]
    TooLong(String),
    #[error("{0}")]
    Failed(String),
}

/// Why one attempt failed.
#[derive(Debug)]
pub(crate) enum Setback {
    Final(Error),
    /// Another attempt may do better, perhaps only after as long as the provider asks.
    Passing(String, Option<Duration>),
}

impl Setback {
    pub(crate) fn lasting(cause: impl Into<String>) -> Self {
        Self::Final(Error::Failed(cause.into()))
    }

    pub(crate) fn passing(cause: impl Into<String>) -> Self {
        Self::Passing(cause.into(), None)
    }

    pub(crate) fn unreachable(error: &reqwest::Error) -> Self {
        let (address, cause) = (error.url().map(|url| url.authority()).unwrap_or_default(), root_cause(error));
        match causes(error).any(|cause| cause.is::<rustls::Error>()) {
            true => Self::lasting(format!(
                "failed the TLS handshake at {address} ({cause}); check that it serves HTTPS, or name its \
                 authority's PEM file in SSL_CERT_FILE"
            )),
            false => Self::passing(format!("cannot be reached at {address} ({cause})")),
        }
    }

    pub(crate) fn cut(error: &reqwest::Error) -> Self {
        Self::passing(format!("cut its reply short ({})", root_cause(error)))
    }

    pub(crate) fn silent(time: Duration) -> Self {
        Self::passing(format!("sent nothing for {time:?} (`idle-timeout` under [models])"))
    }
}

impl From<Setback> for Error {
    fn from(setback: Setback) -> Self {
        match setback {
            Setback::Final(error) => error,
            Setback::Passing(cause, _) => Self::Failed(cause),
        }
    }
}

fn causes(error: &reqwest::Error) -> impl Iterator<Item = &(dyn std::error::Error + 'static)> {
    std::iter::successors(error.source(), |&cause| match cause.downcast_ref::<std::io::Error>() {
        // Its `source` would skip the error that it wraps.
        Some(error) => error.get_ref().map(|inner| inner as _),
        None => cause.source(),
    })
}

fn root_cause(error: &reqwest::Error) -> String {
    causes(error).last().map_or_else(|| "no reason was given".into(), ToString::to_string)
}
