//! `mcp` and `serve`.

use anyhow::Result;
use clap::Args;
use tokio::runtime::Builder;
use witmoot_runtime::{Duty, Host, Role};
use witmoot_server::{Options, Surface};

use crate::http_setup::HttpArgs;
use crate::site::{RunArgs, Site, variable};
use crate::telemetry::LogArgs;
use crate::terminal;

#[derive(Args)]
pub(crate) struct McpArgs {
    /// Which tools clients see: code, thoughtbox for the same two under Thoughtbox's names, board for Octopus Blackboard's, or flat for one tool per operation
    #[arg(long, default_value = "code", value_name = "NAME")]
    surface: Surface,
    #[command(flatten)]
    run: RunArgs,
    #[command(flatten)]
    pub(crate) logs: LogArgs,
}

#[derive(Args)]
pub(crate) struct ServeArgs {
    #[command(flatten)]
    http: HttpArgs,
    #[command(flatten)]
    pub(crate) mcp: McpArgs,
}

pub(crate) fn stdio(site: &Site, args: McpArgs) -> Result<()> {
    serve(site, &args, Builder::new_current_thread(), async |host, options| {
        host.run_jobs(Duty::OwnProject);
        witmoot_server::serve_stdio(host, options).await
    })
}

pub(crate) fn http(site: &Site, args: ServeArgs) -> Result<()> {
    let setup = args.http.setup(site, &args.mcp.run)?;
    serve(site, &args.mcp, Builder::new_multi_thread(), async |host, options| {
        let listener = witmoot_server::listen(&host, options, setup).await?;
        terminal::note(&format!("Listening on {}/mcp", listener.url));
        if let Some(link) = &listener.console_link {
            terminal::note(&format!("The console is at {link}"));
        }
        host.run_jobs(Duty::EveryProject);
        witmoot_server::serve_http(host, listener).await
    })
}

fn serve(
    site: &Site,
    args: &McpArgs,
    mut runtime: Builder,
    transport: impl AsyncFnOnce(Host, Options) -> Result<()>,
) -> Result<()> {
    let is_board = args.surface == Surface::Board;
    let site = &if is_board { site.for_board(None) } else { site.clone() };
    let role = args.run.role.unwrap_or(Role::Agent);
    let is_quiet =
        variable("DISABLE_THOUGHT_LOGGING").is_some_and(|value| value.eq_ignore_ascii_case("true") || value == "1");
    let options = Options {
        identity: site.identity.clone(),
        role,
        sandbox: site.sandbox(&args.run)?,
        surface: args.surface,
        echo_thoughts: args.surface == Surface::Thoughtbox && !is_quiet,
        board: is_board.then(|| super::board::prepare_surface(site)).transpose()?.unwrap_or_default(),
    };
    // A name that would be refused on every call is better refused now.
    options.identity.as_ref().map(|_| site.caller(options.role)).transpose()?;
    let host = site.start(&args.run)?;
    // The board's tools run no scripts.
    if !is_board {
        host.0.warm_up();
        host.0.embed_in_background();
    }
    super::import::offer(site);
    let runtime = runtime.enable_all().build()?;
    let served = runtime.block_on(transport(host.0.clone(), options));
    // A read from a terminal cannot be cancelled, so it is not waited for.
    runtime.shutdown_background();
    served
}
