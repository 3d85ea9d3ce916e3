//! The XML tree: what each node looks like as an element, writing it, and reading it back.
//! `docs/xml.md` describes the format.

mod access;
mod element;
mod print;
mod read;
mod write;

pub use element::{Element, macros, point};
pub use read::to_promela;
pub use write::to_xml;

/// The version of the format. A reader takes every version up to its own.
const VERSION: u32 = 1;
