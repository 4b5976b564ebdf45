//! Numbers that an entry point never sets, where DXIL's validation refuses them: in the position, stored in a resource,
//! or as an operand of floating-point arithmetic whose result leaves the shader.
//!
//! DXC takes a number that some path sets, so only those count that none does. Calls are not followed: they set all
//! that they can write.

mod parts;

use capabilities::Stage;
use semantics::cfg::{BlockId, Cfg, Terminator};
use semantics::dataflow::{Analysis, Slots, solve};
use semantics::ir::{Callee, Ir, LocalId, LocalKind, NodeId, NodeKind};
use semantics::resource::StageArray;
use semantics::{Direction, Known, Part, Scope, Ty};
use syntax::ast::{ItemKind, Modifiers};

use self::parts::{Marks, Parts};
use crate::codes;
use crate::needs::instance::Context;
use crate::needs::interface::{Role, Signature};
use crate::needs::liveness::Liveness;
use crate::needs::paths::chosen_case;
use crate::needs::step::Access;
use crate::needs::summary::accesses;
use crate::refusal::Obstacle;
use crate::rules::Checker;
use crate::rules::unsupported_on_target::lacking;

pub(super) fn check(checker: &mut Checker<'_>) {
    let (db, def, stage) = (checker.db, checker.entry_point.def, checker.entry_point.stage);
    let (scope, ir, signature) = (Scope::of(db, def), def.body_ir(db), checker.signature());
    let starts_unset = |node: NodeId| matches!(ir[node].kind, NodeKind::Declare(_)) && ir.operands(node).is_empty();
    let has_outputs = signature.parameters.iter().any(|it| it.role != Role::Result && it.direction.writes());
    if !has_outputs && stage != Stage::Mesh && !ir.ids().any(starts_unset) || ir.is_partial {
        return;
    }
    if def.body(db).is_none_or(|body| body.has_errors) || ir.locals.len() + 1 < signature.parameters.len() {
        return;
    }
    let cfg = Cfg::new(scope, ir);
    let mut analysis = Unset {
        scope,
        ir,
        cfg: &cfg,
        liveness: Liveness::of(db, def, Part::Body),
        context: checker.reach.context,
        signature,
        // `-zero-initialize` rules that warning out.
        zeroes_variables: checker.build.warnings.skipped.contains(&codes::VARIABLE_READ_UNSET),
        parts: Parts::new(scope, ir),
        values: vec![Marks::SET; ir.nodes.len()],
        blocks: vec![Facts::default(); cfg.block_count()],
    };
    let solution = solve(&cfg, &mut analysis);
    let facts = cfg.ids().filter(|block| solution.is_reached(*block)).map(|block| &analysis.blocks[block.index()]);

    let (mut unset_position, mut has_vertices) = (u64::MAX, false);
    for facts in facts {
        for &(node, predicate) in &facts.faults {
            checker.judge_at(ir[node].site(def, Part::Body), "it", lacking(Obstacle::Construct, predicate));
        }
        has_vertices |= !facts.positions.is_empty();
        unset_position = facts.positions.iter().fold(unset_position, |unset, position| unset & position.unset);
    }
    let position = signature.variables.iter().find(|it| it.is_output && it.system_value() == Some("position"));
    let Some(position) = position else { return };
    if !matches!(stage, Stage::Vertex | Stage::Domain | Stage::Geometry | Stage::Mesh) {
        return;
    }
    if !analysis.sees_all_vertices() || !has_vertices && stage != Stage::Geometry {
        return;
    }
    let letters: String =
        "xyzw".chars().enumerate().filter(|(bit, _)| unset_position >> bit & 1 == 1).map(|it| it.1).collect();
    if !letters.is_empty() {
        let predicate =
            format!("is the position, which must be written in full there, but nothing sets its `{letters}`");
        checker.judge_declaration(position.declaration, lacking(Obstacle::Construct, predicate));
    }
}

