//! Reads on a thread of its own, so that a dead mount, a FIFO named `.gitignore` or a panic over a damaged
//! repository costs the answer and not the event.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::sync::{Arc, OnceLock};
use std::time::Instant;

use super::disk::Disk;
use super::{Known, Unknown};

type Job = Box<dyn FnOnce(&Disk) + Send>;

pub(super) struct Worker {
    deadline: Instant,
    jobs: OnceLock<Sender<Job>>,
    stop: Stop,
}

/// Tells the thread that nobody waits for it any more.
#[derive(Clone, Default)]
pub(super) struct Stop(Arc<AtomicBool>);

impl Stop {
    pub fn check(&self) -> Known<()> {
        if self.0.load(Ordering::Relaxed) { Err(Unknown::late()) } else { Ok(()) }
    }

    pub fn flag(&self) -> &AtomicBool {
        &self.0
    }
}

impl Worker {
    pub fn until(deadline: Instant) -> Self {
        Self { deadline, jobs: OnceLock::new(), stop: Stop::default() }
    }

    pub fn ask<T: Send + 'static>(&self, job: impl FnOnce(&Disk) -> Known<T> + Send + 'static) -> Known<T> {
        let left = self.deadline.checked_duration_since(Instant::now()).ok_or_else(Unknown::late)?;
        let (answer, answered) = mpsc::channel();
        // A job that finds no thread is dropped, which the wait below notices.
        let _ = self.jobs.get_or_init(|| self.start()).send(Box::new(move |disk| drop(answer.send(job(disk)))));
        match answered.recv_timeout(left) {
            Ok(answer) => answer,
            Err(RecvTimeoutError::Disconnected) => Err(Unknown("reading the files failed unexpectedly".into())),
            Err(RecvTimeoutError::Timeout) => {
                self.stop.0.store(true, Ordering::Relaxed);
                Err(Unknown::late())
            }
        }
    }

    fn start(&self) -> Sender<Job> {
        let (jobs, queue) = mpsc::channel::<Job>();
        let stop = self.stop.clone();
        let _ = std::thread::Builder::new().name("hookcore-work".into()).spawn(move || {
            let disk = Disk::new(stop);
            queue.into_iter().for_each(|job| job(&disk));
        });
        jobs
    }
}
