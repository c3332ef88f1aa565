//! `hookcli serve`: the hook over HTTP, the approvals API and the page, in one process with the policies warm.

mod access;
mod api;
mod connections;
mod export;
mod hook;
mod page;
mod tokens;
mod watched;

use std::io::{IsTerminal, Write};
use std::net::SocketAddr;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::Context as _;
use axum::routing::{get, post};
use hookcore::store::approvals;
use hookcore::{BuildError, Host, HostBuilder, Oversight};
use serde_json::json;
use tokio::net::TcpListener;
use tokio::sync::watch;

use self::tokens::{Scope, Tokens};
use self::watched::Watched;
use crate::context::Context;
use crate::terminal::{line, print_json, say, text};

/// Fewer than the instances in the host's pool, so that a burst queues rather than fails.
const WORKERS: usize = 48;

#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Option<Command>,
    /// Where to listen. Port 0 picks a free one
    #[arg(long, value_name = "ADDRESS:PORT", default_value = "127.0.0.1:7411")]
    listen: String,
    /// Keep approvals in this PostgreSQL database, whatever the config says. PGPASSWORD may hold the password
    #[arg(long, value_name = "postgres://…")]
    database: Option<String>,
    /// The file of tokens, which is created if it is missing [default: tokens.toml in the data folder]
    #[arg(long, global = true, value_name = "FILE")]
    tokens: Option<PathBuf>,
}

#[derive(Debug, clap::Subcommand)]
enum Command {
    /// Print a token: `hook`, `ask`, `approve`, or one of your own
    Token {
        /// Its name. The log records it as who approved
        name: String,
        /// Create the token, with this scope, if it is new
        #[arg(long)]
        scope: Option<Scope>,
    },
}

struct Server {
    host: Watched<Arc<Host>>,
    tokens: Watched<Result<Arc<Tokens>, String>>,
    data_dir: PathBuf,
    /// Set when the server is stopping, and can wait no longer for what is under way.
    out_of_time: watch::Sender<bool>,
}

impl Server {
    fn oversight(&self) -> Result<Oversight, BuildError> {
        self.host.current().oversight(None)
    }
}

pub fn run(args: Args, context: &Context) -> anyhow::Result<ExitCode> {
    let tokens_file = args.tokens.unwrap_or_else(|| context.dirs.data.join("tokens.toml"));
    let tokens_file = std::path::absolute(tokens_file)?;
    Tokens::create_if_missing(&tokens_file)?;
    if let Some(Command::Token { name, scope }) = args.command {
        let token = Tokens::get_or_add(&tokens_file, &name, scope)?;
        if context.json {
            print_json(&token)?
        } else {
            say!("{}", line(&token.secret))?
        }
        return Ok(ExitCode::SUCCESS);
    }
    Tokens::load(&tokens_file)?;

    let mut builder = context.host_builder().pooled(true).own_path(&tokens_file);
    if let Some(url) = &args.database {
        anyhow::ensure!(url.starts_with("postgres"), "--database takes a postgres:// URL; leave it out to use SQLite");
        builder = builder.approval_store(approvals::at_url(url, None)?);
    }
    // A mistake found now costs nobody a tool call.
    builder.clone().pooled(false).build()?.oversight(None)?.approvals()?.list(false)?;

    let file = tokens_file.clone();
    let server = Arc::new(Server {
        host: watch_config(builder, context),
        tokens: Watched::new(vec![file.clone()], move || {
            let tokens = Tokens::load(&file).map(Arc::new).map_err(|error| format!("{error:#}"));
            (tokens.inspect_err(|error| warn(error)), Vec::new())
        }),
        data_dir: context.dirs.data.clone(),
        out_of_time: watch::Sender::new(false),
    });
    export::start(Arc::clone(&server))?;
    let runtime = tokio::runtime::Builder::new_multi_thread().max_blocking_threads(WORKERS).enable_all().build()?;
    let served = runtime.block_on(async {
        let stop = connections::told_to_stop()?;
        let listener =
            TcpListener::bind(&args.listen).await.with_context(|| format!("cannot listen on {}", args.listen))?;
        greet(listener.local_addr()?, &server, context)?;
        let routes = page::routes()
            .merge(api::routes())
            .route("/hook", post(hook::answer))
            .route("/healthz", get(|| async { "ok\n" }))
            .fallback(hook::misdirected)
            .method_not_allowed_fallback(hook::misdirected)
            .layer(axum::middleware::map_response(page::protect));
        connections::serve(listener, routes.with_state(Arc::clone(&server)), stop, &server.out_of_time).await;
        Ok(ExitCode::SUCCESS)
    });
    // Dropping it would wait for every policy that is still at work.
    runtime.shutdown_background();
    served
}

/// The host watches projects' config itself. A broken config blocks tool calls until it is mended, as it does in `run`.
fn watch_config(builder: HostBuilder, context: &Context) -> Watched<Arc<Host>> {
    let outside_projects = context.dirs.managed.clone();
    Watched::new(vec![context.dirs.managed_config(), context.dirs.user_config()], move || {
        let host = builder.clone().build_lazy();
        let policies = host.policies(&outside_projects);
        host.config_errors(&outside_projects).iter().for_each(|error| warn(&error.to_string()));
        policies.iter().filter_map(|policy| policy.failure.as_ref()).for_each(|failure| warn(&failure.to_string()));
        (Arc::new(host), policies.into_iter().filter_map(|policy| policy.component).collect())
    })
}

fn greet(address: SocketAddr, server: &Server, context: &Context) -> anyhow::Result<()> {
    if !address.ip().is_loopback() {
        warn("this is plain HTTP, and other machines can reach it; put a TLS proxy in front");
    }
    let url = format!("http://{address}");
    if context.json {
        return Ok(say!("{}", json!({ "url": url }))?);
    }
    say!("Listening on {url}")?;
    // Output that is captured, by a service manager or an agent, gets no token.
    let tokens = server.tokens.current().ok().filter(|_| std::io::stdout().is_terminal());
    match tokens.as_ref().and_then(|tokens| tokens.named("approve")) {
        Some(token) => say!("  Approval page  {url}/#token={}", line(&token.secret))?,
        None => say!("  Approval page  {url}/      token: hookcli serve token approve")?,
    }
    say!("  HTTP hooks     {url}/hook  token: hookcli serve token hook")?;
    Ok(say!("  Remote hooks   {url}       token: hookcli serve token ask")?)
}

fn warn(message: &str) {
    writeln!(std::io::stderr(), "hookcli: warning: {}", text(message)).ok();
}
