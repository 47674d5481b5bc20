//! Three engines that reach a PostgreSQL of their own through a proxy.

use std::sync::Arc;
use std::thread;

use super::proxy::Proxy;
use crate::clients::LoadBalancer;
use crate::support::*;

pub const REPLICAS: usize = 3;

pub struct Cluster {
    // The fields are dropped in this order, so the engines stop before their database.
    pub engines: [Process; REPLICAS],
    pub balancer: Arc<LoadBalancer>,
    pub proxy: Proxy,
    /// The store, reached directly and not through the proxy.
    pub store: TestStore,
    pub postgres: Postgres,
    authorization: String,
}

impl Cluster {
    pub fn start() -> Self {
        // Passwords are turned off, since a debug build would spend most of its time hashing them.
        let postgres =
            Postgres::start_with(&[], &[("pg_hba.conf", "host all all 127.0.0.1/32 trust")]);
        let (store, proxy) = (postgres.store(), Proxy::to(postgres.port));
        let [direct, proxied] = [postgres.port, proxy.port].map(|port| format!(":{port}/"));
        let url = store.setting.replace(&direct, &proxied) + "&sslmode=disable";
        let (launch, authorization) = with_key(store.launch().env("PARLOR_STORE", url));
        let engines = start_together(&launch.env("PARLOR_OPS_LISTEN", "127.0.0.1:0"));
        let client = |it: &Process| it.client().with_header("authorization", &authorization);
        let balancer = Arc::new(LoadBalancer::new(engines.iter().map(client)));
        Self { engines, balancer, proxy, store, postgres, authorization }
    }

    pub fn client(&self, index: usize) -> Client {
        self.engines[index].client().with_header("authorization", &self.authorization)
    }

    pub fn restart(&mut self, index: usize) {
        self.engines[index].restart();
        self.balancer.replace(index, self.client(index));
    }
}

pub fn start_together<const N: usize>(launch: &Launch) -> [Process; N] {
    thread::scope(|scope| [(); N].map(|()| scope.spawn(|| launch.start())).map(|it| it.join()))
        .map(Result::unwrap)
}

/// Creates an API key for one tenant. Returns the launch that uses it, and its `authorization`
/// header.
pub fn with_key(launch: Launch) -> (Launch, String) {
    let launch = launch.env("PARLOR_API_KEYS", "keys.txt");
    let made = launch.command().args(["keys", "create", "acme"]).output().unwrap();
    assert!(made.status.success(), "{}", String::from_utf8_lossy(&made.stderr));
    (launch, format!("Bearer {}", String::from_utf8(made.stdout).unwrap().trim()))
}
