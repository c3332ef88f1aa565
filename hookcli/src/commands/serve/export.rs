//! Keeps the collector supplied, on a thread that no request waits for.

use std::sync::Arc;
use std::time::Duration;

use super::{Server, warn};
use crate::commands::log::export::send_new;

const INTERVAL: Duration = Duration::from_secs(2);
const LONGEST_BACK_OFF: Duration = Duration::from_secs(60);

pub(super) fn start(server: Arc<Server>) -> std::io::Result<()> {
    let export = move || {
        let mut pause = INTERVAL;
        loop {
            match send_new(&server.host.current(), &server.data_dir) {
                Ok(exported) => {
                    exported.iter().flat_map(|exported| &exported.rejected).for_each(|why| warn(why));
                    pause = INTERVAL;
                }
                Err(error) => {
                    if pause == INTERVAL {
                        warn(&format!("{error:#}; the records are kept, and it goes on trying"));
                    }
                    pause = (pause * 2).min(LONGEST_BACK_OFF);
                }
            }
            std::thread::sleep(pause);
        }
    };
    std::thread::Builder::new().spawn(export).map(drop)
}
