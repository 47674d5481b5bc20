//! The system calls that a worker may make. Any other fails with `EPERM`.

use std::collections::BTreeMap;
use std::env::consts::ARCH;

use libc::c_long;
use seccompiler::{
    BpfProgram, Result, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition,
    SeccompFilter, SeccompRule,
};

use super::Confinement;

type Allowed = BTreeMap<i64, Vec<SeccompRule>>;

const COMPUTING: &[c_long] = &[
    // The socket.
    libc::SYS_read,
    libc::SYS_write,
    libc::SYS_writev,
    libc::SYS_close,
    // Memory.
    libc::SYS_brk,
    libc::SYS_madvise,
    libc::SYS_mprotect,
    libc::SYS_mremap,
    libc::SYS_munmap,
    libc::SYS_mmap,
    // Language runtimes, for locks, hash tables and timing a search.
    libc::SYS_clock_gettime,
    libc::SYS_futex,
    libc::SYS_getrandom,
    libc::SYS_sched_yield,
    // Ending, also by a signal.
    libc::SYS_exit,
    libc::SYS_exit_group,
    libc::SYS_getpid,
    libc::SYS_gettid,
    libc::SYS_restart_syscall,
    libc::SYS_rt_sigaction,
    libc::SYS_rt_sigprocmask,
    libc::SYS_rt_sigreturn,
    libc::SYS_sigaltstack,
];

const LOADING: &[c_long] = &[
    libc::SYS_fstat,
    libc::SYS_newfstatat,
    libc::SYS_pread64,
    // Needed to install the second filter. A further filter can only forbid more.
    libc::SYS_seccomp,
];

pub(crate) fn allow_loading(who: Confinement) -> Result<()> {
    let writing = (libc::O_ACCMODE | libc::O_CREAT | libc::O_TRUNC) as u64;
    let mut allowed = computing(who)?;
    allowed.extend(allow_always(LOADING));
    allowed.extend([
        allow_if(libc::SYS_openat, 2, SeccompCmpOp::MaskedEq(writing), 0)?,
        allow_if(libc::SYS_prctl, 0, SeccompCmpOp::Eq, libc::PR_SET_NO_NEW_PRIVS as u64)?,
    ]);
    install(allowed)
}

pub(crate) fn allow_computing(who: Confinement) -> Result<()> {
    install(computing(who)?)
}

fn computing(who: Confinement) -> Result<Allowed> {
    // This is how abort() signals its own process.
    let raise = allow_if(libc::SYS_tgkill, 0, SeccompCmpOp::Eq, std::process::id().into())?;
    let mut allowed: Allowed = allow_always(COMPUTING).chain([raise]).collect();
    if who == Confinement::Tool {
        // A progress bar asks whether it has a terminal, and how wide that is.
        for request in [libc::TCGETS, libc::TCGETS2, libc::TIOCGWINSZ] {
            let (call, rules) = allow_if(libc::SYS_ioctl, 1, SeccompCmpOp::Eq, request as _)?;
            allowed.entry(call).or_default().extend(rules);
        }
    }
    Ok(allowed)
}

fn allow_always(calls: &[c_long]) -> impl Iterator<Item = (i64, Vec<SeccompRule>)> {
    calls.iter().map(|&call| (call, Vec::new()))
}

fn allow_if(
    call: c_long,
    argument: u8,
    comparison: SeccompCmpOp,
    value: u64,
) -> Result<(i64, Vec<SeccompRule>)> {
    let condition = SeccompCondition::new(argument, SeccompCmpArgLen::Dword, comparison, value)?;
    Ok((call, vec![SeccompRule::new(vec![condition])?]))
}

fn install(allowed: Allowed) -> Result<()> {
    let refuse = SeccompAction::Errno(libc::EPERM as u32);
    let filter = SeccompFilter::new(allowed, refuse, SeccompAction::Allow, ARCH.try_into()?)?;
    seccompiler::apply_filter(&BpfProgram::try_from(filter)?)
}
