//! A web server on loopback, which answers from memory and keeps connections open.

use std::io::{self, BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// Runs until the process ends.
pub struct Server {
    pub origin: String,
    requests: Arc<AtomicUsize>,
}

impl Server {
    /// `body` is given a path with no query.
    pub fn start(body: impl Fn(&str) -> Option<Arc<[u8]>> + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let server =
            Self { origin: format!("http://{}", listener.local_addr().unwrap()), requests: Arc::default() };
        let (body, requests) = (Arc::new(body), server.requests.clone());
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let (body, requests) = (body.clone(), requests.clone());
                std::thread::spawn(move || serve(&stream, &*body, &requests));
            }
        });
        server
    }

    /// How many requests came since the last call.
    pub fn take_requests(&self) -> usize {
        self.requests.swap(0, Relaxed)
    }
}

fn serve(
    mut stream: &TcpStream,
    body: impl Fn(&str) -> Option<Arc<[u8]>>,
    requests: &AtomicUsize,
) -> io::Result<()> {
    stream.set_nodelay(true)?;
    let mut lines = BufReader::new(stream).lines().map_while(Result::ok);
    while let Some(request) = lines.next() {
        lines.find(String::is_empty);
        requests.fetch_add(1, Relaxed);
        let path = request.split([' ', '?']).nth(1).unwrap_or_default();
        let (status, body) = body(path).map_or(("404 Not Found", Arc::default()), |body| ("200 OK", body));
        let (length, kind) = (body.len(), media_type(path));
        let head = format!("HTTP/1.1 {status}\r\nContent-Length: {length}\r\nContent-Type: {kind}\r\n\r\n");
        stream.write_all(head.as_bytes())?;
        stream.write_all(&body)?;
    }
    Ok(())
}

fn media_type(path: &str) -> &'static str {
    match path.rsplit_once('.').map(|(_, extension)| extension) {
        None | Some("html") => "text/html",
        Some("css") => "text/css",
        Some("txt") => "text/plain",
        Some(_) => "application/octet-stream",
    }
}
