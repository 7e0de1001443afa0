//! A loopback HTTP server whose answers a test writes byte by byte.

use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};

pub struct Server {
    /// `http://127.0.0.1:PORT`.
    pub origin: String,
    requests: Arc<Mutex<Vec<String>>>,
}

/// A whole answer. Each of `headers` is `Name: value`.
pub fn response(status: u16, headers: &[&str], body: impl AsRef<[u8]>) -> Vec<u8> {
    let headers: String = headers.iter().map(|header| format!("{header}\r\n")).collect();
    let length = body.as_ref().len();
    let head =
        format!("HTTP/1.1 {status} X\r\n{headers}Content-Length: {length}\r\nConnection: close\r\n\r\n");
    [head.as_bytes(), body.as_ref()].concat()
}

pub fn plain(body: impl AsRef<[u8]>) -> Vec<u8> {
    response(200, &["Content-Type: text/plain"], body)
}

impl Server {
    /// `answer` gets the path, how many requests came before, and the connection.
    pub fn start(
        answer: impl Fn(&str, usize, &mut TcpStream) -> std::io::Result<()> + Send + Sync + 'static,
    ) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let server =
            Self { origin: format!("http://{}", listener.local_addr().unwrap()), requests: Arc::default() };
        let (requests, answer) = (server.requests.clone(), Arc::new(answer));
        std::thread::spawn(move || {
            for mut stream in listener.incoming().flatten() {
                let (requests, answer) = (requests.clone(), answer.clone());
                std::thread::spawn(move || {
                    let lines = BufReader::new(&stream).lines().map_while(Result::ok);
                    let head = lines.take_while(|line| !line.is_empty()).collect::<Vec<_>>().join("\n");
                    let mut seen = requests.lock().unwrap();
                    let earlier = seen.len();
                    seen.push(head.clone());
                    drop(seen);
                    answer(head.split(' ').nth(1).unwrap_or_default(), earlier, &mut stream)
                });
            }
        });
        server
    }

    /// Gives one answer to every request.
    pub fn answering(bytes: Vec<u8>) -> Self {
        Self::start(move |_, _, stream| stream.write_all(&bytes))
    }

    pub fn serving(robots: &str) -> Self {
        Self::answering(plain(robots))
    }

    /// The head of each request so far.
    pub fn requests(&self) -> Vec<String> {
        self.requests.lock().unwrap().clone()
    }
}
