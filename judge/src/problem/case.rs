//! Test cases and their data.

use crate::Digest;
use std::{
    collections::BTreeMap,
    fs::File,
    io::{self, Cursor, Read, Seek},
    path::PathBuf,
    sync::Arc,
};

pub(crate) trait ReadSeek: Read + Seek {}
impl<T: Read + Seek> ReadSeek for T {}

/// Bytes in a file or in memory, with their digest. Cloning is cheap.
#[derive(Clone, Debug)]
pub struct Data {
    place: Place,
    digest: Digest,
}

#[derive(Clone, Debug)]
enum Place {
    File(PathBuf),
    Memory(Arc<[u8]>),
}

impl From<Vec<u8>> for Data {
    fn from(bytes: Vec<u8>) -> Self {
        Self { digest: Digest::of_bytes(&bytes), place: Place::Memory(bytes.into()) }
    }
}

impl Default for Data {
    fn default() -> Self {
        Vec::new().into()
    }
}

impl Data {
    pub(crate) fn in_file(path: PathBuf) -> io::Result<Self> {
        Ok(Self { digest: Digest::of_reader(File::open(&path)?)?, place: Place::File(path) })
    }

    pub fn digest(&self) -> Digest {
        self.digest
    }

    /// In bytes.
    pub fn length(&self) -> io::Result<u64> {
        self.open()?.seek(io::SeekFrom::End(0))
    }

    pub(crate) fn open(&self) -> io::Result<Box<dyn ReadSeek>> {
        Ok(match &self.place {
            Place::File(path) => Box::new(File::open(path)?),
            Place::Memory(bytes) => Box::new(Cursor::new(bytes.clone())),
        })
    }

    /// At most the first `limit` bytes.
    pub fn read(&self, limit: usize) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.open()?.take(limit as u64).read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    pub(crate) fn sealed(&self) -> io::Result<File> {
        match &self.place {
            Place::File(path) => assize_sandbox::sealed_input(&mut File::open(path)?),
            Place::Memory(bytes) => assize_sandbox::sealed_input(&mut &bytes[..]),
        }
    }
}

/// One list for every input validator, or a list for each by name.
#[derive(Clone, Debug)]
pub(crate) enum ValidatorArgs {
    Shared(Vec<String>),
    ByName(BTreeMap<String, Vec<String>>),
}

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct TestCase {
    /// Such as `sample/1`.
    pub name: String,
    pub input: Data,
    pub answer: Data,
    /// The submission's command-line arguments.
    pub args: Vec<String>,
    /// Whether students have it, or may see it.
    pub public: bool,
    /// Equal for cases that must get the same result, whatever they are called.
    pub digest: Digest,
    pub(crate) hint: Option<String>,
    pub(crate) output_validator_args: Vec<String>,
    pub(crate) input_validator_args: ValidatorArgs,
    /// Copied into the submission's working folder.
    pub(crate) files: Option<PathBuf>,
}

impl TestCase {
    pub(crate) fn blank() -> Self {
        Self {
            name: String::new(),
            input: Data::default(),
            answer: Data::default(),
            args: Vec::new(),
            public: false,
            digest: Digest::of_bytes(&[]),
            hint: None,
            output_validator_args: Vec::new(),
            input_validator_args: ValidatorArgs::Shared(Vec::new()),
            files: None,
        }
    }

    /// Another case with this one's name, arguments and files.
    pub fn with_data(&self, input: Data, answer: Data) -> io::Result<Self> {
        Self { input, answer, hint: None, ..self.clone() }.with_digest()
    }

    pub(crate) fn with_digest(self) -> io::Result<Self> {
        let files = self.files.as_deref().map(super::reader::tree_digest).transpose()?;
        let digest =
            Digest::of(&(self.input.digest, self.answer.digest, &self.args, &self.output_validator_args, files));
        Ok(Self { digest, ..self })
    }
}

/// A case that tests the validators and is never given to a submission.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ValidationCase {
    pub case: TestCase,
    pub input_is_valid: bool,
    /// An output, and whether the output validator must accept it.
    pub output: Option<(Data, bool)>,
}
