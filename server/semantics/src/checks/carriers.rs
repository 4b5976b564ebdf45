//! Which values of a differentiable function have a derivative with respect to its parameters.

use syntax::ast::{ItemKind, Modifiers};

use super::derivatives::{Modes, has_attached_derivative, is_differentiable};
use super::{Checker, any_attribute};
use crate::cfg::{BlockId, Cfg};
use crate::dataflow::{Analysis, Slots, solve};
use crate::def::Def;
use crate::ir::{LocalKind, NodeId, NodeKind};
use crate::scope::Scope;
use crate::solve::Direction;

/// For each node, whether its value certainly has one on some path.
pub(super) fn carriers(checker: &Checker<'_>, cfg: &Cfg) -> Vec<bool> {
    let mut carriers = Carriers { checker, cfg, nodes: vec![false; checker.ir.nodes.len()] };
    solve(cfg, &mut carriers);
    carriers.nodes
}

pub(super) fn is_no_diff(scope: Scope<'_>, def: Def) -> bool {
    scope.item(def).decorations.modifiers.contains(Modifiers::NO_DIFF)
}

pub(super) fn drops_derivative(scope: Scope<'_>, callee: Def) -> bool {
    is_no_diff(scope, callee) || callee.is_builtin() && scope.name(callee) == "detach"
}

pub(super) fn is_arithmetic_update(scope: Scope<'_>, callee: Def) -> bool {
    callee.is_builtin() && matches!(scope.name(callee).as_str(), "+=" | "-=" | "*=" | "/=")
}

/// The operands of a call that take a derivative in.
pub(super) fn inputs(checker: &Checker<'_>, call: NodeId, callee: Def) -> Vec<NodeId> {
    let (scope, signature) = (checker.scope, checker.scope.signature(callee));
    let takes = |position: usize| {
        signature.params.get(position).is_some_and(|param| !param.no_diff && param.direction == Direction::In)
    };
    let ignores_receiver = scope.item(callee).decorations.attribute("NoDiffThis").is_some();
    let receiver = if ignores_receiver { None } else { checker.receiver(call) };
    checker
        .arguments(call)
        .filter(|(position, _)| takes(*position))
        .map(|(_, argument)| argument)
        .chain(receiver)
        .collect()
}

/// The arguments of a synthesised constructor, or the elements of a list, for the fields that are not `no_diff`.
pub(super) fn field_values(checker: &Checker<'_>, made: NodeId) -> Vec<(Def, NodeId)> {
    let (scope, ir) = (checker.scope, checker.ir);
    let fields = match ir[made].kind {
        NodeKind::Construct => scope.constructor_fields(ir[made].ty),
        _ if scope.base_struct(ir[made].ty).is_some() => Vec::new(),
        _ => scope.fields(ir[made].ty).to_vec(),
    };
    let pairs = fields.into_iter().map(|(field, _)| field.def).zip(ir.operands(made).iter().copied());
    pairs.filter(|(field, _)| !is_no_diff(scope, *field)).collect()
}

struct Carriers<'a, 'db> {
    checker: &'a Checker<'db>,
    cfg: &'a Cfg,
    nodes: Vec<bool>,
}

impl Analysis for Carriers<'_, '_> {
    type State = Slots<()>;

    fn initial(&mut self) -> Slots<()> {
        let mut state = Slots::new(self.checker.ir.locals.len());
        for (slot, local) in self.checker.ir.locals.iter().enumerate() {
            let is_input =
                matches!(local.kind, LocalKind::Param(..)) && Direction::of(local.modifiers) != Direction::Out;
            if is_input && !local.modifiers.contains(Modifiers::NO_DIFF) {
                state.insert(slot, ());
            }
        }
        state
    }

    fn join(&mut self, _: BlockId, left: &Slots<()>, right: &Slots<()>) -> Slots<()> {
        left.union(right, |_, (), ()| ())
    }

    fn transfer(&mut self, block: BlockId, state: &mut Slots<()>) {
        let (scope, ir) = (self.checker.scope, self.checker.ir);
        for &node in self.cfg.nodes(block) {
            self.nodes[node.0 as usize] = self.carries(node, state) && is_differentiable(scope, ir[node].ty);
            let (target, values) = match (ir[node].kind, ir.operands(node)) {
                (NodeKind::Declare(local), values) => (NodeKind::Local(local), values),
                (NodeKind::Assign, [target, values @ ..]) => (ir[*target].kind, values),
                (NodeKind::Call(callee), values @ [target, _]) if is_arithmetic_update(scope, callee.target.def) => {
                    (ir[*target].kind, values)
                }
                _ => continue,
            };
            let NodeKind::Local(local) = target else { continue };
            if self.any(values) && !ir[local].modifiers.contains(Modifiers::NO_DIFF) {
                state.insert(local.0 as usize, ());
            } else {
                state.remove(local.0 as usize);
            }
        }
    }
}

impl Carriers<'_, '_> {
    fn any(&self, nodes: &[NodeId]) -> bool {
        nodes.iter().any(|node| self.nodes[node.0 as usize])
    }

    fn carries(&self, node: NodeId, state: &Slots<()>) -> bool {
        let (checker, scope, ir) = (self.checker, self.checker.scope, self.checker.ir);
        let operands = ir.operands(node);
        match ir[node].kind {
            NodeKind::Local(local) => state.get(local.0 as usize).is_some(),
            NodeKind::This => checker.item.kind == ItemKind::Function && checker.attribute("NoDiffThis").is_none(),
            NodeKind::Field(field) => self.any(operands) && !is_no_diff(scope, field.def),
            NodeKind::Operator(_)
            | NodeKind::Swizzle(_)
            | NodeKind::Index
            | NodeKind::Convert { .. }
            | NodeKind::Aggregate
            | NodeKind::Select => self.any(operands),
            NodeKind::Call(callee) if !drops_derivative(scope, callee.target.def) => {
                let (def, item) = (callee.target.def, scope.item(callee.target.def));
                if def.is_builtin() {
                    let is_derived = item.kind == ItemKind::Constructor
                        || !Modes::marked(item).is_none()
                        || has_attached_derivative(scope, def);
                    is_derived && self.any(&inputs(checker, node, def))
                } else {
                    let is_derived =
                        Modes::marked(item).backward || item.decorations.attribute("BackwardDerivative").is_some();
                    is_derived
                        && any_attribute(&item.decorations, &["__readNone", "__unsafeForceInlineEarly"]).is_none()
                }
            }
            _ => false,
        }
    }
}
