//! The values of arrays and sequences. Each different list has a number, so that it fits where a number does.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::language::description::ListOp;

pub const LONGEST_LIST: usize = 1000;

#[derive(Clone, Default)]
pub struct Lists(IndexSet<Vec<i64>, FxBuildHasher>);

impl Lists {
    pub fn number(&mut self, elements: Vec<i64>) -> i64 {
        self.0.insert_full(elements).0 as i64
    }

    pub fn elements(&self, list: i64) -> &[i64] {
        self.0.get_index(list as usize).map_or(&[], Vec::as_slice)
    }

    /// As in `[1,2]`.
    pub fn text(&self, list: i64) -> String {
        format!("[{}]", Vec::from_iter(self.elements(list).iter().map(i64::to_string)).join(","))
    }

    /// The error says why there is no result.
    pub fn apply(&mut self, operation: ListOp, operands: &[i64]) -> Result<i64, &'static str> {
        const EMPTY: &str = "this list is empty";
        let list = operands.first().map_or(&[][..], |list| self.elements(*list));
        let elements = match operation {
            ListOp::Literal => operands.to_vec(),
            ListOp::Length => return Ok(list.len() as i64),
            ListOp::Head => return list.first().copied().ok_or(EMPTY),
            ListOp::Last => return list.last().copied().ok_or(EMPTY),
            ListOp::Element => {
                let element = usize::try_from(operands[1]).ok().and_then(|index| list.get(index));
                return element.copied().ok_or("this index is outside the list");
            }
            ListOp::Tail => list.split_first().ok_or(EMPTY)?.1.to_vec(),
            ListOp::Append => [list, &operands[1..]].concat(),
            ListOp::Join => [list, self.elements(operands[1])].concat(),
            ListOp::Without => match list.iter().position(|element| *element == operands[1]) {
                Some(place) => [&list[..place], &list[place + 1..]].concat(),
                None => list.to_vec(),
            },
        };
        if elements.len() > LONGEST_LIST {
            return Err("this list passes the limit of 1000 elements");
        }
        Ok(self.number(elements))
    }
}
