//! Three engines that reach a PostgreSQL of their own through a proxy.

use std::sync::Arc;
use std::thread;

use super::proxy::Proxy;
use crate::clients::Fleet;
use crate::support::*;

pub const REPLICAS: usize = 3;

pub struct Cluster {
    // In the order in which they must go.
    pub engines: [Process; REPLICAS],
    pub fleet: Arc<Fleet>,
    pub proxy: Proxy,
    /// Not through the proxy.
    pub store: TestStore,
    pub postgres: Postgres,
    authorization: String,
}

impl Cluster {
    pub fn start() -> Self {
        // An unoptimised engine would spend most of its time hashing the password.
        let postgres =
            Postgres::start_with(&[], &[("pg_hba.conf", "host all all 127.0.0.1/32 trust")]);
        let (store, proxy) = (postgres.store(), Proxy::to(postgres.port));
        let [direct, proxied] = [postgres.port, proxy.port].map(|port| format!(":{port}/"));
        let url = store.setting.replace(&direct, &proxied) + "&sslmode=disable";
        let (launch, authorization) = with_key(store.launch().env("PARLOR_STORE", url));
        let engines = start_together(&launch.env("PARLOR_OPS_LISTEN", "127.0.0.1:0"));
        let client = |it: &Process| it.client().with_header("authorization", &authorization);
        let fleet = Arc::new(Fleet::new(engines.iter().map(client)));
        Self { engines, fleet, proxy, store, postgres, authorization }
    }

    pub fn client(&self, index: usize) -> Client {
        self.engines[index].client().with_header("authorization", &self.authorization)
    }

    pub fn restart(&mut self, index: usize) {
        self.engines[index].restart();
        self.fleet.replace(index, self.client(index));
    }
}

pub fn start_together<const N: usize>(launch: &Launch) -> [Process; N] {
    thread::scope(|scope| [(); N].map(|()| scope.spawn(|| launch.start())).map(|it| it.join()))
        .map(Result::unwrap)
}

/// Also returns the `authorization` header of the one tenant.
fn with_key(launch: Launch) -> (Launch, String) {
    let launch = launch.env("PARLOR_API_KEYS", "keys.txt");
    let made = launch.command().args(["keys", "create", "acme"]).output().unwrap();
    assert!(made.status.success(), "{}", String::from_utf8_lossy(&made.stderr));
    (launch, format!("Bearer {}", String::from_utf8(made.stdout).unwrap().trim()))
}
