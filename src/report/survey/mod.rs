//! The forms of `weave report`.

mod html;
mod json;
mod sheets;
mod text;
mod tree;

use super::counted;
use crate::survey::{RUNS_A_PAGE, RunList, Survey};
