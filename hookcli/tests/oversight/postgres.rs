//! A PostgreSQL cluster of the test's own, on loopback.

use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::PathBuf;
use std::process::{Command, Stdio};

use hookcore::store::approvals;

use crate::serving::free_port;

pub struct Cluster {
    pub url: String,
    folder: tempfile::TempDir,
}

impl Cluster {
    pub fn start() -> Self {
        let (folder, port) = (tempfile::tempdir().unwrap(), free_port());
        std::fs::set_permissions(folder.path(), PermissionsExt::from_mode(0o777)).unwrap();
        let cluster = Self { url: format!("postgres://hooks@127.0.0.1:{port}/postgres"), folder };
        assert!(cluster.run("initdb", &["--no-sync", "--auth=trust", "--username=hooks"]));
        let options = format!("-p {port} -c listen_addresses=127.0.0.1 -c unix_socket_directories= -c fsync=off");
        assert!(cluster.run("pg_ctl", &["start", "--wait", "--log=log", "-o", &options]));
        cluster
    }

    pub fn restart(&self) {
        assert!(self.run("pg_ctl", &["restart", "--wait", "--log=log", "--mode=immediate"]));
    }

    /// From now on it takes only encrypted connections, and shows this certificate of `make_certificates`.
    fn insist_on_tls(&self, certificate: &str) {
        let script = format!(
            "install -m 600 -o $(stat -c %U data) {certificate}.key data/server.key && cp {certificate}.crt data/server.crt \
             && echo 'ssl = on' >> data/postgresql.conf && echo 'hostssl all all 127.0.0.1/32 trust' > data/pg_hba.conf"
        );
        self.shell(&script);
        self.restart();
    }

    /// Two authorities, and a certificate for `localhost` from the first.
    fn make_certificates(&self) {
        let new = |name: &str, more: &str| {
            let key = "-newkey ec -pkeyopt ec_paramgen_curve:P-256 -noenc";
            self.shell(&format!("openssl req -x509 {key} -subj /CN={name} -keyout {name}.key -out {name}.crt {more}"));
        };
        new("ours", "");
        new("other", "");
        new(
            "db",
            "-CA ours.crt -CAkey ours.key -addext subjectAltName=DNS:localhost -addext basicConstraints=CA:FALSE",
        );
    }

    fn shell(&self, script: &str) {
        let output = Command::new("sh").args(["-c", script]).current_dir(&self.folder).output().unwrap();
        assert!(output.status.success(), "{output:?}");
    }

    fn run(&self, program: &str, args: &[&str]) -> bool {
        let program =
            PathBuf::from(std::env::var_os("POSTGRES_BIN").expect("source .ci/tools/postgres.sh")).join(program);
        // PostgreSQL refuses to run as root.
        let is_root = self.folder.path().metadata().unwrap().uid() == 0;
        let mut command = Command::new(if is_root { "runuser".into() } else { program.clone() });
        if is_root {
            command.args(["-u", "postgres", "--"]).arg(program);
        }
        command
            .args(args)
            .args(["-D", "data"])
            .current_dir(&self.folder)
            .stdout(Stdio::null())
            .status()
            .unwrap()
            .success()
    }
}

impl Drop for Cluster {
    fn drop(&mut self) {
        self.run("pg_ctl", &["stop", "--mode=immediate"]);
    }
}

#[test]
#[ignore = "needs PostgreSQL"]
fn postgresql_is_reached_over_tls_as_the_url_says() {
    let cluster = Cluster::start();
    let expect = |host: &str, query: &str, refusal: Option<&str>| {
        let query = query.replace("ROOTS", &format!("sslrootcert={}", cluster.folder.path().display()));
        let url = format!("{}?{query}", cluster.url.replace("127.0.0.1", host));
        let error =
            approvals::at_url(&url, None).and_then(|store| store.list(true)).err().map(|error| error.to_string());
        let as_expected =
            error.as_ref().zip(refusal).map_or(error.as_deref() == refusal, |(error, why)| error.contains(why));
        assert!(as_expected, "{url}: {error:?}");
    };
    cluster.make_certificates();
    expect("127.0.0.1", "", None);
    expect("127.0.0.1", "ROOTS/ours.crt", Some("does not support TLS"));

    cluster.insist_on_tls("db");
    for (host, query, refusal) in [
        ("127.0.0.1", "", None),
        ("127.0.0.1", "sslmode=disable", Some("no encryption")),
        ("localhost", "sslmode=verify-full&ROOTS/ours.crt&application_name=hooks", None),
        ("127.0.0.1", "sslmode=verify-full&ROOTS/ours.crt", Some("not valid for name")),
        ("127.0.0.1", "sslmode=verify-ca&ROOTS/ours.crt", None),
        ("localhost", "sslmode=verify-ca&ROOTS/other.crt", Some("UnknownIssuer")),
        ("localhost", "sslmode=require", Some("certificate")),
        ("localhost", "sslrootcert=system", Some("certificate")),
        ("localhost", "sslmode=prefer&sslrootcert=system", Some("verify-full")),
        ("localhost", "ROOTS/missing.crt", Some("missing.crt")),
        ("localhost", "ROOTS/ours.key", Some("holds no certificate")),
        ("localhost", "sslmode=yes", Some("`sslmode` must be")),
    ] {
        expect(host, query, refusal);
    }

    cluster.insist_on_tls("other");
    expect("127.0.0.1", "ROOTS/other.crt", None);
}
