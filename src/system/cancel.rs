//! Giving up long work from the middle of it.
//!
//! Long loops call [`check`]. If the work has been called off or is out of time, that unwinds to the [`Cancel::run`] or
//! [`until`] around it. So the numerical code needs no extra argument or result, and work that is not given up has
//! the same numbers as ever.

use std::cell::RefCell;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

/// A flag that calls work off from another thread. Clones share it.
#[derive(Debug, Clone, Default)]
pub struct Cancel(Arc<AtomicBool>);

/// What may end a thread's present work.
#[derive(Clone, Default)]
pub struct Limits {
    cancel: Option<Cancel>,
    deadline: Option<Instant>,
    /// Heeded only within [`interruptible`].
    interrupt: Option<Cancel>,
}

thread_local! {
    static LIMITS: RefCell<Limits> = const { RefCell::new(Limits { cancel: None, deadline: None, interrupt: None }) };
}

/// What an unwinding carries. Unlike a panic, it prints nothing.
struct CalledOff;
struct OutOfTime;

impl Cancel {
    /// Raises the flag, for good.
    pub fn cancel(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    /// Whether it has been raised.
    pub fn is_cancelled(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }

    /// Does `work`, unless the flag is raised first. Whatever it was changing may then be left half done.
    pub(crate) fn run<T>(&self, work: impl FnOnce() -> T) -> Option<T> {
        let limits = Limits { cancel: Some(self.clone()), ..Limits::current() };
        catching::<CalledOff, T>(|| limits.apply(work))
    }

    /// Does `work`. Raising the flag cuts short only those parts of it that are [`interruptible`].
    pub(crate) fn interrupting<T>(&self, work: impl FnOnce() -> T) -> T {
        Limits { interrupt: Some(self.clone()), ..Limits::current() }.apply(work)
    }
}

/// Does `work`, which must leave nothing half done, unless the flag of an enclosing [`Cancel::interrupting`] is raised.
pub fn interruptible<T>(work: impl FnOnce() -> T) -> Option<T> {
    match Limits::current().interrupt {
        Some(flag) => flag.run(work),
        None => Some(work()),
    }
}

/// Does `work`, unless `deadline` passes first.
pub fn until<T>(deadline: Instant, work: impl FnOnce() -> T) -> Option<T> {
    catching::<OutOfTime, T>(|| Limits { deadline: Some(deadline), ..Limits::current() }.apply(work))
}

/// Does `work` whatever the time, for changes that must not be left half done.
pub fn past_any_deadline<T>(work: impl FnOnce() -> T) -> T {
    Limits { deadline: None, ..Limits::current() }.apply(work)
}

/// Gives up the present work if it has been called off or is out of time.
pub fn check() {
    // A program that aborts on a panic cannot unwind, and so does its work to the end.
    if cfg!(panic = "abort") {
        return;
    }
    LIMITS.with_borrow(|limits| {
        if limits.cancel.as_ref().is_some_and(Cancel::is_cancelled) {
            resume_unwind(Box::new(CalledOff));
        }
        if limits.deadline.is_some_and(|deadline| Instant::now() >= deadline) {
            resume_unwind(Box::new(OutOfTime));
        }
    });
}

fn catching<Reason: 'static, T>(work: impl FnOnce() -> T) -> Option<T> {
    match catch_unwind(AssertUnwindSafe(work)) {
        Ok(value) => Some(value),
        Err(payload) if payload.is::<Reason>() => None,
        Err(payload) => resume_unwind(payload),
    }
}

impl Limits {
    /// This thread's limits, to be handed to its helpers.
    pub fn current() -> Self {
        LIMITS.with_borrow(Self::clone)
    }

    /// Does `work` under these limits.
    pub fn apply<T>(self, work: impl FnOnce() -> T) -> T {
        struct Restore(Limits);

        impl Drop for Restore {
            fn drop(&mut self) {
                LIMITS.set(std::mem::take(&mut self.0));
            }
        }

        let _outer = Restore(LIMITS.replace(self));
        work()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_reason_unwinds_to_its_own_scope() {
        let flag = Cancel::default();
        let now = Instant::now();
        assert_eq!(flag.run(|| until(now, check)), Some(None));
        assert_eq!(until(now, || past_any_deadline(check)), Some(()));
        flag.cancel();
        assert_eq!(flag.run(|| until(now, || past_any_deadline(check))), None);
        // Outside any scope nothing is given up.
        check();
    }
}
