//! A `printf` whose format does not fit its arguments.

use crate::lint::{Finding, Rule, warning};
use crate::promela::Node;
use crate::source::counted;

const CONVERSIONS: &[u8] = b"cdeoux";

pub fn check(print: Node<'_>) -> Option<Finding<'_>> {
    let mut format = print.code.store.symbols.bytes(print.lexemes().get(2)?.symbol).iter();
    let mut wanted = 0;
    while format.any(|byte| *byte == b'%') {
        match format.next()? {
            b'%' => {}
            letter if CONVERSIONS.contains(letter) => wanted += 1,
            _ => {
                let message = "Spin prints only with `%d`, `%u`, `%o`, `%x`, `%c` and `%e`";
                return Some(
                    warning(Rule::PrintArguments, print, message).note("`%%` prints a `%`"),
                );
            }
        }
    }
    let given = print.operands().count();
    (given != wanted).then(|| {
        let message =
            format!("this format prints {}, but is given {given}", counted(wanted, "value"));
        warning(Rule::PrintArguments, print, message)
    })
}
