//! Variables and `out` parameters that are read, or handed back, before they have a value.
//!
//! As in the compiler (`slang-ir-use-uninitialized-values.cpp`), writing any part of a variable counts as writing it.

use itertools::Itertools;
use syntax::Span;
use syntax::ast::Modifiers;

use super::Checker;
use crate::access::{Access, Accesses};
use crate::cfg::{BlockId, Cfg, Construct, ConstructKind, Terminator};
use crate::codes;
use crate::dataflow::{Analysis, Slots, solve};
use crate::ir::{Ir, LocalId, LocalKind, NodeId, NodeKind};
use crate::known::Known;
use crate::scope::Scope;
use crate::solve::Direction;
use crate::ty::Ty;

/// On which paths a variable in scope has no value.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Unset {
    Always,
    Sometimes,
    Never,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Use {
    Read(NodeId),
    /// None for the end of the body.
    Return(Option<NodeId>),
}

struct Initialisation<'a> {
    ir: &'a Ir,
    cfg: &'a Cfg,
    accesses: Accesses,
    is_tracked: Vec<bool>,
    outputs: Vec<LocalId>,
    /// Each write of a tracked variable, in the order of the blocks.
    writes: Vec<(BlockId, LocalId)>,
    /// By block.
    faults: Vec<Vec<(Use, LocalId, Unset)>>,
}

pub(super) fn check(checker: &mut Checker<'_>, cfg: &Cfg) {
    let (scope, ir) = (checker.scope, checker.ir);
    let outputs = (0..ir.locals.len() as u32).map(LocalId).filter(|local| is_output(scope, ir, *local)).collect_vec();
    let variables = ir.ids().filter_map(|node| declared_without_value(scope, ir, node));
    let tracked = outputs.iter().copied().chain(variables).collect_vec();
    if tracked.is_empty() || cfg.omits_deferred {
        return;
    }
    let mut analysis = Initialisation::new(scope, ir, cfg, &tracked, outputs);
    solve(cfg, &mut analysis);
    // A deferred statement stands in several blocks.
    for (used, local, unset) in analysis.faults.into_iter().flatten().unique_by(|&(used, local, _)| (used, local)) {
        report(checker, used, local, unset);
    }
}

fn report(checker: &mut Checker<'_>, used: Use, local: LocalId, unset: Unset) {
    let ir = checker.ir;
    let name = ir[local].name;
    match (used, ir[local].kind, unset) {
        (Use::Read(node), LocalKind::Variable, Unset::Always) => {
            checker.warning(codes::VARIABLE_READ_UNSET, node, format!("`{name}` is read before it is given a value"));
        }
        (Use::Read(node), LocalKind::Variable, Unset::Sometimes) => {
            checker.warning(codes::VARIABLE_MAY_BE_UNSET, node, format!("on some paths `{name}` has no value here"));
        }
        (Use::Read(node), _, Unset::Always) => {
            let message = format!("the `out` parameter `{name}` is read before it is given a value");
            checker.warning(codes::OUT_PARAMETER_READ_UNSET, node, message);
        }
        (Use::Return(statement), _, Unset::Always) => {
            let closing_brace = Span::token(ir.root.and_then(|root| ir[root].last_token()).unwrap_or(0));
            let span = statement.map_or(closing_brace, |statement| ir[statement].span);
            let message = format!("this returns without giving `{name}` a value");
            checker.warning(codes::OUT_PARAMETER_LEFT_UNSET, span, message);
        }
        _ => {}
    }
}

fn is_output(scope: Scope<'_>, ir: &Ir, local: LocalId) -> bool {
    matches!(ir[local].kind, LocalKind::Param(..))
        && Direction::of(ir[local].modifiers) == Direction::Out
        && needs_value(scope, ir[local].ty)
}

fn declared_without_value(scope: Scope<'_>, ir: &Ir, node: NodeId) -> Option<LocalId> {
    let (NodeKind::Declare(local), []) = (ir[node].kind, ir.operands(node)) else { return None };
    (!ir[local].modifiers.contains(Modifiers::STATIC) && needs_value(scope, ir[local].ty)).then_some(local)
}

