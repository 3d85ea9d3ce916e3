//! Prints elements as Promela, with explicit separators.

mod expressions;

use std::collections::VecDeque;

use roxmltree::Node;

use super::access::{ElementReader, is_name};
use crate::promela::{Kind, Store, needs_blank};
use crate::source::{Derivation, Diagnostic, Position, limits};

type Outcome = Result<(), Diagnostic>;

/// An element, and those of its children that are still to be printed.
struct Open<'d, 'i> {
    element: Node<'d, 'i>,
    rest: VecDeque<Node<'d, 'i>>,
}

impl<'d, 'i> Open<'d, 'i> {
    fn take(&mut self, fits: impl Fn(Kind) -> bool) -> Option<Node<'d, 'i>> {
        self.rest.pop_front_if(|next| kind(*next).is_some_and(&fits))
    }
}

fn kind(element: Node<'_, '_>) -> Option<Kind> {
    Kind::named(element.tag_name().name())
}

pub struct Printer<'a> {
    store: &'a Store,
    reader: ElementReader<'a>,
    line_markers: bool,
    text: String,
    derivations: Vec<Derivation>,
    /// The file of the enclosing statement, which expressions do not repeat.
    file: String,
    /// The file and line that Spin will take the next line to be.
    next_line: Option<(String, u32)>,
    indent: usize,
    depth: usize,
}

impl<'a> Printer<'a> {
    pub fn new(store: &'a Store, reader: ElementReader<'a>, line_markers: bool) -> Self {
        let text = String::new();
        let file = reader.file.name.clone();
        Self {
            store,
            reader,
            line_markers,
            text,
            derivations: Vec::new(),
            file,
            next_line: None,
            indent: 0,
            depth: 0,
        }
    }

    pub fn finish(self) -> (String, Vec<Derivation>) {
        (self.text + "\n", self.derivations)
    }

    pub fn unit(&mut self, element: Node<'_, '_>) -> Outcome {
        self.line_for(element);
        self.element(element)?;
        if matches!(kind(element), Some(Kind::Declaration | Kind::Mtype)) {
            self.put(";");
        }
        Ok(())
    }

    fn put(&mut self, text: &str) {
        if let (Some(&last), Some(&first)) = (self.text.as_bytes().last(), text.as_bytes().first())
            && needs_blank(last, first)
        {
            self.text.push(' ');
        }
        self.text.push_str(text);
        if let Some((_, line)) = &mut self.next_line {
            *line = line.saturating_add(text.matches('\n').count() as u32);
        }
    }

    fn new_line(&mut self) {
        self.put(if self.text.is_empty() { "" } else { "\n" });
        self.text.extend(std::iter::repeat_n('\t', self.indent.min(32)));
    }

    fn position(&self, element: Node<'_, '_>) -> Option<Position> {
        let number = |name| {
            element
                .attribute(name)?
                .parse()
                .ok()
                .filter(|number| (1..=i32::MAX as u32).contains(number))
        };
        let file = element.attribute("file").unwrap_or(&self.file).to_owned();
        Some(Position { file, line: number("line")?, column: number("column").unwrap_or(1) })
    }

    /// Starts a line that Spin will know by the element's position.
    fn line_for(&mut self, element: Node<'_, '_>) {
        if self.line_markers {
            let own = || self.store.sources.position(self.reader.span(element));
            let Position { file, line, .. } = self.position(element).unwrap_or_else(own);
            if self
                .next_line
                .as_ref()
                .is_none_or(|(known, last)| (known, last.saturating_add(1)) != (&file, line))
            {
                let name = self.store.symbols.text(self.store.marker_name(&file));
                self.text += &format!(
                    "{}#line {line} \"{name}\"",
                    if self.text.is_empty() { "" } else { "\n" }
                );
                self.next_line = Some((file, line - 1));
            }
        }
        self.new_line();
    }

