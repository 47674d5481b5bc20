//! The certificates and TLS settings that libpq works with.

use rcgen::{
    BasicConstraints, CertificateParams, CertifiedIssuer, DnType, IsCa, KeyPair, SigningKey,
};
use x509_cert::der::asn1::BitString;
use x509_cert::der::{Decode, Encode};

use crate::fixtures::*;

type Authority = CertifiedIssuer<'static, KeyPair>;

const ONLY_TLS: &str = "hostssl all all 127.0.0.1/32 trust";
const UNTRUSTED: Option<&str> = Some("invalid peer certificate");
const MISNAMED: Option<&str> = Some("not valid for name");

fn named(common_name: &str, alternatives: &[&str]) -> CertificateParams {
    let alternatives: Vec<String> = alternatives.iter().map(|&name| name.into()).collect();
    let mut params = CertificateParams::new(alternatives).unwrap();
    params.distinguished_name.push(DnType::CommonName, common_name);
    params
}

fn issuer(name: &str, is_ca: IsCa, parent: Option<&Authority>) -> Authority {
    let (mut params, key) = (named(name, &[]), KeyPair::generate().unwrap());
    params.is_ca = is_ca;
    match parent {
        Some(parent) => CertifiedIssuer::signed_by(params, key, parent).unwrap(),
        None => CertifiedIssuer::self_signed(params, key).unwrap(),
    }
}

fn authority(name: &str, parent: Option<&Authority>) -> Authority {
    issuer(name, IsCa::Ca(BasicConstraints::Unconstrained), parent)
}

/// A certificate and its key, in PEM.
struct Identity {
    chain: String,
    key: String,
}

impl Identity {
    fn version_3(params: CertificateParams, issuer: &Authority) -> Self {
        let key = KeyPair::generate().unwrap();
        Self { chain: params.signed_by(&key, issuer).unwrap().pem(), key: key.serialize_pem() }
    }

    /// The issuer's certificate follows it in the chain.
    fn version_1(params: CertificateParams, issuer: &Authority) -> Self {
        let key = KeyPair::generate().unwrap();
        let mut certificate =
            x509_cert::Certificate::from_der(params.signed_by(&key, issuer).unwrap().der())
                .unwrap();
        let fields = &mut certificate.tbs_certificate;
        (fields.version, fields.extensions) = (x509_cert::Version::V1, None);
        let signature = issuer.key().sign(&fields.to_der().unwrap()).unwrap();
        certificate.signature = BitString::from_bytes(&signature).unwrap();
        let base64 = data_encoding::BASE64_MIME.encode(&certificate.to_der().unwrap());
        let pem = format!("-----BEGIN CERTIFICATE-----\n{base64}-----END CERTIFICATE-----\n");
        Self { chain: pem + &issuer.pem(), key: key.serialize_pem() }
    }

    fn serve(&self, access: &str, settings: &[&str]) -> Postgres {
        let files =
            [("server.crt", &*self.chain), ("server.key", &self.key), ("pg_hba.conf", access)];
        Postgres::start_with(&[&["ssl=on", "fsync=off"], settings].concat(), &files)
    }

    fn install_in(&self, server: &mut Postgres) {
        server.write("data/server.crt", &self.chain);
        server.write("data/server.key", &self.key);
        server.restart();
    }
}

/// A launch on `localhost`, with the root in the file `root.pem`.
fn launch_at(server: &Postgres, query: &str, root: &Authority) -> Launch {
    let url = format!("postgres://parlor@localhost:{}/postgres?{query}", server.port);
    launch(&url).file("root.pem", root.pem())
}

