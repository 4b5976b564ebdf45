//! Statements and expressions whose meaning depends on the statements around them.

use rustc_hash::FxHashSet;
use syntax::ast::{ConstraintKind, ItemKind, Keyword};
use syntax::{Code, Name, Span};

use super::Checker;
use super::nesting::MAX_NESTING;
use crate::codes;
use crate::ir::{Callee, NodeId, NodeKind};
use crate::memo::with_stack;
use crate::solve::Bound;
use crate::ty::{Ty, TyKind};

/// What encloses a node, within its function or lambda.
#[derive(Clone, Copy, Default)]
struct Context {
    break_target: Reach,
    continue_target: Reach,
    is_in_switch: bool,
    is_deferred: bool,
    is_in_lambda: bool,
    is_tried: bool,
    /// How many calls it is an operand of.
    calls: usize,
    /// How many of the walk's labels and handlers lie outside the innermost `defer`.
    outside_defer: (usize, usize),
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Reach {
    #[default]
    Absent,
    Open,
    BeyondDefer,
}

impl Reach {
    fn deferred(self) -> Reach {
        if self == Reach::Absent { self } else { Reach::BeyondDefer }
    }
}

struct Walk<'a, 'db> {
    checker: &'a mut Checker<'db>,
    /// Each with whether it marks something to break out of.
    labels: Vec<(Name, bool)>,
    /// The type that each catches; none for all.
    handlers: Vec<Option<Ty>>,
    /// The interfaces that enclosing conditions test for.
    tested: Vec<Ty>,
    /// The types that only may conform, each with its interface.
    optional: Vec<(Ty, Ty)>,
}

pub(super) fn check(checker: &mut Checker<'_>, root: NodeId) {
    let scope = checker.scope;
    let is_optional = |def: &crate::Def| scope.item(*def).constraints.iter().any(|constraint| constraint.is_optional);
    let bounds = scope.enclosing().filter(is_optional).flat_map(|def| scope.constraints(def));
    let optional = bounds
        .filter(|bound| bound.is_optional && bound.kind == ConstraintKind::Conforms)
        .map(|bound| (bound.subject, bound.bound))
        .collect();
    Walk { checker, labels: Vec::new(), handlers: Vec::new(), tested: Vec::new(), optional }
        .visit(root, Context::default());
}

impl Walk<'_, '_> {
    fn visit(&mut self, node: NodeId, mut context: Context) {
        let ir = self.checker.ir;
        let operands = ir.operands(node);
        let (labels, handlers, tested) = (self.labels.len(), self.handlers.len(), self.tested.len());
        match ir[node].kind {
            NodeKind::Loop | NodeKind::DoWhile => {
                (context.break_target, context.continue_target) = (Reach::Open, Reach::Open);
                if let [_, _, step, _] = operands {
                    self.check_discarded(*step);
                }
            }
            NodeKind::Switch => {
                (context.break_target, context.is_in_switch) = (Reach::Open, true);
                self.check_cases(operands[1]);
            }
            NodeKind::TargetSwitch { .. } => context.break_target = Reach::Open,
            NodeKind::Lambda => context = Context { is_in_lambda: true, ..Context::default() },
            NodeKind::Defer => {
                (context.break_target, context.continue_target) =
                    (context.break_target.deferred(), context.continue_target.deferred());
                (context.is_deferred, context.outside_defer) = (true, (labels, handlers));
            }
            NodeKind::Labelled(label) => {
                let is_breakable = matches!(
                    ir[operands[0]].kind,
                    NodeKind::Loop | NodeKind::DoWhile | NodeKind::Switch | NodeKind::TargetSwitch { .. }
                );
                self.labels.push((label, is_breakable));
            }
            NodeKind::Catch(error) => self.handlers.push(error.map(|error| ir[error].ty)),
            NodeKind::If if !self.optional.is_empty() => {
                let tests = ir.descendants(operands[0]).filter(|test| matches!(ir[*test].kind, NodeKind::Is(_)));
                self.tested.extend(tests.map(|test| super::expressions::tested_type(self.checker, test)));
            }
            NodeKind::Keyword(Keyword::Try) => {
                context.is_tried = true;
                self.check_try(node, operands[0], context);
            }
            NodeKind::Call(callee) => {
                context.calls += usize::from(callee.name().end == ir[node].anchor);
                self.check_call(node, callee, context);
                if context.calls > MAX_NESTING {
                    let message = format!("calls nest deeper than the compiler's limit of {MAX_NESTING}");
                    return self.checker.error(codes::TYPE_SIZE_LIMIT, node, message);
                }
            }
            NodeKind::Property(property) => self.check_optional(property, ir[node].span),
            NodeKind::Throw => self.check_escape(
                node,
                ir[operands[0]].ty,
                context,
                [codes::THROW_LEAVES_DEFER, codes::THROW_NOT_HANDLED, codes::THROW_ERROR_MISMATCH],
            ),
            NodeKind::Block => operands.iter().for_each(|statement| self.check_discarded(*statement)),
            NodeKind::Break(_) | NodeKind::Continue | NodeKind::Return | NodeKind::Case => {
                self.check_jump(node, context)
            }
            _ => {}
        }
        if !operands.is_empty() {
            with_stack(|| operands.iter().for_each(|operand| self.visit(*operand, context)));
        }
        self.labels.truncate(labels);
        self.handlers.truncate(handlers);
        self.tested.truncate(tested);
    }

