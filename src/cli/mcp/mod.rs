//! `mcp`: a server on stdin and stdout, for hosts without hooks.

mod reply;
mod server;
mod tools;

use std::sync::Arc;
use std::time::Duration;

use goal_state::app::Error;
use goal_state::app::driver::mcp::Connection;
use goal_state::sys::signals;
use rmcp::ServiceExt;
use rmcp::service::ServerInitializeError;

use self::server::Server;
use super::{Context, Exit};

/// How often to look for a signal, and for a change that a subscriber should hear of.
const POLL: Duration = Duration::from_millis(100);

pub fn serve(context: &Context) -> Result<Exit, Error> {
    // A wrong `-C` is better said now than at each call.
    context.place()?;
    let server =
        Arc::new(Server::new(Connection::new(context.folder.clone(), context.thread.clone(), context.caller.clone())));
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().map_err(failure)?;
    signals::catch();
    let ended = runtime.block_on(async {
        let ended = tokio::select! {
            ended = converse(Arc::clone(&server)) => ended,
            () = signalled() => Ok(()),
        };
        // A client that leaves in mid-check has interrupted the turn, as a signal would.
        let _ = signal_hook::low_level::raise(signal_hook::consts::SIGTERM);
        server.settle().await;
        ended
    });
    // A read of stdin cannot be cancelled, so it is not waited for.
    runtime.shutdown_background();
    ended.map(|()| Exit::Done)
}

async fn converse(server: Arc<Server>) -> Result<(), Error> {
    match server.serve(rmcp::transport::io::stdio_pipes()).await {
        Ok(running) => running.waiting().await.map(drop).map_err(failure),
        Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
        Err(error) => Err(failure(error)),
    }
}

async fn signalled() {
    while !signals::received() {
        tokio::time::sleep(POLL).await;
    }
}

fn failure(error: impl std::fmt::Display) -> Error {
    Error::other(
        format!("the MCP server stopped: {error}"),
        "have an MCP client start `goal-state mcp` as a stdio server",
    )
}
