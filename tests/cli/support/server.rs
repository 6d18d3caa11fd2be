//! An HTTP server on loopback that counts effects from outside, and provokes faults.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::thread;

pub struct Answer {
    pub status: u16,
    pub headers: Vec<(&'static str, String)>,
    pub body: String,
}

impl From<u16> for Answer {
    fn from(status: u16) -> Self {
        Self { status, headers: Vec::new(), body: "{}".into() }
    }
}

pub struct Server {
    pub url: String,
    paths: Arc<Mutex<Vec<String>>>,
    server: Arc<tiny_http::Server>,
}

impl Server {
    /// `answer` gets the path, and how often it was called before. It may block.
    pub fn start(answer: impl Fn(&str, usize) -> Answer + Send + Sync + 'static) -> Self {
        let server = Arc::new(tiny_http::Server::http("127.0.0.1:0").unwrap());
        let (paths, answer) = (Arc::new(Mutex::new(Vec::<String>::new())), Arc::new(answer));
        let started = Self {
            url: format!("http://{}", server.server_addr()),
            paths: paths.clone(),
            server: server.clone(),
        };
        thread::spawn(move || {
            for request in server.incoming_requests() {
                let path = request.url().to_string();
                let before = paths.lock().unwrap().iter().filter(|seen| **seen == path).count();
                paths.lock().unwrap().push(path.clone());
                let answer = answer.clone();
                thread::spawn(move || {
                    let Answer { status, headers, body } = answer(&path, before);
                    let mut response = tiny_http::Response::from_string(body).with_status_code(status);
                    for (name, value) in headers {
                        response.add_header(tiny_http::Header::from_bytes(name, value).unwrap());
                    }
                    // The client may have been killed meanwhile.
                    let _ = request.respond(response);
                });
            }
        });
        started
    }

    /// The path of every request so far, in order.
    pub fn calls(&self) -> Vec<String> {
        self.paths.lock().unwrap().clone()
    }

    /// A step that posts to the path.
    pub fn post(&self, path: &str) -> String {
        format!("tool: http.request\nwith: {{ method: POST, url: \"{}{path}\" }}", self.url)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.server.unblock();
    }
}

/// A server whose `/slow` answers only once it is released, so that a test can act in mid-step.
pub struct Holdup {
    pub server: Server,
    released: Arc<AtomicBool>,
}

impl Holdup {
    pub fn start() -> Self {
        let released = Arc::new(AtomicBool::new(false));
        let flag = released.clone();
        let server = Server::start(move |path, _| {
            super::wait_until("the call is released", || path != "/slow" || flag.load(Ordering::SeqCst));
            200.into()
        });
        Self { server, released }
    }

    pub fn is_reached(&self) -> bool {
        self.server.calls().iter().any(|path| path == "/slow")
    }

    pub fn await_call(&self) {
        super::wait_until("the slow step is under way", || self.is_reached());
    }

    pub fn release(&self) {
        self.released.store(true, Ordering::SeqCst);
    }
}

impl Drop for Holdup {
    fn drop(&mut self) {
        self.release();
    }
}
