//! Why a run fails, as far as its states tell. Steps have the numbers under which they are shown, from 1.

use serde::{Deserialize, Serialize};

use super::Statement;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Cause {
    /// These are the operands of the assertion that fails.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub operands: Vec<Operand>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cycle: Option<Cycle>,
    /// These processes do not move in the cycle, or are stuck in the deadlock.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub idle: Vec<Idle>,
    /// These facts make the formula false.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub formula: Vec<Finding>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Process {
    pub pid: u32,
    pub process: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Operand {
    pub name: String,
    pub value: String,
    /// No step writes what is no variable, such as `len(c)`.
    pub is_variable: bool,
    pub last_write: Option<Write>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Write {
    pub step: usize,
    #[serde(flatten)]
    pub process: Process,
    #[serde(flatten)]
    pub statement: Statement,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Cycle {
    pub first_step: usize,
    pub steps: usize,
    pub movers: Vec<Process>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Idle {
    #[serde(flatten)]
    pub process: Process,
    pub standing: Standing,
    /// It could go on with any of these. Their values are those at the start of the cycle.
    pub guards: Vec<Guard>,
}

/// What a process that does not move could have done. The words are part of `run.json`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Standing {
    /// It can move in each state of the cycle, so weak fairness rules the cycle out.
    Starved,
    /// It can move in some states, or be the receiver of a rendezvous.
    StarvedAtTimes,
    /// Only a process of a higher priority keeps it from moving.
    Outranked,
    Blocked,
    /// It is blocked at an `end` label.
    AtValidEnd,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Guard {
    #[serde(flatten)]
    pub statement: Statement,
    pub is_advice: bool,
    /// These are the variables and the channels that it reads.
    pub values: Vec<(String, String)>,
}

/// The truth of a part of a formula that has no temporal operator.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Finding {
    pub text: String,
    pub holds: bool,
    /// It is so after this step, or in the initial state if this is 0.
    pub step: usize,
    /// Whether it is so in all later states too.
    pub stays: bool,
    pub values: Vec<(String, String)>,
}

impl Cause {
    pub fn is_empty(&self) -> bool {
        let has_lists =
            !(self.operands.is_empty() && self.idle.is_empty() && self.formula.is_empty());
        !has_lists && self.cycle.is_none()
    }
}

impl std::fmt::Display for Process {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "{}[{}]", self.process, self.pid)
    }
}
