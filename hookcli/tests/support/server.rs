//! A loopback HTTP server that answers by a function and remembers what it was sent.
#![allow(dead_code, reason = "each test binary uses its own share")]

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};
use std::thread;

use serde_json::Value;

#[derive(Debug, Clone)]
pub struct Request {
    pub method: String,
    /// The path and the query.
    pub target: String,
    /// With names in lower case.
    pub headers: BTreeMap<String, String>,
    pub body: String,
}

pub struct Reply {
    pub status: u16,
    pub body: String,
    pub header: Option<(&'static str, String)>,
}

pub struct Server {
    pub url: String,
    seen: Arc<Mutex<Vec<Request>>>,
}

impl Request {
    pub fn path(&self) -> &str {
        self.target.split('?').next().unwrap()
    }

    pub fn query(&self, name: &str) -> Option<String> {
        let query = self.target.split_once('?')?.1;
        url::form_urlencoded::parse(query.as_bytes()).find(|(key, _)| key == name).map(|(_, value)| value.into())
    }

    pub fn header(&self, name: &str) -> &str {
        self.headers.get(name).map_or("", String::as_str)
    }

    pub fn json(&self) -> Value {
        serde_json::from_str(&self.body).unwrap_or_default()
    }
}

impl Reply {
    pub fn new(status: u16, body: impl ToString) -> Self {
        Self { status, body: body.to_string(), header: None }
    }

    pub fn json(body: &Value) -> Self {
        Self { header: Some(("Content-Type", "application/json".into())), ..Self::new(200, body) }
    }

    pub fn redirect(status: u16, location: impl ToString) -> Self {
        Self { status, body: String::new(), header: Some(("Location", location.to_string())) }
    }
}

impl Server {
    pub fn start(answer: impl Fn(&Request) -> Reply + Send + Sync + 'static) -> Self {
        Self::on_port(0, answer)
    }

    /// Takes every request, and answers none.
    pub fn silent() -> Self {
        Self::start(|_| {
            loop {
                thread::park();
            }
        })
    }

    pub fn on_port(port: u16, answer: impl Fn(&Request) -> Reply + Send + Sync + 'static) -> Self {
        let server = tiny_http::Server::http(("127.0.0.1", port)).unwrap();
        let started = Self { url: format!("http://{}", server.server_addr()), seen: Arc::default() };
        let (seen, answer) = (Arc::clone(&started.seen), Arc::new(answer));
        thread::spawn(move || {
            for incoming in server.incoming_requests() {
                let (seen, answer) = (Arc::clone(&seen), Arc::clone(&answer));
                thread::spawn(move || serve(incoming, &seen, &*answer));
            }
        });
        started
    }

    pub fn seen(&self) -> Vec<Request> {
        self.seen.lock().unwrap().clone()
    }
}

fn serve(mut incoming: tiny_http::Request, seen: &Mutex<Vec<Request>>, answer: &dyn Fn(&Request) -> Reply) {
    let header = |header: &tiny_http::Header| (header.field.to_string().to_lowercase(), header.value.to_string());
    let mut body = Vec::new();
    incoming.as_reader().read_to_end(&mut body).unwrap();
    let request = Request {
        method: incoming.method().to_string(),
        target: incoming.url().into(),
        headers: incoming.headers().iter().map(header).collect(),
        body: String::from_utf8_lossy(&body).into_owned(),
    };
    seen.lock().unwrap().push(request.clone());
    let reply = answer(&request);
    let mut response = tiny_http::Response::from_string(reply.body).with_status_code(reply.status);
    if let Some((name, value)) = reply.header {
        response.add_header(tiny_http::Header::from_bytes(name, value).unwrap());
    }
    incoming.respond(response).ok();
}