/// What a block was last seen to do.
#[derive(Clone, Default)]
struct Facts {
    /// Each with its predicate.
    faults: Vec<(NodeId, &'static str)>,
    /// That of each vertex that it hands on.
    positions: Vec<Marks>,
}

struct Unset<'a> {
    scope: Scope<'a>,
    ir: &'a Ir,
    cfg: &'a Cfg,
    liveness: Liveness<'a>,
    context: Context,
    signature: &'a Signature,
    zeroes_variables: bool,
    parts: Parts<'a>,
    /// By node.
    values: Vec<Marks>,
    blocks: Vec<Facts>,
}

const STORES_UNSET: &str = "stores a value of which a part is never set, which is not allowed there";
const COMPUTES_WITH_UNSET: &str = "computes this from a value that is never set, which is not allowed there";

impl Unset<'_> {
    fn value(&self, node: NodeId) -> Marks {
        self.values[node.0 as usize]
    }

    /// Whether no stream is handed to another function.
    fn sees_all_vertices(&self) -> bool {
        let ir = self.ir;
        let is_stream = |operand: &NodeId| ir[*operand].ty.stage_array() == Some(StageArray::Stream);
        let is_builtin_call = |node: NodeId| ir.callee(node).is_some_and(|callee| callee.target.def.is_builtin());
        ir.ids().all(|node| !ir.operands(node).iter().any(is_stream) || is_builtin_call(node))
    }

    /// The `out` parameters, each with the type of one vertex.
    fn outputs(&self) -> impl Iterator<Item = (usize, Ty)> {
        self.signature.parameters.iter().enumerate().filter_map(|(index, it)| match it.role {
            Role::Varying if it.direction == Direction::Out => Some((index, it.ty)),
            Role::Array(StageArray::Vertices) => Some((index, it.ty.element())),
            _ => None,
        })
    }

    fn evaluate(&mut self, block: BlockId, node: NodeId, state: &mut Slots<Marks>) -> Marks {
        let ir = self.ir;
        match (ir[node].kind, ir.operands(node)) {
            (NodeKind::Local(local), _) => state.get(local.0 as usize).unwrap_or(Marks::SET),
            (NodeKind::Field(_) | NodeKind::Swizzle(_) | NodeKind::Index, &[whole, ..]) => match self.value(whole) {
                Marks::SET => Marks::SET,
                marks => self.parts.selected(node).map_or(Marks::SET, |bits| marks.pick(&bits)),
            },
            (NodeKind::Declare(local), values) => {
                let marks = values.first().map_or_else(|| self.without_value(local), |value| self.value(*value));
                state.insert(local.0 as usize, marks);
                Marks::SET
            }
            (NodeKind::Assign, &[target, value]) => {
                self.assign(block, node, target, self.value(value), state);
                self.value(value)
            }
            (NodeKind::Operator(operator), &[left, right]) => self.arithmetic(&operator, left, right),
            (NodeKind::Call(callee), _) => self.call(block, node, callee, state),
            (NodeKind::IndirectCall | NodeKind::DerivativeCall(..) | NodeKind::Keyword(_), operands) => {
                operands.iter().for_each(|&operand| self.set_all(operand, state));
                Marks::SET
            }
            _ => Marks::SET,
        }
    }

    fn without_value(&self, local: LocalId) -> Marks {
        let local = &self.ir[local];
        if self.zeroes_variables || local.modifiers.intersects(Modifiers::STATIC | Modifiers::GROUPSHARED) {
            return Marks::SET;
        }
        self.parts.fresh(local.ty)
    }

    fn call(&mut self, block: BlockId, node: NodeId, callee: Callee, state: &mut Slots<Marks>) -> Marks {
        let (ir, item) = (self.ir, self.scope.item(callee.target.def));
        let name = if callee.target.def.is_builtin() { item.name.name.as_str() } else { "" };
        match (name, ir.operands(node)) {
            ("+" | "-" | "*", &[left, right]) => return self.arithmetic(name, left, right),
            ("+=" | "-=" | "*=", &[target, value]) => {
                self.assign(block, node, target, self.arithmetic(&name[..1], target, value), state);
            }
            ("Append", &[stream, vertex]) if ir[stream].ty.stage_array().is_some() => {
                self.hand_on(block, node, self.value(vertex), self.parts.position(ir[vertex].ty));
            }
            ("Append" | "Store" | "Store2" | "Store3" | "Store4", &[resource, .., value])
                if ir[resource].ty.is_resource() =>
            {
                self.store(block, node, self.value(value));
            }
            (_, arguments) if !name.is_empty() && item.kind == ItemKind::Constructor => {
                return self.vector(node, arguments);
            }
            (_, operands) => {
                for (&operand, access) in operands.iter().zip(accesses(self.scope, callee)) {
                    if access != Access::Get {
                        self.set_all(operand, state);
                    }
                }
            }
        }
        Marks::SET
    }

    fn vector(&self, node: NodeId, arguments: &[NodeId]) -> Marks {
        if arguments.iter().all(|&argument| self.value(argument) == Marks::SET) {
            return Marks::SET;
        }
        let (ir, mut marks, mut offset) = (self.ir, Marks::SET, 0);
        for &argument in arguments {
            if !ir[node].ty.is(Known::Vector) || ir[argument].ty.element_scalar() != ir[node].ty.element_scalar() {
                return Marks::SET;
            }
            let end = offset + self.parts.count(ir[argument].ty);
            marks = marks.put(&Vec::from_iter(offset..end), self.value(argument));
            offset = end;
        }
        if offset == self.parts.count(ir[node].ty) { marks } else { Marks::SET }
    }

    /// DXC folds the operation away unless its other operand is known only at run time.
    fn arithmetic(&self, operator: &str, left: NodeId, right: NodeId) -> Marks {
        let mut marks = Marks::SET;
        for (own, other) in [(left, right), (right, left)] {
            if self.value(own) == Marks::SET {
                continue;
            }
            let (value, ty) = (self.value(own), self.ir[own].ty);
            let is_float = ty.element_scalar().is_some_and(|scalar| scalar.is_float());
            let is_widened = self.parts.count(ty) < self.parts.count(self.ir[other].ty);
            if !is_float || is_widened || !matches!(operator, "+" | "-" | "*") {
                continue;
            }
            if self.value(other) == Marks::SET && self.reads_input(other) {
                marks.spoilt |= value.unset | value.spoilt;
            } else if operator != "*" {
                marks.spoilt |= value.spoilt & !self.value(other).unset;
            }
        }
        marks
    }

    /// Whether a value is plainly a part of a parameter, a resource or a shader parameter.
    fn reads_input(&self, node: NodeId) -> bool {
        let (ir, liveness) = (self.ir, self.liveness);
        let mut part = node;
        loop {
            part = liveness.source(part);
            match (ir[part].kind, ir.operands(part)) {
                (NodeKind::Local(local), _) => return matches!(ir[local].kind, LocalKind::Param(..)),
                (NodeKind::Variable(it), _) => return !it.def.has(self.scope.db, Modifiers::STATIC),
                (NodeKind::Call(_), &[resource, ..]) => return ir[resource].ty.is_resource(),
                (NodeKind::Field(_) | NodeKind::Swizzle(_) | NodeKind::Index | NodeKind::Deref, &[whole, ..]) => {
                    part = whole
                }
                (NodeKind::Convert { .. }, &[value]) => part = value,
                _ => return false,
            }
        }
    }

    fn assign(&mut self, block: BlockId, node: NodeId, target: NodeId, value: Marks, state: &mut Slots<Marks>) {
        if let Some((local, bits)) = self.parts.place(target) {
            let before = state.get(local.0 as usize).unwrap_or(Marks::SET);
            // Another vertex of a mesh may have what this one lacks.
            let is_vertices = self.parts.is_vertices(local);
            let after = before.put(&bits, value);
            state.insert(local.0 as usize, if is_vertices { before.common(after) } else { after });
        } else if self.ir[self.parts.container(target)].ty.is_resource() {
            self.store(block, node, value);
        } else {
            self.set_all(target, state);
        }
    }

    fn set_all(&self, place: NodeId, state: &mut Slots<Marks>) {
        let mut part = place;
        loop {
            if let Some((local, bits)) = self.parts.place(part) {
                let before = state.get(local.0 as usize).unwrap_or(Marks::SET);
                return state.insert(local.0 as usize, before.put(&bits, Marks::SET));
            }
            let Some(&whole) = self.ir.operands(part).first() else { return };
            part = whole;
        }
    }

    fn store(&mut self, block: BlockId, node: NodeId, value: Marks) {
        if value != Marks::SET {
            let predicate = if value.unset == 0 { COMPUTES_WITH_UNSET } else { STORES_UNSET };
            self.blocks[block.index()].faults.push((node, predicate));
        }
    }

    /// For an output of the stage. `position` is the first bit of the position in it.
    fn hand_on(&mut self, block: BlockId, node: NodeId, value: Marks, position: Option<u32>) {
        let facts = &mut self.blocks[block.index()];
        if value.spoilt != 0 {
            facts.faults.push((node, COMPUTES_WITH_UNSET));
        }
        facts.positions.extend(position.map(|first| value.pick(&Vec::from_iter(first..first + 4))));
    }

    /// Where the position starts in a parameter or the result.
    fn position_in(&self, parameter: usize, ty: Ty) -> Option<u32> {
        let mut own = self.signature.variables.iter().filter(|it| it.parameter == parameter);
        let position = own.find(|it| it.system_value() == Some("position"))?;
        if position.ty == ty { Some(0) } else { self.parts.position(ty) }
    }

    fn leave(&mut self, block: BlockId, statement: Option<NodeId>, state: &Slots<Marks>) {
        let Some(node) = statement.or(self.ir.root) else { return };
        if let Some(&result) = statement.and_then(|statement| self.ir.operands(statement).first()) {
            let position = self.position_in(self.signature.parameters.len().saturating_sub(1), self.ir[result].ty);
            self.hand_on(block, result, self.value(result), position);
        }
        for (index, ty) in Vec::from_iter(self.outputs()) {
            let value = Marks { spoilt: 0, ..state.get(index).unwrap_or(Marks::SET) };
            self.hand_on(block, node, value, self.position_in(index, ty));
        }
    }
}

