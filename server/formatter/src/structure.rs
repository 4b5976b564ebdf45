//! Finds what each token does, and the line from which it would be indented, without a grammar.

mod operators;
mod scope;
mod statements;

use syntax::TokenKind;

use self::scope::{Scope, ScopeKind};
use crate::MAX_NESTING;
use crate::piece::{Kind, Piece, ends_line};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    Plain,
    Prefix,
    Infix,
    Postfix,
    /// An operator that may be part of a type or a name, such as the `*` of `a * b;`.
    Unsure,
    /// `if`, `for` and their like.
    Control,
    /// `else` or `catch`.
    Alternative,
    /// The parenthesis that closes a control statement's condition.
    EndsCondition,
    /// The colon of a case or a label.
    EndsLabel,
    /// The colon before a semantic, a base or a type.
    Annotation,
    /// The brace after a declaration's or a statement's header, which the style places.
    OpensBody,
    /// The brace of a block that stands alone or in an expression.
    OpensBlock,
    ClosesBlock,
    OpensList,
    ClosesList,
    OpensGenerics,
    ClosesGenerics,
    /// Inside `spirv_asm`.
    Assembly,
}

/// Where a piece stands if it starts a line.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Placement {
    /// The piece from whose line it is indented. None for the left margin.
    pub(crate) base: Option<usize>,
    pub(crate) levels: usize,
    /// On a line that continues a statement, the first piece with which the author may have aligned it.
    pub(crate) aligns_from: Option<usize>,
}

impl Placement {
    fn level_with(base: usize) -> Placement {
        Placement { base: Some(base), levels: 0, aligns_from: None }
    }
}

pub(crate) struct Structure {
    pub(crate) roles: Vec<Role>,
    pub(crate) placements: Vec<Placement>,
    /// The index after the first brace that is never closed. What belongs in its block is unknown.
    pub(crate) balanced_until: usize,
}

/// What each branch of an `#if` starts from.
#[derive(Clone)]
struct State {
    /// Never empty: the file is the outermost.
    scopes: Vec<Scope>,
    /// The last token of code.
    previous: Option<usize>,
}

struct Conditional {
    before: State,
    /// What the first branch that may be compiled left open. The code after `#endif` goes on from there.
    after: Option<State>,
    /// The current branch is an `#if 0`, which may hold anything.
    is_disabled: bool,
}

struct Analyser<'a> {
    pieces: &'a [Piece<'a>],
    roles: Vec<Role>,
    placements: Vec<Placement>,
    state: State,
    conditionals: Vec<Conditional>,
    /// Comments that wait for the next token, to stand where it does.
    comments: Vec<usize>,
}

