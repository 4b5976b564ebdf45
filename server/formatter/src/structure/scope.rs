//! What is open at a token: brackets, and the statement within them.

use super::Placement;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum ScopeKind {
    /// Statements or declarations.
    Block,
    /// A block within an expression, whose statement goes on after it.
    Lambda,
    /// An initialiser list.
    List,
    /// The cases of an enum.
    Enum,
    Assembly,
    /// The parentheses after `if`, `for` and their like.
    Condition,
    /// Other parentheses, and square brackets.
    Brackets,
    Generics,
}

impl ScopeKind {
    pub(super) fn is_braced(self) -> bool {
        !matches!(self, ScopeKind::Condition | ScopeKind::Brackets | ScopeKind::Generics)
    }

    pub(super) fn holds_statements(self) -> bool {
        matches!(self, ScopeKind::Block | ScopeKind::Lambda)
    }
}

/// A keyword that governs one statement, with or without braces.
#[derive(Clone, Copy, Debug)]
pub(super) struct Control {
    pub(super) kind: ControlKind,
    pub(super) keyword: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum ControlKind {
    If,
    Do,
    Other,
}

/// What the words so far make of a statement or declaration.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Form {
    #[default]
    Other,
    Enum,
    Namespace,
    Case,
    /// A control keyword whose condition is yet to close.
    Control(ControlKind),
}

#[derive(Clone, Debug, Default)]
pub(super) struct Statement {
    /// None between statements.
    pub(super) start: Option<usize>,
    pub(super) form: Form,
    /// It is past an `=` or a `return`, or within brackets that can only hold an expression.
    pub(super) is_expression: bool,
    /// A name has followed a type.
    pub(super) is_declaration: bool,
    /// The `?`s that wait for a `:`.
    pub(super) open_questions: usize,
}

#[derive(Clone, Debug)]
pub(super) struct Scope {
    pub(super) kind: ScopeKind,
    pub(super) opener: usize,
    /// The piece from whose line the contents are indented.
    pub(super) base: Option<usize>,
    /// By how many levels: none in a namespace that the author left flat.
    pub(super) levels: usize,
    /// By how many levels the cases are, once there is one.
    pub(super) case_levels: Option<usize>,
    aligns_from: usize,
    pub(super) statement: Statement,
    /// The controls that govern the next statement, outermost first.
    pub(super) controls: Vec<Control>,
    /// Those of the last statement, which an `else`, `while` or `catch` may resume.
    pub(super) finished_controls: Vec<Control>,
    /// The `>` that belongs to a `<` of unsure meaning.
    pub(super) unsure_greater: Option<usize>,
}

impl Scope {
    pub(super) fn file() -> Scope {
        Scope { base: None, levels: 0, ..Scope::new(ScopeKind::Block, 0, 0, 0) }
    }

    pub(super) fn new(kind: ScopeKind, opener: usize, base: usize, aligns_from: usize) -> Scope {
        Scope {
            kind,
            opener,
            base: Some(base),
            levels: 1,
            case_levels: None,
            aligns_from,
            statement: Statement::default(),
            controls: Vec::new(),
            finished_controls: Vec::new(),
            unsure_greater: None,
        }
    }

    /// The first piece with which a line may be aligned that continues the code at `index`.
    pub(super) fn aligns_from(&self, index: usize) -> usize {
        if self.kind.holds_statements() { self.statement.start.unwrap_or(index) } else { self.aligns_from }
    }

    pub(super) fn statement_placement(&self) -> Placement {
        if let Some(control) = self.controls.last() {
            return Placement { levels: 1, ..Placement::level_with(control.keyword) };
        }
        let levels = self.case_levels.map_or(self.levels, |case_levels| case_levels + 1);
        Placement { base: self.base, levels, aligns_from: None }
    }

    pub(super) fn continuation_placement(&self) -> Placement {
        if !self.kind.holds_statements() {
            return Placement { base: self.base, levels: 1, aligns_from: Some(self.aligns_from) };
        }
        match self.statement.start {
            Some(start) => Placement { base: Some(start), levels: 1, aligns_from: Some(start) },
            None => self.statement_placement(),
        }
    }

    /// Ends a control statement's header.
    pub(super) fn await_body(&mut self) {
        let header = std::mem::take(&mut self.statement);
        if let (Form::Control(kind), Some(keyword)) = (header.form, header.start) {
            self.controls.push(Control { kind, keyword });
        }
    }

    pub(super) fn end_statement(&mut self) {
        self.statement = Statement::default();
        self.finished_controls = std::mem::take(&mut self.controls);
    }

    /// Reopens what governs the last statement's innermost control of a kind, and gives that control's keyword.
    pub(super) fn resume(&mut self, kind: ControlKind) -> Option<usize> {
        let position = self.finished_controls.iter().rposition(|control| control.kind == kind)?;
        let keyword = self.finished_controls[position].keyword;
        self.controls = std::mem::take(&mut self.finished_controls);
        self.controls.truncate(position);
        Some(keyword)
    }
}
