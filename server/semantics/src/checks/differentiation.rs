//! Derivatives that are lost in the body of a differentiable function.

use rustc_hash::FxHashSet;
use syntax::ast::{ItemKind, Keyword, Modifiers};

use super::derivatives::{Modes, is_differentiable};
use super::{Checker, any_attribute};
use crate::codes;
use crate::def::Def;
use crate::handle::Handle;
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
    let nodes = reachable(checker, root);
    for &node in &nodes {
        match checker.ir[node].kind {
            NodeKind::Assign => check_store(checker, node, &carriers),
            NodeKind::DerivativeCall(Keyword::BwdDiff, callee)
                if !callee.target.def.is_builtin()
                    && callee.target.args.is_empty()
                    && Modes::provided(checker.scope, callee.target.def).is_none() =>
            {
                let message = "what `bwd_diff` computes cannot be differentiated again; nest `fwd_diff` instead";
                checker.error(codes::BACKWARD_DIFFERENTIATED, node, message);
            }
            NodeKind::Call(callee)
                if !callee.target.def.is_builtin()
                    && !Modes::marked(checker.scope.item(callee.target.def)).is_none() =>
            {
                check_outputs(checker, node, callee.target.def)
            }
            _ => {}
        }
    }
    super::loop_bounds::check(checker, &nodes);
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

/// The nodes that no constant condition rules out.
fn reachable(checker: &Checker<'_>, root: NodeId) -> Vec<NodeId> {
    let (ir, mut pending, mut found) = (checker.ir, vec![root], Vec::new());
    while let Some(node) = pending.pop() {
        found.push(node);
        match (ir[node].kind, ir.operands(node)) {
            (NodeKind::If, &[condition, then, otherwise]) => match checker.constant(condition) {
                Some(0) => pending.push(otherwise),
                Some(_) => pending.push(then),
                None => pending.extend([otherwise, then, condition]),
            },
            (NodeKind::Lambda, _) => {}
            (NodeKind::Block, statements) => {
                let mut is_live = true;
                let live = statements.iter().filter(|statement| {
                    let kind = ir[**statement].kind;
                    let was_live = is_live || kind == NodeKind::Case;
                    is_live = was_live && !matches!(kind, NodeKind::Return | NodeKind::Break(_) | NodeKind::Continue);
                    was_live
                });
                pending.extend(live.collect::<Vec<_>>().into_iter().rev());
            }
            (_, operands) => pending.extend(operands.iter().rev()),
        }
    }
    found
}

/// Whether the place is a part of a variable that has no room for the part's derivative.
fn is_in_plain_variable(checker: &Checker<'_>, place: NodeId) -> bool {
    let (scope, ir, whole) = (checker.scope, checker.ir, checker.whole(place));
    let is_no_diff = |part: NodeId| matches!(ir[part].kind, NodeKind::Field(field) if scope.item(field.def).decorations.modifiers.contains(Modifiers::NO_DIFF));
    let is_variable = match ir[whole].kind {
        NodeKind::Local(_) => true,
        NodeKind::This => checker.item.kind == ItemKind::Function,
        _ => false,
    };
    is_variable && (!is_differentiable(scope, ir[whole].ty) || checker.wholes(place).any(is_no_diff))
}

fn check_store(checker: &mut Checker<'_>, node: NodeId, carriers: &[bool]) {
    let (scope, ir) = (checker.scope, checker.ir);
    let &[target, value] = ir.operands(node) else { return };
    let whole = checker.whole(target);
    let is_lost = || match ir[whole].kind {
        NodeKind::Local(local) => {
            ir[local].modifiers.contains(Modifiers::NO_DIFF) && Direction::of(ir[local].modifiers).writes()
        }
        NodeKind::Variable(_) => true,
        NodeKind::Call(_) => checker
            .receiver(whole)
            .is_some_and(|buffer| matches!(Handle::of(scope, ir[buffer].ty), Some(Handle::Structured { .. }))),
        _ => false,
    };
    if carriers[value.0 as usize] && (is_lost() || is_in_plain_variable(checker, target)) {
        let message = "this place cannot hold the value's derivative; drop it with `detach`";
        checker.error(codes::DERIVATIVE_LOST_IN_STORE, node, message);
    }
}

fn check_outputs(checker: &mut Checker<'_>, call: NodeId, callee: Def) {
    let (scope, signature) = (checker.scope, checker.scope.signature(callee));
    for ((_, argument), param) in checker.arguments(call).zip(&signature.params) {
        if param.direction.writes()
            && !param.no_diff
            && !param.ty.has_params()
            && is_differentiable(scope, param.ty)
            && is_in_plain_variable(checker, argument)
        {
            let message = "this place cannot hold the derivative that the call writes; pass a local variable";
            checker.error(codes::DERIVATIVE_LOST_IN_ARGUMENT, argument, message);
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
            (NodeKind::Property(property), &[base]) if is_wanted && self.varies(base) => self.read(node, property.def),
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

    /// A property or subscript has the derivative of its getter.
    fn read(&mut self, node: NodeId, storage: Def) {
        let scope = self.checker.scope;
        let is_plain = |def: Def| {
            scope.item(def).decorations.attributes.is_empty()
                && !drops_derivative(self.checker, def)
                && Modes::of(scope, def).is_none()
        };
        let getter = scope.children(storage).find(|accessor| scope.item(*accessor).name.name == "get");
        if getter.is_some_and(is_plain) && is_plain(storage) {
            let message = "this `get` has no derivative: mark it `[Differentiable]`, or `detach` the value";
            self.checker.error(codes::DERIVATIVE_LOST_IN_CALL, node, message);
        }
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
        if !is_wanted || drops_derivative(self.checker, callee) {
            return;
        }
        let inputs = inputs(self.checker, node, callee);
        if item.kind == ItemKind::Subscript {
            if inputs.iter().any(|input| self.varies(*input)) {
                self.read(node, callee);
            }
            return;
        }
        let modes = Modes::of(scope, callee);
        let has_derivative = modes.backward || modes.forward && !self.modes.backward;
        let is_inlined = item.decorations.attribute("__unsafeForceInlineEarly").is_some();
        if !has_derivative && !is_inlined && inputs.iter().any(|input| self.varies(*input)) {
            let which = if modes.forward { "backward derivative" } else { "derivative" };
            let message =
                format!("`{}` has no {which}: mark it `[Differentiable]`, or call it with `no_diff`", item.name.name);
            self.checker.error(codes::DERIVATIVE_LOST_IN_CALL, node, message);
        } else if has_derivative && item.decorations.attribute("TreatAsDifferentiable").is_none() {
            inputs.into_iter().for_each(|input| self.visit(input, true));
        }
    }
}
