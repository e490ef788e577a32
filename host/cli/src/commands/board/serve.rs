//! `serve`.

use anyhow::Result;
use clap::Args;
use witmoot_runtime::Role;

use crate::site::{RunArgs, Site};
use crate::terminal;

#[derive(Args)]
pub(crate) struct ApiArgs {
    /// The port to listen on; 0 takes any that is free
    #[arg(long, default_value_t = 4319)]
    port: u16,
    /// A loopback address
    #[arg(long, default_value = "127.0.0.1", value_name = "ADDRESS")]
    host: String,
}

pub(super) fn run(site: &Site, ApiArgs { port, host: address }: ApiArgs) -> Result<()> {
    let is_bare_ipv6 = address.contains(':') && !address.starts_with('[');
    let listen = if is_bare_ipv6 { format!("[{address}]:{port}") } else { format!("{address}:{port}") };
    let args = RunArgs::unrestricted();
    let (host, reader) = (site.start(&args)?, site.runner(&args, Role::Reader)?);
    tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(async {
        let listener = witmoot_server::bind(&listen).await?;
        terminal::note(&format!("Listening on http://{}/api/status", listener.local_addr()?));
        witmoot_server::serve_board_api(host.0.clone(), reader, listener).await
    })
}
