//! Where statements and blocks start and end.

use syntax::TokenKind;

use super::scope::{ControlKind, Form, ScopeKind, Statement};
use super::{Analyser, Placement, Role};
use crate::piece::next_code;

impl Analyser<'_> {
    /// Places a token that is neither a brace, a closing bracket nor a semicolon.
    pub(super) fn place_in_statement(&mut self, index: usize) {
        if !self.scope().kind.holds_statements() {
            self.placements[index] = self.scope().continuation_placement();
            return;
        }
        if self.scope().statement.start.is_some() && !self.starts_anew(index) {
            self.placements[index] = self.scope().continuation_placement();
            self.note_keyword(index);
            return;
        }
        let earlier = std::mem::take(&mut self.scope_mut().statement);
        // Attributes belong to what follows them. Any other line that ends so is a statement with no semicolon.
        if earlier.start.is_some() && !self.previous_is(TokenKind::CloseBracket) {
            self.scope_mut().end_statement();
        }
        self.start_statement(index);
        if matches!(earlier.form, Form::Enum | Form::Namespace) {
            self.scope_mut().statement.form = earlier.form;
        }
    }

    /// Whether a token starts a statement or a line of a header, although no semicolon stands before it.
    fn starts_anew(&self, index: usize) -> bool {
        let piece = &self.pieces[index];
        if self.expects_operand() {
            return false;
        }
        if matches!(piece.text, "if" | "for" | "while" | "do" | "switch" | "else") {
            return true;
        }
        let is_name = piece.is(TokenKind::Identifier) && !matches!(piece.text, "where" | "throws" | "is" | "as");
        let is_attribute = piece.is(TokenKind::OpenBracket) && !self.scope().statement.is_expression;
        let is_on_new_line = self.state.previous.is_some_and(|previous| previous < piece.line_start);
        is_on_new_line && (is_name || is_attribute)
    }

    fn start_statement(&mut self, index: usize) {
        let word = self.pieces[index].text;
        let resumed = match word {
            "else" => self.scope_mut().resume(ControlKind::If),
            "while" | "catch" => self.scope_mut().resume(ControlKind::Do),
            _ => None,
        };
        self.placements[index] = match resumed {
            Some(keyword) => Placement::level_with(keyword),
            None => self.scope().statement_placement(),
        };
        // A chain of `else if` is not nesting.
        if word == "if" && self.previous().is_some_and(|(previous, _)| previous.text == "else") {
            self.scope_mut().controls.pop();
        }
        self.scope_mut().finished_controls.clear();
        self.scope_mut().statement.start = Some(index);

        let next = next_code(self.pieces, index).and_then(|next| self.pieces[next].token());
        let has_condition = next == Some(TokenKind::OpenParen);
        let control = match word {
            "if" if has_condition => ControlKind::If,
            "for" | "while" | "switch" if has_condition => ControlKind::Other,
            "else" | "defer" | "catch" => ControlKind::Other,
            "do" => ControlKind::Do,
            "case" => return self.start_case(index),
            "default" if next == Some(TokenKind::Colon) => return self.start_case(index),
            _ => return self.note_keyword(index),
        };
        self.roles[index] = if matches!(word, "else" | "catch") { Role::Alternative } else { Role::Control };
        self.scope_mut().statement.form = Form::Control(control);
        if !has_condition || matches!(word, "else" | "do" | "defer") {
            self.scope_mut().await_body();
        }
    }

    fn note_keyword(&mut self, index: usize) {
        let word = self.pieces[index].text;
        let statement = &mut self.scope_mut().statement;
        match word {
            "enum" => statement.form = Form::Enum,
            "namespace" => statement.form = Form::Namespace,
            "return" | "throw" => statement.is_expression = true,
            _ => {}
        }
    }

    fn start_case(&mut self, index: usize) {
        // A comment that the author did not line up with the case belongs to the statements before it.
        let (pieces, column) = (self.pieces, self.pieces[index].column);
        if self.scope().case_levels.is_some() && self.comments.iter().any(|&comment| pieces[comment].column > column) {
            self.place_comments(self.inner_placement());
        }
        let authors_levels = self.scope().base.map_or(0, |base| self.authors_levels(base, index));
        let scope = self.scope_mut();
        let levels = *scope.case_levels.get_or_insert(authors_levels);
        scope.statement.form = Form::Case;
        scope.controls.clear();
        self.placements[index] = Placement { base: self.scope().base, levels, aligns_from: None };
    }

    /// One if the author indented a piece's line more than that of `base`. Cases and namespaces follow this choice.
    fn authors_levels(&self, base: usize, index: usize) -> usize {
        let indentation = |piece: usize| self.pieces[self.pieces[piece].line_start].column;
        usize::from(indentation(index) > indentation(base))
    }

    pub(super) fn colon_ends_label(&self, colon: usize) -> bool {
        let statement = &self.scope().statement;
        let follows_first_word = statement.start.is_some() && statement.start == self.state.previous;
        let next = next_code(self.pieces, colon).map_or("", |next| self.pieces[next].text);
        statement.form == Form::Case || follows_first_word && matches!(next, "for" | "while" | "do" | "switch" | "[")
    }

    pub(super) fn semicolon(&mut self, index: usize) {
        self.placements[index] = self.scope().continuation_placement();
        let is_in_for = self.scope().kind == ScopeKind::Condition;
        if !is_in_for {
            self.close_brackets();
        }
        if is_in_for || !self.scope().kind.holds_statements() {
            self.scope_mut().statement = Statement { is_expression: true, ..Statement::default() };
        } else if self.scope().statement.start.is_some() || !self.previous_is(TokenKind::CloseBrace) {
            self.scope_mut().end_statement();
        }
    }

    pub(super) fn open_brace(&mut self, index: usize) {
        let kind = self.brace_kind();
        if kind == ScopeKind::Block {
            self.close_brackets();
        }
        let scope = self.scope();
        // A block that the author indented under its case is a statement like the others there.
        let follows_case = self.previous().is_some_and(|(_, role)| role == Role::EndsLabel)
            && self.state.previous.is_some_and(|colon| self.authors_levels(colon, index) == 0);
        let header = match (scope.statement.start, scope.controls.last()) {
            _ if matches!(kind, ScopeKind::Lambda | ScopeKind::Assembly) || follows_case => self.state.previous,
            (Some(start), _) if scope.kind.holds_statements() => Some(start),
            (_, Some(control)) => Some(control.keyword),
            _ => None,
        };
        let is_namespace = scope.statement.form == Form::Namespace;
        self.placements[index] = header.map_or(self.inner_placement(), Placement::level_with);
        self.roles[index] = match kind {
            ScopeKind::List => Role::OpensList,
            ScopeKind::Block | ScopeKind::Enum if header.is_some() => Role::OpensBody,
            _ => Role::OpensBlock,
        };

        let base = if kind == ScopeKind::List { index } else { header.unwrap_or(index) };
        self.open(kind, index, base);
        self.scope_mut().statement.is_expression = kind == ScopeKind::List;
        if is_namespace && let Some(first_member) = next_code(self.pieces, index) {
            self.scope_mut().levels = self.authors_levels(base, first_member);
        }
    }

    fn brace_kind(&self) -> ScopeKind {
        let scope = self.scope();
        match self.previous() {
            Some((previous, _)) if previous.text == "spirv_asm" => ScopeKind::Assembly,
            Some((previous, _)) if previous.is(TokenKind::FatArrow) => ScopeKind::Lambda,
            // A condition that is not closed yet.
            _ if scope.kind == ScopeKind::Condition && !self.expects_operand() => ScopeKind::Block,
            _ if !scope.kind.holds_statements() || scope.statement.is_expression => ScopeKind::List,
            _ if scope.statement.form == Form::Enum => ScopeKind::Enum,
            _ => ScopeKind::Block,
        }
    }

    pub(super) fn close_brace(&mut self, index: usize) {
        self.close_brackets();
        if self.state.scopes.len() == 1 {
            self.roles[index] = Role::ClosesBlock;
            self.scope_mut().end_statement();
            return;
        }
        let closed = self.close(index);
        self.roles[index] = if closed.kind == ScopeKind::List { Role::ClosesList } else { Role::ClosesBlock };
        if matches!(closed.kind, ScopeKind::Block | ScopeKind::Enum) {
            self.scope_mut().end_statement();
        }
    }
}