/// Numbers, and the user's structs that hold numbers and do not start zeroed.
fn needs_value(scope: Scope<'_>, ty: Ty) -> bool {
    let is_numeric = |ty: Ty| ty.without_arrays().element_scalar().is_some();
    let element = ty.without_arrays();
    is_numeric(element)
        || element.as_named().is_some_and(|named| !named.def.is_builtin())
            && scope.fields(element).iter().any(|(_, field)| is_numeric(*field))
            && !scope.conforms(element, Known::IDefaultInitializable.of(&[]))
}

impl<'a> Initialisation<'a> {
    fn new(scope: Scope<'_>, ir: &'a Ir, cfg: &'a Cfg, tracked: &[LocalId], outputs: Vec<LocalId>) -> Self {
        let accesses = Accesses::new(scope, ir);
        let mut is_tracked = vec![false; ir.locals.len()];
        for local in tracked {
            is_tracked[local.0 as usize] = true;
        }
        let mut writes = Vec::new();
        for block in cfg.reachable() {
            for &node in cfg.nodes(block) {
                if let NodeKind::Local(local) = ir[node].kind
                    && is_tracked[local.0 as usize]
                    && accesses.of(node) != Access::Read
                {
                    writes.push((block, local));
                }
            }
        }
        Initialisation { ir, cfg, accesses, is_tracked, outputs, writes, faults: vec![Vec::new(); cfg.block_count()] }
    }

    /// The compiler trusts a loop to write what it can write. It builds `catch` from loops, and does not weigh the
    /// cases of a `__target_switch` against each other. `a && f(x)` is trusted since its result usually guards `x`.
    fn trust(&self, construct: Construct, merge: BlockId, state: &mut Slots<Unset>) {
        if matches!(construct.kind, ConstructKind::Selection | ConstructKind::Switch | ConstructKind::LoopBody) {
            return;
        }
        let first = self.writes.partition_point(|(block, _)| *block <= construct.header);
        for (_, local) in self.writes[first..].iter().take_while(|(block, _)| *block < merge) {
            if state.get(local.0 as usize) == Some(Unset::Sometimes) {
                state.insert(local.0 as usize, Unset::Never);
            }
        }
    }

    fn note_use(&mut self, block: BlockId, used: Use, local: LocalId, state: &Slots<Unset>) {
        if let Some(unset @ (Unset::Always | Unset::Sometimes)) = state.get(local.0 as usize) {
            self.faults[block.index()].push((used, local, unset));
        }
    }
}

impl Analysis for Initialisation<'_> {
    type State = Slots<Unset>;

    fn initial(&mut self) -> Slots<Unset> {
        let mut state = Slots::new(self.ir.locals.len());
        for output in &self.outputs {
            state.insert(output.0 as usize, Unset::Always);
        }
        state
    }

    fn join(&mut self, _: BlockId, left: &Slots<Unset>, right: &Slots<Unset>) -> Slots<Unset> {
        left.intersection(right, |_, _, _| Unset::Sometimes)
    }

    fn transfer(&mut self, block: BlockId, state: &mut Slots<Unset>) {
        let (ir, cfg) = (self.ir, self.cfg);
        self.faults[block.index()].clear();
        if let Some(construct) = cfg[block].merges {
            self.trust(construct, block, state);
        }
        for &node in cfg.nodes(block) {
            match ir[node].kind {
                NodeKind::Declare(local) if self.is_tracked[local.0 as usize] => {
                    state.insert(local.0 as usize, Unset::Always);
                }
                NodeKind::Local(local) if self.is_tracked[local.0 as usize] => {
                    let access = self.accesses.of(node);
                    if access != Access::Write {
                        self.note_use(block, Use::Read(node), local, state);
                    }
                    if access != Access::Read {
                        state.insert(local.0 as usize, Unset::Never);
                    }
                }
                // What a discarded fragment goes on to read does not matter.
                NodeKind::Discard => state.clear(),
                _ => {}
            }
        }
        if let Terminator::Return(statement) = cfg[block].terminator {
            for position in 0..self.outputs.len() {
                self.note_use(block, Use::Return(statement), self.outputs[position], state);
            }
        }
    }
}
