//! Runs a program in a process group of its own, with no shell.

use std::collections::VecDeque;
use std::ffi::{OsStr, OsString};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::PathBuf;
use std::process::{Command, ExitStatus, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use process_wrap::std::{ChildWrapper, CommandWrap};

use super::shutdown::{self, Running};
use super::{ServiceError, time_left};

const DEFAULT_OUTPUT_CAP: usize = 1 << 20;
/// How long output may stay open after the group was killed. Only a process that left the group can hold it.
const DRAIN_TIME: Duration = Duration::from_secs(1);
const LONGEST_POLL: Duration = Duration::from_millis(20);
/// How long a detached program has to take input that doesn't fit in its pipe.
const HANDOVER_TIME: Duration = Duration::from_secs(2);

type OnLine = Box<dyn FnOnce(&str) + Send>;

/// A program to run. It inherits this process's folder and environment unless told otherwise.
#[must_use]
pub struct Job {
    argv: Vec<OsString>,
    cwd: Option<PathBuf>,
    inherit_env: bool,
    env: Vec<(OsString, Option<OsString>)>,
    stdin: Vec<u8>,
    output_cap: usize,
    kill_leftovers: bool,
    termination_grace: Option<Duration>,
    output_grace: Option<Duration>,
    stop: Option<Arc<AtomicBool>>,
    on_first_line: Option<OnLine>,
}

/// What a program left when it ended.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Output {
    /// The exit code, or minus the number of the signal that ended it.
    pub status: i32,
    /// Standard output, with invalid UTF-8 replaced.
    pub stdout: String,
    /// Standard error, likewise.
    pub stderr: String,
    /// Whether either stream passed the cap, and so lost its middle.
    pub truncated: bool,
    /// Whether a child still held a stream when [`Job::abandon_output_after`] gave up on it.
    pub left_open: bool,
}

impl Job {
    /// The program, then its arguments.
    pub fn new(argv: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        Self {
            argv: argv.into_iter().map(|word| word.as_ref().to_owned()).collect(),
            cwd: None,
            inherit_env: true,
            env: Vec::new(),
            stdin: Vec::new(),
            output_cap: DEFAULT_OUTPUT_CAP,
            kill_leftovers: false,
            termination_grace: None,
            output_grace: None,
            stop: None,
            on_first_line: None,
        }
    }

    /// The folder to run in.
    pub fn cwd(mut self, folder: impl Into<PathBuf>) -> Self {
        self.cwd = Some(folder.into());
        self
    }

    /// Inherits no variable. Those given to [`Self::env`] are still set.
    pub fn env_clear(mut self) -> Self {
        self.inherit_env = false;
        self
    }

    /// Sets a variable.
    pub fn env(mut self, name: impl AsRef<OsStr>, value: impl AsRef<OsStr>) -> Self {
        self.env.push((name.as_ref().to_owned(), Some(value.as_ref().to_owned())));
        self
    }

    /// Leaves a variable out.
    pub fn env_remove(mut self, name: impl AsRef<OsStr>) -> Self {
        self.env.push((name.as_ref().to_owned(), None));
        self
    }

    /// Standard input, which the program need not read. Default: empty.
    pub fn stdin(mut self, bytes: impl Into<Vec<u8>>) -> Self {
        self.stdin = bytes.into();
        self
    }

    /// Bytes to keep of each stream: half from its start and half from its end, where tools sum up. Default: 1 MiB.
    pub fn output_cap(mut self, bytes: usize) -> Self {
        self.output_cap = bytes;
        self
    }

    /// Kills what is left of the group when the program ends. By default its children live on, and one that holds
    /// the output open is waited for until the deadline.
    pub fn kill_leftovers(mut self) -> Self {
        self.kill_leftovers = true;
        self
    }

    /// On Unix, sends the group SIGTERM this long before killing it.
    pub fn terminate_first(mut self, grace: Duration) -> Self {
        self.termination_grace = Some(grace);
        self
    }

    /// Once the program has ended, waits only this long for its children to close the output. They live on.
    pub fn abandon_output_after(mut self, grace: Duration) -> Self {
        self.output_grace = Some(grace);
        self
    }

