//! `static const` vectors and arrays. The compiler leaves their values at global scope, where a target can compute less.

use rustc_hash::FxHashSet;
use semantics::ir::{Ir, LocalId, Node, NodeId, NodeKind};
use semantics::{Db, Def, DefKey, Known, Scope, Shape, Ty};
use syntax::ast::{ItemKind, Literal, Modifiers, Scalar};

use super::constants::{is_number, stays_a_call};
use super::{Builder, is_inlined};
use crate::needs::step::{Effect, Operation};
use crate::wording::is_operator;

/// What a constant's value has in it, with the constants that it names.
#[derive(Clone, Copy, Default, PartialEq)]
struct Ingredients {
    /// An operator between a vector and a scalar. The compiler widens the scalar only inside a function.
    mixes_shapes: bool,
    /// A vector becomes one of other elements.
    converts: bool,
    /// It is more than numbers in lists and constructors.
    is_computed: bool,
    /// Otherwise it is all zeros, as `{}` gives them.
    has_literal: bool,
    is_beyond_glsl: bool,
}

impl Ingredients {
    fn cuda_fault(self) -> Option<Operation> {
        if self.mixes_shapes {
            Some(Operation::MixedConstant)
        } else if self.converts {
            Some(Operation::ConvertedConstant)
        } else {
            None
        }
    }
}

impl Builder<'_> {
    /// For a variable that is read. Of an array or a struct, the compiler keeps only the parts that are used.
    pub(super) fn constant_vector(&mut self, read: NodeId) {
        if has_components(self.ir[read].ty)
            && let Some(constant) = self.static_constant(read)
            && let Some(operation) = self.ingredients_of(constant).cuda_fault()
            && !self.may_be_simplified_away(read)
        {
            self.effect(read, Effect::Operation(operation));
        }
    }

    /// For the declaration of a local.
    pub(super) fn local_constant_vector(&mut self, local: LocalId, value: NodeId) {
        let ir = self.ir;
        if is_static_constant(ir[local].modifiers)
            && has_components(ir[local].ty)
            && !self.def.is_builtin()
            && let Some(operation) = examine(self.scope, ir, value).cuda_fault()
        {
            self.effect(value, Effect::Operation(operation));
        }
    }

    /// For a conversion.
    pub(super) fn converted_constant(&mut self, node: NodeId, value: NodeId) {
        let ir = self.ir;
        if !has_components(ir[value].ty) || !changes_elements(ir[value].ty, ir[node].ty) {
            return;
        }
        let source = self.liveness.source(value);
        let constant = match (ir[source].kind, ir.operands(source)) {
            (NodeKind::Index, &[table, index]) if self.is_constant_in_each_turn(index) => table,
            _ => source,
        };
        if self.static_constant(constant).is_some()
            && ir[constant].ty.without_arrays() == ir[value].ty
            && !self.may_be_simplified_away(node)
        {
            self.effect(node, Effect::Operation(Operation::ConvertedConstant));
        }
    }

    /// For an element. The compiler writes a constant array whole if its index is no constant.
    pub(super) fn computed_table(&mut self, element: NodeId, [array, index]: [NodeId; 2]) {
        let Some((row, _)) = self.ir[array].ty.as_array() else { return };
        let Some(scalar) = row.without_arrays().element_scalar() else { return };
        let Some(table) = self.static_constant(array) else { return };
        let ingredients = self.ingredients_of(table);
        let needs_constructors = ingredients.has_literal && (row.as_array().is_some() || scalar == Scalar::Half);
        let faults = [
            ingredients.is_beyond_glsl.then_some(Operation::ComputedTable),
            (ingredients.is_computed || needs_constructors).then_some(Operation::UnfoldedTable),
        ];
        for operation in faults.into_iter().flatten() {
            if self.varies_at_run_time(index) || self.changes_in_a_loop(index) {
                self.effect(element, Effect::Operation(operation));
            }
        }
    }

    /// The user's constant that a function names.
    fn static_constant(&self, node: NodeId) -> Option<Def> {
        let NodeKind::Variable(variable) = self.ir[node].kind else { return None };
        let is_in_function = !self.def.is_builtin() && self.scope.kind(self.def) != ItemKind::Variable;
        let item = self.scope.item(variable.def);
        let is_constant = is_static_constant(item.decorations.modifiers) && item.value.is_some();
        (is_in_function && is_constant && !variable.def.is_builtin()).then_some(variable.def)
    }

    fn ingredients_of(&self, constant: Def) -> Ingredients {
        *ingredients(self.scope.db, DefKey::new(self.scope.db, constant))
    }

    /// The compiler drops `+ 0` and `* 1`, and the arguments and elements that turn out unused.
    fn may_be_simplified_away(&self, value: NodeId) -> bool {
        let (ir, scope) = (self.ir, self.scope);
        let is_all = |number: f64| self.components(value).is_some_and(|all| all.iter().all(|&it| it == number));
        let is_neutral = || is_all(0.0) || is_all(1.0);
        match self.ancestors(value).next().map(|user| ir[user].kind) {
            Some(NodeKind::Operator(_)) => is_neutral(),
            Some(NodeKind::Call(callee)) if callee.target.def.is_builtin() => {
                is_operator(&scope.name(callee.target.def)) && is_neutral()
            }
            Some(NodeKind::Call(callee)) => is_inlined(scope.item(callee.target.def)),
            kind => kind == Some(NodeKind::Aggregate),
        }
    }

    /// The loop that an index is the counter of.
    fn counting_loop(&self, index: NodeId) -> Option<NodeId> {
        let ir = self.ir;
        let read = ir[ir.written(index)].kind;
        self.ancestors(index).filter(|&outer| ir[outer].kind == NodeKind::Loop).find(|&outer| {
            let counter = self.loop_test(outer).and_then(|test| self.counter(outer, test.counted));
            counter.is_some_and(|counter| read == NodeKind::Local(counter.local))
        })
    }

    fn is_constant_in_each_turn(&self, index: NodeId) -> bool {
        self.liveness.is_constant(index) || self.counting_loop(index).is_some_and(|it| self.most_turns(it).is_some())
    }

    /// The compiler unrolls a loop only for `[ForceUnroll]`, or if it ends in its first turn.
    fn changes_in_a_loop(&self, index: NodeId) -> bool {
        let ir = self.ir;
        let Some(counting) = self.counting_loop(index) else { return false };
        let ends_early = |part: NodeId| matches!(ir[part].kind, NodeKind::Break(_) | NodeKind::Return);
        self.most_turns(counting).is_none() && !ir.descendants(counting).any(ends_early) && !self.may_be_removed(index)
    }
}

