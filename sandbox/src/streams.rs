//! A program's standard streams: sealed input, and pipes that are drained and counted while it runs.

use nix::{
    fcntl::{FcntlArg, OFlag, SealFlag, fcntl},
    sys::{
        memfd::{MFdFlags, memfd_create},
        stat::{Mode, fchmod},
    },
    unistd::pipe2,
};
use std::{
    collections::VecDeque,
    fs::File,
    io::{self, Read, Seek, Write},
    os::fd::{AsFd, BorrowedFd, OwnedFd},
};

/// Copies input to a file in memory that a program can read, seek and map, but never change.
pub fn sealed_input(content: &mut impl Read) -> io::Result<File> {
    let mut file = File::from(memfd_create("input", MFdFlags::MFD_CLOEXEC | MFdFlags::MFD_ALLOW_SEALING)?);
    io::copy(content, &mut file)?;
    let seals = SealFlag::F_SEAL_WRITE | SealFlag::F_SEAL_GROW | SealFlag::F_SEAL_SHRINK | SealFlag::F_SEAL_SEAL;
    fcntl(&file, FcntlArg::F_ADD_SEALS(seals))?;
    file.rewind()?;
    Ok(file)
}

/// A (read, write) pipe that a sandboxed program may also open as `/dev/stdin` or `/dev/stdout`.
pub fn connecting_pipe() -> io::Result<(File, File)> {
    let (reader, writer) = pipe2(OFlag::O_CLOEXEC)?;
    fchmod(&reader, Mode::from_bits_truncate(0o666))?;
    Ok((reader.into(), writer.into()))
}

/// The judge's end of an output pipe.
pub(crate) struct Drain<'a> {
    pipe: File,
    /// Kept so that the pipe never reports a hang-up, which would wake the judge before the report is there.
    pub writer: OwnedFd,
    sink: &'a mut dyn Write,
    limit: u64,
    pub count: u64,
}

impl<'a> Drain<'a> {
    pub fn new(sink: &'a mut dyn Write, limit: u64) -> io::Result<Self> {
        let (pipe, writer) = connecting_pipe()?;
        fcntl(&pipe, FcntlArg::F_SETFL(OFlag::O_NONBLOCK))?;
        Ok(Self { pipe, writer: writer.into(), sink, limit, count: 0 })
    }

    pub fn overflowed(&self) -> bool {
        self.count > self.limit
    }

    /// Moves one bufferful to the sink, and returns its length.
    pub fn pull(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = match self.pipe.read(buffer) {
            Err(error) if error.kind() == io::ErrorKind::WouldBlock => return Ok(0),
            other => other?,
        };
        let room = self.limit.saturating_sub(self.count).min(length as u64);
        self.sink.write_all(&buffer[..room as usize])?;
        self.count += length as u64;
        Ok(length)
    }
}

impl AsFd for Drain<'_> {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.pipe.as_fd()
    }
}

/// Keeps both ends of a stream: a compiler's first error, and a program's last words.
#[derive(Default)]
pub(crate) struct HeadAndTail {
    head: Vec<u8>,
    tail: VecDeque<u8>,
    cut: bool,
}

impl HeadAndTail {
    const KEPT: usize = 16 << 10;

    pub fn into_bytes(mut self) -> Vec<u8> {
        if self.cut {
            self.head.extend(b"\n[...]\n");
        }
        self.head.extend(self.tail);
        self.head
    }
}

impl Write for HeadAndTail {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let (head, rest) = bytes.split_at(bytes.len().min(Self::KEPT - self.head.len()));
        self.head.extend(head);
        self.tail.extend(rest);
        let excess = self.tail.len().saturating_sub(Self::KEPT);
        self.cut |= excess > 0;
        self.tail.drain(..excess);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
