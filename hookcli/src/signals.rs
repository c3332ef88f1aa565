//! SIGTERM, SIGINT and SIGHUP: being told to stop.

use std::io;
use std::time::Duration;

#[cfg(unix)]
const STOPS: [i32; 3] = [libc::SIGTERM, libc::SIGINT, libc::SIGHUP];

/// Those signals, to be waited for in place of dying of them.
pub struct Stops {
    #[cfg(unix)]
    news: std::os::unix::net::UnixStream,
}

#[cfg(unix)]
impl Stops {
    pub fn catch() -> io::Result<Self> {
        let (news, sender) = std::os::unix::net::UnixStream::pair()?;
        for signal in STOPS {
            signal_hook::low_level::pipe::register(signal, sender.try_clone()?)?;
        }
        Ok(Self { news })
    }

    /// It may say no before the time is up.
    pub fn come_within(&self, time: Duration) -> bool {
        // A socket's timer is less exact the longer it runs.
        let time = time.min(Duration::from_secs(1));
        self.news.set_read_timeout(Some(time)).is_ok() && io::Read::read(&mut &self.news, &mut [0]).is_ok()
    }
}

#[cfg(not(unix))]
impl Stops {
    pub fn catch() -> io::Result<Self> {
        Ok(Self {})
    }

    pub fn come_within(&self, time: Duration) -> bool {
        std::thread::sleep(time);
        false
    }
}

/// Still dies of such a signal, but ends the programs that it is running first.
pub fn end_jobs_on_stop() -> io::Result<()> {
    #[cfg(unix)]
    {
        let mut signals = signal_hook::iterator::Signals::new(STOPS)?;
        std::thread::Builder::new().stack_size(256 << 10).spawn(move || {
            let signal = signals.forever().next()?;
            hookcore::services::shutdown::end_jobs();
            signal_hook::low_level::emulate_default_handler(signal).ok()
        })?;
    }
    Ok(())
}
