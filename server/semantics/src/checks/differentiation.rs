//! Bodies of differentiable functions: derivatives that are lost, and loops that have no bound.

use rustc_hash::FxHashSet;
use syntax::ast::{ItemKind, Keyword, Modifiers, StmtKind};

use super::contents::Handle;
use super::derivatives::{Modes, is_differentiable};
use super::{Checker, any_attribute};
use crate::def::Def;
use crate::ir::{LocalId, LocalKind, NodeId, NodeKind};
use crate::memo::with_stack;
use crate::solve::Direction;

/// How much of an argument is searched for something that varies.
const MAX_INSPECTED: usize = 64;

pub(super) fn check(checker: &mut Checker<'_>, root: NodeId) {
    let modes = Modes::marked(checker.item);
    if modes.is_none() || !Modes::provided(checker.scope, checker.def).is_none() {
        return;
    }
    let carriers = carriers(checker);
    check_stores(checker, &carriers);
    check_loops(checker);
    let has_result = !checker.has(Modifiers::NO_DIFF)
        && is_differentiable(checker.scope, checker.scope.signature(checker.def).result);
    Demand { checker, modes, has_result, carriers, wanted: FxHashSet::default() }.visit(root, false);
}

fn drops_derivative(checker: &Checker<'_>, callee: Def) -> bool {
    let item = checker.scope.item(callee);
    item.decorations.modifiers.contains(Modifiers::NO_DIFF) || callee.is_builtin() && item.name.name == "detach"
}

/// The arguments of a call that take a derivative in.
fn inputs(checker: &Checker<'_>, call: NodeId, callee: Def) -> Vec<NodeId> {
    let (scope, signature) = (checker.scope, checker.scope.signature(callee));
    let takes = |position: usize| {
        signature.params.get(position).is_some_and(|param| !param.no_diff && param.direction == Direction::In)
    };
    let receiver = checker.receiver(call).filter(|_| scope.item(callee).decorations.attribute("NoDiffThis").is_none());
    checker
        .arguments(call)
        .filter(|(position, _)| takes(*position))
        .map(|(_, argument)| argument)
        .chain(receiver)
        .collect()
}

/// For each node, whether its value certainly has a derivative with respect to the parameters.
fn carriers(checker: &Checker<'_>) -> Vec<bool> {
    let (scope, ir) = (checker.scope, checker.ir);
    let is_input =
        |modifiers: Modifiers| !modifiers.contains(Modifiers::NO_DIFF) && Direction::of(modifiers) != Direction::Out;
    let mut locals: Vec<bool> =
        ir.locals.iter().map(|local| matches!(local.kind, LocalKind::Param(..)) && is_input(local.modifiers)).collect();
    let mut nodes = vec![false; ir.nodes.len()];
    for node in ir.ids() {
        let operands = ir.operands(node);
        let any = |operands: &[NodeId]| operands.iter().any(|operand| nodes[operand.0 as usize]);
        let carries = match ir[node].kind {
            NodeKind::Local(local) => locals[local.0 as usize],
            NodeKind::Declare(local) => {
                locals[local.0 as usize] = any(operands) && is_input(ir[local].modifiers);
                false
            }
            NodeKind::Assign => {
                if let NodeKind::Local(local) = ir[operands[0]].kind {
                    locals[local.0 as usize] &= any(&operands[1..]);
                }
                false
            }
            NodeKind::Field(field) => {
                any(operands) && !scope.item(field.def).decorations.modifiers.contains(Modifiers::NO_DIFF)
            }
            NodeKind::Operator(_)
            | NodeKind::Swizzle(_)
            | NodeKind::Index
            | NodeKind::Convert { .. }
            | NodeKind::Aggregate => any(operands),
            NodeKind::Call(callee) if !drops_derivative(checker, callee.target.def) => {
                let (def, item) = (callee.target.def, scope.item(callee.target.def));
                if def.is_builtin() {
                    (item.kind == ItemKind::Constructor || !Modes::marked(item).is_none())
                        && any(&inputs(checker, node, def))
                } else {
                    let is_derived =
                        Modes::marked(item).backward || item.decorations.attribute("BackwardDerivative").is_some();
                    is_derived
                        && any_attribute(&item.decorations, &["__readNone", "__unsafeForceInlineEarly"]).is_none()
                }
            }
            _ => false,
        };
        nodes[node.0 as usize] = carries && is_differentiable(scope, ir[node].ty);
    }
    nodes
}

