//! One function's IR beside its text: what uses each node, what writes each variable, and how each part is spelled.

use std::cell::OnceCell;

use semantics::ir::{Ir, LocalId, NodeId, NodeKind};
use semantics::resource::Texture;
use semantics::{Db, Def, Scope};
use syntax::ast::{ItemKind, Keyword};
use syntax::{Location, Preprocessed, Span, TextRange, TokenKind};

use crate::finding::Edit;
use crate::fixes::source::Written;
use crate::needs::step::Access;
use crate::needs::summary::accesses;

pub(super) struct Body<'db> {
    pub(super) db: &'db dyn Db,
    pub(super) def: Def,
    pub(super) ir: &'db Ir,
    pub(super) scope: Scope<'db>,
    pub(super) unit: &'db Preprocessed,
    /// Its tokens in the unit. The IR's spans count from the first.
    braces: Span,
    parents: OnceCell<Vec<Option<NodeId>>>,
}

/// How tightly an expression's text holds together, loosest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Precedence {
    Loose,
    Sum,
    Product,
    Postfix,
}

impl<'db> Body<'db> {
    /// None for a body that is not fully understood, and in GLSL.
    pub(super) fn of(db: &'db dyn Db, def: Def) -> Option<Body<'db>> {
        let (unit, ir) = (def.origin(db)?.0, def.body_ir(db));
        if unit.is_glsl(db) || ir.root.is_none() || ir.is_partial || def.body(db)?.has_errors {
            return None;
        }
        let (scope, braces) = (Scope::of(db, def), def.place(db)?.braces?);
        Some(Body { db, def, ir, scope, unit: unit.preprocessed(db), braces, parents: OnceCell::new() })
    }

    /// In source order, each before its operands.
    pub(super) fn nodes(&self) -> impl Iterator<Item = NodeId> {
        self.ir.root.into_iter().flat_map(|root| self.ir.descendants(root))
    }

    pub(super) fn parent(&self, node: NodeId) -> Option<NodeId> {
        let parents = self.parents.get_or_init(|| {
            let mut parents = vec![None; self.ir.nodes.len()];
            for node in self.nodes() {
                for operand in self.ir.operands(node) {
                    parents[operand.0 as usize] = Some(node);
                }
            }
            parents
        });
        parents[node.0 as usize]
    }

    /// The node, and then each around it.
    pub(super) fn ancestors(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        std::iter::successors(Some(node), |&inner| self.parent(inner))
    }

    pub(super) fn contains(&self, outer: NodeId, inner: NodeId) -> bool {
        self.ancestors(inner).any(|node| node == outer)
    }

    pub(super) fn is_in_block(&self, node: NodeId) -> bool {
        // The declarators of one statement form a block too.
        self.parent(node)
            .is_some_and(|parent| self.ir[parent].kind == NodeKind::Block && self.ir[parent].span != self.ir[node].span)
    }

    /// Nothing takes its value.
    pub(super) fn is_statement(&self, node: NodeId) -> bool {
        let Some(parent) = self.parent(node) else { return false };
        let position = self.ir.operands(parent).iter().position(|&operand| operand == node);
        match self.ir[parent].kind {
            NodeKind::Block | NodeKind::Labelled(_) | NodeKind::Defer | NodeKind::TargetCase => true,
            NodeKind::If | NodeKind::IfLet(_) => position > Some(0),
            NodeKind::Loop => position == Some(3),
            NodeKind::DoWhile => position == Some(0),
            _ => false,
        }
    }

    pub(super) fn is_loop(&self, node: NodeId) -> bool {
        matches!(self.ir[node].kind, NodeKind::Loop | NodeKind::DoWhile | NodeKind::ForEach(_))
    }

    /// What decides which of a construct's parts run.
    pub(super) fn condition(&self, construct: NodeId) -> Option<NodeId> {
        let position = match self.ir[construct].kind {
            NodeKind::If | NodeKind::IfLet(_) | NodeKind::Switch | NodeKind::Select => 0,
            NodeKind::Operator(name) if name == "&&" || name == "||" => 0,
            NodeKind::Loop | NodeKind::DoWhile => 1,
            _ => return None,
        };
        self.ir.operands(construct).get(position).copied()
    }

    /// The statement that a jump leaves. None if the node is no jump.
    pub(super) fn jump_target(&self, jump: NodeId) -> Option<NodeId> {
        let mut around = self.ancestors(jump);
        match self.ir[jump].kind {
            NodeKind::Break(None) => around.find(|&it| self.is_loop(it) || self.ir[it].kind == NodeKind::Switch),
            NodeKind::Break(Some(label)) => around.find(|&it| self.ir[it].kind == NodeKind::Labelled(label)),
            NodeKind::Continue => around.find(|&it| self.is_loop(it)),
            NodeKind::Return | NodeKind::Throw | NodeKind::Keyword(Keyword::Try) => self.ir.root,
            _ => None,
        }
    }

    /// The jumps within a statement that go beyond it.
    pub(super) fn exits(&self, statement: NodeId) -> impl Iterator<Item = NodeId> {
        let leaves = move |jump: &NodeId| self.jump_target(*jump).is_some_and(|it| !self.contains(statement, it));
        self.ir.descendants(statement).filter(leaves)
    }

    /// The name of the built-in or the operator that a node applies.
    pub(super) fn builtin(&self, node: NodeId) -> Option<&'static str> {
        match self.ir[node].kind {
            NodeKind::Operator(name) => Some(name.as_str()),
            NodeKind::Call(callee) if callee.target.def.is_builtin() => Some(callee.target.def.name(self.db).as_str()),
            _ => None,
        }
    }

