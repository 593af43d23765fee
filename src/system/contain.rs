//! Keeping another crate's panic from ending the program.

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

thread_local! {
    static IS_CONTAINED: Cell<bool> = const { Cell::new(false) };
}

/// Does `work`, or gives the message of its panic and prints nothing. Decoders of binary files may panic on damage.
pub fn contain<T>(work: impl FnOnce() -> T) -> Result<T, String> {
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let report = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            if !IS_CONTAINED.get() {
                report(panic);
            }
        }));
    });
    let outer = IS_CONTAINED.replace(true);
    let outcome = panic::catch_unwind(AssertUnwindSafe(work));
    IS_CONTAINED.set(outer);
    outcome.map_err(|payload| {
        let message = payload.downcast_ref::<String>().cloned();
        let message = message.or_else(|| payload.downcast_ref::<&str>().map(ToString::to_string));
        // Work that is called off unwinds too, with no message.
        message.unwrap_or_else(|| panic::resume_unwind(payload))
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::system::cancel::{self, Cancel};

    #[test]
    fn a_panic_is_caught_and_a_cancellation_passes() {
        assert_eq!(contain(|| panic!("at byte {}", 7)), Err::<(), _>("at byte 7".into()));
        let flag = Cancel::default();
        flag.cancel();
        assert_eq!(flag.run(|| contain(cancel::check)), None);
    }
}