    /// Ends the job as its deadline would, once this flag is set.
    pub fn stop_when(mut self, flag: Arc<AtomicBool>) -> Self {
        self.stop = Some(flag);
        self
    }

    /// Is shown the first line of the first write to standard output, as soon as it arrives.
    pub fn on_first_line(mut self, notify: impl FnOnce(&str) + Send + 'static) -> Self {
        self.on_first_line = Some(Box::new(notify));
        self
    }

    /// Starts the program with its output discarded, and leaves it to outlive this process.
    pub fn detach(self) -> Result<(), ServiceError> {
        let mut child = self.spawn(Stdio::null)?;
        let (writing, written) = mpsc::channel::<()>();
        background(move || {
            child.stdin().take().map(|mut pipe| pipe.write_all(&self.stdin));
            drop(writing);
            child.wait().ok();
        })?;
        written.recv_timeout(HANDOVER_TIME).ok();
        Ok(())
    }

    /// Runs the program to its end. At the deadline the whole group is killed and its output is dropped.
    pub fn run(self, deadline: Instant) -> Result<Output, ServiceError> {
        time_left(deadline)?;
        let _running = Running::begin()?;
        let mut child = self.spawn(Stdio::piped)?;
        let grace = self.termination_grace;
        let output = self.attend(child.as_mut(), deadline);
        if output.is_err() {
            let grace = if shutdown::is_ending() { Some(shutdown::GRACE) } else { grace };
            grace.into_iter().for_each(|grace| terminate(child.as_ref(), grace));
            child.start_kill().ok();
            // Reaped aside, since a process stuck in the kernel ignores even SIGKILL.
            background(move || drop(child.wait())).ok();
        }
        output
    }

    fn spawn(&self, output: fn() -> Stdio) -> Result<Box<dyn ChildWrapper>, ServiceError> {
        let (program, args) =
            self.argv.split_first().ok_or_else(|| ServiceError::Invalid("the command is empty".into()))?;
        let mut command = Command::new(program);
        command.args(args).stdin(Stdio::piped()).stdout(output()).stderr(output());
        if let Some(folder) = &self.cwd {
            // Spawning would report this as a missing program.
            if !folder.is_dir() {
                return Err(ServiceError::Invalid(format!("cannot run in {}: no such folder", folder.display())));
            }
            command.current_dir(folder);
        }
        if !self.inherit_env {
            command.env_clear();
        }
        for (name, value) in &self.env {
            match value {
                Some(value) => command.env(name, value),
                None => command.env_remove(name),
            };
        }
        let mut command = CommandWrap::from(command);
        #[cfg(unix)]
        command.wrap(process_wrap::std::ProcessGroup::leader());
        #[cfg(windows)]
        command.wrap(process_wrap::std::JobObject);
        command.spawn().map_err(|error| match error.kind() {
            io::ErrorKind::NotFound => ServiceError::NotFound(program.display().to_string()),
            _ => ServiceError::Failed(format!("cannot start `{}`: {error}", program.display())),
        })
    }

