//! Makes a call wait while a pool has no instance to spare.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::SeqCst;
use std::time::{Duration, Instant};

use super::Fault;

pub(super) struct Slots {
    free: AtomicU32,
}

pub(super) struct Slot<'a>(&'a Slots);

impl Slots {
    pub(super) fn new(count: u32) -> Self {
        Self { free: count.into() }
    }

    pub(super) fn take(&self, deadline: Instant) -> Result<Slot<'_>, Fault> {
        while self.free.fetch_update(SeqCst, SeqCst, |free| free.checked_sub(1)).is_err() {
            if Instant::now() >= deadline {
                return Err(Fault::Unavailable("every instance of its pool was in use".into()));
            }
            std::thread::sleep(Duration::from_millis(1));
        }
        Ok(Slot(self))
    }
}

impl Drop for Slot<'_> {
    fn drop(&mut self) {
        self.0.free.fetch_add(1, SeqCst);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_call_waits_for_a_slot_until_its_deadline() {
        let slots = Slots::new(1);
        let held = slots.take(Instant::now()).unwrap();
        assert!(slots.take(Instant::now() + Duration::from_millis(5)).is_err());
        std::thread::scope(|scope| {
            let waiting = scope.spawn(|| slots.take(Instant::now() + Duration::from_secs(60)).is_ok());
            drop(held);
            assert!(waiting.join().unwrap());
        });
    }
}