    fn check_jump(&mut self, node: NodeId, context: Context) {
        let leaves_defer = |word: &str| format!("`{word}` cannot leave a `defer`");
        let (code, message) = match self.checker.ir[node].kind {
            NodeKind::Break(Some(label)) => match self.labels.iter().rposition(|(name, _)| *name == label) {
                None => (codes::UNKNOWN_LABEL, format!("no enclosing statement has the label `{label}`")),
                Some(position) if !self.labels[position].1 => {
                    (codes::LABEL_NOT_BREAKABLE, format!("`{label}` labels neither a loop nor a `switch`"))
                }
                Some(position) if position < context.outside_defer.0 => {
                    (codes::BREAK_LEAVES_DEFER, leaves_defer("break"))
                }
                Some(_) => return,
            },
            NodeKind::Break(None) if context.break_target == Reach::Absent => {
                (codes::BREAK_OUTSIDE_LOOP, "`break` needs an enclosing loop or `switch`".to_owned())
            }
            NodeKind::Break(None) if context.break_target == Reach::BeyondDefer => {
                (codes::BREAK_LEAVES_DEFER, leaves_defer("break"))
            }
            NodeKind::Continue if context.continue_target == Reach::Absent => {
                (codes::CONTINUE_OUTSIDE_LOOP, "`continue` needs an enclosing loop".to_owned())
            }
            NodeKind::Continue if context.continue_target == Reach::BeyondDefer => {
                (codes::CONTINUE_LEAVES_DEFER, leaves_defer("continue"))
            }
            NodeKind::Return if context.is_deferred => (codes::RETURN_LEAVES_DEFER, leaves_defer("return")),
            NodeKind::Return
                if context.is_in_lambda
                    && self.checker.ir.operands(node).iter().any(|value| self.checker.ir.written(*value) != *value) =>
            {
                (codes::LAMBDA_RESULTS_DIFFER, "every `return` of a lambda must give the same type".to_owned())
            }
            NodeKind::Case if !context.is_in_switch => {
                (codes::GENERAL_ERROR, "this label needs an enclosing `switch`".to_owned())
            }
            _ => return,
        };
        self.checker.error(code, node, message);
    }

    fn check_cases(&mut self, body: NodeId) {
        let (scope, ir) = (self.checker.scope, self.checker.ir);
        let mut seen = FxHashSet::default();
        for &case in ir.operands(body).iter().filter(|statement| ir[**statement].kind == NodeKind::Case) {
            match ir.operands(case).first().map(|value| scope.fold(ir, *value).and_then(Ty::as_int)) {
                None if !seen.insert(None) => {
                    self.checker.error(codes::REPEATED_DEFAULT, case, "this `switch` already has a `default`")
                }
                Some(Some(value)) if !seen.insert(Some(value)) => {
                    let message = format!("this `switch` already has a case for {value}");
                    self.checker.error(codes::REPEATED_CASE, case, message);
                }
                _ => {}
            }
        }
    }

    fn check_try(&mut self, node: NodeId, operand: NodeId, context: Context) {
        match self.checker.ir[operand].kind {
            NodeKind::Call(callee) => match self.checker.scope.error_type(callee.target) {
                Some(error) => self.check_escape(
                    node,
                    error,
                    context,
                    [codes::TRY_LEAVES_DEFER, codes::TRY_NOT_HANDLED, codes::TRY_ERROR_MISMATCH],
                ),
                None if self.checker.scope.kind(callee.target.def) == ItemKind::Function => {
                    let message = format!("`{}` does not throw", self.checker.name_of(callee.target.def));
                    self.checker.error(codes::TRY_WITHOUT_THROW, node, message);
                }
                None if self.checker.scope.kind(callee.target.def) == ItemKind::Constructor => {
                    self.check_tried_constructor(node)
                }
                None => {}
            },
            NodeKind::Construct => self.check_tried_constructor(node),
            NodeKind::Local(_)
            | NodeKind::Literal(_)
            | NodeKind::Variable(_)
            | NodeKind::Field(_)
            | NodeKind::Operator(_) => {
                self.checker.error(codes::TRY_WITHOUT_CALL, node, "`try` must be followed by a call");
            }
            _ => {}
        }
    }

