//! What the zygote gives up, once, for itself and for every program that it starts.

use super::syscalls;
use crate::{
    error::Step,
    identity::NOBODY,
    inherited,
    spec::{Layout, SCRATCH},
};
use landlock::{
    ABI, Access, AccessFs, AccessNet, Ruleset, RulesetAttr, RulesetCreatedAttr, RulesetError, RulesetStatus, Scope,
    path_beneath_rules,
};
use nix::{
    errno::Errno,
    sys::{
        prctl,
        resource::{Resource, getrlimit, setrlimit},
        signal::Signal,
    },
    unistd::{Gid, Uid, setgroups, setresgid, setresuid},
};

/// The launcher, the zygote and init count towards the same task limit as the program.
const OWN_TASKS: u64 = 3;

/// Returns whether the kernel enforces Landlock.
pub(super) fn apply(layout: &Layout, switch_user: bool) -> Result<bool, String> {
    limit_resources(layout).step("setting resource limits")?;
    if switch_user {
        become_nobody().step("switching to the user nobody")?;
    }
    keep_only_namespace_capability().step("dropping capabilities")?;
    // A change of identity clears the first two, so they come after it.
    prctl::set_pdeathsig(Signal::SIGKILL).step("following the launcher")?;
    prctl::set_dumpable(false).step("closing the zygote's memory")?;
    prctl::set_no_new_privs().step("refusing new privileges")?;
    let landlock = restrict_access(layout).step("applying Landlock")?;
    syscalls::install(layout).step("installing the system-call filter")?;
    Ok(landlock)
}

fn limit_resources(layout: &Layout) -> nix::Result<()> {
    inherited::lift_soft_limits()?;
    for (resource, limit) in [
        // Since Linux 5.14 this is counted for each user namespace, so sandboxes do not share it.
        (Resource::RLIMIT_NPROC, layout.tasks + OWN_TASKS),
        (Resource::RLIMIT_NOFILE, if layout.may_fork { 1024 } else { 256 }),
        (Resource::RLIMIT_SIGPENDING, 1024),
        (Resource::RLIMIT_MEMLOCK, 0),
        // Zero would still let the kernel pipe a dump to the host's crash handler; one is its value for "never".
        (Resource::RLIMIT_CORE, 1),
    ] {
        let limit = limit.min(getrlimit(resource)?.1);
        setrlimit(resource, limit, limit)?;
    }
    // The hard limit stays, because solutions raise their own stack limit.
    let (_, hard) = getrlimit(Resource::RLIMIT_STACK)?;
    setrlimit(Resource::RLIMIT_STACK, layout.memory_bytes.min(hard), hard)
}

fn become_nobody() -> nix::Result<()> {
    let (user, group) = (Uid::from_raw(NOBODY), Gid::from_raw(NOBODY));
    setgroups(&[])?;
    setresgid(group, group, group)?;
    prctl::set_keepcaps(true)?;
    setresuid(user, user, user)
}

/// The zygote needs CAP_SYS_ADMIN, within its own user namespace, for each run's namespaces. `execve` clears it.
fn keep_only_namespace_capability() -> nix::Result<()> {
    const VERSION_3: u32 = 0x2008_0522;
    const SYS_ADMIN: u32 = 1 << 21;
    let mut header = [VERSION_3, 0];
    let effective_permitted_inheritable = [SYS_ADMIN, SYS_ADMIN, 0, 0, 0, 0];
    // SAFETY: the arrays have the layout of capset(2)'s header and of its two data structures.
    let result =
        unsafe { libc::syscall(libc::SYS_capset, header.as_mut_ptr(), effective_permitted_inheritable.as_ptr()) };
    Errno::result(result).map(drop)
}

/// A second wall behind the namespaces, as far as this kernel's Landlock goes.
fn restrict_access(layout: &Layout) -> Result<bool, RulesetError> {
    let abi = ABI::V6;
    let files = Ruleset::default().handle_access(AccessFs::from_all(abi))?;
    let status = if layout.loopback { files } else { files.handle_access(AccessNet::from_all(abi))? }
        .scope(Scope::from_all(abi))?
        .create()?
        .add_rules(path_beneath_rules(["/"], AccessFs::from_read(abi)))?
        .add_rules(path_beneath_rules([SCRATCH, "/dev"], AccessFs::from_all(abi)))?
        .restrict_self()?;
    Ok(status.ruleset != RulesetStatus::NotEnforced)
}
