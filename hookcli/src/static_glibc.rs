//! Keeps a statically linked glibc to the name services that are built into it.
//!
//! Left alone it would load those that `/etc/nsswitch.conf` names, which were built for another glibc and may crash.

use std::ffi::{c_char, c_int};

#[allow(unsafe_code, reason = "glibc has no other switch for this")]
pub fn use_own_name_services() {
    unsafe extern "C" {
        fn __nss_configure_lookup(database: *const c_char, services: *const c_char) -> c_int;
    }
    for (database, services) in [(c"hosts", c"files dns"), (c"passwd", c"files")] {
        // SAFETY: both are C strings that live for ever, and no other thread has started yet.
        unsafe { __nss_configure_lookup(database.as_ptr(), services.as_ptr()) };
    }
}