fn is_static_constant(modifiers: Modifiers) -> bool {
    modifiers.contains(Modifiers::STATIC) && modifiers.intersects(Modifiers::CONSTANT)
}

/// A vector of one element becomes a scalar.
fn has_components(ty: Ty) -> bool {
    match ty.shape().1 {
        Shape::Scalar => false,
        Shape::Vector(length) => length.as_int() > Some(1),
        Shape::Matrix { .. } => true,
    }
}

/// A conversion to or from `bool` is written in another way.
fn changes_elements(from: Ty, to: Ty) -> bool {
    match (from.element_scalar(), to.element_scalar()) {
        (Some(from), Some(to)) => from != to && from != Scalar::Bool && to != Scalar::Bool,
        _ => false,
    }
}

semantics::query!(fn ingredients(DefKey) -> Ingredients = examine_constant);

fn examine_constant(db: &dyn Db, constant: DefKey) -> Ingredients {
    let (scope, ir) = (Scope::of(db, constant.def(db)), constant.def(db).header_ir(db));
    ir.root.map(|value| examine(scope, ir, value)).unwrap_or_default()
}

fn examine<'db>(scope: Scope<'db>, ir: &'db Ir, value: NodeId) -> Ingredients {
    let (mut found, mut seen, mut pending) = (Ingredients::default(), FxHashSet::default(), vec![(ir, value)]);
    while let Some((ir, node)) = pending.pop() {
        match (ir[node].kind, ir.operands(node)) {
            // The compiler moves what reads a shader parameter into the functions that use it.
            (NodeKind::Variable(variable), _) if scope.storage(variable.def).is_parameter() => {
                return Ingredients::default();
            }
            (NodeKind::Variable(variable), _) if variable.def.has(scope.db, Modifiers::CONSTANT) => {
                let other = variable.def.header_ir(scope.db);
                if !variable.def.is_builtin() && seen.insert(variable.def) {
                    pending.extend(other.root.map(|value| (other, value)));
                }
            }
            // It may drop the parts that these leave out.
            (NodeKind::Select | NodeKind::Index | NodeKind::Field(_) | NodeKind::Swizzle(_), _) => continue,
            (NodeKind::Operator(operator), &[left, right]) if has_components(ir[node].ty) => {
                let operands = [left, right].map(|operand| ir.written(operand));
                let is_dropped = is_identity(scope, ir, &operator, operands);
                found.is_computed |= !is_dropped;
                found.mixes_shapes |= !is_dropped && mixes_shapes(&operator, operands.map(|operand| ir[operand].ty));
                pending.extend(operands.map(|operand| (ir, operand)));
                continue;
            }
            (NodeKind::Operator(_), _) => found.is_computed |= has_components(ir[node].ty),
            (NodeKind::Convert { .. }, operands) => note_construction(&mut found, ir, node, operands),
            (NodeKind::Call(callee), operands) if scope.kind(callee.target.def) == ItemKind::Constructor => {
                note_construction(&mut found, ir, node, operands);
            }
            (NodeKind::Call(callee), _) => {
                found.is_computed |= callee.target.def.is_builtin() && stays_a_call(scope, callee);
            }
            (NodeKind::Literal(_), _) => found.has_literal = true,
            _ => {}
        }
        found.is_beyond_glsl |= is_beyond_glsl_constants(scope, &ir[node]);
        pending.extend(ir.operands(node).iter().map(|&operand| (ir, operand)));
    }
    found
}

