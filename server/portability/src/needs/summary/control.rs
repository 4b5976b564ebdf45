//! Statements, and the conditions that specialisation decides.

use capabilities::{Capability, SwitchKind, Target};
use semantics::ir::{NodeId, NodeKind};
use semantics::{Ty, TyKind};
use syntax::ast::{Modifiers, Scalar};
use syntax::{Name, name};

use super::Builder;
use crate::needs::primitive;
use crate::needs::step::{Access, Case, Effect, Operation, Step, Value};
use crate::requires::deeper;

/// Longer switches are tables of data, and each case would repeat those that it falls into.
const MOST_DECIDED_CASES: usize = 64;

impl Builder<'_> {
    fn statements(&mut self, nodes: &[NodeId]) {
        nodes.iter().for_each(|&node| deeper(|| self.statement(node)));
    }

    pub(super) fn statement(&mut self, node: NodeId) {
        let (ir, operands) = (self.ir, self.ir.operands(node));
        self.statement_form(node);
        match (ir[node].kind, operands) {
            (NodeKind::Block, _) => self.statements(operands),
            // Nesting a long `else if` chain would copy each arm's steps once for every arm before it.
            (NodeKind::If, &[condition, then, otherwise])
                if self.is_run_time_if(node) && self.is_run_time_if(otherwise) =>
            {
                self.branch(condition, |this| this.statement(then), |_| ());
                self.statements(&[otherwise]);
            }
            (NodeKind::If | NodeKind::IfLet(_), &[condition, then, otherwise]) => {
                self.branch(condition, |this| this.statement(then), |this| this.statement(otherwise));
            }
            (NodeKind::Loop, &[start, ..]) if !self.def.is_builtin() && self.first_test(node) == Some(false) => {
                self.statement(start);
            }
            (NodeKind::Loop | NodeKind::DoWhile | NodeKind::ForEach(_), _) => {
                if !self.def.is_builtin() {
                    self.unrolling(node);
                }
                let mut steps = self.nested(|this| this.statements(operands));
                // A loop may not run, so what follows it is reached even if it returns.
                drop_exits(&mut steps);
                self.block.steps.extend(steps);
            }
            (NodeKind::Labelled(_) | NodeKind::Defer | NodeKind::Catch(_) | NodeKind::Lambda, _) => {
                let steps = self.nested(|this| this.statements(operands));
                self.undecided(steps, Vec::new());
            }
            (NodeKind::Switch, &[value, body]) => self.switch(value, ir.operands(body)),
            (NodeKind::TargetSwitch { by_stage: true }, _) => self.target_switch(node, SwitchKind::Stage),
            (NodeKind::TargetSwitch { by_stage: false }, _) => self.target_switch(node, SwitchKind::Target),
            (NodeKind::Break(_) | NodeKind::Continue, _) => self.block.steps.push(Step::Break),
            (NodeKind::Return | NodeKind::Throw, _) => {
                self.operands(node);
                self.possible_choice(node);
                self.copied_value(node);
                self.copied_query(node);
                let is_test =
                    |value: &&NodeId| self.def.is_builtin() && ir[**value].ty == Ty::bool() && self.takes_only_types();
                let value = operands.first().filter(is_test).map_or(Value::Unknown, |value| self.condition(*value));
                self.block.steps.push(Step::Return(value));
            }
            (NodeKind::IntrinsicAsm(text), _) => {
                if is_placeholder(&text) {
                    self.effect(node, Effect::Operation(Operation::Unimplemented));
                }
                self.block.steps.push(Step::Return(Value::Unknown));
            }
            (NodeKind::Discard, _) => self.effect(node, Effect::Operation(Operation::Discard)),
            (NodeKind::RequireCapability, _) => {
                self.labels(operands).into_iter().for_each(|name| self.effect(node, Effect::Requirement(name)));
            }
            _ => self.expression(node, Access::Get),
        }
    }

    fn is_run_time_if(&self, node: NodeId) -> bool {
        self.ir[node].kind == NodeKind::If
            && !self.def.is_builtin()
            && self
                .ir
                .operands(node)
                .first()
                .is_some_and(|&condition| self.condition(condition) == Value::Unknown && self.flag(condition).is_none())
    }

    /// Whether the declaration's result can depend only on its generic arguments, as that of a type test does.
    fn takes_only_types(&self) -> bool {
        !self.ir.ids().any(|node| matches!(self.ir[node].kind, NodeKind::Local(_) | NodeKind::This))
    }

    pub(super) fn branch(
        &mut self,
        condition: NodeId,
        then: impl FnOnce(&mut Self),
        otherwise: impl FnOnce(&mut Self),
    ) {
        let value = self.flag(condition).unwrap_or_else(|| self.condition(condition));
        if value == Value::Unknown || matches!(value, Value::All(_) | Value::Any(_)) {
            self.expression(condition, Access::Get);
        }
        let (then, otherwise) = (self.nested(then), self.nested(otherwise));
        match value {
            Value::Unknown => self.undecided(then, otherwise),
            value => self.block.steps.push(Step::If(value, then, otherwise)),
        }
    }

    /// The user's conditions are decided at run time, so both arms are generated. A built-in's may rest on an
    /// argument that is constant where it is inlined.
    fn undecided(&mut self, then: Vec<Step>, otherwise: Vec<Step>) {
        if self.def.is_builtin() {
            return self.block.steps.push(Step::If(Value::Unknown, then, otherwise));
        }
        for mut arm in [then, otherwise] {
            drop_exits(&mut arm);
            self.block.steps.extend(arm);
        }
    }

    pub(super) fn condition(&self, node: NodeId) -> Value {
        let ir = self.ir;
        let node = self.liveness.source(node);
        let parts = || ir.operands(node).iter().map(|&operand| deeper(|| self.condition(operand))).collect::<Vec<_>>();
        let joined = |join: fn(Vec<Value>) -> Value| {
            Some(parts()).filter(|parts| parts.iter().any(|part| *part != Value::Unknown)).map_or(Value::Unknown, join)
        };
        let operator = match ir[node].kind {
            NodeKind::Operator(operator) => operator,
            NodeKind::Call(callee) if callee.target.def.is_builtin() => self.scope.item(callee.target.def).name.name,
            _ => Name::default(),
        };
        match (ir[node].kind, operator.as_str(), ir.operands(node)) {
            (NodeKind::Is(tested) | NodeKind::As(tested), _, &[value]) => Value::Is(ir[value].ty, tested),
            (_, "&&", [_, _]) => joined(Value::All),
            (_, "||", [_, _]) => joined(Value::Any),
            (_, "!", [_]) => joined(|mut parts| Value::Not(Box::new(parts.remove(0)))),
            (kind, ..) => match (self.constant(node), kind) {
                (Some(value), _) => Value::Constant(value),
                (None, NodeKind::Call(callee)) if self.is_type_test(node, callee.target.def) => {
                    Value::Result(callee.target)
                }
                _ if self.def.is_builtin() => Value::Unknown,
                (None, NodeKind::Call(callee)) if ir.operands(node).is_empty() => self.inlined_result(callee.target),
                _ => match self.constant_comparison(node, &operator) {
                    Some(holds) => Value::Constant(Ty::int(i64::from(holds))),
                    None => Value::Unknown,
                },
            },
        }
    }

    /// Whether a `for` or a `while` enters its body, if constants decide that.
    pub(super) fn first_test(&self, node: NodeId) -> Option<bool> {
        let ir = self.ir;
        let (NodeKind::Loop, &[start, condition, _, _]) = (ir[node].kind, ir.operands(node)) else { return None };
        let number = |value: NodeId| self.liveness.fold(self.scope, value)?.as_int();
        let result = match (ir[start].kind, ir[condition].kind, ir.operands(condition)) {
            (NodeKind::Declare(local), NodeKind::Operator(comparison), &[counter, limit])
                if ir[ir.written(counter)].kind == NodeKind::Local(local) =>
            {
                // A negative start may be compared as unsigned.
                let first = number(*ir.operands(start).first()?)
                    .filter(|first| *first >= 0 || ir[counter].ty == ir[local].ty)?;
                let operands = [first, number(limit)?];
                semantics::fold_integers(&comparison, &operands, Scalar::Bool)?
            }
            _ => number(condition)?,
        };
        Some(result != 0)
    }

    fn is_type_test(&self, call: NodeId, function: semantics::Def) -> bool {
        let name = self.scope.item(function).name.name;
        function.is_builtin()
            && self.ir[call].ty == Ty::bool()
            && (name.starts_with("__is")
                || name.starts_with("__type")
                || self.ir.operands(call).is_empty() && name.starts_with("__"))
    }

    /// A specialisation constant is not one: the code for each of its values is generated.
    pub(super) fn constant(&self, node: NodeId) -> Option<Ty> {
        let is_set_by_host =
            |part: Ty| matches!(part.kind(), TyKind::Constant(it) if !it.def.has(self.scope.db, Modifiers::EXTERN));
        self.liveness.fold(self.scope, node).filter(|value| !value.walk().any(is_set_by_host))
    }

    fn switch(&mut self, selector: NodeId, body: &[NodeId]) {
        let ir = self.ir;
        let is_label = |node: &NodeId| ir[*node].kind == NodeKind::Case;
        let starts: Vec<usize> = (0..body.len()).filter(|&at| is_label(&body[at])).collect();
        let value =
            if starts.len() <= MOST_DECIDED_CASES { self.constant(self.liveness.source(selector)) } else { None };
        let Some(value) = value else {
            self.expression(selector, Access::Get);
            let cases = self.nested(|this| {
                for case in body.split(is_label) {
                    let steps = this.nested(|this| this.statements(case));
                    this.undecided(steps, Vec::new());
                }
            });
            return self.breakable(cases);
        };
        // Each case runs on through those after it, up to the first statement that leaves.
        let from = |this: &mut Self, start: usize| {
            let rest = &body[start..];
            let end = rest.iter().position(|&node| this.leaves(node)).map_or(rest.len(), |last| last + 1);
            this.nested(|this| this.statements(&rest[..end]))
        };
        let default = starts.iter().find(|&&start| ir.operands(body[start]).is_empty());
        let mut chain = default.map(|&start| from(self, start)).unwrap_or_default();
        for &start in starts.iter().rev() {
            let Some(&label) = ir.operands(body[start]).first() else { continue };
            let equal = |label| Ty::new(TyKind::Operation(name!("=="), [value, label].into_iter().collect()));
            let condition =
                self.constant(label).map_or(Value::Unknown, |label| match (value.as_int(), label.as_int()) {
                    (Some(value), Some(label)) => Value::Constant(Ty::int(i64::from(value == label))),
                    _ => Value::Constant(equal(label)),
                });
            chain = vec![Step::If(condition, from(self, start), chain)];
        }
        self.breakable(chain);
    }

    fn breakable(&mut self, steps: Vec<Step>) {
        if steps.iter().any(|step| step.any(&|step| *step == Step::Break)) {
            self.block.steps.push(Step::Breakable(steps));
        } else {
            self.block.steps.extend(steps);
        }
    }

    pub(super) fn leaves(&self, mut node: NodeId) -> bool {
        while let (NodeKind::Block, [.., last]) = (self.ir[node].kind, self.ir.operands(node)) {
            node = *last;
        }
        matches!(
            self.ir[node].kind,
            NodeKind::Break(_) | NodeKind::Continue | NodeKind::Return | NodeKind::IntrinsicAsm(_)
        )
    }

    fn labels(&self, nodes: &[NodeId]) -> Vec<Name> {
        let name = |node: &NodeId| if let NodeKind::Capability(name) = self.ir[*node].kind { Some(name) } else { None };
        nodes.iter().filter_map(name).collect()
    }

    fn target_switch(&mut self, node: NodeId, kind: SwitchKind) {
        let (ir, outer) = (self.ir, self.is_for_spirv);
        let mut cases: Vec<Case> = Vec::new();
        for &case in ir.operands(node) {
            let Some((&body, labels)) = ir.operands(case).split_last() else { continue };
            let labels = self.labels(labels);
            let is_spirv =
                |label: &Name| Capability::named(label).is_some_and(|it| it.set().targets().eq([Target::Spirv]));
            self.is_for_spirv = outer || labels.iter().all(is_spirv);
            let mut steps = self.nested(|this| this.statement(body));
            // Only SPIR-V's case shows these, but their limits hold on other targets too.
            if self.def.is_builtin() {
                let gathers = [Step::Has(Effect::Operation(Operation::GatherOffset))];
                let is_shared = |step: &mut Step| match *step {
                    Step::Call(target, _) => primitive::steps(self.scope, target.def).is_some_and(|it| it == gathers),
                    _ => matches!(step, Step::Has(Effect::Transcendental(_))),
                };
                self.block.steps.extend(steps.extract_if(.., is_shared));
            }
            cases.push((labels, steps));
        }
        self.is_for_spirv = outer;
        self.push(node, if kind == SwitchKind::Stage { Step::Stages(cases) } else { Step::Targets(cases) });
    }
}

/// Target code that stands for "there is none".
pub(super) fn is_placeholder(code: &str) -> bool {
    code.starts_with("<invalid") || code.starts_with("invalid ") || code == "<Not supported>"
}

/// For steps that may or may not run: an exit ends them, but not what follows them.
fn drop_exits(steps: &mut Vec<Step>) {
    let is_exit = |step: &Step| matches!(step, Step::Break | Step::Return(_));
    if let Some(exit) = steps.iter().position(is_exit) {
        steps.truncate(exit);
    }
    if steps.iter().any(|step| step.any(&is_exit)) {
        *steps = vec![Step::Optional(std::mem::take(steps))];
    }
}
