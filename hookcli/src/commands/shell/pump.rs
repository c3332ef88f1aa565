//! Copies pipes to where they were meant to go, masked, as their output comes.

use std::fs::File;
use std::io::{self, Read, Write};
use std::os::fd::{BorrowedFd, OwnedFd};

use hookcore::MaskedStream;
use rustix::event::{PollFd, PollFlags, Timespec, poll};

const PIECE: usize = 64 << 10;
/// After this long without output, part of a line is let out.
const PAUSE: Timespec = Timespec { tv_sec: 0, tv_nsec: 100_000_000 };

pub struct Channel {
    pub from: File,
    pub to: File,
    pub stream: MaskedStream,
    pub is_errors: bool,
}

impl Channel {
    pub fn new(from: OwnedFd, to: OwnedFd, stream: MaskedStream) -> Self {
        Self { from: from.into(), to: to.into(), stream, is_errors: false }
    }

    /// Passes on one read's worth. False at the end, or if nothing more can be written: closing the pipe then tells
    /// the command so.
    fn pass(&mut self, buffer: &mut [u8]) -> bool {
        match self.from.read(buffer) {
            Err(error) if error.kind() == io::ErrorKind::Interrupted => true,
            Ok(0) | Err(_) => {
                self.to.write_all(&self.stream.finish()).ok();
                false
            }
            Ok(count) => self.to.write_all(&self.stream.push(buffer.get(..count).unwrap_or_default())).is_ok(),
        }
    }

    /// Passes on what is in the pipe now, and no more. False if nothing else can come.
    fn drain(&mut self) -> io::Result<bool> {
        let mut rest = Vec::new();
        (&self.from).take(rustix::io::ioctl_fionread(&self.from)?).read_to_end(&mut rest)?;
        let written = self.to.write_all(&[self.stream.push(&rest), self.stream.finish()].concat());
        let mut state = [PollFd::new(&self.from, PollFlags::IN)];
        rustix::io::retry_on_intr(|| poll(&mut state, Some(&Timespec::default())))?;
        let closed = state.iter().all(|state| state.revents().contains(PollFlags::HUP));
        Ok(written.is_ok() && !(closed && rustix::io::ioctl_fionread(&self.from)? == 0))
    }
}

/// Goes on until all channels have closed, or `ended` has. Those that are still open stay in the list.
pub fn until(channels: &mut Vec<Channel>, ended: Option<BorrowedFd<'_>>) -> io::Result<()> {
    let mut buffer = vec![0; PIECE];
    let mut patience = None;
    while !channels.is_empty() {
        let pipes = channels.iter().map(|channel| PollFd::new(&channel.from, PollFlags::IN));
        let mut watched: Vec<_> =
            pipes.chain(ended.map(|ended| PollFd::from_borrowed_fd(ended, PollFlags::IN))).collect();
        let count = rustix::io::retry_on_intr(|| poll(&mut watched, patience))?;
        let ready: Vec<_> = watched.iter().map(|state| !state.revents().is_empty()).collect();
        if ready.get(channels.len()) == Some(&true) {
            channels.retain_mut(|channel| channel.drain().unwrap_or(false));
            break;
        }
        let mut ready = ready.into_iter();
        channels.retain_mut(|channel| match ready.next() {
            Some(true) => channel.pass(&mut buffer),
            _ => count > 0 || channel.to.write_all(&channel.stream.pause()).is_ok(),
        });
        patience = (count > 0).then_some(&PAUSE);
    }
    Ok(())
}