/// For a conversion or a constructor. One scalar fills a vector of its own type, which is then converted,
/// except in `(T)0`.
fn note_construction(found: &mut Ingredients, ir: &Ir, node: NodeId, operands: &[NodeId]) {
    let made = ir[node].ty;
    if !has_components(made) {
        return;
    }
    match *operands {
        [only] if ir[only].ty == made => {}
        [only] => {
            let given = ir[only].ty;
            let fills_matrix = made.is(Known::Matrix) && !has_components(given);
            let is_cast_of_zero =
                ir.is_prefix_cast(node) && matches!(ir[only].kind, NodeKind::Literal(Literal::Int(0, _)));
            found.is_computed = true;
            found.converts |= changes_elements(given, made) && !fills_matrix && !is_cast_of_zero;
        }
        _ => found.is_computed |= made.is(Known::Vector) && operands.iter().any(|&part| has_components(ir[part].ty)),
    }
}

/// Whether an operation gives back its vector, as `v * 1` does.
fn is_identity(scope: Scope<'_>, ir: &Ir, operator: &str, [left, right]: [NodeId; 2]) -> bool {
    let is = |operand: NodeId, number: f64| is_number(scope, ir, operand, number);
    match operator {
        "*" => is(left, 1.0) || is(right, 1.0),
        "/" => is(right, 1.0),
        "+" | "|" | "^" => is(left, 0.0) || is(right, 0.0),
        "-" | "<<" | ">>" => is(right, 0.0),
        _ => false,
    }
}

fn mixes_shapes(operator: &str, [left, right]: [Ty; 2]) -> bool {
    // CUDA multiplies the numbers of a thread by the size of its block, which it can make of a scalar.
    let is_thread_number = left.shape() == (Ty::scalar(Scalar::UInt), Shape::Vector(Ty::int(3)));
    (left.as_scalar().is_some() || right.as_scalar().is_some()) && !(operator == "*" && is_thread_number)
}

/// A constant of GLSL can call only GLSL's own functions, and can read no variable.
fn is_beyond_glsl_constants(scope: Scope<'_>, node: &Node) -> bool {
    /// The compiler writes a function of its own for each of these.
    const WRAPPED: [&str; 8] =
        ["countbits", "exp10", "f16tof32", "firstbithigh", "mad", "rcp", "reversebits", "saturate"];
    match node.kind {
        NodeKind::Call(callee) if callee.target.def.is_builtin() => {
            WRAPPED.contains(&scope.name(callee.target.def).as_str())
        }
        NodeKind::Call(callee) => stays_a_call(scope, callee) && !is_inlined(scope.item(callee.target.def)),
        NodeKind::Variable(it) => {
            scope.kind(it.def) == ItemKind::Variable && !it.def.has(scope.db, Modifiers::CONSTANT | Modifiers::LET)
        }
        _ => false,
    }
}
