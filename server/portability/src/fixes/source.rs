//! The text around a node, and new text laid out to match it.

use std::fmt::Display;

use itertools::Itertools;
use semantics::ir::{Ir, NodeId, NodeKind};
use semantics::{Db, Def, Part, Site};
use syntax::{Location, Preprocessed, Span, TextRange, TextSize};

use crate::finding::Edit;

const USUAL_INDENT: &str = "    ";

/// Tokens as a file spells them.
#[derive(Clone, Copy)]
pub(crate) struct Written<'db> {
    pub(crate) location: Location,
    file_text: &'db str,
}

impl<'db> Written<'db> {
    /// None if a macro makes the first or last token, since an edit would then change the macro's other uses.
    pub(crate) fn at(db: &'db dyn Db, site: Site) -> Option<Self> {
        let (unit, base) = site.unit_and_base(db)?;
        let (unit, span) = (unit.preprocessed(db), site.span.shifted(base));
        let (first, last) =
            (unit.tokens.get(span.start as usize)?, unit.tokens.get(span.end.checked_sub(1)? as usize)?);
        let is_plain =
            first.expansion.is_none() && last.expansion.is_none() && first.spelling.file == last.spelling.file;
        let location = Location { range: first.spelling.range.cover(last.spelling.range), ..first.spelling };
        let written = Written { location, file_text: db.text(location.file) };
        // Half of a conditional cannot be moved or repeated.
        let has_directive = || written.text().lines().any(|line| line.trim_start().starts_with('#'));
        (is_plain && !has_directive()).then_some(written)
    }

    pub(crate) fn of(db: &'db dyn Db, location: Location) -> Self {
        Written { location, file_text: db.text(location.file) }
    }

    /// The empty text before it.
    pub(crate) fn start(self) -> Self {
        self.empty_at(self.location.range.start())
    }

    /// The empty text after it.
    pub(crate) fn end(self) -> Self {
        self.empty_at(self.location.range.end())
    }

    fn empty_at(self, offset: TextSize) -> Self {
        Written { location: Location { range: TextRange::empty(offset), ..self.location }, ..self }
    }

    pub(crate) fn text(self) -> &'db str {
        &self.file_text[self.location.range]
    }

    /// What precedes it on its line.
    pub(crate) fn before(self) -> &'db str {
        self.file_text[..self.location.range.start().into()].rsplit('\n').next().unwrap_or_default()
    }

    /// What follows it on its line.
    pub(crate) fn after(self) -> &'db str {
        self.file_text[self.location.range.end().into()..].lines().next().unwrap_or_default()
    }

    pub(crate) fn indentation(self) -> &'db str {
        let before = self.before();
        &before[..before.len() - before.trim_start_matches([' ', '\t']).len()]
    }

    pub(crate) fn line_end(self) -> &'static str {
        syntax::line_ending(self.file_text)
    }

    /// What parts it from an attribute before it: a line of its own, if it starts one.
    pub(crate) fn separator(self) -> String {
        match self.before().trim() {
            "" => format!("{}{}", self.line_end(), self.indentation()),
            _ => " ".to_owned(),
        }
    }

    /// One level of the file's indentation.
    pub(crate) fn indent(self) -> &'db str {
        let mut indented = self.file_text.lines().filter(|line| line.starts_with([' ', '\t']));
        match indented.find(|line| !line.trim_start().starts_with('*') && !line.trim().is_empty()) {
            Some(line) => &line[..line.len() - line.trim_start_matches([' ', '\t']).len()],
            None => USUAL_INDENT,
        }
    }

    /// Widened by so many bytes before and after.
    fn widened(self, before: usize, after: usize) -> Self {
        let range = self.location.range;
        let range =
            TextRange::new(range.start() - TextSize::new(before as u32), range.end() + TextSize::new(after as u32));
        Written { location: Location { range, ..self.location }, ..self }
    }

    /// With the rest of its lines, and the end of the last.
    pub(crate) fn whole_lines(self) -> Self {
        let rest = self.file_text[self.location.range.end().into()..].split_inclusive('\n').next().unwrap_or_default();
        self.widened(self.before().len(), rest.len())
    }

    /// With the `//` comment that ends its line, if there is one.
    pub(crate) fn with_trailing_comment(self) -> Self {
        let after = self.after();
        if after.trim_start().starts_with("//") { self.widened(0, after.len()) } else { self }
    }

    /// Its text, with `part` of it replaced.
    pub(crate) fn replacing(self, part: Written<'_>, text: &str) -> String {
        let mut whole = self.text().to_owned();
        whole.replace_range(std::ops::Range::<usize>::from(part.location.range - self.location.range.start()), text);
        whole
    }

    pub(crate) fn edit(self, text: impl Into<String>) -> Edit {
        Edit { location: self.location, text: text.into() }
    }

    /// A `__target_switch` to stand in its place. Each case has its labels and its statements, whose later lines
    /// are indented as this text's are.
    pub(crate) fn target_switch(self, cases: &[(Vec<String>, Vec<String>)]) -> String {
        let (outer, indent) = (self.indentation(), self.indent());
        let mut lines = vec!["__target_switch".to_owned(), format!("{outer}{{")];
        for (labels, statements) in cases {
            lines.extend(labels.iter().map(|label| format!("{outer}{label}:")));
            for statement in statements {
                let mut own_lines = statement.lines();
                lines.extend(own_lines.next().map(|first| format!("{outer}{indent}{first}")));
                lines.extend(
                    own_lines.map(|line| if line.is_empty() { String::new() } else { format!("{indent}{line}") }),
                );
            }
        }
        lines.push(format!("{outer}}}"));
        lines.iter().join(self.line_end())
    }
}

