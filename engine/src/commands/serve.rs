//! `parlor-engine serve`: runs the engine until it is told to stop.

use std::future::pending;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result};
use clap::{Arg, ArgMatches, Args, Command, FromArgMatches};
use futures_util::future::{Either, join_all};
use parlor_core::time::Clock;
use parlor_engine::settings::{Settings, Sources, specs};
use parlor_engine::{Engine, ServingThreads, logging};
use rustix::process::{Resource, Rlimit, Signal, getrlimit, setrlimit};
use tokio::net::{TcpListener, TcpSocket};
use tokio::signal::unix::{SignalKind, signal};

const RETURN_MEMORY_INTERVAL: Duration = Duration::from_secs(5);
/// Every client connects at once after a restart. With the usual 128, some would be reset.
const LISTEN_BACKLOG: u32 = 4096;

#[derive(Args)]
pub struct Arguments {
    /// A TOML file of settings, which variables and flags override
    #[arg(long, value_name = "FILE", env = "PARLOR_CONFIG")]
    config: Option<PathBuf>,
    #[command(flatten)]
    flags: Flags,
}

pub fn run(arguments: Arguments) -> Result<()> {
    let sources = Sources::of_this_process(arguments.config, arguments.flags.0);
    let settings = Settings::load(&sources)?;
    logging::start(&settings.log, settings.log_format);
    if settings.plugins.dev {
        tracing::warn!(
            "dev is on, which is not for production: rules may change without a new version, and \
             replies and the log may show games' secrets"
        );
    }
    allow_many_connections();
    ServingThreads::run(settings.threads, async |threads| serve(settings, threads).await)?
}

async fn serve(settings: Settings, threads: ServingThreads) -> Result<()> {
    let mut terminate = signal(SignalKind::terminate())?;
    let mut interrupt = signal(SignalKind::interrupt())?;
    // Without a handler, exceeding the file size limit would kill the engine instead of failing a
    // write.
    let _file_too_large = signal(SignalKind::from_raw(Signal::XFSZ.as_raw()))?;

    let (address, location) = (settings.listen, settings.store.clone());
    let (network, is_dev) = (settings.network.clone(), settings.plugins.dev);
    let engine = Engine::new(settings, location.open(Clock::system()).await?)?;
    engine.load_plugins().await?;
    let listener = bind(address)?;
    let ops = match network.ops_listen {
        Some(address) => {
            let listener = bind(address)?;
            tracing::info!("metrics and probes on {}", listener.local_addr()?);
            Either::Left(engine.serve_ops(listener))
        }
        None => Either::Right(pending()),
    };
    tracing::info!(store = %location, "listening on {}", listener.local_addr()?);
    if network.web {
        let addresses = page_addresses(listener.local_addr()?, network.tls.is_some());
        tracing::info!("play in a browser at {addresses}");
        if let Some(here) = addresses.split(' ').next().filter(|_| is_dev) {
            tracing::info!("the workbench is at {here}#/workbench");
        }
    }
    tokio::spawn(keep_returning_memory(threads.clone()));
    let stop = async {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
    };
    tokio::select! {
        outcome = engine.serve(listener, threads, stop) => outcome?,
        outcome = ops => outcome?,
    }
    tracing::info!("stopped");
    Ok(())
}

/// Where a browser finds the pages. It cannot open an address such as 0.0.0.0.
fn page_addresses(listen: SocketAddr, has_tls: bool) -> String {
    let scheme = if has_tls { "https" } else { "http" };
    let url = |ip: IpAddr| format!("{scheme}://{}/", SocketAddr::new(ip, listen.port()));
    let here = match listen.ip() {
        // A certificate is more likely to have this name than the address.
        ip if has_tls && (ip.is_unspecified() || ip == Ipv4Addr::LOCALHOST) => {
            format!("https://localhost:{}/", listen.port())
        }
        IpAddr::V4(Ipv4Addr::UNSPECIFIED) => url(Ipv4Addr::LOCALHOST.into()),
        IpAddr::V6(Ipv6Addr::UNSPECIFIED) => url(Ipv6Addr::LOCALHOST.into()),
        ip => url(ip),
    };
    if !listen.ip().is_unspecified() {
        return here;
    }
    let interfaces = if_addrs::get_if_addrs().unwrap_or_default();
    let outside = (interfaces.iter())
        .filter(|it| it.is_oper_up() && !it.is_loopback() && !it.is_link_local())
        .find(|it| it.ip().is_ipv4() == listen.is_ipv4());
    match outside {
        Some(interface) => format!("{here} or, from another machine, at {}", url(interface.ip())),
        None => here,
    }
}

/// mimalloc returns free memory to the system only in the course of other allocations, so an engine
/// that falls idle after a burst would keep all that the burst took.
async fn keep_returning_memory(threads: ServingThreads) {
    loop {
        tokio::time::sleep(RETURN_MEMORY_INTERVAL).await;
        // Each thread frees its own pages. The system calls are left to another thread.
        join_all(threads.all().map(|it| it.spawn(async { mimalloc::collect(false) }))).await;
        _ = tokio::task::spawn_blocking(|| mimalloc::collect(true)).await;
    }
}

fn bind(address: SocketAddr) -> Result<TcpListener> {
    let listen = || {
        let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
        socket.set_reuseaddr(true)?;
        socket.bind(address)?;
        socket.listen(LISTEN_BACKLOG)
    };
    listen().with_context(|| format!("cannot listen on {address}"))
}

/// The usual soft limit of 1,024 open files would cap the number of players.
fn allow_many_connections() {
    let maximum = getrlimit(Resource::Nofile).maximum;
    _ = setrlimit(Resource::Nofile, Rlimit { current: maximum, maximum });
}

/// A flag for every setting. The values are kept as text, to be parsed like those of other sources.
struct Flags(Vec<(String, String)>);

impl Args for Flags {
    fn augment_args(command: Command) -> Command {
        command.args(specs().map(|spec| {
            let help = match spec.default {
                "" => spec.help.to_owned(),
                default => format!("{} [default: {default}]", spec.help),
            };
            let flag = spec.name.replace('_', "-");
            let flag = Arg::new(spec.name).long(flag).value_name(spec.value_name).help(help);
            match spec.value_name {
                "BOOL" => flag.num_args(0..=1).default_missing_value("true"),
                _ => flag,
            }
        }))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl FromArgMatches for Flags {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let given = |name: &str| Some((name.to_owned(), matches.get_one::<String>(name)?.clone()));
        Ok(Self(specs().filter_map(|spec| given(spec.name)).collect()))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|flags| *self = flags)
    }
}
