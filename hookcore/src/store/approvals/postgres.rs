//! Requests in PostgreSQL, for several servers.

use std::error::Error;
use std::sync::{Arc, mpsc};

use tokio::runtime::Runtime;
use tokio::sync::Mutex;
use tokio_postgres::types::ToSql;
use tokio_postgres::{Client, Config};
use tokio_postgres_rustls::MakeRustlsConnect;

use super::PATIENCE;
use super::postgres_tls::Tls;
use super::sql::{Database, MIGRATIONS, Param, Row};
use crate::store::StoreError;

/// Names the advisory lock under which replicas take turns to create the tables: "hookcli" in ASCII.
const MIGRATION_LOCK: i64 = 0x0068_6f6f_6b63_6c69;

/// One connection, shared by all callers and reopened when it is lost.
pub(super) struct Postgres {
    shared: Arc<Shared>,
    /// Its own, so that callers can block with or without a runtime of theirs.
    runtime: Option<Runtime>,
}

struct Shared {
    config: Config,
    tls: Tls,
    client: Mutex<Option<Arc<Client>>>,
}

impl Postgres {
    pub fn new(url: &str) -> Result<Self, StoreError> {
        let (url, tls) = Tls::take_from(url)?;
        let mut config: Config = url.parse().map_err(failed)?;
        config.ssl_mode(tls.mode);
        if config.get_hosts().is_empty() {
            // The driver starts no handshake without a name.
            for address in config.get_hostaddrs().to_vec() {
                config.host(address.to_string());
            }
        }
        if let (None, Ok(password)) = (config.get_password(), std::env::var("PGPASSWORD")) {
            config.password(password);
        }
        let mut builder = tokio::runtime::Builder::new_multi_thread();
        let runtime = builder.worker_threads(1).enable_all().build().map_err(failed)?;
        Ok(Self { shared: Arc::new(Shared { config, tls, client: Mutex::new(None) }), runtime: Some(runtime) })
    }
}

impl Database for Postgres {
    fn rows(&self, statement: &str, params: Vec<Param>) -> Result<Vec<Row>, StoreError> {
        let (sender, reply) = mpsc::channel();
        let (shared, statement) = (Arc::clone(&self.shared), statement.to_owned());
        let work = async move {
            if let Ok(rows) = tokio::time::timeout(PATIENCE, shared.query(&statement, &params)).await {
                sender.send(rows).ok();
            } else if let Ok(mut client) = shared.client.try_lock() {
                *client = None; // It may be dead without knowing.
            }
        };
        if let Some(runtime) = &self.runtime {
            runtime.spawn(work);
        }
        reply.recv().unwrap_or_else(|_| Err(StoreError::Backend("PostgreSQL did not answer in time".into())))
    }
}

impl Drop for Postgres {
    /// Dropping a runtime the plain way panics inside another.
    fn drop(&mut self) {
        if let Some(runtime) = self.runtime.take() {
            runtime.shutdown_background();
        }
    }
}

impl Shared {
    async fn query(&self, statement: &str, params: &[Param]) -> Result<Vec<Row>, StoreError> {
        let params = params.iter().map(|param| match param {
            Param::Text(text) => text as &(dyn ToSql + Sync),
            Param::Number(number) => number,
        });
        let params: Vec<_> = params.collect();
        let rows = self.client().await?.query(statement, &params).await.map_err(failed)?;
        rows.iter().map(columns).collect::<Result<_, _>>().map_err(failed)
    }

    async fn client(&self) -> Result<Arc<Client>, StoreError> {
        let mut slot = self.client.lock().await;
        if let Some(client) = slot.as_ref().filter(|client| !client.is_closed()) {
            return Ok(Arc::clone(client));
        }
        let mut client = connect(&self.config, &self.tls).await?;
        let (found, known) = (migrate(&mut client).await.map_err(failed)?, MIGRATIONS.len() as i64);
        if found > known {
            return Err(StoreError::NewerFormat { place: "the PostgreSQL database".into(), found, known });
        }
        Ok(Arc::clone(slot.insert(Arc::new(client))))
    }
}

fn columns(row: &tokio_postgres::Row) -> Result<Row, tokio_postgres::Error> {
    Ok((
        row.try_get(0)?,
        row.try_get(1)?,
        row.try_get(2)?,
        row.try_get(3)?,
        row.try_get(4)?,
        row.try_get(5)?,
        row.try_get(6)?,
    ))
}

async fn connect(config: &Config, tls: &Tls) -> Result<Client, StoreError> {
    let (client, connection) = config.connect(MakeRustlsConnect::new(tls.client_config()?)).await.map_err(failed)?;
    tokio::spawn(connection);
    Ok(client)
}

/// Brings the schema up to date, and returns its version.
async fn migrate(client: &mut Client) -> Result<i64, tokio_postgres::Error> {
    let transaction = client.transaction().await?;
    transaction.execute("SELECT pg_advisory_xact_lock($1)", &[&MIGRATION_LOCK]).await?;
    transaction.batch_execute("CREATE TABLE IF NOT EXISTS hookcli_schema (version BIGINT PRIMARY KEY)").await?;
    let row = transaction.query_one("SELECT COALESCE(MAX(version), 0) FROM hookcli_schema", &[]).await?;
    let mut version: i64 = row.try_get(0)?;
    for migration in MIGRATIONS.iter().skip(usize::try_from(version).unwrap_or(0)) {
        version += 1;
        transaction.batch_execute(migration).await?;
        transaction.execute("INSERT INTO hookcli_schema VALUES ($1)", &[&version]).await?;
    }
    transaction.commit().await?;
    Ok(version)
}

/// The driver keeps what the server said in the error's source.
pub(super) fn failed(error: impl Error) -> StoreError {
    let cause = error.source().map(|cause| format!(": {cause}")).unwrap_or_default();
    StoreError::Backend(format!("cannot use PostgreSQL: {error}{cause}"))
}
