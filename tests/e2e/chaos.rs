//! One match through two replicas, while faults that a seed chooses come one after another.

use std::collections::BTreeMap;
use std::env;
use std::time::Duration;

use nix::sys::signal::{Signal, kill};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use surefoot_proto::v1::MoveBatch;
use tokio::time::{sleep, timeout};
use tonic::Code;

use crate::support::eventful::{assert_as_if_undisturbed, eventful_match_in};
use crate::support::{Client, Host, Proxy, Service, eventually, get, until};

const BATCHES_PER_FAULT: usize = 3;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fault {
    Kill,
    RollingRestart,
    PostgresKilled,
    DatabaseLinksCut,
    ConnectionCut,
    Resend,
    Contention,
}

const FAULTS: [Fault; 7] = {
    use Fault::*;
    [Kill, RollingRestart, PostgresKilled, DatabaseLinksCut, ConnectionCut, Resend, Contention]
};

/// It keeps only what is not durable, so a durable sequence that lied would end the test.
struct Sender {
    batches: Vec<MoveBatch>,
    durable: usize,
    next: usize,
}

impl Sender {
    async fn send_up_to(&mut self, end: usize, replicas: &[Service], mut turn: usize) {
        eventually("the batches are taken", async || {
            while self.next < end {
                turn += 1;
                let client = replicas[turn % replicas.len()].client();
                match client.submit(&self.batches[self.next]).await {
                    Ok(result) => {
                        self.durable = self.durable.max(result.durable_sequence as usize);
                        self.next += 1;
                    }
                    Err(status) => {
                        let is_passing =
                            matches!(status.code(), Code::Unavailable | Code::OutOfRange);
                        assert!(is_passing, "{status:?}");
                        self.next = self.durable;
                        return None;
                    }
                }
            }
            Some(())
        })
        .await;
    }
}

async fn run(seed: u64, faults: usize) {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
    let database = Service::start().await;
    let link = Proxy::to_postgres(&database.host).await;
    let host = || Host::new().with("DATABASE_URL", link.database_url());
    let mut replicas = vec![host().start().await, host().start().await];
    let batches = eventful_match_in(BATCHES_PER_FAULT * (faults + 2), &database.client()).await;
    let stride = (batches.len() - 2) / faults;
    assert!(stride > 0, "the match has too few batches for so many faults");
    let (mut sender, mut counts) = (Sender { batches, durable: 0, next: 0 }, BTreeMap::new());

    for nth in 0..faults {
        let fault = FAULTS.get(nth).copied().unwrap_or_else(|| FAULTS[random.random_range(0..7)]);
        *counts.entry(fault).or_insert(0) += 1;
        let (end, chosen) = ((nth + 1) * stride, random.random_range(0..2));
        sender.send_up_to(end - 1, &replicas, chosen).await;

        // The fault comes at some point in the judging or writing of the next batches.
        let front = Proxy::to(&[replicas[chosen].address]).await;
        let mut stream = Client::new(front.address, &database.token).stream().await;
        sender.batches[sender.next..=end].iter().for_each(|batch| stream.send(batch));
        sleep(Duration::from_millis(random.random_range(0..40))).await;
        match fault {
            Fault::Kill => {
                for replica in replicas.split_off(if random.random() { 0 } else { 1 }) {
                    replicas.insert(0, replica.kill().await.start().await);
                }
            }
            Fault::RollingRestart => {
                for _ in 0..2 {
                    replicas.push(host().start().await);
                    replicas.remove(0).stop().await;
                }
            }
            Fault::PostgresKilled => {
                let old = database.host.postgres().unwrap();
                kill(old, Signal::SIGKILL).unwrap();
                until("Postgres is back", async || {
                    database.host.postgres().is_some_and(|new| new != old)
                        && get(database.ops_address, "/readyz").await.0 == 200
                })
                .await;
            }
            Fault::DatabaseLinksCut => link.cut(),
            Fault::ConnectionCut => front.cut(),
            Fault::Resend => sender.next = sender.durable,
            Fault::Contention => {
                let mut rival = replicas[1 - chosen].client().stream().await;
                rival.play(&sender.batches[sender.durable..=end]).await;
            }
        }
        drop(timeout(Duration::from_millis(100), stream.next()).await);
    }
    sender.send_up_to(sender.batches.len(), &replicas, 0).await;

    println!("seed {seed}: {} batches, and {counts:?}", sender.batches.len());
    assert_eq!(sender.durable, sender.batches.len());
    assert_as_if_undisturbed(&replicas[0].client()).await;
}

#[tokio::test]
async fn each_kind_of_fault_in_one_match_changes_nothing() {
    run(1, FAULTS.len()).await;
}

#[tokio::test]
#[ignore = "takes minutes; scripts/faults runs it"]
async fn a_hundred_faults_change_nothing() {
    run(env::var("FAULT_SEED").map_or(1, |seed| seed.parse().unwrap()), 100).await;
}
