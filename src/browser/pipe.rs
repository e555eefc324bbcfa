//! The two pipes that carry DevTools messages. Unlike a port, no other user of the machine can
//! reach them, and the browser ends when they close, even if linkproof is killed.

use std::io::{self, PipeReader, PipeWriter};
use std::process::{Child, Command};

/// linkproof's ends of the pipes.
pub(super) struct Pipes {
    pub to_browser: PipeWriter,
    pub from_browser: PipeReader,
}

/// Starts the browser, which reads commands from descriptor 3 and writes to descriptor 4.
///
/// `command` holds the browser's ends. It is consumed so that they close here, since otherwise
/// the reader would never see the browser end.
#[cfg(unix)]
pub(super) fn spawn_with_pipes(mut command: Command) -> io::Result<(Child, Pipes)> {
    use command_fds::{CommandFdExt, FdMapping};

    let (browser_input, to_browser) = io::pipe()?;
    let (from_browser, browser_output) = io::pipe()?;
    let mappings = vec![
        FdMapping { parent_fd: browser_input.into(), child_fd: 3 },
        FdMapping { parent_fd: browser_output.into(), child_fd: 4 },
    ];
    command.fd_mappings(mappings).map_err(io::Error::other)?;
    let child = command.arg("--remote-debugging-pipe").spawn()?;
    Ok((child, Pipes { to_browser, from_browser }))
}

/// Starts the browser, which inherits its ends of the pipes and is told their handles.
#[cfg(windows)]
pub(super) fn spawn_with_pipes(mut command: Command) -> io::Result<(Child, Pipes)> {
    use std::os::windows::io::{AsHandle, AsRawHandle};

    // A child inherits both ends of these pipes, but not a copy that the standard library makes.
    // The browser must not inherit our ends, or the pipes would stay open when linkproof ends.
    let (our_output, browser_input) = interprocess::unnamed_pipe::pipe()?;
    let (browser_output, our_input) = interprocess::unnamed_pipe::pipe()?;
    let pipes = Pipes {
        to_browser: our_output.as_handle().try_clone_to_owned()?.into(),
        from_browser: our_input.as_handle().try_clone_to_owned()?.into(),
    };
    drop(our_output);
    drop(our_input);
    command.arg("--remote-debugging-pipe").arg(format!(
        "--remote-debugging-io-pipes={},{}",
        browser_input.as_handle().as_raw_handle().addr(),
        browser_output.as_handle().as_raw_handle().addr(),
    ));
    Ok((command.spawn()?, pipes))
}
