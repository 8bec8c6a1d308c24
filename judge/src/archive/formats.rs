//! Reads the entries of each format of archive.

use super::{
    CodePage,
    names::{garble, read_name},
    unpacking::{Kind, MAX_ENTRIES, Unpacking},
};
use crate::Result;
use sevenz_rust2::{ArchiveReader, EntryDecision, Password};
use std::{
    fs::File,
    io::{self, BufRead, BufReader, Read},
};
use zip::ZipArchive;

/// For a decoder's dictionary. The strongest presets of xz and 7-Zip need 64 and 256 MiB.
const MAX_DECODER_KIB: u32 = 512 << 10;
const LOCKED: &str = "it has a password";

type Packed = BufReader<File>;

/// The first bytes tell the format, since `tar cf work.tar.gz` and a renamed file are common.
pub(super) fn unpack(file: File, code_page: Option<CodePage>, into: &mut Unpacking) -> Result<()> {
    let mut packed = BufReader::new(file);
    match packed.fill_buf().map_err(|cause| into.damaged(cause))? {
        [b'R', b'a', b'r', b'!', ..] => Err(into.damaged("it is a RAR archive")),
        [b'7', b'z', 0xBC, 0xAF, ..] => seven_zip(packed, into),
        [0x1F, 0x8B, ..] => tar(flate2::bufread::MultiGzDecoder::new(packed), code_page, into),
        [b'B', b'Z', b'h', ..] => tar(bzip2::bufread::MultiBzDecoder::new(packed), code_page, into),
        [0xFD, b'7', b'z', b'X', b'Z', ..] => {
            tar(lzma_rust2::XzReader::new_mem_limit(packed, true, MAX_DECODER_KIB), code_page, into)
        }
        start if start.get(257..262) == Some(b"ustar") && !start.starts_with(b"PK\x03\x04") => {
            tar(packed, code_page, into)
        }
        _ => zip(packed, code_page, into),
    }
}

fn zip(packed: Packed, code_page: Option<CodePage>, into: &mut Unpacking) -> Result<()> {
    let mut zip = ZipArchive::new(packed).map_err(|cause| into.damaged(cause))?;
    // macOS writes UTF-8 without the flag that says so. Beside a name that is not UTF-8, one that reads so does by chance.
    let is_legacy = (0..zip.len().min(MAX_ENTRIES))
        .any(|index| zip.by_index_raw(index).is_ok_and(|entry| str::from_utf8(entry.name_raw()).is_err()));
    let mut admitted = Vec::new();
    for index in 0..zip.len() {
        let entry = zip.by_index_raw(index).map_err(|cause| into.damaged(cause))?;
        let raw = entry.name_raw();
        let says_utf8 = entry.name().is_ok_and(|name| name.as_bytes() == raw);
        let name = match is_legacy && !says_utf8 {
            true => code_page.and_then(|page| page.decode(raw)).unwrap_or_else(|| garble(raw)),
            false => read_name(raw, None),
        };
        let kind = if name.ends_with(['/', '\\']) {
            Kind::Folder
        } else if entry.is_symlink() {
            Kind::Link
        } else {
            Kind::File
        };
        admitted.push((into.admit(&name, entry.size())?, kind, entry.size(), entry.encrypted()));
    }
    for (index, (path, kind, size, is_locked)) in admitted.into_iter().enumerate() {
        let content = match is_locked {
            true => Err(io::Error::other(LOCKED)),
            false => zip.by_index(index).map_err(io::Error::other),
        };
        into.write(path, kind, size, content)?;
    }
    Ok(())
}

fn tar(stream: impl Read, code_page: Option<CodePage>, into: &mut Unpacking) -> Result<()> {
    // Headers and long names are in no entry's size.
    let mut archive = tar::Archive::new(stream.take(into.allowed_bytes.saturating_mul(2)));
    for entry in archive.entries().map_err(|cause| into.damaged(cause))? {
        let entry = entry.map_err(|_| into.damaged("it is damaged, or holds no tar archive"))?;
        let size = entry.size();
        let path = into.admit(&read_name(&entry.path_bytes(), code_page), size)?;
        match entry.header().entry_type() {
            tar::EntryType::Directory => into.write(path, Kind::Folder, size, Ok(entry))?,
            tar::EntryType::Symlink => {
                into.write(path, Kind::Link, size, Ok(&*entry.link_name_bytes().unwrap_or_default()))?;
            }
            tar::EntryType::Link => {
                into.write(path, Kind::File, size, Err::<&[u8], _>(io::Error::other("it is a hard link")))?;
            }
            tar::EntryType::Regular | tar::EntryType::Continuous | tar::EntryType::GNUSparse => {
                into.write(path, Kind::File, size, Ok(entry))?;
            }
            // Devices, pipes, and the note in which `git archive` names its commit.
            _ => {}
        }
    }
    Ok(())
}

fn seven_zip(packed: Packed, into: &mut Unpacking) -> Result<()> {
    let in_words = |cause: sevenz_rust2::Error| match cause {
        sevenz_rust2::Error::PasswordRequired => LOCKED.to_owned(),
        sevenz_rust2::Error::UnsupportedCompressionMethod(method) if method.contains("AES") => LOCKED.to_owned(),
        other => other.to_string(),
    };
    let reader = ArchiveReader::new_with_memory_limit(packed, Password::empty(), MAX_DECODER_KIB as usize);
    let mut reader = reader.map_err(|cause| into.damaged(in_words(cause)))?;
    reader.set_thread_count(1);
    let mut written = Ok(());
    let read = reader.for_each_entries_with_decision(|entry, content| {
        let kind = if entry.is_directory { Kind::Folder } else { Kind::File };
        written = into.admit(&entry.name, entry.size).and_then(|path| into.write(path, kind, entry.size, Ok(content)));
        Ok(if written.is_ok() { EntryDecision::Continue } else { EntryDecision::Stop })
    });
    written?;
    read.map_err(|cause| into.damaged(in_words(cause)))
}