    fn element(&mut self, element: Node<'_, '_>) -> Outcome {
        let reader = self.reader;
        let tag = element.tag_name().name();
        let kind = kind(element).ok_or_else(|| {
            reader
                .error(element, format!("unknown element `<{tag}>`"))
                .suggest(tag, Kind::ALL.iter().map(|kind| kind.name()))
        })?;
        // One level of nesting in the model is a few elements. The parser applies the limit proper.
        self.depth += 1;
        if self.depth > 16 * limits::NESTING {
            return Err(limits::too_deep(reader.span(element)));
        }
        let holds_text = matches!(kind, Kind::Inline | Kind::CCode | Kind::CExpr);
        let rest = if holds_text {
            element.children().filter(Node::is_element).collect()
        } else {
            reader.children(element)?
        };
        let mut open = Open { element, rest };
        while let Some(label) = open.take(|child| child == Kind::Label && kind.is_step()) {
            self.element(label)?;
        }
        self.note_origin(element);
        match kind {
            _ if kind.is_expression() => self.expression(kind, &mut open)?,
            _ if kind.is_step() => self.statement(kind, &mut open)?,
            _ => self.part(kind, &mut open)?,
        }
        self.depth -= 1;
        match open.rest.front() {
            Some(extra) => Err(reader.error(
                *extra,
                format!("`<{}>` cannot stand here in `<{tag}>`", extra.tag_name().name()),
            )),
            None => Ok(()),
        }
    }

    /// Of the elements that start at one offset, the outermost is the one that users ask about.
    fn note_origin(&mut self, element: Node<'_, '_>) {
        if let Some(file) = element.attribute("file") {
            file.clone_into(&mut self.file);
        }
        let offset = self.text.len() as u32;
        if self.derivations.last().is_none_or(|last| last.offset < offset) {
            let cause = self.reader.span(element);
            let position = self.position(element);
            self.derivations.push(Derivation { offset, cause, position, is_copy: false });
        }
    }

    /// Prints `template`, in which a letter after `%` stands for the next child or children:
    /// `e` an expression, `l` a list of them, `n` the name attribute, `b` a body in braces.
    fn fill(&mut self, template: &str, open: &mut Open<'_, '_>) -> Outcome {
        let mut parts = template.split('%');
        self.put(parts.next().unwrap_or_default());
        for part in parts {
            match &part[..1] {
                "e" => self.required(open, "an expression", Kind::is_expression)?,
                "l" => self.list(open, ", ", Kind::is_expression)?,
                "n" => self.put(self.reader.name(open.element, "name")?),
                _ => self.body(open)?,
            }
            self.put(&part[1..]);
        }
        Ok(())
    }

    fn required(
        &mut self,
        open: &mut Open<'_, '_>,
        what: &str,
        fits: impl Fn(Kind) -> bool,
    ) -> Outcome {
        match open
            .take(fits)
            .or_else(|| open.rest.front().copied().filter(|&next| kind(next).is_none()))
        {
            Some(child) => self.element(child),
            None => Err(self.reader.error(
                open.element,
                format!("`<{}>` lacks {what}", open.element.tag_name().name()),
            )),
        }
    }

    fn optional(&mut self, open: &mut Open<'_, '_>, wanted: Kind) -> Outcome {
        open.take(|kind| kind == wanted).map_or(Ok(()), |child| self.element(child))
    }

    fn list(
        &mut self,
        open: &mut Open<'_, '_>,
        separator: &str,
        fits: impl Fn(Kind) -> bool,
    ) -> Outcome {
        let mut gap = "";
        while let Some(child) = open.take(&fits) {
            self.put(std::mem::replace(&mut gap, separator));
            self.element(child)?;
        }
        Ok(())
    }

    fn sequence(&mut self, open: &mut Open<'_, '_>) -> Outcome {
        self.indent += 1;
        let mut gap = "";
        while let Some(step) = open.rest.pop_front() {
            if kind(step).is_some_and(|kind| !kind.is_step()) {
                open.rest.push_front(step);
                break;
            }
            self.put(std::mem::replace(&mut gap, ";"));
            self.line_for(step);
            self.element(step)?;
        }
        self.indent -= 1;
        if gap.is_empty() && open.rest.is_empty() {
            self.required(open, "a statement", Kind::is_step)
        } else {
            Ok(())
        }
    }