#[test]
#[ignore = "needs PostgreSQL"]
fn the_environment_and_the_default_root_file_ask_for_verification() {
    let (ours, theirs) = (authority("ours", None), authority("theirs", None));
    let server = Identity::version_3(named("db", &["localhost"]), &ours).serve(ONLY_TLS, &[]);
    let verifying = |root| {
        launch_at(&server, "", root)
            .env("PGSSLMODE", "verify-full")
            .env("PGSSLROOTCERT", "root.pem")
    };
    assert_starts(&verifying(&ours), None);
    assert_starts(&verifying(&theirs), UNTRUSTED);
    assert_starts(&verifying(&ours).env("PARLOR_STORE", server.url()), MISNAMED);
    assert_starts(&launch(&server.url()).env("PGSSLROOTCERT", "system"), UNTRUSTED);
    let by_default = launch_at(&server, "ssl=true", &ours);
    assert_starts(&by_default.clone().file(".postgresql/root.crt", ours.pem()), None);
    assert_starts(&by_default.file(".postgresql/root.crt", theirs.pem()), UNTRUSTED);
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_version_1_certificate_works_in_every_mode() {
    let root = authority("root", None);
    let server = Identity::version_1(named("localhost", &[]), &root).serve(ONLY_TLS, &[]);
    let verifying = "sslmode=verify-full&sslrootcert=root.pem";
    for query in
        ["", "sslmode=allow", "sslmode=require&ssl_max_protocol_version=TLSv1.2", verifying]
    {
        assert_starts(&launch_at(&server, query, &root), None);
    }
    let impostor = authority("root", None);
    assert_starts(&launch_at(&server, verifying, &impostor), UNTRUSTED);
}

#[test]
#[ignore = "needs PostgreSQL"]
fn verification_accepts_and_refuses_the_same_certificates_as_psql() {
    let root = authority("root", None);
    let intermediate = authority("intermediate", Some(&root));
    let no_authority = issuer("another server", IsCa::ExplicitNoCa, Some(&root));
    let localhost = || named("localhost", &[]);
    let mut expired = localhost();
    expired.not_after = rcgen::date_time_ymd(2001, 1, 1);

    let mut server = Identity::version_3(localhost(), &root).serve(ONLY_TLS, &[]);
    server.write("root.pem", &root.pem());
    for (identity, refusal) in [
        (Identity::version_3(localhost(), &root), None),
        (Identity::version_3(named("localhost", &["db.invalid"]), &root), MISNAMED),
        (Identity::version_1(localhost(), &intermediate), None),
        (Identity::version_1(named("db.invalid", &[]), &root), MISNAMED),
        (Identity::version_1(localhost(), &no_authority), UNTRUSTED),
        (Identity::version_1(expired, &root), UNTRUSTED),
    ] {
        identity.install_in(&mut server);
        let query = "sslmode=verify-full&sslrootcert=root.pem";
        let url = format!("postgres://parlor@localhost:{}/postgres?{query}", server.port);
        let psql = server.command("psql").args(["-Xc", "", &url]).output().unwrap();
        assert_eq!(psql.status.success(), refusal.is_none(), "{psql:?}");
        assert_starts(&launch_at(&server, query, &root), refusal);
    }
}

#[test]
#[ignore = "needs PostgreSQL"]
fn prefer_falls_back_to_plain_text_and_require_does_not() {
    let root = authority("root", None);
    let identity = Identity::version_3(named("db", &["localhost"]), &root);
    let only_plain = "hostnossl all all 127.0.0.1/32 trust";
    let server = identity.serve(only_plain, &["ssl_max_protocol_version=TLSv1.2"]);
    // In the first pair the login is refused, and in the second the handshake fails.
    for (query, refusal) in [
        ("sslmode=prefer", None),
        ("sslmode=require", Some("no pg_hba.conf entry")),
        ("sslmode=prefer&ssl_min_protocol_version=TLSv1.3", None),
        ("sslmode=require&ssl_min_protocol_version=TLSv1.3", Some("TLS handshake")),
    ] {
        assert_starts(&launch_at(&server, query, &root), refusal);
    }
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_client_certificate_logs_in() {
    let root = authority("root", None);
    // The server's own chain ends with the root, so it serves as the file of clients' roots too.
    let server = Identity::version_1(named("localhost", &[]), &root)
        .serve("hostssl all all 127.0.0.1/32 cert", &["ssl_ca_file=server.crt"]);
    assert_starts(&launch_at(&server, "sslmode=require", &root), Some("valid client certificate"));
    for make in [Identity::version_1, Identity::version_3] {
        let Identity { chain, key } = make(named("parlor", &[]), &root);
        let launch = launch_at(&server, "sslmode=require&sslcert=client.pem", &root);
        let launch = launch.file("client.pem", chain).file("client.key", key);
        assert_starts(&launch.clone().env("PGSSLKEY", "client.key"), None);
        assert_starts(&launch.env("PGSSLKEY", "client.pem"), Some("cannot read sslkey client.pem"));
    }
}
