//! Starting and stopping, with the private Postgres.

mod closed_output;

use std::fs;
use std::net::TcpListener;
use std::os::unix::fs::{MetadataExt, PermissionsExt};

use nix::sys::signal::{Signal, kill};
use tonic::Code;

use crate::support::scene::Script;
use crate::support::{Host, Service, assert_refused, get, is_running, until};

#[tokio::test]
async fn ctrl_c_makes_everything_durable_and_leaves_no_process() {
    let service = Service::start().await;
    let postgres = service.host.postgres().unwrap();
    assert_eq!(get(service.ops_address, "/healthz").await.0, 200);
    assert_eq!(get(service.ops_address, "/readyz").await.0, 200);
    let mut stream = service.client().stream().await;
    stream.play(&[Script::new("m").enter("ann").stand(5).batch()]).await;

    let host = service.stop().await;

    assert_refused(stream.next().await, Code::Unavailable, "stopping");
    assert!(!is_running(postgres) && host.postgres().is_none());
    let service = host.start().await;
    assert_eq!(service.client().progress("m").await, (1, 2));
    assert_eq!(service.client().report("ann").await.unwrap().moves, 5);
}

#[tokio::test]
async fn the_private_postgres_is_private() {
    let service = Service::start().await;
    let host = &service.host;

    let home = fs::metadata(host.data_dir.join("postgres")).unwrap();
    assert_eq!(home.mode() & 0o777, 0o700);
    assert_ne!(home.uid(), 0);
    for ours in host.data_dir.ancestors().take(2) {
        assert_eq!(fs::metadata(ours).unwrap().permissions().mode() & 0o777, 0o700);
    }
    let addresses = "SELECT length(current_setting('listen_addresses'))::bigint";
    assert_eq!(host.number(addresses).await, 0);
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn the_data_directory_may_have_a_long_and_awkward_path() {
    let mut host = Host::new().with("PGPORT", 1).with("PGSSLMODE", "require");
    host.data_dir.push(format!("it's \"ünusual\", {}", "long ".repeat(40)));

    let service = host.start().await;

    assert_eq!(service.client().progress("m").await, (0, 1));
}

#[tokio::test]
async fn a_service_that_cannot_start_says_why() {
    let service = Service::start().await;
    assert!(service.host.fail_to_start().await.contains("another surefoot is using"));
    assert_eq!(get(service.ops_address, "/readyz").await.0, 200);

    let taken = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = taken.local_addr().unwrap();
    for (variable, flag) in [("SUREFOOT_LISTEN", "--listen"), ("SUREFOOT_OPS_LISTEN", "--ops-")] {
        let host = Host::new().with(variable, address);
        let log = host.fail_to_start().await;
        assert!(log.contains(&format!("cannot listen on {address}")) && log.contains(flag));
        assert!(!host.data_dir.join("postgres").exists());
    }

    let host = service.stop().await;
    fs::write(host.data_dir.join("postgres/cluster/pg_hba.conf"), "local all all reject").unwrap();
    assert!(host.fail_to_start().await.contains("refuses connections"));
    until("Postgres has stopped", async || host.postgres().is_none()).await;
    fs::write(host.data_dir.join("postgres/cluster/postgresql.auto.conf"), "nonsense").unwrap();
    assert!(host.fail_to_start().await.contains("syntax error"));
    fs::write(host.data_dir.join("postgres/cluster/PG_VERSION"), "99").unwrap();
    assert!(host.fail_to_start().await.contains("apt install postgresql-99"));
}

#[tokio::test]
async fn a_service_starts_after_being_killed_at_any_stage() {
    let host = Host::new();
    let mut early = host.spawn();
    let is_creating = async || fs::exists(host.data_dir.join("postgres/cluster.new")).unwrap();
    until("initdb has begun", async || is_creating().await || host.postgres().is_some()).await;
    early.signal(Signal::SIGKILL);
    early.exited().await;

    let service = host.start().await;
    service.client().submit(&Script::new("m").enter("ann").stand(5).last()).await.unwrap();
    let orphan = host.postgres().unwrap();
    let service = service.kill().await.start().await;
    assert!(!is_running(orphan));

    // As after a power cut: both are gone, and another process has the postmaster's id.
    service.kill().await;
    kill(host.postgres().unwrap(), Signal::SIGKILL).unwrap();
    let bystander = format!("{}\n", std::process::id());
    fs::write(host.data_dir.join("postgres/cluster/postmaster.pid"), bystander).unwrap();
    let service = host.start().await;
    assert_eq!(service.client().report("ann").await.unwrap().moves, 5);
}
