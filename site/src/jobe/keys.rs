//! The operator's file of keys. Only their digests are kept, and no message quotes a line.

use assize_judge::{Digest, Error, text};
use std::{fs::File, io::Read, os::unix::fs::PermissionsExt, path::Path};

const MIN_KEY_LENGTH: usize = 16;
const MAX_FILE_BYTES: u64 = 1 << 20;
const USUAL_PER_MINUTE: u32 = 6000;
/// CodeRunner's default, which Jobe's own tests send too.
const PUBLISHED_KEY: &str = "2AAA7A5415B4A9B394B54BF1D2E9D";

/// Who may call Jobe's API, and how often.
pub struct Keys {
    /// Each with its runs and uploads a minute.
    pub(super) rates: Vec<(Digest, u32)>,
    /// What the operator should know.
    pub cautions: Vec<String>,
}

impl Keys {
    /// Each line has a key, and after it may have a rate.
    pub fn read(path: &Path) -> Result<Self, Error> {
        let shown = path.display();
        let mut content = Vec::new();
        let mut read = || {
            let file = File::open(path)?;
            (&file).take(MAX_FILE_BYTES + 1).read_to_end(&mut content)?;
            file.metadata()
        };
        // What was typed may be a key, in place of the file's name.
        let metadata = read().map_err(|cause| Error::Input(format!("cannot read the file of --jobe-keys: {cause}")))?;
        if content.len() as u64 > MAX_FILE_BYTES {
            return Err(Error::Input(format!("{shown} is larger than 1 MiB, and so is no list of keys")));
        }
        let mut keys = Self::parse(&text::decode(&content)).map_err(|why| Error::Input(format!("{shown}: {why}")))?;
        if metadata.permissions().mode() & 0o004 != 0 {
            keys.cautions.push(format!("every user can read the keys in {shown}; run: chmod o-r {shown}"));
        }
        Ok(keys)
    }

    fn parse(written: &str) -> Result<Self, String> {
        let mut keys = Self { rates: Vec::new(), cautions: Vec::new() };
        for (number, line) in (1..).zip(written.lines()) {
            let words = Vec::from_iter(line.split_whitespace().take_while(|word| !word.starts_with('#')));
            let (key, rate) = match words[..] {
                [] => continue,
                [key] => (key, Some(USUAL_PER_MINUTE)),
                [key, rate] => (key, rate.parse().ok().filter(|rate| *rate > 0)),
                [key, ..] => (key, None),
            };
            let rate = rate.ok_or(format!("line {number} may have a key, and then its runs a minute, such as 600"))?;
            if key.len() < MIN_KEY_LENGTH || !key.bytes().all(|byte| byte.is_ascii_graphic()) {
                let advice = "`openssl rand -hex 16` makes one";
                return Err(format!(
                    "the key on line {number} needs {MIN_KEY_LENGTH} or more ASCII characters; {advice}"
                ));
            }
            let digest = Digest::of_bytes(key.as_bytes());
            if keys.rates.iter().any(|(known, _)| *known == digest) {
                return Err(format!("the key on line {number} is listed twice"));
            }
            if key == PUBLISHED_KEY {
                keys.cautions.push(format!("the key on line {number} is CodeRunner's default, which anyone can know"));
            }
            keys.rates.push((digest, rate));
        }
        if keys.rates.is_empty() {
            return Err("it has no key; put each on a line of its own".into());
        }
        Ok(keys)
    }
}

#[cfg(test)]
proptest::proptest! {
    #![proptest_config(super::seeded())]
    #[test]
    fn no_message_quotes_a_key(key in "[G-Z]{8,24}", rest in "[ \t\r\n#0-9é-]{0,12}") {
        match Keys::parse(&format!("{key}{rest}")) {
            Ok(keys) => assert!(keys.rates.iter().all(|(_, rate)| *rate > 0)),
            Err(why) => assert!(why.contains("line") && !why.contains(&key)),
        }
    }
}
