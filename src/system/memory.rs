//! How much memory this process may use.

use std::fs;
use std::path::Path;
use std::sync::OnceLock;

use crate::diagnostic::{Diagnostic, say};
use crate::error::{Error, Result};
use crate::text;

/// The least of the machine's memory, `ulimit -v`, `ulimit -d` and the control group's limit, in bytes.
pub fn memory_limit() -> f64 {
    static LIMIT: OnceLock<f64> = OnceLock::new();
    *LIMIT.get_or_init(|| {
        use rustix::process::{Resource, getrlimit};
        let limits = [getrlimit(Resource::As).current, getrlimit(Resource::Data).current, machine(), control_group()];
        limits.into_iter().flatten().min().unwrap_or(16 << 30) as f64
    })
}

fn machine() -> Option<u64> {
    let info = fs::read_to_string("/proc/meminfo").ok()?;
    let total = info.lines().find_map(|line| line.strip_prefix("MemTotal:"))?;
    Some(total.split_whitespace().next()?.parse::<u64>().ok()? * 1024)
}

/// A batch scheduler may set its limit on any ancestor of the job's group.
fn control_group() -> Option<u64> {
    let groups = fs::read_to_string("/proc/self/cgroup").ok()?;
    let limit_of = |line: &str| {
        let (controller, group) = line.split_once(':')?.1.split_once(":/")?;
        let file = if controller == "memory" { "memory.limit_in_bytes" } else { "memory.max" };
        let folder = Path::new("/sys/fs/cgroup").join(controller).join(group);
        folder.ancestors().filter_map(|at| fs::read_to_string(at.join(file)).ok()?.trim().parse().ok()).min()
    };
    groups.lines().filter_map(limit_of).min()
}

/// Refuses work that needs more than three quarters of the memory this process may use.
pub fn reserve<A: Into<Diagnostic>>(bytes: f64, describe: impl FnOnce() -> (String, A)) -> Result<()> {
    if bytes <= 0.75 * memory_limit() {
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
