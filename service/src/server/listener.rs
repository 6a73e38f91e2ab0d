//! The API's port: connections, with or without TLS, and HTTP's settings.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use tokio::net::{TcpListener, TcpStream};
use tokio::sync::mpsc;
use tokio::time::{sleep, timeout};
use tokio_rustls::server::TlsStream;
use tokio_stream::wrappers::ReceiverStream;
use tokio_util::sync::CancellationToken;
use tokio_util::task::AbortOnDropHandle;
use tonic::service::Routes;
use tonic::transport::Server;
use tonic::transport::server::TcpIncoming;
use tracing::{debug, error};

use super::tls::Tls;

/// A usual batch then comes in one HTTP/2 frame, and wakes its reader once.
const FRAME_BYTES: u32 = 256 << 10;

/// What a stream whose sender is held up may leave unread.
const STREAM_WINDOW_BYTES: u32 = 1 << 20;

/// A proxy puts many senders on one connection, and a few that are held up must not fill it.
const CONNECTION_WINDOW_BYTES: u32 = 64 * STREAM_WINDOW_BYTES;

/// Pings find game servers that vanished without closing their streams.
const KEEPALIVE_INTERVAL: Duration = Duration::from_secs(30);

const HANDSHAKE_TIMEOUT: Duration = Duration::from_secs(10);

/// After a failure to accept, which is usually for want of file descriptors.
const ACCEPT_PAUSE: Duration = Duration::from_millis(100);

/// Serves until `closed` is cancelled.
pub(super) async fn serve(
    port: TcpListener,
    tls: Option<Arc<Tls>>,
    routes: Routes,
    closed: CancellationToken,
) {
    let server = Server::builder()
        .accept_http1(true)
        .max_frame_size(FRAME_BYTES)
        .initial_stream_window_size(STREAM_WINDOW_BYTES)
        .initial_connection_window_size(CONNECTION_WINDOW_BYTES)
        .http2_keepalive_interval(Some(KEEPALIVE_INTERVAL))
        .add_routes(routes);
    let served = if let Some(tls) = tls {
        let (secured, connections) = mpsc::channel(1);
        let _accepting = AbortOnDropHandle::new(tokio::spawn(accept(port, tls, secured)));
        server
            .serve_with_incoming_shutdown(ReceiverStream::new(connections), closed.cancelled())
            .await
    } else {
        let connections = TcpIncoming::from(port).with_nodelay(Some(true));
        server.serve_with_incoming_shutdown(connections, closed.cancelled()).await
    };
    if let Err(error) = served {
        error!(%error, "the API's port has failed");
    }
}

/// Each handshake has a task of its own, so that a slow one holds up no other.
async fn accept(
    port: TcpListener,
    tls: Arc<Tls>,
    secured: mpsc::Sender<io::Result<TlsStream<TcpStream>>>,
) {
    loop {
        let Ok((socket, from)) = port.accept().await else {
            sleep(ACCEPT_PAUSE).await;
            continue;
        };
        let _ = socket.set_nodelay(true);
        let (handshake, secured) = (tls.acceptor().accept(socket), secured.clone());
        tokio::spawn(async move {
            match timeout(HANDSHAKE_TIMEOUT, handshake).await.map_err(io::Error::from).flatten() {
                Ok(stream) => _ = secured.send(Ok(stream)).await,
                Err(error) => debug!(%from, %error, "a TLS handshake failed"),
            }
        });
    }
}