    fn body(&mut self, open: &mut Open<'_, '_>) -> Outcome {
        self.put("{");
        self.sequence(open)?;
        self.new_line();
        self.put("}");
        Ok(())
    }

    fn optional_name(&mut self, before: &str, open: &mut Open<'_, '_>) -> Outcome {
        if open.element.has_attribute("name") {
            self.fill(&format!("{before}%n"), open)
        } else {
            Ok(())
        }
    }

    fn visibility(&mut self, element: Node<'_, '_>) -> Outcome {
        if element.has_attribute("visibility") {
            self.put(self.reader.one_of(element, "visibility", &["hidden", "show", "local"])?);
        }
        Ok(())
    }

    fn embedded(&mut self, keyword: &str, element: Node<'_, '_>) {
        self.put(keyword);
        if let Some(guard) = element.attribute("guard") {
            self.put(&format!(" [{guard}]"));
        }
        self.put(&format!(" {{{}}}", own_text(element)));
    }

    /// Units, and the parts that are neither statements nor expressions.
    fn part(&mut self, kind: Kind, open: &mut Open<'_, '_>) -> Outcome {
        let reader = self.reader;
        let element = open.element;
        let template = match kind {
            Kind::Proctype => {
                self.optional(open, Kind::Active)?;
                let is_deterministic = element.attribute("deterministic") == Some("true");
                self.fill(if is_deterministic { "D_proctype %n" } else { "proctype %n" }, open)?;
                self.required(open, "`<parameters>`", |kind| kind == Kind::Parameters)?;
                self.optional(open, Kind::Priority)?;
                self.optional(open, Kind::Provided)?;
                " %b"
            }
            Kind::Init | Kind::Never | Kind::Trace | Kind::Notrace | Kind::Ltl => {
                self.put(kind.name());
                self.optional_name(" ", open)?;
                self.optional(open, Kind::Priority)?;
                if kind == Kind::Ltl { " { %e }" } else { " %b" }
            }
            Kind::Typedef => "typedef %n %b",
            Kind::Mtype => {
                self.visibility(element)?;
                self.put("mtype");
                self.optional_name(":", open)?;
                self.put(" = { ");
                self.list(open, ", ", |kind| kind == Kind::Symbol)?;
                " }"
            }
            Kind::Inline => {
                let are_names = |list: &str| {
                    list.is_empty() || list.split(',').all(|name| is_name(name.trim()))
                };
                let parameters = reader.attribute(element, "parameters", are_names)?;
                self.fill("inline %n", open)?;
                self.put(&format!("({parameters}) {{\n{}\n}}", own_text(element)));
                ""
            }
            Kind::CState => {
                self.put(reader.one_of(element, "keyword", &["c_state", "c_track"])?);
                for name in ["first", "second"]
                    .into_iter()
                    .chain(element.attribute("third").map(|_| "third"))
                {
                    self.put(&reader.string(element, name)?);
                }
                ""
            }
            Kind::Option => return self.fill("::", open).and_then(|()| self.sequence(open)),
            Kind::Decl => {
                self.fill("%n", open)?;
                self.optional(open, Kind::Size)?;
                self.optional(open, Kind::Width)?;
                if let Some(value) = open.take(|kind| {
                    kind.is_expression() || matches!(kind, Kind::Channel | Kind::Values)
                }) {
                    self.put(" = ");
                    self.element(value)?;
                }
                ""
            }
            Kind::Label => "%n: ",
            Kind::Symbol => "%n",
            Kind::Active if open.rest.is_empty() => "active ",
            Kind::Active => "active [%e] ",
            Kind::Parameters => {
                self.put("(");
                self.list(open, "; ", |kind| kind == Kind::Declaration)?;
                ")"
            }
            Kind::Priority | Kind::Width => {
                self.put(if kind == Kind::Width { " : " } else { " priority " });
                reader.name(element, "value")?
            }
            Kind::Provided => " provided (%e)",
            Kind::Type => reader.attribute(element, "name", |name| {
                is_name(name.strip_prefix("mtype:").unwrap_or(name))
            })?,
            Kind::Size => "[%e]",
            Kind::Channel => {
                self.fill("[%e] of { ", open)?;
                self.list(open, ", ", |kind| kind == Kind::Type)?;
                " }"
            }
            Kind::Values => "{ %l }",
            Kind::Range if reader.one_of(element, "op", &[":", "in"])? == "in" => "(%e in %e)",
            // In an inline, Spin makes a loop of each `select`. The line break keeps that so.
            Kind::Range if element.ancestors().any(|outer| outer.has_tag_name("call")) => {
                "(\n%e : %e .. %e)"
            }
            Kind::Range => "(%e : %e .. %e)",
            _ => return Err(reader.error(element, "`<model>` can only be the root")),
        };
        self.fill(template, open)
    }

