//! What a signal does to a command: it ends it cleanly, or asks a fit to stop and save.

use std::io;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock, mpsc};
use std::time::{Duration, Instant};

use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM, SIGUSR1, SIGUSR2, SIGXCPU, SIGXFSZ};
use signal_hook::iterator::Signals;

use super::cancel::Cancel;

/// The ways in which users, shells and batch schedulers ask a program to stop.
pub const STOPPING: [i32; 6] = [SIGINT, SIGTERM, SIGHUP, SIGUSR1, SIGUSR2, SIGXCPU];

/// Signals this close together are one request: GNU `timeout` signals both the process and its group.
const ONE_REQUEST: Duration = Duration::from_secs(1);

static STOP: LazyLock<Cancel> = LazyLock::new(Cancel::default);
static IS_CAUGHT: AtomicBool = AtomicBool::new(false);

/// Makes a write past `ulimit -f` fail like any other. By default it would kill the process.
pub fn survive_size_limit() -> io::Result<()> {
    signal_hook::flag::register(SIGXFSZ, Arc::default()).map(drop)
}

/// From now on a signal ends the program only after its unfinished files are removed.
pub fn listen() -> io::Result<()> {
    let (ready, wait) = mpsc::channel();
    // The handlers are set on the thread, so that there are none if it cannot be started.
    std::thread::Builder::new().name("signals".into()).stack_size(1 << 18).spawn(move || {
        let ignored: Vec<i32> = STOPPING.into_iter().filter(|&signal| is_ignored(signal)).collect();
        match Signals::new(STOPPING) {
            Ok(mut signals) => {
                let _ = ready.send(Ok(()));
                serve(signals.forever(), &ignored);
            }
            Err(error) => _ = ready.send(Err(error)),
        }
    })?;
    wait.recv().map_err(io::Error::other)?
}

/// From now on a signal only raises this flag. Ctrl-C or SIGTERM, sent again later, ends the program at once.
pub fn catch() -> Cancel {
    IS_CAUGHT.store(true, Ordering::SeqCst);
    STOP.clone()
}

/// Whether a signal has asked the program to stop.
pub fn is_stopping() -> bool {
    STOP.is_cancelled()
}

fn serve(signals: impl Iterator<Item = i32>, ignored: &[i32]) {
    let mut first_request: Option<Instant> = None;
    for signal in signals {
        let is_caught = IS_CAUGHT.load(Ordering::SeqCst);
        let is_from_a_user = [SIGINT, SIGTERM].contains(&signal);
        // A job under nohup must outlive its terminal.
        if ignored.contains(&signal) && !(is_caught && is_from_a_user) {
            continue;
        }
        let is_insistent = is_from_a_user && first_request.is_some_and(|first| first.elapsed() > ONE_REQUEST);
        if !is_caught || is_insistent {
            let _held = super::discard_unfinished();
            let _ = signal_hook::low_level::emulate_default_handler(signal);
        }
        first_request.get_or_insert_with(Instant::now);
        STOP.cancel();
    }
}

/// Whether the program was started with `signal` set to be ignored.
#[expect(unsafe_code, reason = "no safe crate reads a signal's action without setting it")]
fn is_ignored(signal: i32) -> bool {
    // SAFETY: all zeros is a valid `sigaction`, and with no new action the call only fills in the current one.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut action) == 0 && action.sa_sigaction == libc::SIG_IGN
    }
}