/// Puts attributes, each with its brackets, before a declaration.
pub(crate) fn attributes_before(db: &dyn Db, def: Def, attributes: &[impl Display]) -> Option<Edit> {
    let first = Written::at(db, Site::new(def, Part::Header, Span::token(0)))?;
    let text: String = attributes.iter().map(|attribute| format!("{attribute}{}", first.separator())).collect();
    Some(first.start().edit(text))
}

fn unit_of(db: &dyn Db, def: Def) -> Option<&Preprocessed> {
    Some(def.origin(db)?.0.preprocessed(db))
}

/// The innermost statement around a node that could be replaced by another.
pub(crate) struct Statement<'db> {
    pub(crate) node: NodeId,
    /// With its semicolon.
    pub(crate) written: Written<'db>,
    /// It is not in a case of a `__target_switch` or `__stage_switch`.
    pub(crate) is_outside_cases: bool,
}

impl<'db> Statement<'db> {
    pub(crate) fn around(db: &'db dyn Db, def: Def, inner: NodeId) -> Option<Self> {
        let ir = def.body_ir(db);
        let ancestors = ancestors(ir, inner);
        let (&node, _) =
            ancestors.iter().tuple_windows().find(|&(&node, &parent)| is_statement_of(ir, node, parent))?;
        let site = |span| Site::new(def, Part::Body, span);
        let token = |index: u32| {
            let index = site(Span::default()).base(db)?.checked_add(index)?;
            Some(unit_of(db, def)?.tokens.get(index as usize)?.text.as_str())
        };
        let mut span = ir[node].span;
        if !matches!(token(span.end.checked_sub(1)?)?, ";" | "}") || matches!(ir[node].kind, NodeKind::Declare(_)) {
            span.end += u32::from(token(span.end - 1)? != ";");
            token(span.end - 1).filter(|last| *last == ";")?;
        }
        // Attributes, parentheses and other declarators would be cut off from it.
        token(span.start.checked_sub(1)?)
            .filter(|before| matches!(*before, ";" | "{" | "}" | ":" | ")" | "else" | "do"))?;
        let is_outside_cases = ancestors.iter().all(|&outer| ir[outer].kind != NodeKind::TargetCase);
        Some(Statement { node, written: Written::at(db, site(span))?, is_outside_cases })
    }
}

/// The node, then those that it is an operand of. Users follow their operands in the arena.
pub(crate) fn ancestors(ir: &Ir, node: NodeId) -> Vec<NodeId> {
    let mut chain = vec![node];
    for later in ir.ids().skip(node.0 as usize + 1) {
        if chain.last().is_some_and(|last| ir.operands(later).contains(last)) {
            chain.push(later);
        }
    }
    chain
}

fn is_statement_of(ir: &Ir, node: NodeId, parent: NodeId) -> bool {
    let position = || ir.operands(parent).iter().position(|&operand| operand == node);
    match ir[parent].kind {
        NodeKind::Block | NodeKind::Labelled(_) | NodeKind::Defer => true,
        NodeKind::If | NodeKind::IfLet(_) => position() > Some(0),
        NodeKind::Loop => position() == Some(3),
        NodeKind::DoWhile => position() == Some(0),
        _ => false,
    }
}
