//! Statements.

use syntax::Span;
use syntax::ast::{self, ExprId, Ident, Modifiers, Scalar, StmtId, StmtKind, TargetCase};

use super::coerce::Advice;
use super::{At, Binding, Lowerer, Term};
use crate::codes;
use crate::diagnostic::Diagnostic;
use crate::ir::{LocalId, LocalKind, NodeId, NodeKind, Symbol};
use crate::known::Known;
use crate::memo::with_stack;
use crate::solve::{Moment, Want};
use crate::ty::{Ty, TyKind};

impl Lowerer<'_> {
    pub(super) fn statement(&mut self, id: StmtId) -> NodeId {
        let statement = &self.code[id];
        let span = statement.span;
        self.attributes(&statement.attributes);
        if let StmtKind::Variables(locals) = &statement.kind
            && let Some(ty) = locals.first().and_then(|local| local.ty)
        {
            self.reject_hidden_type(ty);
        }
        match &statement.kind {
            StmtKind::Expr(expr) => self.discarded(*expr),
            StmtKind::Variables(locals) if locals.len() == 1 => self.local(&locals[0], span),
            kind => {
                let (kind, operands) = with_stack(|| self.parts(kind, span));
                self.node(kind, Ty::void(), span, &operands)
            }
        }
    }

    fn discarded(&mut self, expr: ExprId) -> NodeId {
        match self.term(expr, Want::Anything) {
            Term::Type(ty) if !ty.is_error() => self.absent(self.span(expr)),
            term @ Term::Functions(_) => {
                let value = self.expect_value(term, self.span(expr));
                self.reject_overloaded(value);
                value
            }
            term => self.expect_value(term, self.span(expr)),
        }
    }

    fn absent(&mut self, span: Span) -> NodeId {
        self.node(NodeKind::Absent, Ty::void(), Span { start: span.start, end: span.start }, &[])
    }

    /// A statement, or the mark of its absence. Only braces open a scope.
    fn branch(&mut self, statement: Option<StmtId>, span: Span) -> NodeId {
        match statement {
            Some(statement) => self.statement(statement),
            None => self.absent(span),
        }
    }

    fn statements(&mut self, statements: &[StmtId]) -> Vec<NodeId> {
        statements.iter().map(|statement| self.statement(*statement)).collect()
    }

    fn parts(&mut self, kind: &StmtKind, span: Span) -> (NodeKind, Vec<NodeId>) {
        match kind {
            StmtKind::Empty => (NodeKind::Block, Vec::new()),
            StmtKind::Expr(expr) => (NodeKind::Block, vec![self.discarded(*expr)]),
            StmtKind::Block(statements) => (NodeKind::Block, self.in_block(span, |this| this.statements(statements))),
            StmtKind::Sequence(statements) => (NodeKind::Block, self.statements(statements)),
            StmtKind::Variables(locals) => {
                (NodeKind::Block, locals.iter().map(|local| self.local(local, span)).collect())
            }
            StmtKind::Alias { name, ty } => {
                let ty = self.type_at(*ty);
                self.declare(*name, LocalKind::Alias, ty, Modifiers::empty());
                (NodeKind::Block, Vec::new())
            }
            StmtKind::Item(position) => {
                if let Some(def) = self.scope.children(self.def).nth(*position as usize) {
                    match self.scope.kind(def) {
                        ast::ItemKind::Using => self
                            .used_namespaces
                            .extend(self.scope.inside(def).used_namespace(def, &self.used_namespaces)),
                        _ => self.bind(self.scope.item(def).name.name, Binding::Item(def)),
                    }
                }
                (NodeKind::Block, Vec::new())
            }
            StmtKind::If { condition, then, otherwise } => (
                NodeKind::If,
                vec![self.condition(*condition), self.branch(Some(*then), span), self.branch(*otherwise, span)],
            ),
            StmtKind::IfLet { name, value, then, otherwise } => self.if_let(*name, *value, *then, *otherwise, span),
            StmtKind::For { init, condition, step, body } => {
                let leaks = self.leaks_loop_variables();
                let parts = |this: &mut Self| {
                    let start = init.map(|init| if leaks { this.leaking_start(init) } else { this.statement(init) });
                    let condition = condition.map(|condition| this.condition(condition));
                    let step = step.map(|step| this.discarded(step));
                    let mut parts: Vec<NodeId> = [start, condition, step]
                        .into_iter()
                        .map(|part| part.unwrap_or_else(|| this.absent(span)))
                        .collect();
                    parts.push(this.branch(Some(*body), span));
                    parts
                };
                (NodeKind::Loop, if leaks { parts(self) } else { self.in_block(span, parts) })
            }
            StmtKind::While { condition, body } => (
                NodeKind::Loop,
                vec![self.absent(span), self.condition(*condition), self.absent(span), self.branch(Some(*body), span)],
            ),
            StmtKind::DoWhile { body, condition } => {
                (NodeKind::DoWhile, vec![self.branch(Some(*body), span), self.condition(*condition)])
            }
            StmtKind::CompileTimeFor { name, start, end, body } => self.in_block(span, |this| {
                let mut parts: Vec<NodeId> = start.iter().chain([end]).map(|bound| this.value(*bound)).collect();
                for &bound in &parts {
                    this.constant(bound);
                }
                let counter = this.declare(*name, LocalKind::Variable, Ty::scalar(Scalar::Int), Modifiers::CONST);
                parts.push(this.statement(*body));
                (NodeKind::ForEach(counter), parts)
            }),
            StmtKind::GpuForeach { device, size, param, body } => self.in_block(span, |this| {
                let (device, size, thread) =
                    (this.value(*device), this.value(*size), this.declare_inline_parameter(param));
                (NodeKind::ForEach(thread), vec![device, size, this.statement(*body)])
            }),
            StmtKind::Switch { value, body } => {
                let value = self.value(*value);
                let outer = std::mem::replace(&mut self.switched, self.ir[value].ty);
                let body = self.statement(*body);
                self.switched = outer;
                (NodeKind::Switch, vec![value, body])
            }
            StmtKind::Case(value) => {
                let value = self.value(*value);
                self.case_label(value);
                (NodeKind::Case, vec![value])
            }
            StmtKind::Default => (NodeKind::Case, Vec::new()),
            StmtKind::TargetSwitch { by_stage, cases } => (
                NodeKind::TargetSwitch { by_stage: *by_stage },
                cases.iter().map(|case| self.target_case(case)).collect(),
            ),
            StmtKind::Break(label) => (NodeKind::Break(label.map(|label| label.name)), Vec::new()),
            StmtKind::Continue => (NodeKind::Continue, Vec::new()),
            StmtKind::Return(value) => (NodeKind::Return, self.returned(*value, span).into_iter().collect()),
            StmtKind::Discard => (NodeKind::Discard, Vec::new()),
            StmtKind::Labelled { label, body } => (NodeKind::Labelled(label.name), vec![self.statement(*body)]),
            StmtKind::Defer(body) => (NodeKind::Defer, vec![self.branch(Some(*body), span)]),
            StmtKind::Throw(value) => (NodeKind::Throw, vec![self.value(*value)]),
            StmtKind::Catch { body, param, handler } => {
                let body = self.statement(*body);
                self.in_block(span, |this| {
                    let error = param.as_ref().map(|param| this.declare_inline_parameter(param));
                    (NodeKind::Catch(error), vec![body, this.statement(*handler)])
                })
            }
            StmtKind::IntrinsicAsm { text, args } => {
                (NodeKind::IntrinsicAsm(*text), args.iter().map(|arg| self.discarded(*arg)).collect())
            }
            StmtKind::RequireCapability(names) => {
                (NodeKind::RequireCapability, names.iter().map(|name| self.capability(*name)).collect())
            }
        }
    }

    /// In HLSL files a loop's variables outlive it.
    fn leaks_loop_variables(&self) -> bool {
        let unit = self.def.origin(self.db()).map(|(unit, _)| unit.file(self.db()));
        unit.is_some_and(|file| matches!(self.db().path(file).extension(), Some("hlsl" | "fx")))
    }

    /// The start of a loop whose variables belong to the block around it.
    fn leaking_start(&mut self, start: StmtId) -> NodeId {
        let (first, depth) = (self.hidden.len(), self.blocks.len());
        self.blocks.push(self.blocks.last().copied().unwrap_or(u32::MAX));
        let node = self.statement(start);
        self.blocks.pop();
        for index in first..self.hidden.len() {
            let (name, hidden) = self.hidden[index];
            let Some(&(Binding::Local(local), _)) = self.bindings.get(&name) else { continue };
            self.bindings.insert(name, (Binding::Local(local), depth));
            self.leaked.push(local);
            if let Some((Binding::Local(earlier), _)) = hidden.filter(|hidden| hidden.1 == depth) {
                self.report_redeclared_counter(earlier, local);
            }
        }
        node
    }

    /// The compiler meets the uses of an earlier loop's variable first.
    fn report_redeclared_counter(&mut self, earlier: LocalId, later: LocalId) {
        let reason = "in an HLSL file a loop's variable outlives the loop: rename one, or put braces around the loop";
        let (name, site) = (self.ir[later].name, |token| self.site(Span::token(token)));
        let first_use = self
            .ir
            .references
            .iter()
            .find(|it| it.symbol == Symbol::Local(earlier) && it.token != self.ir[earlier].token);
        let error = match first_use.filter(|_| self.leaked.contains(&earlier)) {
            Some(used) => {
                let message = format!("`{name}` could mean either of two variables, since {reason}");
                Diagnostic::error(codes::GENERAL_ERROR, site(used.token), message)
                    .with_note(site(self.ir[later].token), "the later declaration")
            }
            None => {
                let message = format!("`{name}` is already declared in this block, since {reason}");
                Diagnostic::error(codes::ALREADY_DECLARED, site(self.ir[later].token), message)
                    .with_note(site(self.ir[earlier].token), "the earlier declaration")
            }
        };
        self.report(error);
    }

    fn condition(&mut self, condition: ExprId) -> NodeId {
        let value = self.value_for(Ty::bool(), condition);
        let own = self.ir.diagnostics.len();
        let condition = self.coerce(value, Ty::bool());
        // Testing a number for zero is what was meant.
        if self.ir.diagnostics.get(own).is_some_and(|it| it.severity == syntax::Severity::Warning) {
            self.ir.diagnostics.truncate(own);
        }
        condition
    }

    fn local(&mut self, local: &ast::Local, statement: Span) -> NodeId {
        self.attributes(&local.decorations.attributes);
        let written = local.ty.map(|ty| self.decorated_type(ty, &local.decorations));
        if written.is_none() && local.value.is_none() {
            let message = format!("`{}` needs a type or an initialiser", local.name.name);
            self.error(codes::VARIABLE_WITHOUT_TYPE, local.name.span(), message);
        }
        let (ty, value) = self.initialised(written, local.value);
        let value =
            value.or_else(|| self.default_construct(ty, Span { start: local.name.token, end: local.name.token }));
        let id = self.declare(local.name, LocalKind::Variable, ty, local.decorations.modifiers);
        self.ir.locals[id.0 as usize].is_precise = local.decorations.attribute("precise").is_some();
        if !self.ir[id].is_mutable {
            self.ir.locals[id.0 as usize].value = value.and_then(|value| self.scope.fold(&self.ir, value));
        }
        self.node(NodeKind::Declare(id), Ty::void(), At { span: statement, anchor: local.name.token }, value.as_slice())
    }

    fn if_let(
        &mut self,
        name: Ident,
        value: ExprId,
        then: StmtId,
        otherwise: Option<StmtId>,
        span: Span,
    ) -> (NodeKind, Vec<NodeId>) {
        let value = self.value(value);
        let optional = self.ty(value);
        let ty = optional.args_of(Known::Optional).map_or(Ty::error(), |args| args[0]);
        if ty.is_error() && !optional.has_errors() {
            let message = format!("`if (let …)` needs an `Optional`, not `{}`", self.show(optional));
            self.error(codes::UNDEFINED_MEMBER, self.at(value), message);
        }
        let (local, then) = self.in_block(self.code[then].span, |this| {
            (this.declare(name, LocalKind::Variable, ty, Modifiers::LET), this.statement(then))
        });
        (NodeKind::IfLet(local), vec![value, then, self.branch(otherwise, span)])
    }

    fn returned(&mut self, value: Option<ExprId>, span: Span) -> Option<NodeId> {
        let value = value.map(|value| self.value(value));
        let given = value.map_or(Ty::void(), |value| self.ty(value));
        let result =
            *self.result.get_or_insert(if matches!(given.kind(), TyKind::Undecided) { Ty::error() } else { given });
        let item = self.scope.item(self.def);
        let Some(value) = value else {
            if !result.is_void() && !result.is_error() {
                self.error(codes::RETURN_WITHOUT_VALUE, span, format!("this must return a `{}`", self.show(result)));
            }
            return None;
        };
        if item.kind == ast::ItemKind::Constructor
            && !self.def.is_builtin()
            && given.element_scalar().is_some_and(|it| it != Scalar::Void)
            && result.is_void()
        {
            let made = self.scope.signature(self.def).result;
            return Some(self.coerce(value, made));
        }
        let is_exempt =
            item.kind == ast::ItemKind::Constructor || item.kind == ast::ItemKind::Accessor && item.name.name == "ref";
        Some(if is_exempt && !matches!(given.kind(), TyKind::Undecided) { value } else { self.coerce(value, result) })
    }

    fn capability(&mut self, name: Ident) -> NodeId {
        if name.name != "default" {
            self.refer(name.token, Symbol::Capability(name.name), Ty::void());
        }
        self.node(NodeKind::Capability(name.name), Ty::void(), name.span(), &[])
    }

    /// A label is converted to the type that is switched on, and must still be a whole number then.
    fn case_label(&mut self, label: NodeId) {
        let (switched, written) = (self.switched, self.ty(label));
        let is_judged = !switched.has_params() || matches!(switched.kind(), TyKind::Param(_));
        if is_judged && !self.scope.converts_implicitly(written, switched) {
            return self.mismatch(label, switched, Advice::Nothing);
        }
        let code = match (switched.element_scalar(), switched.as_scalar()) {
            _ if written.has_errors() => None,
            (Some(_), None) => Some(codes::TYPE_MISMATCH),
            (_, Some(scalar)) if !scalar.is_integer() && written != switched => Some(codes::GENERAL_ERROR),
            _ => None,
        };
        if let Some(code) = code {
            let message = format!(
                "this `switch` is on a `{}`, which no number can label; switch on an integer",
                self.show(switched)
            );
            return self.error(code, self.at(label), message);
        }
        let value = self.constant(label);
        self.require_known_by(Moment::Declaration, value, self.ir[label].span);
    }

    fn target_case(&mut self, case: &TargetCase) -> NodeId {
        let mut operands: Vec<NodeId> = case.labels.iter().map(|label| self.capability(*label)).collect();
        operands.push(self.statement(case.body));
        self.node(NodeKind::TargetCase, Ty::void(), case.span, &operands)
    }
}
