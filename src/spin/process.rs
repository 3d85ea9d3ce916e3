//! Runs one child with a deadline, and leaves none behind.

use std::io::{self, BufRead, BufReader, Read};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::mpsc::{RecvTimeoutError, sync_channel};
use std::time::{Duration, Instant};

use crate::cancel::Cancel;

/// Embedded C can print without end.
const LONGEST_LINE: u64 = 64 << 10;
const NOTICE_WITHIN: Duration = Duration::from_millis(50);

/// Gives `take` each line of both output streams. There is no status if `take` wants no more,
/// time ran out or the work is cancelled.
pub fn run(
    mut command: Command,
    deadline: Instant,
    cancel: &Cancel,
    take: &mut dyn FnMut(&str) -> bool,
) -> io::Result<Option<ExitStatus>> {
    let (reader, writer) = io::pipe()?;
    command.stdin(Stdio::null()).stdout(writer.try_clone()?).stderr(writer).env("LC_ALL", "C");
    // A compiler has children of its own, and they must end with it.
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    let mut child = command.spawn()?;
    drop(command);
    let (sender, batches) = sync_channel::<Vec<u8>>(16);
    std::thread::spawn(move || {
        let (mut reader, mut batch) = (BufReader::new(reader), Vec::new());
        while reader
            .by_ref()
            .take(LONGEST_LINE)
            .read_until(b'\n', &mut batch)
            .is_ok_and(|length| length > 0)
        {
            let is_due = reader.buffer().is_empty() || batch.len() as u64 > LONGEST_LINE;
            if is_due && sender.send(std::mem::take(&mut batch)).is_err() {
                break;
            }
        }
    });
    while !cancel.is_cancelled() && Instant::now() < deadline {
        match batches.recv_timeout(NOTICE_WITHIN) {
            Ok(batch) if !String::from_utf8_lossy(&batch).lines().all(&mut *take) => break,
            Ok(_) | Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => match child.try_wait()? {
                Some(status) => return Ok(Some(status)),
                None => std::thread::sleep(Duration::from_micros(100)),
            },
        }
    }
    kill(&mut child)?;
    child.wait().map(|_| None)
}

#[cfg(unix)]
fn kill(child: &mut Child) -> io::Result<()> {
    use rustix::process::{Pid, Signal, kill_process_group};
    kill_process_group(Pid::from_child(child), Signal::KILL).or_else(|_| child.kill())
}

#[cfg(not(unix))]
fn kill(child: &mut Child) -> io::Result<()> {
    child.kill()
}
