//! A running `hookcli serve`.

use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};
use std::time::{Duration, Instant};

use hookcore::services::http::{Request, Response};
use serde_json::Value;

use crate::support::Home;

pub struct Serving {
    pub url: String,
    process: Child,
}

impl Serving {
    pub fn start(home: &Home, flags: &[&str]) -> Self {
        let mut command = home.command(&[&["serve", "--json", "--listen", "127.0.0.1:0"], flags].concat());
        let mut process = command.stdout(Stdio::piped()).spawn().unwrap();
        let greeting =
            BufReader::new(process.stdout.take().unwrap()).lines().next().expect("it did not start").unwrap();
        Self { url: serde_json::from_str::<Value>(&greeting).unwrap()["url"].as_str().unwrap().into(), process }
    }

    /// Sends it SIGTERM, and waits for it to end well.
    pub fn stop(&mut self) {
        self.signal("TERM");
        eventually("the server stops", || self.process.try_wait().unwrap().is_some());
        assert!(self.process.wait().unwrap().success());
    }

    pub fn signal(&self, name: &str) {
        crate::stopping::signal(name, self.process.id());
    }

    pub fn request(&self, method: &str, path: &str, token: &str) -> Request {
        Request::new(method, format!("{}{path}", self.url)).header("authorization", format!("Bearer {token}"))
    }
}

impl Drop for Serving {
    fn drop(&mut self) {
        self.process.kill().ok();
        self.process.wait().ok();
    }
}

pub fn token(home: &Home, name: &str) -> String {
    home.hookcli(&["serve", "token", name]).stdout.trim().into()
}

pub fn send(request: Request) -> Response {
    request.send(Instant::now() + Duration::from_secs(120)).unwrap()
}

/// Waits for something that another process does in its own time.
#[track_caller]
pub fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(120);
    while !holds() {
        assert!(Instant::now() < deadline, "never came to pass: {what}");
        std::thread::sleep(Duration::from_millis(50));
    }
}

/// A runner's home that keeps its requests on a server.
pub fn runner(url: &str, token: &str) -> Home {
    let runner = Home::new();
    runner.write(runner.home.join("token"), format!("{token}\n"));
    runner.config(&format!("{}[approvals]\nurl = '{url}'\ntoken-file = '~/token'", crate::HOLD_DEPLOYS));
    runner
}

/// A loopback port that was free a moment ago, for programs that can't pick their own.
pub fn free_port() -> u16 {
    std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port()
}
