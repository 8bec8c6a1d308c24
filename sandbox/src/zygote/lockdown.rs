//! What the zygote gives up, once, for every program that it starts. Without namespaces, each program does so itself.

use super::{lodging::Lodging, root::DEVICES, syscalls};
use crate::{
    error::{Fault, Step},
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
use std::path::PathBuf;

/// The zygote needs this capability, within its own user namespace, for each run's namespaces. `execve` clears it.
const SYS_ADMIN: u32 = 1 << 21;
const OPEN_FILES: u64 = 1024;
/// The launcher, the zygote and init count towards the same task limit as the program.
const OWN_TASKS: u64 = 3;

/// Returns whether the kernel enforces Landlock.
pub(super) fn apply(layout: &Layout, switch_user: bool, trace_key: Option<u64>) -> Result<bool, Fault> {
    limit_resources(layout).step("setting resource limits")?;
    if switch_user {
        prctl::set_keepcaps(true).and_then(|()| become_user(NOBODY)).step("switching to the user nobody")?;
    }
    drop_capabilities_but(SYS_ADMIN).step("dropping capabilities")?;
    // A change of identity clears the first two, so they come after it.
    prctl::set_pdeathsig(Signal::SIGKILL).step("following the launcher")?;
    prctl::set_dumpable(false).step("closing the zygote's memory")?;
    prctl::set_no_new_privs().step("refusing new privileges")?;
    let landlock =
        restrict_access(layout, &["/".into()], &[SCRATCH.into(), "/dev".into()]).step("applying Landlock")?;
    syscalls::install(layout, true, trace_key).step("installing the system-call filter")?;
    Ok(landlock)
}

/// For a program's own process, which is root until now. With root it loses every capability.
pub(super) fn apply_in(lodging: &Lodging) -> Result<(), Fault> {
    let layout = lodging.layout();
    limit_resources(layout).step("setting resource limits")?;
    setrlimit(Resource::RLIMIT_FSIZE, layout.scratch_bytes, layout.scratch_bytes).step("limiting the size of files")?;
    prctl::set_no_new_privs().step("refusing new privileges")?;
    let writable: Vec<PathBuf> = DEVICES.iter().map(PathBuf::from).chain([lodging.scratch()]).collect();
    if !restrict_access(layout, &lodging.readable, &writable).step("applying Landlock")? {
        return Err(Fault::explained(
            "without namespaces, only Landlock keeps a program from the tests, and this kernel lacks it",
        ));
    }
    become_user(lodging.user).step("switching to the sandbox's user")?;
    drop_capabilities_but(0).step("dropping capabilities")?;
    prctl::set_pdeathsig(Signal::SIGKILL).step("following init")?;
    syscalls::install(layout, false, None).step("installing the system-call filter")
}

fn limit_resources(layout: &Layout) -> nix::Result<()> {
    inherited::lift_soft_limits()?;
    for (resource, limit) in [
        // Since Linux 5.14 this is counted for each user namespace, so sandboxes do not share it.
        (Resource::RLIMIT_NPROC, layout.tasks + OWN_TASKS),
        (Resource::RLIMIT_NOFILE, OPEN_FILES),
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

fn become_user(id: u32) -> nix::Result<()> {
    let user = Uid::from_raw(id);
    let group = Gid::from_raw(id);
    setgroups(&[])?;
    setresgid(group, group, group)?;
    setresuid(user, user, user)
}

fn drop_capabilities_but(kept: u32) -> nix::Result<()> {
    const VERSION_3: u32 = 0x2008_0522;
    let mut header = [VERSION_3, 0];
    let effective_permitted_inheritable = [kept, kept, 0, 0, 0, 0];
    // SAFETY: the arrays have the layout of capset(2)'s header and of its two data structures.
    let result =
        unsafe { libc::syscall(libc::SYS_capset, header.as_mut_ptr(), effective_permitted_inheritable.as_ptr()) };
    Errno::result(result).map(drop)
}

/// As far as this kernel's Landlock goes. False if it has none.
fn restrict_access(layout: &Layout, readable: &[PathBuf], writable: &[PathBuf]) -> Result<bool, RulesetError> {
    let abi = ABI::V6;
    let files = Ruleset::default().handle_access(AccessFs::from_all(abi))?;
    let status = if layout.loopback { files } else { files.handle_access(AccessNet::from_all(abi))? }
        .scope(Scope::from_all(abi))?
        .create()?
        .add_rules(path_beneath_rules(readable, AccessFs::from_read(abi)))?
        .add_rules(path_beneath_rules(writable, AccessFs::from_all(abi)))?
        .restrict_self()?;
    Ok(status.ruleset != RulesetStatus::NotEnforced)
}
