//! Standard output and standard error.

use std::io::{self, BufWriter, Write};

use anstream::AutoStream;
use anstyle::AnsiColor;

use crate::Error;
use crate::report::visible;

/// Standard output, locked and buffered.
pub(super) struct Stdout(BufWriter<Box<dyn Write>>);

impl Stdout {
    /// If the text `is_styled`, its colours are stripped where they are not wanted.
    pub(super) fn new(is_styled: bool) -> Self {
        let stdout = io::stdout().lock();
        let stream: Box<dyn Write> =
            if is_styled { Box::new(AutoStream::auto(stdout)) } else { Box::new(stdout) };
        Self(BufWriter::with_capacity(1 << 16, stream))
    }

    pub(super) fn writer(&mut self) -> &mut dyn Write {
        &mut self.0
    }

    /// Flushes what was `written`. A closed pipe is no error: the reader has seen enough.
    pub(super) fn finish(mut self, written: io::Result<()>) -> Result<(), Error> {
        match written.and_then(|()| self.0.flush()) {
            Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
                Err(Error::new(format!("cannot write to standard output: {error}")))
            }
            _ => Ok(()),
        }
    }
}

pub(super) fn to_stdout(
    is_styled: bool,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<(), Error> {
    let mut stdout = Stdout::new(is_styled);
    let written = write(stdout.writer());
    stdout.finish(written)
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
