//! `submit --server` over TLS, against a stand-in that refuses whatever reaches it.

use crate::support::*;
use rustls::{
    ServerConfig, ServerConnection, StreamOwned,
    pki_types::{CertificateDer, PrivateKeyDer, pem::PemObject},
};
use std::{
    io::{self, Write},
    net::TcpListener,
    process::Command,
    sync::Arc,
    thread,
};

const REFUSAL: &[u8] = b"HTTP/1.1 403 Forbidden\r\ncontent-length: 19\r\n\r\n{\"error\":\"private\"}";

#[test]
fn submit_trusts_only_the_authorities_that_the_system_names() {
    let desk = Desk::new();
    desk.write("sum.c", SUM_C);
    let request = "req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out own.pem -subj /CN=site \
        -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE";
    let made = Command::new("openssl").args(request.split_whitespace()).current_dir(desk.path("")).output().unwrap();
    Ran::from(made).expect(0, "");
    let certificate = CertificateDer::from_pem_file(desk.path("own.pem")).unwrap();
    let key = PrivateKeyDer::from_pem_file(desk.path("key.pem")).unwrap();
    #[expect(deprecated, reason = "ring is the only provider in the build")]
    let config =
        Arc::new(ServerConfig::builder().with_no_client_auth().with_single_cert(vec![certificate], key).unwrap());
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!("https://{}", listener.local_addr().unwrap());
    thread::spawn(move || {
        for socket in listener.incoming().take(2) {
            let mut stream = StreamOwned::new(ServerConnection::new(config.clone()).unwrap(), socket.unwrap());
            let _ = stream.write_all(REFUSAL).and_then(|()| io::copy(&mut stream, &mut io::sink()));
        }
    });

    let mut submit = desk.command(&["submit", "sum", "sum.c", "--server", &address]);
    submit.env("ASSIZE_TOKEN", "any");
    Ran::from(submit.output().unwrap()).expect(2, "name a private authority in SSL_CERT_FILE");
    Ran::from(submit.env("SSL_CERT_FILE", "own.pem").output().unwrap()).expect(2, "refused: private");
}
