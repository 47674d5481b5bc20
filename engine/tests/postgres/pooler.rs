//! PgBouncer between the engine and PostgreSQL.

use std::process::{Child, Stdio};

use futures_util::future::join_all;

use crate::fixtures::*;

struct PgBouncer {
    url: String,
    process: Child,
}

impl PgBouncer {
    fn start(server: &Postgres, settings: &str) -> Self {
        let port = Postgres::free_port();
        let configuration = format!(
            "[databases]\npostgres = host=127.0.0.1 port={} user=parlor\n[pgbouncer]\n\
             listen_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\nauth_type = any\n\
             {settings}\n",
            server.port
        );
        server.write("pgbouncer.ini", &configuration);
        let process =
            server.command("pgbouncer").arg("pgbouncer.ini").stderr(Stdio::piped()).spawn();
        let mut process = process.expect("pgbouncer must be on PATH");
        let log = Log::follow(process.stderr.take().unwrap());
        let pooler = Self { url: format!("postgres://parlor@127.0.0.1:{port}/postgres"), process };
        log.wait_for("process up");
        pooler
    }

    /// Shows a setting as each of several other clients of the pooler sees it.
    async fn setting_for_others(&self, name: &str) -> Vec<String> {
        let show = async |_| {
            let login = tokio_postgres::connect(&self.url, tokio_postgres::NoTls).await;
            let (client, socket) = login.unwrap();
            tokio::spawn(socket);
            let sql = format!("SELECT current_setting('{name}'), pg_sleep(0.1)::text");
            client.query_typed_one(&sql, &[]).await.unwrap().get(0)
        };
        join_all((0..4).map(show)).await
    }
}

impl Drop for PgBouncer {
    fn drop(&mut self) {
        _ = self.process.kill();
        _ = self.process.wait();
    }
}

#[tokio::test]
#[ignore = "needs PostgreSQL and PgBouncer"]
async fn transaction_mode_is_refused_by_name_and_no_setting_leaks() {
    let server = server();
    for settings in [
        "pool_mode = transaction",
        "pool_mode = transaction\nserver_round_robin = 1",
        "pool_mode = transaction\ndefault_pool_size = 1",
        "pool_mode = statement",
    ] {
        let pooler = PgBouncer::start(&server, settings);
        let before = pooler.setting_for_others("search_path").await;
        assert_says(&launch(&pooler.url).startup_error(), "PgBouncer is in transaction");
        assert_eq!(pooler.setting_for_others("search_path").await, before);
    }
}

#[tokio::test]
#[ignore = "needs PostgreSQL and PgBouncer"]
async fn session_mode_works() {
    let server = server();
    let pooler = PgBouncer::start(&server, "pool_mode = session\ndefault_pool_size = 30");
    let launch = launch(&format!("{}?options=-c%20parlor.schema%3Dgames", pooler.url));
    let engines = [launch.start(), launch.start()];
    let [here, there] = engines.each_ref().map(Process::client);
    let tables = join_all((0..200).map(|_| here.start(NOUGHTS))).await;
    let watch = there.watch(&tables[0], &tables[0].owner, Some(0)).await;
    here.play(&tables[0], &QUICK_WIN).await;
    assert_eq!(watch.rest().await, here.history(&tables[0], &tables[0].owner).await);
    assert_eq!(count(&connect(&server).await, "games.sessions").await, 200);

    drop(engines);
    assert_eq!(pooler.setting_for_others("statement_timeout").await, ["0"; 4]);
}