impl Analysis for Unset<'_> {
    type State = Slots<Marks>;

    fn initial(&mut self) -> Slots<Marks> {
        let mut state = Slots::new(self.ir.locals.len());
        for (index, ty) in self.outputs() {
            state.insert(index, self.parts.fresh(ty));
        }
        state
    }

    fn join(&mut self, _: BlockId, left: &Slots<Marks>, right: &Slots<Marks>) -> Slots<Marks> {
        left.intersection(right, |_, left, right| left.common(right))
    }

    /// Arithmetic is not monotonic, so the marks of earlier turns must count for the loop to settle.
    fn next_turn(
        &mut self,
        head: BlockId,
        entering: &Self::State,
        previous: &Self::State,
        returning: &Self::State,
    ) -> Self::State {
        let carried = self.join(head, previous, returning);
        self.join(head, entering, &carried)
    }

    fn transfer(&mut self, block: BlockId, state: &mut Slots<Marks>) {
        self.blocks[block.index()] = Facts::default();
        for &node in self.cfg.nodes(block) {
            self.values[node.0 as usize] = self.evaluate(block, node, state);
        }
        if let Terminator::Return(statement) = self.cfg[block].terminator {
            self.leave(block, statement, state);
        }
    }

    fn taken(&mut self, block: BlockId) -> Option<BlockId> {
        chosen_case(self.context, self.ir, self.cfg, block)
    }
}
