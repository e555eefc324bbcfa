//! Standard output and standard error.

use std::io::{self, BufWriter, Write};

use anstream::AutoStream;
use anstyle::AnsiColor;

use crate::Error;
use crate::report::visible;

/// A closed pipe is no error: the reader has seen enough, and the verdict stands.
pub(super) fn to_stdout(
    styled: bool,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<(), Error> {
    let stdout = io::stdout().lock();
    let stream: Box<dyn Write> =
        if styled { Box::new(AutoStream::auto(stdout)) } else { Box::new(stdout) };
    let mut out = BufWriter::with_capacity(1 << 16, stream);
    match write(&mut out).and_then(|()| out.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Error::new(format!("cannot write to standard output: {error}")))
        }
        _ => Ok(()),
    }
}

pub(super) fn note(text: &str) {
    say("note", AnsiColor::Cyan, text);
}

pub(super) fn error(text: &str) {
    say("error", AnsiColor::Red, text);
}

fn say(label: &str, colour: AnsiColor, text: &str) {
    let style = colour.on_default().bold();
    // There is nowhere left to report that standard error failed.
    let _ = writeln!(anstream::stderr(), "{style}{label}{style:#}: {}", visible(text));
}