    fn attend(self, child: &mut dyn ChildWrapper, deadline: Instant) -> Result<Output, ServiceError> {
        if let Some(mut pipe) = child.stdin().take().filter(|_| !self.stdin.is_empty()) {
            background(move || drop(pipe.write_all(&self.stdin)))?;
        }
        // Nothing is ever sent: the channel closes when both streams have.
        let (open, streams) = mpsc::channel::<()>();
        let stdout = Capture::start(child.stdout().take(), self.output_cap, self.on_first_line, open.clone())?;
        let stderr = Capture::start(child.stderr().take(), self.output_cap, None, open)?;
        let closed_within = |time: Duration| {
            let started = Instant::now();
            loop {
                let left = time.saturating_sub(started.elapsed());
                if streams.recv_timeout(left.min(LONGEST_POLL)) == Err(RecvTimeoutError::Disconnected) {
                    return Ok(true);
                }
                shutdown::check()?;
                if left <= LONGEST_POLL {
                    return Ok::<_, ServiceError>(false);
                }
            }
        };

        let mut closed = false;
        let mut pause = Duration::from_micros(50);
        let status = loop {
            let ended = child.inner_mut().try_wait();
            if let Some(status) = ended.map_err(|error| ServiceError::Failed(format!("cannot wait: {error}")))? {
                break status;
            }
            if self.stop.as_ref().is_some_and(|stop| stop.load(Ordering::Relaxed)) {
                return Err(ServiceError::TimedOut);
            }
            shutdown::check()?;
            if closed {
                thread::sleep(pause.min(time_left(deadline)?));
                pause = (pause * 2).min(LONGEST_POLL);
            } else {
                closed = closed_within(LONGEST_POLL.min(time_left(deadline)?))?;
            }
        };
        let mut left_open = false;
        if self.kill_leftovers {
            child.start_kill().ok();
            closed_within(DRAIN_TIME.min(time_left(deadline)?))?;
        } else if let Some(grace) = self.output_grace {
            left_open = !closed_within(grace)?;
        } else if !closed_within(time_left(deadline)?)? {
            return Err(ServiceError::TimedOut);
        }
        let ((stdout, cut_out), (stderr, cut_err)) = (stdout.finish(), stderr.finish());
        Ok(Output { status: status_code(status), stdout, stderr, truncated: cut_out || cut_err, left_open })
    }
}

#[cfg(unix)]
fn terminate(child: &dyn ChildWrapper, grace: Duration) {
    if child.signal(rustix::process::Signal::TERM.as_raw()).is_ok() {
        thread::sleep(grace);
    }
}

#[cfg(not(unix))]
fn terminate(_: &dyn ChildWrapper, _: Duration) {}

fn background(work: impl FnOnce() + Send + 'static) -> Result<(), ServiceError> {
    let started = thread::Builder::new().name("hook-process".into()).spawn(work);
    started.map(drop).map_err(|error| ServiceError::Failed(format!("cannot start a thread: {error}")))
}

fn status_code(status: ExitStatus) -> i32 {
    #[cfg(unix)]
    if let Some(signal) = std::os::unix::process::ExitStatusExt::signal(&status) {
        return -signal;
    }
    status.code().unwrap_or(-1)
}

/// The start and end of a stream that a thread is reading.
#[derive(Clone)]
struct Capture {
    cap: usize,
    kept: Arc<Mutex<Kept>>,
}

#[derive(Default)]
struct Kept {
    head: Vec<u8>,
    tail: VecDeque<u8>,
    truncated: bool,
}

impl Capture {
    fn start(
        pipe: Option<impl Read + Send + 'static>,
        cap: usize,
        on_first_line: Option<OnLine>,
        open: mpsc::Sender<()>,
    ) -> Result<Self, ServiceError> {
        let capture = Self { cap, kept: Arc::default() };
        if let Some(mut pipe) = pipe.map(BufReader::new) {
            let mut sink = capture.clone();
            background(move || {
                if let Some(notify) = on_first_line {
                    notify(
                        String::from_utf8_lossy(pipe.fill_buf().unwrap_or_default()).lines().next().unwrap_or_default(),
                    );
                }
                io::copy(&mut pipe, &mut sink).ok();
                drop(open);
            })?;
        }
        Ok(capture)
    }

    fn finish(self) -> (String, bool) {
        let mut kept = std::mem::take(&mut *self.kept.lock().unwrap_or_else(PoisonError::into_inner));
        kept.head.extend(kept.tail);
        (String::from_utf8_lossy(&kept.head).into_owned(), kept.truncated)
    }
}

impl Write for Capture {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        // Once nobody is listening, a process that left the group gets a closed pipe rather than a thread of ours.
        if Arc::strong_count(&self.kept) == 1 {
            return Err(io::ErrorKind::BrokenPipe.into());
        }
        let mut kept = self.kept.lock().unwrap_or_else(PoisonError::into_inner);
        let (head, tail) = bytes.split_at(bytes.len().min(self.cap / 2 - kept.head.len()));
        kept.head.extend_from_slice(head);
        kept.tail.extend(tail);
        let excess = (kept.head.len() + kept.tail.len()).saturating_sub(self.cap);
        kept.tail.drain(..excess);
        kept.truncated |= excess > 0;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