fn check_stores(checker: &mut Checker<'_>, carriers: &[bool]) {
    let (scope, ir) = (checker.scope, checker.ir);
    for node in ir.ids().filter(|node| ir[*node].kind == NodeKind::Assign) {
        let &[target, value] = ir.operands(node) else { continue };
        let whole = checker.whole(target);
        let is_lost = match ir[whole].kind {
            NodeKind::Local(local) => {
                let is_output =
                    ir[local].modifiers.contains(Modifiers::NO_DIFF) && Direction::of(ir[local].modifiers).writes();
                is_output || !is_differentiable(scope, ir[whole].ty)
            }
            NodeKind::Variable(_) => true,
            NodeKind::Call(_) => checker
                .receiver(whole)
                .is_some_and(|buffer| matches!(Handle::of(scope, ir[buffer].ty), Some(Handle::Structured { .. }))),
            _ => false,
        };
        if is_lost && carriers[value.0 as usize] {
            checker.error(41031, node, "this place cannot hold the value's derivative; drop it with `detach`");
        }
    }
}

fn check_loops(checker: &mut Checker<'_>) {
    let (scope, ir) = (checker.scope, checker.ir);
    let is_bounded = |statement: &&syntax::ast::Stmt| {
        matches!(statement.kind, StmtKind::For { .. } | StmtKind::While { .. } | StmtKind::DoWhile { .. })
            && statement
                .attributes
                .iter()
                .any(|attribute| matches!(attribute.name.as_str(), "MaxIters" | "ForceUnroll"))
    };
    let bounded: FxHashSet<u32> =
        checker.code.stmts.iter().filter(is_bounded).map(|statement| statement.span.start).collect();
    for node in ir.ids().filter(|node| !bounded.contains(&ir[*node].span.start)) {
        let (condition, body) = match (ir[node].kind, ir.operands(node)) {
            (NodeKind::Loop, &[_, condition, _, body]) | (NodeKind::DoWhile, &[body, condition]) => (condition, body),
            _ => continue,
        };
        let last = ir.operands(body).last().filter(|_| ir[body].kind == NodeKind::Block).unwrap_or(&body);
        let runs_once =
            matches!(ir[*last].kind, NodeKind::Break(_) | NodeKind::Return) || scope.fold(ir, condition).is_some();
        let is_counted = ir[node].kind == NodeKind::Loop
            && ir[ir.operands(node)[0]].kind != NodeKind::Absent
            && ir.operands(condition).iter().any(|limit| checker.constant(*limit).is_some());
        if !runs_once && !is_counted {
            checker.error(30510, node, "a loop in a differentiable function needs `[MaxIters(n)]` or `[ForceUnroll]`");
        }
    }
}

/// Goes backwards through a body, knowing whose derivatives the result certainly needs.
struct Demand<'a, 'db> {
    checker: &'a mut Checker<'db>,
    modes: Modes,
    has_result: bool,
    carriers: Vec<bool>,
    wanted: FxHashSet<LocalId>,
}

impl Demand<'_, '_> {
    fn visit(&mut self, node: NodeId, is_wanted: bool) {
        let is_wanted = is_wanted && is_differentiable(self.checker.scope, self.checker.ir[node].ty);
        with_stack(|| self.step(node, is_wanted));
    }

