//! The messages between the judge and a zygote: one packet each, with descriptors beside it.

use crate::{
    cgroup::CgroupParent,
    error::Fault,
    spec::{Layout, RunLimits, RunReport},
};
use nix::{
    errno::Errno,
    sys::socket::{
        AddressFamily, ControlMessage, ControlMessageOwned, MsgFlags, SockFlag, SockType, recvmsg, send, sendmsg,
        socketpair,
    },
};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use std::{
    ffi::CString,
    io::{self, IoSlice, IoSliceMut},
    os::fd::{AsFd, AsRawFd, BorrowedFd, FromRawFd, OwnedFd, RawFd},
    path::PathBuf,
};

const MAX_PACKET: usize = 128 << 10;

#[derive(Serialize, Deserialize)]
pub(crate) struct Setup {
    pub layout: Layout,
    pub hidden: Vec<PathBuf>,
    pub cgroup: Option<CgroupParent>,
    pub switch_user: bool,
    /// Where there are to be no namespaces: the folder in which the sandbox makes its own.
    pub lodge_in: Option<PathBuf>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Launch {
    pub argv: Vec<CString>,
    pub env: Vec<CString>,
    pub directory: CString,
    pub limits: RunLimits,
}

#[derive(Serialize, Deserialize)]
pub(crate) enum Request {
    Setup(Setup),
    IdsMapped,
    /// Comes with standard input, output and error.
    Run(Launch),
    /// Ignored if the run has already ended.
    Stop,
}

#[derive(Serialize, Deserialize)]
pub(crate) enum Reply {
    MapIds,
    /// Comes with the scratch folder.
    Scratch {
        /// What stands before the layout's paths, where there are no namespaces.
        prefix: Option<String>,
    },
    Ready {
        landlock: bool,
    },
    Finished(RunReport),
    /// The kernel killed the zygote for the memory that its program took.
    OutOfMemory,
    /// The kernel killed the program for memory that others took.
    Starved,
    Failed(Fault),
}

pub(crate) struct Channel {
    socket: OwnedFd,
    buffer: Vec<u8>,
}

impl Channel {
    pub fn pair() -> io::Result<(Self, OwnedFd)> {
        let (ours, theirs) = socketpair(AddressFamily::Unix, SockType::SeqPacket, None, SockFlag::SOCK_CLOEXEC)?;
        Ok((Self::new(ours), theirs))
    }

    pub fn new(socket: OwnedFd) -> Self {
        Self { socket, buffer: vec![0; MAX_PACKET] }
    }

    pub fn send(&self, message: &impl Serialize, descriptors: &[BorrowedFd]) -> io::Result<()> {
        let bytes = postcard::to_stdvec(message).map_err(io::Error::other)?;
        if bytes.len() > MAX_PACKET {
            return Err(io::Error::new(io::ErrorKind::ArgumentListTooLong, "the command line is over 128 KiB"));
        }
        if descriptors.is_empty() {
            // The zygote's filter may have no `sendmsg`.
            return Ok(send(self.socket.as_raw_fd(), &bytes, MsgFlags::MSG_NOSIGNAL).map(drop)?);
        }
        let raw: Vec<RawFd> = descriptors.iter().map(AsRawFd::as_raw_fd).collect();
        let rights = [ControlMessage::ScmRights(&raw)];
        sendmsg::<()>(self.socket.as_raw_fd(), &[IoSlice::new(&bytes)], &rights, MsgFlags::MSG_NOSIGNAL, None)?;
        Ok(())
    }

    /// Blocks for one message. The peer's death is `UnexpectedEof`.
    pub fn receive<T: DeserializeOwned>(&mut self) -> io::Result<(T, Vec<OwnedFd>)> {
        let mut control = nix::cmsg_space!([RawFd; 3]);
        let mut descriptors = Vec::new();
        let length = loop {
            let mut slices = [IoSliceMut::new(&mut self.buffer)];
            let socket = self.socket.as_raw_fd();
            let packet = match recvmsg::<()>(socket, &mut slices, Some(&mut control), MsgFlags::MSG_CMSG_CLOEXEC) {
                // A reset is reported once, ahead of the packets that are still queued.
                Err(Errno::EINTR | Errno::ECONNRESET) => continue,
                other => other?,
            };
            for message in packet.cmsgs()? {
                if let ControlMessageOwned::ScmRights(raw) = message {
                    // SAFETY: the kernel has just installed these descriptors, and nothing else owns them.
                    descriptors.extend(raw.into_iter().map(|fd| unsafe { OwnedFd::from_raw_fd(fd) }));
                }
            }
            break packet.bytes;
        };
        if length == 0 {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        Ok((postcard::from_bytes(&self.buffer[..length]).map_err(io::Error::other)?, descriptors))
    }
}

impl AsFd for Channel {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.socket.as_fd()
    }
}
