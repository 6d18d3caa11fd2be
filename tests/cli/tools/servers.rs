//! Servers that a test starts on loopback and that end with it. `scripts/real-parts` installs the real ones.

use crate::support::wait_until;
use serde_json::Value;
use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::{Arc, Mutex};
use std::{env, fs, thread};

pub fn real_part(path: &str) -> PathBuf {
    let variable = |name| env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
    let cache = variable("XDG_CACHE_HOME").or_else(|| Some(variable("HOME")?.join(".cache")));
    let part =
        variable("COUNTERSIGN_REAL_PARTS").unwrap_or_else(|| cache.unwrap().join("countersign")).join(path);
    assert!(part.exists(), "{} is missing: run scripts/real-parts", part.display());
    part
}

/// A port below those that the system hands out by itself, so nothing takes it before the server does.
pub fn free_port() -> u16 {
    std::iter::repeat_with(|| fastrand::u16(10_000..32_000))
        .find(|port| TcpListener::bind(("127.0.0.1", *port)).is_ok())
        .unwrap()
}

/// A child process that is killed when the test ends.
pub struct Background(pub Child);

impl Background {
    pub fn start(command: &mut Command) -> Self {
        Self(command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap())
    }

    #[track_caller]
    pub fn when(mut self, what: &str, mut is_ready: impl FnMut() -> bool) -> Self {
        wait_until(what, || {
            assert_eq!(self.0.try_wait().unwrap(), None, "it ended before {what}");
            is_ready()
        });
        self
    }
}

impl Drop for Background {
    fn drop(&mut self) {
        drop(self.0.kill());
        drop(self.0.wait());
    }
}

/// The body of a successful reply.
pub fn get(port: u16, path: &str) -> Option<String> {
    let (mut stream, mut reply) = (TcpStream::connect(("127.0.0.1", port)).ok()?, String::new());
    write!(stream, "GET {path} HTTP/1.0\r\nHost: 127.0.0.1\r\n\r\n").ok()?;
    stream.read_to_string(&mut reply).ok()?;
    let (head, body) = reply.split_once("\r\n\r\n")?;
    head.lines().next()?.contains(" 200").then(|| body.into())
}

pub fn get_json(port: u16, path: &str) -> Value {
    serde_json::from_str(&get(port, path).unwrap_or_else(|| panic!("no reply for {path}"))).unwrap()
}

/// Writes `authority.pem`, and the `server.pem` and `server.key` that it signed for 127.0.0.1.
pub fn make_certificates(folder: &Path) {
    let new_key = "req -x509 -days 2 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256";
    for rest in [
        "-subj /CN=Authority -keyout authority.key -out authority.pem",
        "-subj /CN=Server -keyout server.key -out server.pem -CA authority.pem -CAkey authority.key \
         -addext basicConstraints=CA:FALSE -addext subjectAltName=IP:127.0.0.1",
    ] {
        let arguments = new_key.split(' ').chain(rest.split_whitespace());
        let made = Command::new("openssl").args(arguments).current_dir(folder).output().unwrap();
        assert!(made.status.success(), "{made:?}");
    }
}

/// Whether a process runs whose command line holds the text.
pub fn is_running(marker: &str) -> bool {
    let mut commands = fs::read_dir("/proc")
        .unwrap()
        .flatten()
        .filter_map(|entry| fs::read(entry.path().join("cmdline")).ok());
    commands.any(|command| String::from_utf8_lossy(&command).contains(marker))
}

/// A request as it came over the wire.
#[derive(Clone, Debug)]
pub struct Received {
    /// Such as `POST /refunds`.
    pub target: String,
    pub headers: BTreeMap<String, String>,
    pub body: String,
}

/// An HTTP server that keeps whole requests, and can answer with any bytes or none.
pub struct Recorder {
    pub url: String,
    received: Arc<Mutex<Vec<Received>>>,
}

/// `head` is the status, and any further header lines.
pub fn reply(head: &str, body: impl ToString) -> String {
    let body = body.to_string();
    format!("HTTP/1.1 {head}\r\nContent-Length: {}\r\nConnection: close\r\n\r\n{body}", body.len())
}

impl Recorder {
    /// `answer` also gets the number of requests before this one.
    pub fn start(answer: impl Fn(&Received, usize) -> String + Send + 'static) -> Self {
        let (listener, received) =
            (TcpListener::bind("127.0.0.1:0").unwrap(), Arc::new(Mutex::new(Vec::new())));
        let recorder =
            Self { url: format!("http://{}", listener.local_addr().unwrap()), received: received.clone() };
        thread::spawn(move || {
            for (before, mut stream) in listener.incoming().flatten().enumerate() {
                let request = read_request(&stream);
                received.lock().unwrap().push(request.clone());
                drop(stream.write_all(answer(&request, before).as_bytes()));
            }
        });
        recorder
    }

    pub fn received(&self) -> Vec<Received> {
        self.received.lock().unwrap().clone()
    }
}

fn read_request(stream: &TcpStream) -> Received {
    let mut reader = BufReader::new(stream);
    let head: Vec<String> =
        reader.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
    let named = head.iter().skip(1).filter_map(|line| line.split_once(": "));
    let headers: BTreeMap<String, String> =
        named.map(|(name, value)| (name.to_lowercase(), value.into())).collect();
    let mut body = String::new();
    reader
        .take(headers.get("content-length").map_or(0, |length| length.parse().unwrap()))
        .read_to_string(&mut body)
        .unwrap();
    Received {
        target: head.first().map_or("", |line| line.trim_end_matches(" HTTP/1.1")).into(),
        headers,
        body,
    }
}

/// A port of our own on which nothing listens: the calling end of a connection.
pub struct ClosedPort {
    pub port: u16,
    _held: (TcpListener, TcpStream),
}

impl ClosedPort {
    pub fn new() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let caller = TcpStream::connect(listener.local_addr().unwrap()).unwrap();
        Self { port: caller.local_addr().unwrap().port(), _held: (listener, caller) }
    }
}

type Filter = Box<dyn Fn(&[u8]) -> bool + Send>;

/// Passes traffic on to `port`, but hangs up instead of passing back the answer to bytes that hold `after`.
pub fn losing_answer(port: u16, after: &'static str) -> u16 {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let own_port = listener.local_addr().unwrap().port();
    let pump = |mut from: TcpStream, mut to: TcpStream, passes: Filter| {
        thread::spawn(move || {
            let mut buffer = vec![0; 1 << 16];
            while let Ok(length @ 1..) = from.read(&mut buffer)
                && passes(&buffer[..length])
                && to.write_all(&buffer[..length]).is_ok()
            {}
            drop(to.shutdown(std::net::Shutdown::Both));
        })
    };
    thread::spawn(move || {
        for client in listener.incoming().flatten() {
            let (server, sent) =
                (TcpStream::connect(("127.0.0.1", port)).unwrap(), Arc::new(Mutex::new(String::new())));
            let so_far = sent.clone();
            let note = move |bytes: &[u8]| {
                so_far.lock().unwrap().push_str(&String::from_utf8_lossy(bytes));
                true
            };
            pump(client.try_clone().unwrap(), server.try_clone().unwrap(), Box::new(note));
            pump(server, client, Box::new(move |_| !sent.lock().unwrap().contains(after)));
        }
    });
    own_port
}
