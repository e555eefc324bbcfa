//! The `linkproof` program.

// glibc's allocator grows by one system call after another, and musl's has one lock for all threads.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    // By default freed memory is held for a second, which is all of most checks.
    const HELD_MILLISECONDS: std::ffi::c_long = 20;
    mimalloc::option_set(mimalloc::sys::mi_option_purge_delay, HELD_MILLISECONDS);
    linkproof::run_command_line()
}
