//! Stands in for `process_group` on systems that have no such groups. There, only a child itself is killed.

use std::io;
use std::process::{Child, Command};

pub struct ProcessGroup;

impl ProcessGroup {
    pub fn take() -> io::Result<Self> {
        Ok(Self)
    }

    pub fn spawn(&self, mut command: Command) -> io::Result<Child> {
        command.spawn()
    }

    pub fn interrupt(&self) {}

    pub fn release(self) {}
}

pub fn end_idle_groups() {}
