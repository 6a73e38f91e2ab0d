//! A link on loopback that can be cut or stalled, and that deals connections out in turn.

use std::net::SocketAddr;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream, UnixStream};
use tokio::sync::watch;
use tokio::task::{JoinHandle, JoinSet};

use super::Host;

pub(crate) struct Proxy {
    pub(crate) address: SocketAddr,
    stalled: watch::Sender<bool>,
    connections: Arc<Mutex<JoinSet<()>>>,
    accepting: JoinHandle<()>,
}

#[derive(Clone)]
enum Backend {
    Tcp(SocketAddr),
    Unix(PathBuf),
}

impl Proxy {
    pub(crate) async fn to(services: &[SocketAddr]) -> Self {
        Self::new(services.iter().copied().map(Backend::Tcp).collect()).await
    }

    pub(crate) async fn to_postgres(host: &Host) -> Self {
        Self::new(vec![Backend::Unix(host.data_dir.join("postgres/.s.PGSQL.5432"))]).await
    }

    pub(crate) fn database_url(&self) -> String {
        format!("postgres://surefoot@{}/postgres", self.address)
    }

    /// Breaks every connection. New ones can be made.
    pub(crate) fn cut(&self) {
        self.connections.lock().unwrap().abort_all();
    }

    /// Holds every byte back, or lets them go on.
    pub(crate) fn stall(&self, is_stalled: bool) {
        self.stalled.send_replace(is_stalled);
    }

    async fn new(backends: Vec<Backend>) -> Self {
        let port = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let (address, (stalled, gate)) = (port.local_addr().unwrap(), watch::channel(false));
        let connections = Arc::new(Mutex::new(JoinSet::new()));
        let open = Arc::clone(&connections);
        let accepting = tokio::spawn(async move {
            for backend in backends.into_iter().cycle() {
                let (socket, _) = port.accept().await.unwrap();
                socket.set_nodelay(true).unwrap();
                open.lock().unwrap().spawn(connect(socket, backend, gate.clone()));
            }
        });
        Self { address, stalled, connections, accepting }
    }
}

impl Drop for Proxy {
    fn drop(&mut self) {
        self.accepting.abort();
        self.cut();
    }
}

async fn connect(front: TcpStream, backend: Backend, stalled: watch::Receiver<bool>) {
    match backend {
        Backend::Tcp(address) => join(front, TcpStream::connect(address).await, stalled).await,
        Backend::Unix(path) => join(front, UnixStream::connect(path).await, stalled).await,
    }
}

async fn join(
    mut front: TcpStream,
    back: std::io::Result<impl AsyncRead + AsyncWrite>,
    stalled: watch::Receiver<bool>,
) {
    let Ok(back) = back else { return };
    let ((from_front, to_front), (from_back, to_back)) = (front.split(), tokio::io::split(back));
    tokio::select! {
        () = pump(from_front, to_back, stalled.clone()) => {}
        () = pump(from_back, to_front, stalled) => {}
    }
}

async fn pump(
    mut from: impl AsyncRead + Unpin,
    mut to: impl AsyncWrite + Unpin,
    mut stalled: watch::Receiver<bool>,
) {
    let mut buffer = vec![0; 1 << 16];
    while let Ok(read @ 1..) = from.read(&mut buffer).await {
        let is_open = stalled.wait_for(|is_stalled| !is_stalled).await.is_ok();
        if !is_open || to.write_all(&buffer[..read]).await.is_err() {
            return;
        }
    }
}
