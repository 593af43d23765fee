//! Hands libFuzzer's inputs to the target that `TARGET` names.
#![no_main]

use std::sync::LazyLock;

use marginscope::fuzz::{TARGETS, Target};

static TARGET: LazyLock<Target> = LazyLock::new(|| {
    let name = std::env::var("TARGET").unwrap_or_default();
    TARGETS.iter().find(|target| target.0 == name).expect("TARGET should name a folder in inputs/").1
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| TARGET(bytes));