    fn step(&mut self, node: NodeId, is_wanted: bool) {
        let (scope, ir) = (self.checker.scope, self.checker.ir);
        match (ir[node].kind, ir.operands(node)) {
            (NodeKind::Local(local), _) => self.wanted.extend(is_wanted.then_some(local)),
            (NodeKind::Return, values) => {
                self.wanted.clear();
                values.iter().for_each(|value| self.visit(*value, self.has_result));
            }
            (NodeKind::Break(_) | NodeKind::Continue | NodeKind::Throw, _) => self.wanted.clear(),
            (NodeKind::Declare(local), values) => {
                let is_wanted = self.wanted.remove(&local) && !ir[local].modifiers.contains(Modifiers::NO_DIFF);
                values.iter().for_each(|value| self.visit(*value, is_wanted));
            }
            (NodeKind::Assign, &[target, value]) => {
                let NodeKind::Local(local) = ir[self.checker.whole(target)].kind else { return };
                let is_whole = matches!(ir[target].kind, NodeKind::Local(_));
                let is_output = Direction::of(ir[local].modifiers).writes();
                let is_wanted = self.wanted.remove(&local) || is_output;
                self.visit(value, is_wanted && is_whole && !ir[local].modifiers.contains(Modifiers::NO_DIFF));
            }
            (NodeKind::If, &[condition, then, otherwise]) if scope.fold(ir, condition).is_none() => {
                let after = self.wanted.clone();
                self.visit(then, false);
                let before_then = std::mem::replace(&mut self.wanted, after);
                self.visit(otherwise, false);
                self.wanted.extend(before_then);
            }
            (NodeKind::If, _) => self.wanted.clear(),
            (NodeKind::Call(callee), _) => self.call(node, callee.target.def, is_wanted),
            (NodeKind::Field(field), &[base]) => {
                self.visit(
                    base,
                    is_wanted && !scope.item(field.def).decorations.modifiers.contains(Modifiers::NO_DIFF),
                );
            }
            (NodeKind::Keyword(Keyword::NoDiff) | NodeKind::Lambda, _) => {}
            (kind, operands) => {
                let passes_on = matches!(
                    kind,
                    NodeKind::Operator(_)
                        | NodeKind::Swizzle(_)
                        | NodeKind::Index
                        | NodeKind::Convert { .. }
                        | NodeKind::Aggregate
                );
                operands.iter().rev().for_each(|operand| self.visit(*operand, is_wanted && passes_on));
            }
        }
    }

    /// A call whose arguments are all constants has no derivative to lose.
    fn varies(&self, input: NodeId) -> bool {
        let (checker, ir) = (&*self.checker, self.checker.ir);
        let is_source =
            |node: NodeId| self.carriers[node.0 as usize] || ir[node].kind == NodeKind::This || checker.is_input(node);
        let mut parts = ir.descendants(input).take(MAX_INSPECTED);
        is_differentiable(checker.scope, ir[input].ty) && parts.any(is_source)
    }

    fn call(&mut self, node: NodeId, callee: Def, is_wanted: bool) {
        let (scope, ir) = (self.checker.scope, self.checker.ir);
        let item = scope.item(callee);
        if callee.is_builtin()
            && matches!(item.name.name.as_str(), "+=" | "-=" | "*=" | "/=")
            && let [target, value] = *ir.operands(node)
        {
            let is_wanted = matches!(ir[target].kind, NodeKind::Local(local) if self.wanted.contains(&local));
            return self.visit(value, is_wanted);
        }
        if !is_wanted || drops_derivative(self.checker, callee) || item.kind == ItemKind::Subscript {
            return;
        }
        let inputs = inputs(self.checker, node, callee);
        let modes = Modes::of(scope, callee);
        let has_derivative = modes.backward || modes.forward && !self.modes.backward;
        let is_inlined = item.decorations.attribute("__unsafeForceInlineEarly").is_some();
        if !has_derivative && !is_inlined && inputs.iter().any(|input| self.varies(*input)) {
            let which = if modes.forward { "backward derivative" } else { "derivative" };
            let message =
                format!("`{}` has no {which}: mark it `[Differentiable]`, or call it with `no_diff`", item.name.name);
            self.checker.error(41022, node, message);
        } else if has_derivative && item.decorations.attribute("TreatAsDifferentiable").is_none() {
            inputs.into_iter().for_each(|input| self.visit(input, true));
        }
    }
}
