//! libpq's ways of naming a server and a login, and a server that is too old.

use std::fs::{self, Permissions};
use std::io::{Read, Write};
use std::net::TcpListener;
use std::os::unix::fs::PermissionsExt;

use crate::fixtures::*;

#[test]
#[ignore = "needs PostgreSQL"]
fn urls_that_psql_takes_work() {
    let server = server();
    let (url, port, folder) = (server.url(), server.port, server.folder().to_str().unwrap());
    for url in [
        format!("{url}?sslmode=allow&gssencmode=disable&target_session_attrs=primary"),
        format!("{url}?client_encoding=LATIN1&fallback_application_name=x&keepalives_count=3"),
        format!("{url}?sslcompression=0&options=-c%20work_mem%3D8MB&connect_timeout=0"),
        format!("postgresql:///postgres?host={folder}&port={port}&user=parlor&sslmode=require"),
        format!("postgres://parlor@{}:{port}/postgres?ssl=true", folder.replace('/', "%2F")),
        format!("postgres://parlor@db.invalid:{port}/postgres?hostaddr=127.0.0.1"),
    ] {
        // `primary` came with libpq 14.
        server.run("psql", ["-Xc", "", &url.replace("=primary", "=read-write")]);
        launch(&url).start();
    }
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn one_url_names_the_schema_for_the_engine_and_suits_pg_dump() {
    let server = server();
    let page = fs::read_to_string("../docs/operators/postgresql.md").unwrap();
    let example =
        page.lines().find(|line| line.starts_with("postgres://") && line.contains("schema"));
    let url = format!("{}?{}", server.url(), example.unwrap().split_once('?').unwrap().1);
    let table = launch(&url).start().client().start(NOUGHTS).await;
    assert_says(&server.run("pg_dump", ["--schema=games", &url]), &table.id);
    launch(&format!("{}?schema=games", server.url()))
        .start()
        .client()
        .get(&table, &table.owner)
        .await;
}

#[test]
#[ignore = "needs PostgreSQL"]
fn the_environment_and_pgpass_fill_in_what_the_url_leaves_out() {
    let server = Postgres::start();
    let (port, password) = (server.port.to_string(), Postgres::PASSWORD);
    let bare = launch("postgres://").env("PGHOST", "127.0.0.1").env("PGPORT", &port);
    let bare = bare.env("PGUSER", "parlor").env("PGDATABASE", "postgres").file(
        ".pgpass",
        format!("# Ours\n*:1:*:*:wrong\n*:*:*:a\\:b:wrong\n127.0.0.1:{port}:*:parlor:{password}\n"),
    );
    let set_mode = |mode| fs::set_permissions(bare.path(".pgpass"), Permissions::from_mode(mode));
    set_mode(0o644).unwrap();
    assert_starts(&bare, Some("other users have access"));
    set_mode(0o600).unwrap();
    assert_starts(&bare, None);

    let in_url = launch(&format!("{}?sslmode=disable", server.url()));
    assert_starts(&in_url.clone().env("PGPORT", "1").env("PGSSLMODE", "require"), None);
    assert_starts(&bare.clone().env("PGSSLMODE", "require"), Some("does not support TLS"));
    assert_starts(&bare.clone().env("PGSSLMODE", "verify_full"), Some("PGSSLMODE must be one of"));
    assert_starts(&in_url.env("PGSSLCRL", "revoked.pem"), Some("does not support PGSSLCRL"));
}

#[test]
fn a_server_that_is_too_old_is_refused_by_name() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("postgres://ann@{}/db?sslmode=disable", listener.local_addr().unwrap());
    // It admits the login, and answers the driver's question of whether it is read-only.
    std::thread::spawn(move || {
        let (mut socket, _) = listener.accept().unwrap();
        let login: &[(u8, &[u8])] =
            &[(b'R', &[0; 4]), (b'S', b"server_version\x0012.22\0"), (b'Z', b"I")];
        let answer: &[(u8, &[u8])] = &[
            (b'T', b"\0\x01read_only\0\0\0\0\0\0\0\0\0\0\x19\xff\xff\xff\xff\xff\xff\0\0"),
            (b'D', b"\0\x01\0\0\0\x03off"),
            (b'Z', b"I"),
        ];
        for messages in [login, answer, &[]] {
            _ = socket.read(&mut [0; 1024]);
            for &(kind, body) in messages {
                let length = u32::try_from(body.len() + 4).unwrap().to_be_bytes();
                socket.write_all(&[&[kind][..], &length, body].concat()).unwrap();
            }
        }
    });
    assert_says(
        &launch(&url).startup_error(),
        "PostgreSQL 12.22, and the engine needs 13 or later",
    );
}
