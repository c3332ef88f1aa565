//! `hookcore._native`. The package around it gives it its types.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::SeqCst;
use std::time::Duration;

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

/// A child would inherit the locks that a running call holds, so a fork waits for calls, and new ones for the fork.
/// These are counters, since no lock can be trusted across a fork.
static CALLS: AtomicUsize = AtomicUsize::new(0);
static FORKS: AtomicUsize = AtomicUsize::new(0);

fn wait_for_none(count: &AtomicUsize) {
    while count.load(SeqCst) > 0 {
        std::thread::sleep(Duration::from_micros(200));
    }
}

/// `work` must not panic, and nothing of the shared crate's does.
fn without_gil<T: Send>(python: Python<'_>, work: impl FnOnce() -> T + Send) -> T {
    python.detach(|| {
        loop {
            CALLS.fetch_add(1, SeqCst);
            if FORKS.load(SeqCst) == 0 {
                break;
            }
            CALLS.fetch_sub(1, SeqCst);
            wait_for_none(&FORKS);
        }
        let result = work();
        CALLS.fetch_sub(1, SeqCst);
        result
    })
}

#[pymodule(name = "_native")]
mod native {
    use super::*;

    #[pyclass(frozen)]
    struct Host(hookcore_bindings::Host);

    #[pymethods]
    impl Host {
        #[new]
        fn new(python: Python<'_>, options: &str) -> PyResult<Self> {
            without_gil(python, || hookcore_bindings::Host::new(options)).map(Self).map_err(PyValueError::new_err)
        }

        fn judge(&self, python: Python<'_>, call: &str, after: bool) -> String {
            without_gil(python, || self.0.judge(call, after))
        }
    }

    #[pyfunction]
    fn refusal(cause: &str, after: bool) -> String {
        hookcore_bindings::refusal(cause, after)
    }

    #[pyfunction]
    fn before_fork(python: Python<'_>) {
        FORKS.fetch_add(1, SeqCst);
        python.detach(|| wait_for_none(&CALLS));
    }

    #[pyfunction]
    fn after_fork_in_parent() {
        FORKS.fetch_sub(1, SeqCst);
    }

    #[pyfunction]
    fn after_fork_in_child() {
        FORKS.store(0, SeqCst);
        CALLS.store(0, SeqCst);
    }
}
