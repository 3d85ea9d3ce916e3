//! The top level of the model: what `declare` adds between its units, and its global declarations.

use super::Walker;
use crate::promela::Node;
use crate::weaving::declared::Declared;
use crate::weaving::occurrence::Occurrence;
use crate::weaving::plan::index::AdviceIndex;
use crate::weaving::plan::inherited::Inherited;
use crate::weaving::plan::join::Fusion;
use crate::weaving::plan::replacements::{Replacement, Replacements};
use crate::weaving::plan::reporter::Reporter;
use crate::weaving::scope::Surroundings;
use crate::weaving::spell::{Part, Speller, declarations};

pub struct Units<'p, 'a> {
    pub walker: &'p Walker<'p, 'a>,
    pub declared: &'a Declared<'a>,
    pub index: &'p AdviceIndex<'a>,
    pub fusion: &'p Fusion<'p, 'a>,
    pub replacements: &'p Replacements<'p, 'a>,
    pub reporter: &'p Reporter<'p, 'a>,
}

impl<'a> Units<'_, 'a> {
    pub fn model(&self, out: &mut Speller<'a>, root: Node<'a>) {
        let mut copied = 0;
        for unit in root.children().map(Occurrence::in_model) {
            let start = unit.node.range().start;
            out.copy_lexemes(root.code, copied..start);
            copied = start;
            self.declared_before(out, start);
            if !self.index.is_touched(&unit) {
                continue;
            }
            if unit.node.kind().is_process() {
                self.walker.processes().process(out, &unit);
            } else {
                self.global_declaration(out, &unit);
            }
            copied = unit.node.range().end;
        }
        let end = root.range().end;
        out.copy_lexemes(root.code, copied..end);
        self.declared_before(out, end);
    }

    /// Writes what `declare` puts in front of a lexeme of the model.
    fn declared_before(&self, out: &mut Speller<'a>, lexeme: u32) {
        let placement = &self.declared.placement;
        let with_directives =
            if lexeme == placement.first { &self.declared.globals[..] } else { &[] };
        let units = placement.units_before(lexeme);
        if !with_directives.is_empty() || !units.is_empty() {
            let codes = with_directives.iter().map(|snippet| &snippet.code);
            declarations::declared_units(out, lexeme, codes, units.iter().map(|(_, unit)| *unit));
        }
    }

    fn global_declaration(&self, out: &mut Speller<'a>, declaration: &Occurrence<'a>) {
        let variables = self.index.split_declarations(vec![declaration.clone()]);
        for (number, variable) in variables.iter().enumerate() {
            for usage in self.index.beside(variable) {
                self.reporter.refuse(
                    usage,
                    variable.node,
                    "a global declaration is never executed",
                    "use `around`, or keep to locals with `&& allStmnt(proctype() || init())`",
                );
            }
            if number > 0 {
                out.separate();
            }
            out.move_to(variable, Part::Step);
            self.global_variable(out, variable, 0);
        }
    }

    /// Writes one global variable, inside `level` of its `around`s.
    fn global_variable(&self, out: &mut Speller<'a>, variable: &Occurrence<'a>, level: usize) {
        let surroundings = Surroundings { is_leading: true, ..Surroundings::default() };
        let snippet = match self.replacements.at(variable, level, surroundings) {
            Replacement::None => {
                return self.fusion.simple_statement(out, variable, Inherited::default());
            }
            Replacement::Faulty => return,
            Replacement::By(instance) => instance.snippet,
        };
        let code = &snippet.code;
        let mut copied = 0;
        for hole in snippet.holes.iter().map(|(id, _)| code.node(*id).range()) {
            out.copy_lexemes(code, copied..hole.start);
            self.global_variable(out, variable, level + 1);
            copied = hole.end;
        }
        out.copy_lexemes(code, copied..code.lexeme_count());
    }
}
