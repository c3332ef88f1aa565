//! Accepts connections, and stops in bounded time whatever the clients do.

use std::time::Duration;

use axum::Router;
use axum::serve::Listener;
use hookcore::services::shutdown;
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::server::graceful::GracefulShutdown;
use hyper_util::service::TowerToHyperService;
use tokio::net::TcpListener;
use tokio::sync::watch;
use tokio::time::timeout;

/// How long a client has to send a request's headers, and then its body. It also ends an idle connection.
pub const SENDING_TIME: Duration = Duration::from_secs(75);
/// How long requests that are under way have to finish, once the server is told to stop.
const FINISHING_TIME: Duration = Duration::from_secs(3);
/// How long the refusals of those that didn't then have to go out.
const REFUSING_TIME: Duration = Duration::from_secs(2);

/// Serves until `stop` is ready. `out_of_time` is set when whatever is still under way must be answered at once.
pub async fn serve(
    mut listener: TcpListener,
    routes: Router,
    stop: impl Future<Output = ()>,
    out_of_time: &watch::Sender<bool>,
) {
    let mut http = http1::Builder::new();
    http.timer(TokioTimer::new()).header_read_timeout(SENDING_TIME);
    let connections = GracefulShutdown::new();
    let mut stop = std::pin::pin!(stop);
    loop {
        let (stream, _) = tokio::select! {
            // This one waits out an error, such as too many open files.
            accepted = Listener::accept(&mut listener) => accepted,
            () = &mut stop => break,
        };
        let connection = http.serve_connection(TokioIo::new(stream), TowerToHyperService::new(routes.clone()));
        tokio::spawn(connections.watch(connection));
    }
    drop(listener);

    let mut closed = std::pin::pin!(connections.shutdown());
    let is_finished = timeout(FINISHING_TIME, &mut closed).await.is_ok();
    out_of_time.send_replace(true);
    shutdown::end_jobs();
    if !is_finished {
        timeout(REFUSING_TIME, closed).await.ok();
    }
}

/// Listens from the moment that it is called, so that no signal is missed before the first poll.
#[cfg(unix)]
pub fn told_to_stop() -> std::io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let (mut terminate, mut interrupt) = (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
    Ok(async move {
        tokio::select! { _ = terminate.recv() => (), _ = interrupt.recv() => () }
    })
}

#[cfg(not(unix))]
pub fn told_to_stop() -> std::io::Result<impl Future<Output = ()>> {
    let mut interrupt = tokio::signal::windows::ctrl_c()?;
    Ok(async move { interrupt.recv().await.unwrap_or_default() })
}
