//! Process groups that end with `weave`, even if that is killed by SIGKILL.
//!
//! Each group is led by a *guardian*: a shell that waits for the end of a pipe from `weave`, and then kills
//! its group. A child joins the group before it starts, and so do its own children, such as gcc's `cc1`.
//! Linux's `PR_SET_PDEATHSIG` would not reach those, and would make each start a slow `fork`.
//!
//! A group has one child at a time, so that this child can be killed alone. It is used again if the child
//! ends by itself, so a worker usually needs only one guardian.

use std::io;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};
use std::sync::{Mutex, MutexGuard, PoisonError};

use rustix::process::{Pid, Signal, kill_process_group};

/// It must outlast the signals that a terminal or Slurm sends to each process.
const GUARDIAN: &str = "trap '' HUP INT QUIT TERM; read line; kill -s KILL 0";

static IDLE: Mutex<Vec<ProcessGroup>> = Mutex::new(Vec::new());

fn idle() -> MutexGuard<'static, Vec<ProcessGroup>> {
    IDLE.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Dropping it kills all its processes.
pub struct ProcessGroup {
    guardian: Child,
}

impl ProcessGroup {
    /// Gives a group that has no child.
    pub fn take() -> io::Result<Self> {
        let used = idle().pop();
        if let Some(mut group) = used
            && group.is_guarded()
        {
            return Ok(group);
        }
        let mut shell = Command::new("/bin/sh");
        shell.args(["-c", GUARDIAN]).env_clear().current_dir("/").process_group(0);
        shell.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
        Ok(Self { guardian: shell.spawn()? })
    }

    fn is_guarded(&mut self) -> bool {
        let is_running = matches!(self.guardian.try_wait(), Ok(None));
        if !is_running {
            self.guardian.stdin = None;
        }
        is_running
    }

    pub fn spawn(&self, mut command: Command) -> io::Result<Child> {
        command.process_group(Pid::from_child(&self.guardian).as_raw_pid()).spawn()
    }

    /// Sends SIGINT to its child. The guardian ignores that.
    pub fn interrupt(&self) {
        // A child that has ended meanwhile needs no signal.
        let _ = kill_process_group(Pid::from_child(&self.guardian), Signal::INT);
    }

    /// Keeps the group for the next child, once this one has ended.
    pub fn release(self) {
        idle().push(self);
    }
}

impl Drop for ProcessGroup {
    fn drop(&mut self) {
        // Until the guardian has been waited for, no other group can get its number.
        if self.guardian.stdin.is_some() {
            let _ = kill_process_group(Pid::from_child(&self.guardian), Signal::KILL);
            let _ = self.guardian.wait();
        }
    }
}

/// Ends the guardians that have no child. They would end by themselves, but only after `weave`.
pub fn end_idle_groups() {
    idle().clear();
}
