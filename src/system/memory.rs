//! How much memory this process may use.

use std::sync::OnceLock;

use rustix::process::{Resource, getrlimit};
use sysinfo::{MemoryRefreshKind, Pid, ProcessRefreshKind, ProcessesToUpdate, System};

use crate::diagnostic::{Diagnostic, say};
use crate::error::{Error, Result};
use crate::text;

/// Assumed where the system tells nothing.
const USUAL_MEMORY: u64 = 16 << 30;

/// The least of the machine's memory, `ulimit -v`, `ulimit -d` and the control groups' limits, in bytes. A batch
/// scheduler may set its limit on any ancestor of the job's group.
pub fn memory_limit() -> f64 {
    static LIMIT: OnceLock<f64> = OnceLock::new();
    *LIMIT.get_or_init(|| {
        let [of_machine, of_groups] = system_limits().unwrap_or_default();
        let limits = [of_machine, of_groups, getrlimit(Resource::As).current, getrlimit(Resource::Data).current];
        limits.into_iter().flatten().min().unwrap_or(USUAL_MEMORY) as f64
    })
}

fn system_limits() -> Option<[Option<u64>; 2]> {
    let pid = Pid::from_u32(std::process::id());
    let mut system = System::new().ok()?;
    system.refresh_memory_specifics(MemoryRefreshKind::nothing().with_ram());
    let bare = ProcessRefreshKind::nothing().without_tasks();
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), false, bare);
    let of_groups = system.process(pid).and_then(|process| process.cgroup_limits());
    Some([Some(system.total_memory()).filter(|&bytes| bytes > 0), of_groups.map(|limits| limits.total_memory)])
}

/// The rest of the limit is left to the program and its threads.
pub fn most_reserved() -> f64 {
    0.75 * memory_limit()
}

/// Refuses work that needs more than [`most_reserved`].
pub fn reserve<A: Into<Diagnostic>>(bytes: f64, describe: impl FnOnce() -> (String, A)) -> Result<()> {
    if bytes <= most_reserved() {
        return Ok(());
    }
    let (what, advice) = describe();
    let needed = text::bytes(bytes);
    let limit = text::bytes(memory_limit());
    Err(Error::data(say![
        "{what} would need {needed} of memory or more, and this process may use {limit}. ",
        advice.into()
    ]))
}