    fn statement(&mut self, kind: Kind, open: &mut Open<'_, '_>) -> Outcome {
        let reader = self.reader;
        let element = open.element;
        let template = match kind {
            Kind::If | Kind::Do => {
                self.put(kind.name());
                while let Some(option) = open.take(|kind| kind == Kind::Option) {
                    self.new_line();
                    self.element(option)?;
                }
                self.new_line();
                if kind == Kind::If { "fi" } else { "od" }
            }
            Kind::For | Kind::Select => {
                self.put(if kind == Kind::For { "for " } else { "select " });
                self.required(open, "`<range>`", |kind| kind == Kind::Range)?;
                if kind == Kind::For { " %b" } else { "" }
            }
            Kind::Unless => {
                self.required(open, "its main part", Kind::is_step)?;
                self.put(" unless ");
                return self.required(open, "its escape", Kind::is_step);
            }
            Kind::Declaration => {
                self.visibility(element)?;
                self.required(open, "`<type>`", |kind| kind == Kind::Type)?;
                self.put(" ");
                return self.list(open, ", ", |kind| kind == Kind::Decl);
            }
            Kind::Assign => match reader.one_of(element, "op", &["=", "++", "--"])? {
                "=" => "%e = %e",
                step => &format!("%e{step}"),
            },
            Kind::Send => &format!("%e{}%l", reader.one_of(element, "op", &["!", "!!"])?),
            Kind::Receive => match reader.one_of(element, "op", &["?", "??", "?<>", "??<>"])? {
                "?<>" => "%e?<%l>",
                "??<>" => "%e??<%l>",
                plain => &format!("%e{plain}%l"),
            },
            Kind::Printf => {
                self.put(&format!("printf({}", reader.string(element, "format")?));
                if open.rest.is_empty() { ")" } else { ", %l)" }
            }
            Kind::Goto => &format!("goto {}", reader.name(element, "label")?),
            Kind::CCode => {
                self.embedded(reader.one_of(element, "keyword", &["c_code", "c_decl"])?, element);
                ""
            }
            Kind::Atomic => "atomic %b",
            Kind::DStep => "d_step %b",
            Kind::Block | Kind::Call => "%b",
            Kind::Empty => "",
            Kind::Expr => "%e",
            Kind::Assert
                if open.rest.front().is_some_and(|only| only.has_tag_name("parentheses")) =>
            {
                "assert%e"
            }
            Kind::Assert | Kind::Xr | Kind::Xs => &format!("{} %l", kind.name()),
            Kind::Printm | Kind::SetPriority => &format!("{}(%l)", kind.name()),
            _ => kind.name(),
        };
        self.fill(template, open)
    }
}

fn own_text(element: Node<'_, '_>) -> String {
    element.children().filter(Node::is_text).filter_map(|child| child.text()).collect()
}
