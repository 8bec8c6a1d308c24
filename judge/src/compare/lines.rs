use super::{Mismatch, Pair};
use std::io;

fn is_blank(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t' | b'\r')
}

pub(super) fn compare(pair: &mut Pair) -> io::Result<Option<Mismatch>> {
    loop {
        pair.skip_identical()?;
        if let (Some(b'\r'), _) | (_, Some(b'\r')) = pair.peek()? {
            pair.skip_while(|byte| byte == b'\r')?;
            continue;
        }
        // The lines have parted, so they are equal only if blanks are all that is left of both.
        let parted = pair.here();
        pair.skip_while(is_blank)?;
        match pair.peek()? {
            (Some(b'\n'), Some(b'\n')) => {}
            (None | Some(b'\n'), None | Some(b'\n')) => {
                pair.skip_while(|byte| is_blank(byte) || byte == b'\n')?;
                return Ok((pair.peek()? != (None, None)).then(|| pair.here()));
            }
            _ => return Ok(Some(parted)),
        }
    }
}
