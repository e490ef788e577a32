//! The HTTP server's settings: flags, over variables, over `[server]` and `[oidc]`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use witmoot_server::{HttpSetup, ServerSettings};

use crate::site::{RunArgs, Site, expand_home, variable};

#[derive(Args, Default)]
pub(crate) struct HttpArgs {
    /// An address and port; any but loopback needs tokens [default: 127.0.0.1:1731]
    #[arg(long, value_name = "ADDRESS")]
    pub(crate) listen: Option<String>,
    /// Serve HTTPS with this PEM certificate, followed by its chain
    #[arg(long, value_name = "FILE")]
    pub(crate) tls_cert: Option<PathBuf>,
    /// The certificate's PEM private key
    #[arg(long, value_name = "FILE")]
    pub(crate) tls_key: Option<PathBuf>,
    /// One more name that clients reach the server by; may be repeated
    #[arg(long, value_name = "HOST")]
    pub(crate) allowed_host: Vec<String>,
    /// One more origin whose web pages may call the server; may be repeated
    #[arg(long, value_name = "ORIGIN")]
    pub(crate) allowed_origin: Vec<String>,
    /// Serve no web console, and none of its routes
    #[arg(long)]
    pub(crate) no_console: bool,
}

impl HttpArgs {
    /// A role or level that `run` names is the most that a token gets.
    pub(crate) fn setup(self, site: &Site, run: &RunArgs) -> Result<HttpSetup> {
        let mut server: ServerSettings = site.config.section("server")?;
        // A relative path in the settings starts at the home, where their file is.
        let in_home = |file: PathBuf| site.home.path().join(expand_home(&file));
        server.listen = self.listen.unwrap_or(server.listen);
        server.tls_cert = self.tls_cert.map(|file| expand_home(&file)).or(server.tls_cert.map(in_home));
        server.tls_key = self.tls_key.map(|file| expand_home(&file)).or(server.tls_key.map(in_home));
        server.allowed_hosts.extend(self.allowed_host);
        server.allowed_origins.extend(self.allowed_origin);
        server.console &= !self.no_console;
        Ok(HttpSetup {
            server,
            oidc: site.config.section("oidc")?,
            operator_token: variable("WITMOOT_OPERATOR_TOKEN"),
            highest_role: run.role,
            highest_level: run.sandbox,
            only: None,
            console: witmoot_console::file,
        })
    }
}