    /// The texture whose method or subscript a node calls.
    pub(super) fn texture(&self, call: NodeId) -> Option<Texture> {
        self.ir[self.ir.receiver(call)?].ty.as_texture()
    }

    /// Those that are written, without the receiver, and below their implicit conversions.
    pub(super) fn arguments(&self, call: NodeId) -> Vec<NodeId> {
        let given = self.ir.arguments(call).iter().filter(|&&argument| self.ir[argument].kind != NodeKind::Absent);
        given.map(|&argument| self.ir.written(argument)).collect()
    }

    /// The value of which a node is an element, a field or the contents.
    pub(super) fn whole(&self, part: NodeId) -> Option<NodeId> {
        let is_part = match self.ir[part].kind {
            NodeKind::Field(_) | NodeKind::Swizzle(_) | NodeKind::Index | NodeKind::Deref => true,
            NodeKind::Property(_) | NodeKind::Convert { .. } => true,
            NodeKind::Call(callee) => callee.target.def.kind(self.db) == ItemKind::Subscript,
            _ => false,
        };
        if is_part { self.ir.operands(part).first().copied() } else { None }
    }

    /// The assignment or the call that may change a place, or a part of it.
    pub(super) fn writer(&self, mut place: NodeId) -> Option<NodeId> {
        let mut user = self.parent(place)?;
        while self.whole(user) == Some(place) || self.ir[user].kind == NodeKind::Aggregate {
            (place, user) = (user, self.parent(user)?);
        }
        let writes = match self.ir[user].kind {
            NodeKind::Assign => self.ir.operands(user)[0] == place,
            NodeKind::Call(callee) if self.ir.receiver(user) == Some(place) => {
                accesses(self.scope, callee).next() != Some(Access::Get)
            }
            NodeKind::Call(callee) => {
                let position = self.ir.arguments(user).iter().position(|&argument| argument == place)?;
                self.scope.signature(callee.target.def).params.get(position).is_some_and(|it| it.direction.writes())
            }
            NodeKind::DerivativeCall(..) | NodeKind::IndirectCall | NodeKind::Keyword(Keyword::GetAddress) => true,
            NodeKind::AsmInstruction(_) | NodeKind::AsmFunction(_) | NodeKind::IntrinsicAsm(_) => true,
            _ => false,
        };
        writes.then_some(user)
    }

    pub(super) fn uses(&self, local: LocalId) -> impl Iterator<Item = NodeId> {
        self.nodes().filter(move |&node| self.ir[node].kind == NodeKind::Local(local))
    }

    pub(super) fn locals_in(&self, node: NodeId) -> impl Iterator<Item = LocalId> {
        self.ir.descendants(node).filter_map(|inner| match self.ir[inner].kind {
            NodeKind::Local(local) => Some(local),
            _ => None,
        })
    }

    pub(super) fn declaration(&self, local: LocalId) -> Option<NodeId> {
        self.nodes().find(|&node| self.ir[node].kind == NodeKind::Declare(local))
    }

