//! The `linkproof` program.

fn main() -> std::process::ExitCode {
    linkproof::run_command_line()
}