    /// The compiler looks for no `catch` here.
    fn check_tried_constructor(&mut self, node: NodeId) {
        if self.checker.item.throws.is_none() {
            self.checker.error(codes::TRY_NOT_HANDLED, node, "this constructor does not throw, so it takes no `try`");
        }
    }

    /// The codes are those for leaving a `defer`, a function that does not throw, and one that throws another type.
    fn check_escape(&mut self, node: NodeId, error: Ty, context: Context, codes: [Code; 3]) {
        let scope = self.checker.scope;
        let is_same = |other: Ty| other.has_errors() || error.has_errors() || scope.same_type(other, error);
        let handler = self.handlers.iter().rposition(|caught| caught.is_none_or(is_same));
        let (name, shown) = (self.checker.name(), self.checker.show(error));
        if context.is_deferred && handler.is_none_or(|position| position < context.outside_defer.1) {
            return self.checker.error(codes[0], node, "an error cannot leave a `defer`; catch it inside");
        }
        if handler.is_some() {
            return;
        }
        if context.is_in_lambda {
            return self.checker.error(
                codes[1],
                node,
                format!("a lambda cannot throw, so it must catch this `{shown}`"),
            );
        }
        match scope.error_type(scope.identity(self.checker.def)) {
            None => self.checker.error(
                codes[1],
                node,
                format!("nothing catches this `{shown}`, and `{name}` has no `throws`"),
            ),
            Some(own) if !is_same(own) => {
                self.checker.error(
                    codes[2],
                    node,
                    format!("`{name}` throws `{}`, not `{shown}`", self.checker.show(own)),
                );
            }
            Some(_) => {}
        }
    }

    fn check_call(&mut self, node: NodeId, callee: Callee, context: Context) {
        let (scope, target) = (self.checker.scope, callee.target);
        let name = self.checker.name_of(target.def);
        if !context.is_tried && scope.item(target.def).throws.is_some() {
            self.checker.error(codes::MISSING_TRY, node, format!("`{name}` throws, so its call needs `try`"));
        }
        self.check_optional(target, callee.name());
        self.check_optional_arguments(target, callee.name());
    }

    fn is_tested(&self, ty: Ty) -> bool {
        self.tested.iter().any(|tested| *tested == ty || !matches!(tested.kind(), TyKind::Param(_)))
    }

    /// A type that only may conform is handed to a generic that needs it to.
    fn check_optional_arguments(&mut self, target: crate::DefRef, at: Span) {
        let scope = self.checker.scope;
        for &(ty, interface) in &self.optional {
            let is_required = |bound: Bound| !bound.is_optional && bound.subject == ty;
            let mut needed = scope.constraints(target.def).map(|bound| scope.subst_bound(bound, &target.args));
            let is_needed = needed
                .any(|bound| is_required(bound) && bound.kind == ConstraintKind::Conforms && bound.bound == interface);
            if is_needed
                && !self.is_tested(ty)
                && !scope.enclosing().flat_map(|def| scope.constraints(def)).any(is_required)
            {
                let (ty, interface) = (self.checker.show(ty), self.checker.show(interface));
                let message = format!("`{ty}` is known to be `{interface}` only inside `if ({ty} is {interface})`");
                self.checker.error(codes::DOES_NOT_CONFORM, at, message);
            }
        }
    }

    fn check_optional(&mut self, target: crate::DefRef, at: Span) {
        let scope = self.checker.scope;
        for &(ty, interface) in &self.optional {
            let provides =
                interface.as_named().map(|named| named.def) == scope.parent(target.def) && target.args.contains(&ty);
            if provides && !self.is_tested(ty) {
                let (ty, interface) = (self.checker.show(ty), self.checker.show(interface));
                let name = scope.name(target.def);
                let message = format!("`{name}` can be used only inside `if ({ty} is {interface})`");
                self.checker.error(codes::UNCHECKED_OPTIONAL_CONSTRAINT, at, message);
            }
        }
    }

    fn check_discarded(&mut self, statement: NodeId) {
        match self.checker.ir[statement].kind {
            NodeKind::Operator(operator) if operator == "==" => {
                let message = "this comparison's result is not used; `=` assigns";
                self.checker.warning(codes::UNUSED_COMPARISON, statement, message);
            }
            NodeKind::Call(callee) if !self.checker.ir[statement].ty.is_void() => {
                let item = self.checker.scope.item(callee.target.def);
                if item.kind == ItemKind::Function && item.decorations.attribute("NoDiscard").is_some() {
                    let message = format!("the result of `{}` must be used", item.name.name);
                    self.checker.error(codes::DISCARDED_RESULT, statement, message);
                }
            }
            _ => {}
        }
    }
}
