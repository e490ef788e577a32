//! Opening the socket, once it is clear who may come in by it.

use std::io::ErrorKind;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Error, Result, anyhow, bail, ensure};
use tokio::net::TcpListener;
use url::Url;
use witmoot_runtime::sandbox::Level;
use witmoot_runtime::{Host, Presented, Role, Standing};

use super::authority::Authority;
use super::connections::Socket;
use super::console::ConsoleFiles;
use super::door::Door;
use super::guard::{Guard, web_url};
use super::oidc::{OidcSettings, Provider};
use super::settings::{HttpSetup, ServerSettings, duration};
use super::sign_in::SignInKey;
use super::throttle::Throttle;
use super::tls::Tls;
use crate::Options;
use crate::client::Client;

const HOW_TO_GET_TOKENS: &str = "first run `witmoot token create NAME`, or set WITMOOT_OPERATOR_TOKEN";

/// A socket that is listening, and the rules for its requests.
pub struct Listener {
    /// Such as `http://127.0.0.1:1731`.
    pub url: String,
    /// The console's address, if it is on. Where only this machine can reach it, that signs the operator in.
    pub console_link: Option<String>,
    pub(super) console: Option<ConsoleFiles>,
    pub(super) socket: Socket,
    pub(super) guard: Arc<Guard>,
    pub(super) door: Arc<Door>,
}

/// Every setting is checked first, so a refusal changes nothing. `options` are for callers without tokens.
pub async fn listen(host: &Host, options: Options, setup: HttpSetup) -> Result<Listener> {
    let HttpSetup { server: settings, oidc, operator_token, highest_role, highest_level, only, console } = setup;
    // A bad `--as` is reported now, to the operator, and not on every call.
    let operator = Client { name: Some("server".into()), ..Client::default() }.caller(&options, None);
    let operator = operator.map_err(Error::msg)?;
    let Checked { address, public_url, guard, tls, provider, idle_timeout } = Checked::new(&settings, oidc)?;
    let is_exposed = !address.ip().is_loopback();

    // The store's calls block, and a store in a database has a runtime of its own.
    let system = host.clone();
    let has_tokens = tokio::task::spawn_blocking(move || {
        system.check_system_store()?;
        if let Some(secret) = operator_token {
            let standing = system.plugins(&operator).supply_operator_token(secret.trim());
            if standing.context("WITMOOT_OPERATOR_TOKEN")? != Standing::Live {
                tracing::warn!("WITMOOT_OPERATOR_TOKEN has expired or been revoked; give it a new value, or unset it");
            }
        }
        anyhow::Ok(!matches!(system.look_up_token(None)?, Presented::NoTokensExist))
    });
    let needs_tokens = has_tokens.await?? || provider.is_some();
    if !needs_tokens {
        ensure!(
            !is_exposed,
            "cannot listen on {address}: without tokens, only loopback is allowed; use 127.0.0.1:{}, or {HOW_TO_GET_TOKENS}",
            address.port()
        );
        ensure!(!guard.allows_any_host(), "without tokens, allowing every host lets web pages in; {HOW_TO_GET_TOKENS}");
        if guard.names_other_hosts() {
            tracing::warn!("there are no tokens, so whoever reaches your proxy gets in; {HOW_TO_GET_TOKENS}");
        }
    }
    if is_exposed && tls.is_none() && public_url.as_ref().is_none_or(|url| url.scheme() != "https") {
        tracing::warn!("tokens cross the network unencrypted; give --tls-cert and --tls-key, or use a proxy with TLS");
    }

    let listener = TcpListener::bind(address).await.map_err(|error| match error.kind() {
        ErrorKind::AddrInUse => anyhow!("{address} is already in use; stop what listens there, or choose another port"),
        _ => anyhow!("cannot listen on {address}: {error}"),
    })?;
    let scheme = if tls.is_some() { "https" } else { "http" };
    let url = format!("{scheme}://{}", listener.local_addr()?);
    let console = settings.console.then_some(console);
    // The log of a server that others can reach is no place for a key that cannot be revoked.
    let is_private = !is_exposed && !guard.names_other_hosts() && !guard.allows_any_host();
    let signs_in = console.is_some() && is_private && highest_role != Some(Role::Reader);
    let (sign_in_key, secret) = signs_in.then(|| SignInKey::new(options.sandbox.level)).unzip();
    let console_link = console.map(|_| match (secret, &public_url) {
        (Some(secret), _) => format!("{url}/#token={secret}"),
        (None, Some(public)) => format!("{}/", public.origin().ascii_serialization()),
        (None, None) => format!("{url}/"),
    });
    let door = Door {
        authority: Authority::new(host.clone(), provider, sign_in_key, needs_tokens),
        throttle: Throttle::new(&settings),
        options,
        own_project: host.project_name().to_owned(),
        highest_role: highest_role.unwrap_or(Role::Operator),
        highest_level: highest_level.unwrap_or(Level::Unrestricted),
        only,
        public_url,
        scheme,
    };
    Ok(Listener {
        url,
        console_link,
        console,
        socket: Socket { listener, tls, idle_timeout },
        guard: Arc::new(guard),
        door: Arc::new(door),
    })
}

/// What the settings come to, before any store or socket is touched.
struct Checked {
    address: SocketAddr,
    public_url: Option<Url>,
    guard: Guard,
    tls: Option<Tls>,
    provider: Option<Provider>,
    idle_timeout: Duration,
}

impl Checked {
    fn new(settings: &ServerSettings, oidc: OidcSettings) -> Result<Self> {
        let address = address(&settings.listen)?;
        let is_exposed = !address.ip().is_loopback();
        let public_url = settings.public_url.as_deref().map(|url| {
            web_url(url)
                .with_context(|| format!("public-url: {url:?} is not a URL such as https://witmoot.example.com"))
        });
        let public_url = public_url.transpose()?;
        let guard = Guard::new(settings, public_url.as_ref(), is_exposed)?;
        let (tls, provider) = (Tls::new(settings)?, Provider::new(oidc)?);
        let idle_timeout = duration("idle-timeout", &settings.idle_timeout)?;
        Ok(Self { address, public_url, guard, tls, provider, idle_timeout })
    }
}

impl HttpSetup {
    /// Checks the settings as [`listen`] does. Returns whether it would refuse to start for want of a token.
    pub fn needs_a_token(self) -> Result<bool> {
        let Checked { address, guard, provider, .. } = Checked::new(&self.server, self.oidc)?;
        let has_another_way = provider.is_some() || self.operator_token.is_some();
        Ok((!address.ip().is_loopback() || guard.allows_any_host()) && !has_another_way)
    }
}

fn address(listen: &str) -> Result<SocketAddr> {
    // No name is resolved: `localhost` is the only one known to stay on this machine.
    let literal =
        listen.strip_prefix("localhost:").map_or_else(|| listen.to_owned(), |port| format!("127.0.0.1:{port}"));
    let Ok(address) = literal.parse() else {
        bail!(
            "cannot listen on `{listen}`: give a loopback address and a port, such as 127.0.0.1:1731 or [::1]:1731, \
             or 0.0.0.0:1731 for every address"
        );
    };
    Ok(address)
}
