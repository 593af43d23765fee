//! Writing to pipes and devices, whose readers may be absent, slow or gone.

use std::fs::{File, OpenOptions};
use std::io::{self, Write};
use std::os::unix::fs::{FileTypeExt, OpenOptionsExt};
use std::path::Path;
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::Errno;

use super::signals;

/// How often a named pipe is tried while it has no reader.
const RETRY: Duration = Duration::from_millis(20);

/// How long a reader may take nothing, once a signal has asked the program to stop.
const PATIENCE: Timespec = Timespec { tv_sec: 1, tv_nsec: 0 };

/// A pipe or device that is waited on in such a way that a signal ends the wait.
pub struct Stream(File);

impl Stream {
    pub fn open(path: &Path) -> io::Result<Self> {
        let is_pipe = path.metadata()?.file_type().is_fifo();
        // Appending keeps what is already in a file behind a descriptor.
        let mut options = OpenOptions::new();
        options.append(true).custom_flags(if is_pipe { libc::O_NONBLOCK } else { 0 });
        loop {
            match options.open(path) {
                Err(error) if is_pipe && Errno::from_io_error(&error) == Some(Errno::NXIO) => give_up_if_stopping()?,
                opened => return opened.map(Self),
            }
            std::thread::sleep(RETRY);
        }
    }
}

fn give_up_if_stopping() -> io::Result<()> {
    if signals::is_stopping() { Err(io::ErrorKind::TimedOut.into()) } else { Ok(()) }
}

impl Write for Stream {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        loop {
            match self.0.write(bytes) {
                Err(error) if error.kind() == io::ErrorKind::WouldBlock => {}
                written => return written,
            }
            let mut watched = [PollFd::new(&self.0, PollFlags::OUT)];
            if rustix::io::retry_on_intr(|| poll(&mut watched, Some(&PATIENCE)))? == 0 {
                give_up_if_stopping()?;
            }
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

/// Drops what is written after the reader has gone, as `head` does. The command then ends as it would have.
pub struct IgnoreClosed<W>(pub W);

fn unless_closed<T>(outcome: io::Result<T>, if_closed: T) -> io::Result<T> {
    outcome.or_else(|error| if error.kind() == io::ErrorKind::BrokenPipe { Ok(if_closed) } else { Err(error) })
}

impl<W: Write> Write for IgnoreClosed<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        unless_closed(self.0.write(bytes), bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        unless_closed(self.0.flush(), ())
    }
}
