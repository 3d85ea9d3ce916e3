//! The records of the spool: a length, and then a line of JSON and a woven model, compressed.

use std::io::{self, Read, Write};

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::results::database::{pack, unpack};

/// Gives the bytes written.
pub fn write(out: &mut impl Write, header: &impl Serialize, woven: &[u8]) -> io::Result<u64> {
    let packed = pack(&[&serde_json::to_vec(header)?, &b"\n"[..], woven].concat());
    let frame = [&(packed.len() as u64).to_le_bytes()[..], &packed].concat();
    out.write_all(&frame).map(|()| frame.len() as u64)
}

/// zlib's checksum makes an error of a record that is cut short or damaged.
pub fn read<T: DeserializeOwned>(source: &mut impl Read) -> io::Result<(T, Vec<u8>)> {
    let mut length = [0; 8];
    let mut packed = Vec::new();
    source.read_exact(&mut length)?;
    source.take(u64::from_le_bytes(length)).read_to_end(&mut packed)?;
    let bytes = unpack(&packed)?;
    let end = memchr::memchr(b'\n', &bytes).ok_or(io::ErrorKind::UnexpectedEof)?;
    Ok((serde_json::from_slice(&bytes[..end])?, bytes[end + 1..].to_vec()))
}
