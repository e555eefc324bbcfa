//! A small web server on loopback, for the tests of `--external`.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::sync::{Arc, Mutex};
use std::time::Instant;

use rustls::pki_types::PrivateKeyDer;

#[derive(Debug, Clone)]
pub(crate) struct Request {
    pub path: String,
    /// The request line and the headers, in lower case.
    pub head: String,
    /// How often this path was asked for before.
    pub repeats: usize,
    pub time: Instant,
}

pub(crate) struct Server {
    pub origin: String,
    requests: Arc<Mutex<Vec<Request>>>,
}

trait Stream: Read + Write {}
impl<T: Read + Write> Stream for T {}

/// A whole response. `head` is the status, and any headers on further lines.
pub(crate) fn reply(out: &mut dyn Write, head: &str) {
    let _ = write!(
        out,
        "HTTP/1.1 {}\r\ncontent-length: 0\r\nconnection: close\r\n\r\n",
        head.replace('\n', "\r\n")
    );
}

/// A 200 response with a body.
pub(crate) fn serve(out: &mut dyn Write, content_type: &str, body: &str) {
    let _ = write!(
        out,
        "HTTP/1.1 200 OK\r\ncontent-type: {content_type}\r\nconnection: close\r\n\r\n{body}"
    );
}

impl Server {
    pub(crate) fn start(answer: impl Fn(&Request, &mut dyn Write) + Send + Sync + 'static) -> Self {
        Self::listen(None, answer)
    }

    /// Answers 200 over TLS. Also returns its self-signed certificate.
    pub(crate) fn start_tls() -> (Self, String) {
        let own = rcgen::generate_simple_self_signed(["127.0.0.1".to_owned()]).unwrap();
        let key = PrivateKeyDer::Pkcs8(own.signing_key.serialize_der().into());
        #[expect(deprecated, reason = "the program uses ring too")]
        let provider = rustls::crypto::ring::default_provider();
        let config = rustls::ServerConfig::builder_with_provider(provider.into());
        let config = config.with_safe_default_protocol_versions().unwrap().with_no_client_auth();
        let config = config.with_single_cert(vec![own.cert.der().clone()], key).unwrap();
        (Self::listen(Some(config.into()), |_, out| reply(out, "200 OK")), own.cert.pem())
    }

    fn listen(
        tls: Option<Arc<rustls::ServerConfig>>,
        answer: impl Fn(&Request, &mut dyn Write) + Send + Sync + 'static,
    ) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let scheme = if tls.is_some() { "https" } else { "http" };
        let server = Self {
            origin: format!("{scheme}://{}", listener.local_addr().unwrap()),
            requests: Arc::default(),
        };
        let shared = Arc::new((tls, answer, Arc::clone(&server.requests)));
        std::thread::spawn(move || {
            for socket in listener.incoming().flatten() {
                let shared = Arc::clone(&shared);
                std::thread::spawn(move || {
                    let (tls, answer, requests) = &*shared;
                    let mut stream: Box<dyn Stream> = match tls {
                        Some(config) => Box::new(rustls::StreamOwned::new(
                            rustls::ServerConnection::new(config.clone()).unwrap(),
                            socket,
                        )),
                        None => Box::new(socket),
                    };
                    let lines = BufReader::new(&mut stream).lines().map_while(Result::ok);
                    let head = Vec::from_iter(lines.take_while(|line| !line.is_empty())).join("\n");
                    let Some(path) = head.split(' ').nth(1).map(str::to_owned) else { return };
                    let mut requests = requests.lock().unwrap();
                    let repeats = requests.iter().filter(|earlier| earlier.path == path).count();
                    let request =
                        Request { path, head: head.to_lowercase(), repeats, time: Instant::now() };
                    requests.push(request.clone());
                    drop(requests);
                    answer(&request, &mut stream);
                });
            }
        });
        server
    }

    pub(crate) fn requests(&self) -> Vec<Request> {
        self.requests.lock().unwrap().clone()
    }

    pub(crate) fn urls(&self, paths: &str) -> Vec<String> {
        paths.split(' ').map(|path| format!("{}{path}", self.origin)).collect()
    }
}