    /// Empty outside the body.
    pub(super) fn token(&self, index: u32) -> &'static str {
        let index = self.braces.start.saturating_add(index);
        if index < self.braces.end { self.unit.tokens[index as usize].text.as_str() } else { "" }
    }

    /// The tokens of the body that have this text.
    pub(super) fn spellings(&self, word: &str) -> impl Iterator<Item = u32> {
        (0..self.braces.end - self.braces.start).filter(move |&index| self.token(index) == word)
    }

    /// None if the tokens are only a part of what a macro expands to, or have a directive among them.
    pub(super) fn written(&self, span: Span) -> Option<Written<'db>> {
        let span = span.shifted(self.braces.start);
        let invocation = |index: u32| {
            let expansion = self.unit.tokens.get(index as usize)?.expansion?;
            Some(self.unit.expansion(expansion).outermost)
        };
        let splits_macro = |index: u32| invocation(index).is_some() && invocation(index - 1) == invocation(index);
        if span.is_empty() || splits_macro(span.start) || splits_macro(span.end) {
            return None;
        }
        let place = |index: u32| match invocation(index) {
            Some(outermost) => self.unit.expansion(outermost).invocation,
            None => self.unit.spelling(index),
        };
        self.cover(Written::of(self.db, place(span.start)), Written::of(self.db, place(span.end - 1)))
    }

    /// From the start of one text to the end of a later one. None if a directive lies between.
    pub(super) fn cover(&self, first: Written<'db>, last: Written<'db>) -> Option<Written<'db>> {
        let (start, end) = (first.location.range.start(), last.location.range.end());
        if first.location.file != last.location.file || start > end {
            return None;
        }
        let written = Written::of(self.db, Location { range: TextRange::new(start, end), ..first.location });
        let has_directive = written.text().lines().any(|line| line.trim_start().starts_with('#'));
        (!has_directive).then_some(written)
    }

    pub(super) fn expression(&self, node: NodeId) -> Option<Written<'db>> {
        self.written(self.ir[node].span)
    }

    pub(super) fn text(&self, node: NodeId) -> Option<&'db str> {
        Some(self.expression(node)?.text())
    }

    /// An operand of `user`, with the parentheses that are written around it.
    pub(super) fn enclosed(&self, operand: NodeId, user: NodeId) -> Option<Written<'db>> {
        let (mut span, outer) = (self.ir[operand].span, self.ir[user].span);
        let is_argument = span.start > self.ir[user].anchor && self.token(self.ir[user].anchor) == "(";
        let first = if is_argument { self.ir[user].anchor + 1 } else { outer.start };
        while span.start > first && span.end < outer.end && self.token(span.start - 1) == "(" {
            if self.token(span.end) != ")" {
                break;
            }
            span = Span { start: span.start - 1, end: span.end + 1 };
        }
        self.written(span)
    }

    /// With its attributes and its semicolon.
    pub(super) fn statement(&self, node: NodeId) -> Option<Written<'db>> {
        let Span { mut start, mut end } = self.ir[node].span;
        let is_braced = self.token(end.checked_sub(1)?) == "}" && !matches!(self.ir[node].kind, NodeKind::Declare(_));
        if self.token(end - 1) != ";" && !(is_braced && self.ir[node].ty.is_void()) {
            end += 1;
            (self.token(end - 1) == ";").then_some(())?;
        }
        let mut depth = 0;
        while depth > 0 || self.token(start.checked_sub(1)?) == "]" {
            start = start.checked_sub(1)?;
            depth += i32::from(self.token(start) == "]") - i32::from(self.token(start) == "[");
        }
        let is_whole = matches!(self.token(start.checked_sub(1)?), ";" | "{" | "}" | ":" | ")" | "else" | "do");
        if is_whole { self.written(Span { start, end }) } else { None }
    }

    /// The name of the function or method that is called.
    pub(super) fn callee_name(&self, call: NodeId) -> Option<Written<'db>> {
        let callee = self.ir.callee(call)?;
        self.written(callee.name()).filter(|name| name.text() == callee.target.def.name(self.db).as_str())
    }

    pub(super) fn precedence(&self, node: NodeId) -> Precedence {
        let (span, mut depth, mut loosest) = (self.ir[node].span, 0, Precedence::Postfix);
        for index in span.start..span.end {
            let token = &self.unit.tokens[(self.braces.start + index) as usize];
            let is_word = matches!(token.kind, TokenKind::Identifier | TokenKind::Integer | TokenKind::Float);
            let own = match token.text.as_str() {
                // It may be a cast.
                "(" if index == span.start => Precedence::Product,
                _ if depth > 0 || is_word => Precedence::Postfix,
                "(" | "[" | "." | "::" => Precedence::Postfix,
                "*" | "/" | "%" | "!" | "~" | "++" | "--" => Precedence::Product,
                "+" | "-" => Precedence::Sum,
                _ => Precedence::Loose,
            };
            loosest = loosest.min(own);
            depth += i32::from(matches!(token.text.as_str(), "(" | "[" | "{"));
            depth -= i32::from(matches!(token.text.as_str(), ")" | "]" | "}"));
        }
        loosest
    }

    /// Its text, in parentheses unless it holds together as tightly as that.
    pub(super) fn operand(&self, node: NodeId, least: Precedence) -> Option<String> {
        let text = self.text(node)?;
        Some(if self.precedence(node) >= least { text.to_owned() } else { format!("({text})") })
    }

    /// Puts an expression with an operator in a node's place, in parentheses if its neighbours would tear it apart.
    pub(super) fn replace_with_operation(&self, node: NodeId, text: &str) -> Option<Edit> {
        let span = self.ir[node].span;
        let (before, after) = (self.token(span.start.checked_sub(1)?), self.token(span.end));
        let is_assigned = before.ends_with('=') && !matches!(before, "==" | "!=" | "<=" | ">=");
        let stands_alone = (is_assigned || matches!(before, "(" | "[" | "{" | "," | "return"))
            && matches!(after, ")" | "]" | "}" | "," | ";");
        Some(self.expression(node)?.edit(if stands_alone { text.to_owned() } else { format!("({text})") }))
    }
}
