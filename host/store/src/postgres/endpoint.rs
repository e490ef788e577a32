//! A PostgreSQL URL. No error repeats it, since it may hold a password.

use std::fmt;
use std::path::PathBuf;

use percent_encoding::percent_decode_str;
use tokio_postgres::Config;
use tokio_postgres::config::{Host, SslMode};
use tokio_postgres_rustls::MakeRustlsConnect;

use super::tls::{self, Checking};
use crate::{Error, Result};

const DEFAULT_PORT: u16 = 5432;

pub struct Endpoint {
    pub config: Config,
    checking: Checking,
    /// A file of the authorities to trust instead of the system's.
    authorities: Option<PathBuf>,
}

/// What `sslmode=require` checks.
#[derive(Clone, Copy, PartialEq)]
pub enum Require {
    /// The certificate's authority if there is a file of authorities, and otherwise nothing.
    AsLibpq,
    WholeCertificate,
}

impl Endpoint {
    pub fn is_url(text: &str) -> bool {
        without_scheme(text).is_some()
    }

    pub fn parse(url: &str, require: Require) -> Result<Self> {
        Self::parse_with(url, require, |_, _| Ok(false))
    }

    /// `take` is offered each option, and says whether it was one of its own.
    pub(super) fn parse_with(
        url: &str,
        require: Require,
        mut take: impl FnMut(&str, &str) -> Result<bool>,
    ) -> Result<Self> {
        let url = without_scheme(url).ok_or_else(malformed)?;
        let (address, query) = url.split_once('?').unwrap_or((url, ""));
        let (mut mode, mut authorities, mut others) = (variable("PGSSLMODE"), variable("PGSSLROOTCERT"), Vec::new());
        for parameter in query.split('&').filter(|parameter| !parameter.is_empty()) {
            match parameter.split_once('=') {
                Some(("sslmode", value)) => mode = Some(value.into()),
                Some(("ssl", "true" | "1")) => mode = Some("require".into()),
                Some(("ssl", "false" | "0")) => mode = Some("disable".into()),
                Some(("sslrootcert", value)) => {
                    authorities = Some(percent_decode_str(value).decode_utf8_lossy().into())
                }
                Some((name, value)) if take(name, value)? => {}
                _ => others.push(parameter.replace('@', "%40")),
            }
        }
        // The driver ends the password at its first `@`, and would take the rest of it for the host.
        let address = address.replacen('@', "%40", address.matches('@').count().saturating_sub(1));
        let mut config: Config =
            format!("postgres://{address}?{}", others.join("&")).parse().map_err(|_| malformed())?;
        if config.get_hosts().is_empty() {
            return Err(Error::Invalid("the URL names no host".into()));
        }
        if let Some(password) = variable("PGPASSWORD").filter(|_| config.get_password().is_none()) {
            config.password(password);
        }

        let trusts_system = authorities.as_deref() == Some("system");
        let usual_file = || Some(std::env::home_dir()?.join(".postgresql/root.crt")).filter(|file| file.is_file());
        let authorities =
            authorities.map(PathBuf::from).or_else(|| usual_file().filter(|_| require == Require::AsLibpq));
        let authorities = authorities.filter(|_| !trusts_system);
        let (ssl_mode, checking) = match mode.as_deref().unwrap_or(if trusts_system { "verify-full" } else { "prefer" })
        {
            "disable" => (SslMode::Disable, Checking::Nothing),
            "allow" | "prefer" => (SslMode::Prefer, Checking::Nothing),
            "require" if require == Require::WholeCertificate || trusts_system => {
                (SslMode::Require, Checking::AuthorityAndName)
            }
            "require" if authorities.is_some() => (SslMode::Require, Checking::Authority),
            "require" | "no-verify" => (SslMode::Require, Checking::Nothing),
            "verify-ca" => (SslMode::Require, Checking::Authority),
            "verify-full" => (SslMode::Require, Checking::AuthorityAndName),
            _ => {
                let modes = "disable, allow, prefer, no-verify, verify-ca, require or verify-full";
                return Err(Error::Invalid(format!("sslmode must be {modes}")));
            }
        };
        config.ssl_mode(ssl_mode);
        Ok(Self { config, checking, authorities })
    }

    pub fn tls(&self) -> Result<MakeRustlsConnect> {
        tls::connector(self.checking, self.authorities.as_deref()).map_err(Error::Invalid)
    }

    /// Each host with its port, in the order in which to try them.
    pub(super) fn hosts(&self) -> impl Iterator<Item = (&Host, u16)> {
        let ports = self.config.get_ports();
        let port = |index| ports.get(index).or(ports.first()).copied().unwrap_or(DEFAULT_PORT);
        self.config.get_hosts().iter().enumerate().map(move |(index, host)| (host, port(index)))
    }

    /// A driver's error with its causes, and what to do about it.
    pub fn explain(error: &tokio_postgres::Error) -> String {
        // The server's detail may quote rows.
        if let Some(refusal) = error.as_db_error() {
            return refusal.message().to_owned();
        }
        let causes = std::iter::successors(Some(error as &dyn std::error::Error), |error| error.source());
        let text = causes.map(ToString::to_string).collect::<Vec<_>>().join(": ");
        if !text.contains("invalid peer certificate") {
            return text;
        }
        format!("{text}; name the server's authority with sslrootcert=FILE, and use the host name on its certificate")
    }
}

/// Its hosts and ports.
impl fmt::Display for Endpoint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let spell = |(host, port): (&Host, u16)| match host {
            Host::Tcp(name) if name.contains(':') => format!("[{name}]:{port}"),
            Host::Tcp(name) => format!("{name}:{port}"),
            #[cfg(unix)]
            Host::Unix(folder) => format!("{}:{port}", folder.display()),
        };
        f.write_str(&self.hosts().map(spell).collect::<Vec<_>>().join(","))
    }
}

fn without_scheme(text: &str) -> Option<&str> {
    ["postgres://", "postgresql://"].iter().find_map(|scheme| text.trim().strip_prefix(scheme))
}

fn malformed() -> Error {
    Error::Invalid(
        "the URL is not of the form postgres://USER:PASSWORD@HOST:PORT/DATABASE?sslmode=MODE, or has an unknown option; \
         in a password, write ? as %3F"
            .into(),
    )
}

fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}
