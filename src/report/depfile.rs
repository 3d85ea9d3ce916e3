//! The dependency file, for Make or for Ninja. Their rules look alike, but they escape names differently.

use std::path::{Path, PathBuf};

use crate::source::Diagnostic;

/// Each input also gets an empty rule, so that Make goes on when an include is deleted.
pub fn make_depfile(targets: &[PathBuf], inputs: &[PathBuf]) -> Result<Vec<u8>, Diagnostic> {
    let targets: Vec<_> =
        targets.iter().map(|target| escape(target, true)).collect::<Result<_, _>>()?;
    let mut text = targets.join(&b' ');
    text.push(b':');
    for input in inputs {
        text.push(b' ');
        text.extend(escape(input, false)?);
    }
    text.push(b'\n');
    for input in inputs {
        text.extend(escape(input, true)?);
        text.extend(b":\n");
    }
    Ok(text)
}

fn escape(path: &Path, is_target: bool) -> Result<Vec<u8>, Diagnostic> {
    let mut text = Vec::new();
    let mut backslashes = 0;
    for &byte in path.as_os_str().as_encoded_bytes() {
        let is_special =
            b" \t#:*?[]".contains(&byte) || byte == if is_target { b'%' } else { b'|' };
        match byte {
            b'\n' | b'\r' | b';' => {
                return Err(Diagnostic::error(format!("Make cannot name the file {path:?}")));
            }
            b'$' => text.extend(b"$$"),
            // Bare, it would make the rule an assignment.
            b'=' => text.extend(b"$(firstword =)"),
            _ if is_special => {
                text.extend(std::iter::repeat_n(b'\\', backslashes + 1).chain([byte]))
            }
            _ => text.push(byte),
        }
        backslashes = if byte == b'\\' { backslashes + 1 } else { 0 };
    }
    Ok(text)
}

/// Ninja needs no empty rules, as it takes a missing input for a changed one.
pub fn ninja_depfile(targets: &[PathBuf], inputs: &[PathBuf]) -> Result<Vec<u8>, Diagnostic> {
    let list = |paths: &[PathBuf]| -> Result<_, Diagnostic> {
        let names: Vec<_> =
            paths.iter().map(|path| escape_for_ninja(path)).collect::<Result<_, _>>()?;
        Ok(names.join(&b' '))
    };
    Ok([list(targets)?, b": ".to_vec(), list(inputs)?, b"\n".to_vec()].concat())
}

fn escape_for_ninja(path: &Path) -> Result<Vec<u8>, Diagnostic> {
    let mut text = Vec::new();
    let mut backslashes = 0;
    for &byte in path.as_os_str().as_encoded_bytes() {
        match byte {
            // Ninja would take each of these for the end of the name.
            ..b' ' | b'*' | b';' | b'<' | b'>' | b'^' | b'`' | b'|' => {
                return Err(Diagnostic::error(format!("Ninja cannot name the file {path:?}")));
            }
            b'$' => text.extend(b"$$"),
            b' ' => text.extend(std::iter::repeat_n(b'\\', backslashes + 1).chain([byte])),
            b'#' | b':' => text.extend([b'\\', byte]),
            _ => text.push(byte),
        }
        backslashes = if byte == b'\\' { backslashes + 1 } else { 0 };
    }
    Ok(text)
}
