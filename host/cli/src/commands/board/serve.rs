//! `serve`.

use anyhow::Result;
use clap::Args;
use witmoot_runtime::Role;
use witmoot_server::{BoardOptions, HttpSetup, Options, Surface};

use crate::http_setup::HttpArgs;
use crate::site::{RunArgs, Site};
use crate::terminal;

#[derive(Args)]
pub(crate) struct ApiArgs {
    /// The port to listen on; 0 takes any that is free
    #[arg(long, default_value_t = 4319)]
    port: u16,
    /// An address; any but loopback needs tokens
    #[arg(long, default_value = "127.0.0.1", value_name = "ADDRESS")]
    host: String,
    /// Serve only the JSON routes, and no page
    #[arg(long)]
    no_console: bool,
}

pub(super) fn run(site: &Site, ApiArgs { port, host: address, no_console }: ApiArgs) -> Result<()> {
    let is_bare_ipv6 = address.contains(':') && !address.starts_with('[');
    let listen = if is_bare_ipv6 { format!("[{address}]:{port}") } else { format!("{address}:{port}") };
    let mut args = RunArgs::unrestricted();
    args.role = Some(Role::Reader);
    let setup = HttpArgs { listen: Some(listen), no_console, ..HttpArgs::default() }.setup(site, &args)?;
    let setup = HttpSetup { only: Some("board.*"), ..setup };
    let options = Options {
        identity: Some(site.caller(Role::Reader)?.identity().to_owned()),
        role: Role::Reader,
        sandbox: site.sandbox(&args)?,
        surface: Surface::Board,
        echo_thoughts: false,
        board: BoardOptions::default(),
    };
    let host = site.start(&args)?;
    tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(async {
        let listener = witmoot_server::listen(&host.0, options, setup).await?;
        terminal::note(&format!("Listening on {}/api/status", listener.url));
        if listener.console_link.is_some() {
            terminal::note(&format!("The board is at {}/board", listener.url));
        }
        witmoot_server::serve_board_api(host.0.clone(), listener).await
    })
}
