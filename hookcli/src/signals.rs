//! What becomes of the programs that we run when we are told to stop.

use std::io;

/// Calls `stop`, on a thread of its own, in place of dying of SIGTERM, SIGINT or SIGHUP.
#[cfg(unix)]
pub fn on_stop(stop: impl FnOnce(i32) + Send + 'static) -> io::Result<()> {
    use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
    let mut signals = signal_hook::iterator::Signals::new([SIGTERM, SIGINT, SIGHUP])?;
    let wait = move || signals.forever().next().map(stop);
    std::thread::Builder::new().stack_size(256 << 10).spawn(wait).map(drop)
}

#[cfg(not(unix))]
pub fn on_stop(_: impl FnOnce(i32) + Send + 'static) -> io::Result<()> {
    Ok(())
}

/// Still dies of such a signal, but ends the programs that it is running first.
pub fn end_jobs_on_stop() -> io::Result<()> {
    on_stop(|signal| {
        hookcore::services::shutdown::end_jobs();
        signal_hook::low_level::emulate_default_handler(signal).ok();
    })
}
