//! The top level of the model: what `declare` adds between its units, and its global declarations.

use super::Walker;
use crate::promela::{Kind, Node};
use crate::weaving::declared::Declared;
use crate::weaving::occurrence::Occurrence;
use crate::weaving::plan::index::AdviceIndex;
use crate::weaving::plan::inherited::Inherited;
use crate::weaving::plan::join::Fusion;
use crate::weaving::plan::replacements::{Replacement, Replacements};
use crate::weaving::plan::reporter::Reporter;
use crate::weaving::scope::Surroundings;
use crate::weaving::spell::{Part, Speller, declarations, formulas};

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
        let assumptions = &self.declared.assumptions.formulas;
        let moved = self.formulas_to_move(root);
        let mut copied = 0;
        for unit in root.children().map(Occurrence::in_model) {
            let start = unit.node.range().start;
            out.copy_lexemes(root.code, copied..start);
            copied = start;
            self.declared_before(out, start);
            let gets_premise = unit.node.is(Kind::Ltl) && !assumptions.is_empty();
            if !self.index.is_touched(&unit) && !gets_premise {
                continue;
            }
            if gets_premise && moved.is_empty() {
                formulas::with_premise(out, unit.node, assumptions);
            } else if gets_premise {
                formulas::leave_out(out, unit.node);
            } else if unit.node.kind().is_process() {
                self.walker.processes().process(out, &unit);
            } else {
                self.global_declaration(out, &unit);
            }
            copied = unit.node.range().end;
        }
        let end = root.range().end;
        out.copy_lexemes(root.code, copied..end);
        // The moved formulas stay in front of the declared ones, as Spin numbers those without a name.
        let last = self.declared.placement.units_before(end);
        let first_formula = last.iter().position(|(_, unit)| unit.is(Kind::Ltl));
        let (others, with_formulas) = last.split_at(first_formula.unwrap_or(last.len()));
        self.declared_units(out, end, end == self.declared.placement.first, others);
        for ltl in moved {
            formulas::moved_with_premise(out, ltl, assumptions);
        }
        self.declared_units(out, end, false, with_formulas);
    }

    /// An assumption can use any name. So if one is declared after a formula, all the model's formulas go last.
    fn formulas_to_move(&self, root: Node<'a>) -> Vec<Node<'a>> {
        let formulas = Vec::from_iter(root.children().filter(|unit| unit.is(Kind::Ltl)));
        let Some(first) =
            formulas.first().filter(|_| !self.declared.assumptions.formulas.is_empty())
        else {
            return Vec::new();
        };
        let own = root.children().map(|unit| (unit.range().start, unit));
        let mut all = own.chain(self.declared.placement.units.iter().copied());
        let declares_later = all.any(|(start, unit)| {
            start > first.range().start && !matches!(unit.kind(), Kind::Ltl | Kind::Never)
        });
        if declares_later { formulas } else { Vec::new() }
    }

    /// Writes what `declare` puts in front of a lexeme of the model.
    fn declared_before(&self, out: &mut Speller<'a>, lexeme: u32) {
        let placement = &self.declared.placement;
        self.declared_units(out, lexeme, lexeme == placement.first, placement.units_before(lexeme));
    }

    fn declared_units(
        &self,
        out: &mut Speller<'a>,
        lexeme: u32,
        is_first: bool,
        units: &[(u32, Node<'a>)],
    ) {
        let with_directives = if is_first { &self.declared.globals[..] } else { &[] };
        if !with_directives.is_empty() || !units.is_empty() {
            let codes = with_directives.iter().map(|snippet| &snippet.code);
            let units = units.iter().map(|(_, unit)| *unit);
            declarations::declared_units(out, lexeme, codes, units, &self.declared.assumptions);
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
