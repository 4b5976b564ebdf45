//! Atomic operations on an `inout` parameter, which is a copy unless its argument lies in a buffer.

use semantics::ir::{Callee, Ir, LocalKind, NodeId, NodeKind};
use semantics::resource::TypeClass;
use semantics::{Db, Def, DefKey, Part, Scope};
use smallvec::SmallVec;

use super::{Builder, accesses, is_inlined};
use crate::needs::destination::{Destination, destination_of};
use crate::needs::liveness::{Liveness, root};
use crate::needs::step::{Access, Effect, Operation};

/// A parameter is followed through this many calls. salsa could not verify a chain of any length.
const DEEPEST_CALL: u8 = 4;

/// What an atomic operation gets of an argument.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Operand {
    Itself,
    /// A function on the way is not inlined.
    Copy,
}

impl Builder<'_> {
    /// For a call of the user's function.
    pub(super) fn atomic_arguments(&mut self, call: NodeId, callee: Callee) {
        let (scope, ir) = (self.scope, self.ir);
        for (position, argument) in written_arguments(scope, ir, call, callee) {
            let operation = match destination_of(scope.db, ir, argument) {
                Destination::Shared if matches!(ir[argument].kind, NodeKind::Variable(_)) => {
                    Operation::SharedAtomicArgument
                }
                Destination::Shared | Destination::Private | Destination::Image(_) => Operation::CopiedAtomicArgument,
                Destination::Buffer | Destination::Constant | Destination::Unknown => continue,
            };
            if atomic_operand(scope, callee.target.def, position, DEEPEST_CALL) == Some(Operand::Copy) {
                self.effect(call, Effect::Operation(operation));
            }
        }
    }
}

/// The `out` and `inout` arguments that are integers, atomics or arrays of them, each with its position.
fn written_arguments(scope: Scope<'_>, ir: &Ir, call: NodeId, callee: Callee) -> SmallVec<[(u32, NodeId); 2]> {
    let mut written = SmallVec::new();
    let accesses = accesses(scope, callee).skip(usize::from(ir.receiver(call).is_some()));
    for ((position, &argument), access) in (0..).zip(ir.arguments(call)).zip(accesses) {
        let ty = ir[argument].ty.without_arrays();
        let may_be_atomic = ty.as_scalar().is_some_and(|it| it.is_integer()) || ty.class() == Some(TypeClass::Atomic);
        if matches!(access, Access::Set | Access::Update) && may_be_atomic {
            written.push((position, argument));
        }
    }
    written
}

/// None if no atomic operation gets the argument.
fn atomic_operand(scope: Scope<'_>, function: Def, position: u32, calls_left: u8) -> Option<Operand> {
    let parameters = atomic_parameters(scope.db, DefKey::new(scope.db, function), calls_left);
    let operand = parameters.iter().filter(|(other, _)| *other == position).map(|&(_, operand)| operand).max()?;
    Some(if is_inlined(scope.item(function)) { operand } else { Operand::Copy })
}

/// The positions of the parameters on which a function does an atomic operation, itself or in a call. The query
/// shields callers from other edits to its body.
#[salsa::tracked]
fn atomic_parameters(db: &dyn Db, key: DefKey, calls_left: u8) -> Vec<(u32, Operand)> {
    let (def, mut positions) = (key.def(db), Vec::new());
    let (scope, ir, liveness) = (Scope::of(db, def), def.body_ir(db), Liveness::of(db, def, Part::Body));
    let parameter = |operand: NodeId| match ir[root(ir, ir.written(operand))].kind {
        NodeKind::Local(local) => match ir[local].kind {
            LocalKind::Param(_, position) => Some(position),
            _ => None,
        },
        _ => None,
    };
    for node in ir.ids().filter(|&node| liveness.is_live(node)) {
        match (ir[node].kind, ir.operands(node)) {
            // Which of its cases a target takes is not known here.
            (NodeKind::TargetSwitch { .. }, _) => return Vec::new(),
            (NodeKind::Call(callee), &[first, ..]) if callee.target.def.is_builtin() => {
                let is_method_of_atomic = ir[first].ty.class() == Some(TypeClass::Atomic);
                if is_method_of_atomic || scope.name(callee.target.def).starts_with("Interlocked") {
                    positions.extend(parameter(first).map(|position| (position, Operand::Itself)));
                }
            }
            (NodeKind::Call(callee), [_, ..]) if calls_left > 0 => {
                for (position, argument) in written_arguments(scope, ir, node, callee) {
                    if let Some(own) = parameter(argument)
                        && let Some(operand) = atomic_operand(scope, callee.target.def, position, calls_left - 1)
                    {
                        positions.push((own, operand));
                    }
                }
            }
            _ => {}
        }
    }
    positions
}