/// Fails with the index of a bracket that is nested too deeply.
pub(crate) fn analyse(pieces: &[Piece<'_>]) -> Result<Structure, usize> {
    let mut analyser = Analyser {
        pieces,
        roles: vec![Role::Plain; pieces.len()],
        placements: vec![Placement::default(); pieces.len()],
        state: State { scopes: vec![Scope::file()], previous: None },
        conditionals: Vec::new(),
        comments: Vec::new(),
    };
    for (index, piece) in pieces.iter().enumerate() {
        match piece.kind {
            Kind::Code(kind) => analyser.token(index, kind),
            Kind::LineComment | Kind::BlockComment => analyser.comments.push(index),
            Kind::Directive | Kind::End => analyser.directive(piece),
        }
        if analyser.state.scopes.len() > MAX_NESTING {
            return Err(index);
        }
    }
    let unclosed = analyser.state.scopes[1..].iter().find(|scope| scope.kind.is_braced());
    let balanced_until = unclosed.map_or(pieces.len(), |scope| scope.opener);
    Ok(Structure { roles: analyser.roles, placements: analyser.placements, balanced_until })
}

impl<'a> Analyser<'a> {
    fn scope(&self) -> &Scope {
        self.state.scopes.last().expect("the file's scope is never closed")
    }

    fn scope_mut(&mut self) -> &mut Scope {
        self.state.scopes.last_mut().expect("the file's scope is never closed")
    }

    fn previous(&self) -> Option<(&'a Piece<'a>, Role)> {
        let previous = self.state.previous?;
        Some((&self.pieces[previous], self.roles[previous]))
    }

    fn previous_is(&self, kind: TokenKind) -> bool {
        self.previous().is_some_and(|(previous, _)| previous.is(kind))
    }

    fn directive(&mut self, piece: &Piece<'_>) {
        self.place_comments(self.inner_placement());
        match piece.directive() {
            Some((name @ ("if" | "ifdef" | "ifndef"), condition)) => {
                let is_disabled = name == "if" && condition.split_whitespace().next() == Some("0");
                self.conditionals.push(Conditional { before: self.state.clone(), after: None, is_disabled });
            }
            Some((name @ ("elif" | "else" | "endif"), _)) => {
                let Some(mut conditional) = self.conditionals.pop() else { return };
                let branch = std::mem::replace(&mut self.state, conditional.before.clone());
                if !conditional.is_disabled {
                    conditional.after.get_or_insert(branch);
                }
                if name == "endif" {
                    self.state = conditional.after.unwrap_or(conditional.before);
                } else {
                    self.conditionals.push(Conditional { is_disabled: false, ..conditional });
                }
            }
            _ => {}
        }
    }

    fn place_comments(&mut self, placement: Placement) {
        for comment in self.comments.drain(..) {
            self.placements[comment] = placement;
        }
    }

    /// Where a token stands that neither opens nor closes anything.
    fn inner_placement(&self) -> Placement {
        if self.scope().kind.holds_statements() && !self.expects_operand() {
            self.scope().statement_placement()
        } else {
            self.scope().continuation_placement()
        }
    }

    fn token(&mut self, index: usize, kind: TokenKind) {
        use TokenKind::*;
        if matches!(kind, CloseBrace | CloseParen | CloseBracket) {
            self.place_comments(self.inner_placement());
        }
        match kind {
            CloseBrace => self.close_brace(index),
            _ if self.scope().kind == ScopeKind::Assembly => self.assembly(index),
            OpenBrace => self.open_brace(index),
            CloseParen | CloseBracket => self.close_bracket(index),
            Semicolon => self.semicolon(index),
            _ => {
                self.place_in_statement(index);
                self.classify(index, kind);
            }
        }
        self.place_comments(self.placements[index]);
        self.state.previous = Some(index);
    }

    fn assembly(&mut self, index: usize) {
        let starts_instruction = self.previous_is(TokenKind::Semicolon) || self.previous_is(TokenKind::OpenBrace);
        let levels = if starts_instruction { 1 } else { 2 };
        self.placements[index] = Placement { base: self.scope().base, levels, aligns_from: None };
        self.roles[index] = Role::Assembly;
    }

    /// Opens a scope whose lines are one level deeper than that of `base`.
    fn open(&mut self, kind: ScopeKind, opener: usize, base: usize) {
        let outer = self.scope();
        let aligns_from = if ends_line(self.pieces, opener) { opener + 1 } else { outer.aligns_from(opener) };
        self.state.scopes.push(Scope::new(kind, opener, base, aligns_from));
    }

    fn close_bracket(&mut self, index: usize) {
        while self.scope().kind == ScopeKind::Generics {
            self.state.scopes.pop();
        }
        if self.scope().kind.is_braced() {
            self.placements[index] = self.inner_placement();
            return;
        }
        let closed = self.close(index);
        if closed.kind == ScopeKind::Condition {
            self.roles[index] = Role::EndsCondition;
            self.scope_mut().await_body();
        }
    }

    fn close(&mut self, closer: usize) -> Scope {
        let closed = self.state.scopes.pop().expect("the caller saw an open scope");
        let aligns_from = (!closed.kind.holds_statements()).then_some(closed.opener);
        self.placements[closer] = Placement { base: closed.base, levels: 0, aligns_from };
        closed
    }

    /// Closes the parentheses that unfinished code left open.
    fn close_brackets(&mut self) {
        while !self.scope().kind.is_braced() {
            self.state.scopes.pop();
        }
    }
}
