//! Ends a command within a second of a signal, or of its timeout.
//!
//! First the command's token is cancelled, so that it can store what it has and end in good order. Some work
//! cannot look at the token: it waits for standard input, for a pipe, for SQLite or for Slurm, or it runs a
//! user's template. So if the command is still there after a moment, the supervisor ends the process. That is
//! safe, as each output is renamed into place and the database has transactions.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::{Duration, Instant};
use std::{io, thread};

use signal_hook::consts::signal;

use crate::cancel::Cancel;
use crate::{spin, temporary};

const LOOK_EVERY: Duration = Duration::from_millis(25);
/// A search has a timeout of the same length but starts later. It may end first, as it can say more.
const TIMEOUT_SLACK: Duration = Duration::from_millis(150);
const FOR_GOOD_ORDER: Duration = Duration::from_millis(500);
/// What is not removed in this time is left to the next run.
const FOR_CLEARING: Duration = Duration::from_millis(150);

/// Why a command was stopped.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stop {
    Signal,
    Timeout,
}

struct Timeout {
    deadline: Instant,
    tell_user: Box<dyn FnOnce() + Send>,
}

#[derive(Default)]
struct State {
    cancel: Cancel,
    is_signalled: Arc<AtomicBool>,
    timeout: Mutex<Option<Timeout>>,
    stop: OnceLock<Stop>,
}

pub struct Supervisor {
    state: Arc<State>,
    /// Dropping it ends the supervisor's thread.
    _running: Sender<()>,
}

impl Supervisor {
    /// Takes over SIGINT, SIGTERM and SIGHUP. `exit_status` is asked if the process has to be ended.
    pub fn start(exit_status: fn(Stop) -> u8) -> io::Result<Self> {
        let state = Arc::<State>::default();
        for signal in signals() {
            signal_hook::flag::register(signal, state.is_signalled.clone())?;
        }
        let (sender, running) = mpsc::channel();
        let watched = state.clone();
        thread::Builder::new().spawn(move || watch(&watched, &running, exit_status))?;
        Ok(Self { state, _running: sender })
    }

    pub fn token(&self) -> &Cancel {
        &self.state.cancel
    }

    /// Stops the command after `time`. `tell_user` is called as the command ends for that reason.
    pub fn set_timeout(&self, time: Duration, tell_user: impl FnOnce() + Send + 'static) {
        let deadline = Instant::now() + time + TIMEOUT_SLACK;
        *self.state.timeout() = Some(Timeout { deadline, tell_user: Box::new(tell_user) });
    }

    /// This has no effect once the time has run out. Otherwise, only a signal cancels the token from now on.
    pub fn clear_timeout(&self) {
        let mut timeout = self.state.timeout();
        if self.state.stop.get().is_none() {
            *timeout = None;
        }
    }

    /// Tells whether the command was stopped.
    pub fn finish(self) -> Option<Stop> {
        self.clear_timeout();
        let stop = self.state.look();
        self.state.wind_up();
        stop
    }
}

impl State {
    fn timeout(&self) -> MutexGuard<'_, Option<Timeout>> {
        self.timeout.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Cancels the token if there is a reason, and gives the first reason.
    fn look(&self) -> Option<Stop> {
        let timeout = self.timeout();
        let stop = if self.is_signalled.load(Ordering::Relaxed) {
            Stop::Signal
        } else if timeout.as_ref().is_some_and(|timeout| Instant::now() >= timeout.deadline) {
            Stop::Timeout
        } else {
            return self.stop.get().copied();
        };
        let first = *self.stop.get_or_init(|| stop);
        self.cancel.cancel();
        Some(first)
    }

    fn wind_up(&self) {
        spin::end_idle_groups();
        let timeout = self.timeout().take();
        if let Some(timeout) = timeout
            && self.stop.get() == Some(&Stop::Timeout)
        {
            (timeout.tell_user)();
        }
    }
}

fn watch(state: &Arc<State>, running: &Receiver<()>, exit_status: fn(Stop) -> u8) {
    let runs_after = |time| running.recv_timeout(time) == Err(RecvTimeoutError::Timeout);
    while runs_after(LOOK_EVERY) {
        if let Some(stop) = state.look() {
            if runs_after(FOR_GOOD_ORDER) {
                end_process(state.clone(), exit_status(stop));
            }
            return;
        }
    }
}

fn end_process(state: Arc<State>, status: u8) -> ! {
    let _no_commit = temporary::hold_commits();
    // Even the message can block, so the last work has a thread of its own.
    let (working, done) = mpsc::channel::<()>();
    let _ = thread::Builder::new().spawn(move || {
        state.wind_up();
        temporary::remove_all();
        drop(working);
    });
    let _ = done.recv_timeout(FOR_CLEARING);
    signal_hook::low_level::exit(status.into())
}

#[cfg(not(unix))]
fn signals() -> Vec<i32> {
    vec![signal::SIGINT, signal::SIGTERM]
}

#[cfg(unix)]
fn signals() -> Vec<i32> {
    let mut signals = vec![signal::SIGINT, signal::SIGTERM];
    // A command that was started by `nohup` is to go on. Where that cannot be told, SIGHUP keeps its effect.
    if is_ignored(signal::SIGHUP) == Some(false) {
        signals.push(signal::SIGHUP);
    }
    signals
}

#[cfg(unix)]
fn is_ignored(signal: i32) -> Option<bool> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let mask = status.lines().find_map(|line| line.strip_prefix("SigIgn:"))?;
    let mask = u128::from_str_radix(mask.trim(), 16).ok()?;
    Some(mask & (1 << (signal - 1)) != 0)
}
