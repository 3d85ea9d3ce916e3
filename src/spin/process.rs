//! Runs one child with a deadline, and leaves none behind.

use std::io::{self, BufRead, BufReader, Read};
use std::process::{Command, ExitStatus, Output, Stdio};
use std::sync::mpsc::{RecvTimeoutError, sync_channel};
use std::time::{Duration, Instant};

use super::process_group::ProcessGroup;
use crate::cancel::Cancel;

/// Embedded C can print without end.
const LONGEST_LINE: u64 = 64 << 10;
const NOTICE_WITHIN: Duration = Duration::from_millis(10);
/// An interrupted child has this long to print its report.
const REPORT_WITHIN: Duration = Duration::from_millis(300);

/// How a child is stopped if it does not end by itself.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stop {
    Kill,
    /// On SIGINT, pan prints its figures and ends.
    Interrupt,
}

/// Gives `take` each line of both output streams. There is no status if `take` wants no more,
/// time ran out or the work is cancelled.
pub fn run(
    command: Command,
    deadline: Instant,
    cancel: &Cancel,
    take: &mut dyn FnMut(&str) -> bool,
) -> io::Result<Option<ExitStatus>> {
    run_and_stop(command, deadline, Stop::Kill, cancel, take)
}

/// Runs a child as [`run`] does, and stops it in the given way. After an interrupt, `take` also gets what
/// the child still prints.
pub fn run_and_stop(
    mut command: Command,
    deadline: Instant,
    stop: Stop,
    cancel: &Cancel,
    take: &mut dyn FnMut(&str) -> bool,
) -> io::Result<Option<ExitStatus>> {
    let (reader, writer) = io::pipe()?;
    command.stdin(Stdio::null()).stdout(writer.try_clone()?).stderr(writer).env("LC_ALL", "C");
    let group = ProcessGroup::take()?;
    let mut child = group.spawn(command)?;
    let (sender, batches) = sync_channel::<Vec<u8>>(16);
    std::thread::spawn(move || {
        let mut reader = BufReader::new(reader);
        let mut batch = Vec::new();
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
            Ok(batch) if !take_lines(&batch, take) => break,
            Ok(_) | Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => match child.try_wait()? {
                Some(status) => {
                    group.release();
                    return Ok(Some(status));
                }
                None => std::thread::sleep(Duration::from_micros(100)),
            },
        }
    }
    if stop == Stop::Interrupt {
        group.interrupt();
        let end = Instant::now() + REPORT_WITHIN;
        while let Some(left) = end.checked_duration_since(Instant::now())
            && let Ok(batch) = batches.recv_timeout(left)
        {
            take_lines(&batch, take);
        }
    }
    drop(group);
    // The child may have left its group.
    child.kill()?;
    child.wait().map(|_| None)
}

/// Gives `take` all lines of a batch, and tells whether it wants more after each.
fn take_lines(batch: &[u8], take: &mut dyn FnMut(&str) -> bool) -> bool {
    let mut wants_more = true;
    for line in String::from_utf8_lossy(batch).lines() {
        wants_more &= take(line);
    }
    wants_more
}

/// Waits for all that a command prints. This is for commands that answer a question.
pub fn output(mut command: Command) -> io::Result<Output> {
    command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let group = ProcessGroup::take()?;
    let output = group.spawn(command)?.wait_with_output()?;
    group.release();
    Ok(output)
}
