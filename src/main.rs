//! The `marginscope` program.

use std::process::ExitCode;

fn main() -> color_eyre::Result<ExitCode> {
    // Installed first, so that the workbench's own hook can restore the terminal and then hand over to it.
    color_eyre::config::HookBuilder::default()
        .panic_section(
            "This is a fault in marginscope, not in your data. Please report it with the command that you ran.",
        )
        .display_env_section(false)
        .install()?;
    Ok(marginscope::main())
}
