//! What the built-ins mean for uniformity. The steps of each function say which of its calls take derivatives.

use semantics::ir::{Ir, NodeId, NodeKind};
use semantics::{Db, Def, DefKey, Scope};
use syntax::Span;

use super::Collective;

/// It makes every thread of the group wait for the others.
pub(super) fn synchronises_group(name: &str) -> bool {
    name.ends_with("MemoryBarrierWithGroupSync") || name == "barrier"
}

/// The barrier or wave operation that the compiler writes in WGSL for a built-in, which has no mere memory fence.
pub(super) fn collective(name: &str) -> Option<Collective> {
    const PER_LANE: [&str; 8] =
        ["Prefix", "Inclusive", "Exclusive", "ReadLaneAt", "Shuffle", "Quad", "FirstLane", "Elect"];
    let is_fence = name.ends_with("MemoryBarrier") || name.starts_with("memoryBarrier");
    let is_wave = ["Wave", "Quad", "subgroup"].iter().any(|prefix| name.starts_with(prefix));
    if synchronises_group(name) || is_fence || name == "workgroupUniformLoad" {
        Some(Collective::Barrier)
    } else if !is_wave || is_varying(name) {
        None
    } else if PER_LANE.iter().any(|part| name.contains(part)) {
        Some(Collective::WaveExchange)
    } else {
        Some(Collective::WaveReduction)
    }
}

/// A function or variable whose value is not uniform, whatever it is given. WGSL counts the size of a wave as uniform,
/// but the compiler passes it through a private variable (`slang-ir-translate-global-varying-var.cpp`).
pub(super) fn is_varying(name: &str) -> bool {
    let is_uniform = matches!(name, "gl_WorkGroupID" | "gl_NumWorkGroups" | "gl_WorkGroupSize");
    name.starts_with("gl_") && !is_uniform
        || matches!(name, "WaveGetLaneCount" | "WaveGetLaneIndex" | "WaveGetWaveIndex" | "WaveGetNumWaves")
}

pub(super) fn is_atomic(name: &str) -> bool {
    name.starts_with("Interlocked") || name.starts_with("atomic")
}

/// Which kinds of built-in a body names, and whether it may branch. This spares most entry points the analysis.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Mentions {
    pub(super) barrier: bool,
    pub(super) group_sync: bool,
    pub(super) wave: bool,
    pub(super) branch: bool,
}

pub(super) fn mentions(scope: Scope<'_>, function: Def) -> Mentions {
    let db = scope.db;
    if scope.item(function).has_body { *scan(db, DefKey::new(db, function)) } else { Mentions::default() }
}

fn is_straight(kind: NodeKind) -> bool {
    use NodeKind::*;
    match kind {
        Operator(operator) => operator != "&&" && operator != "||",
        Call(callee) => callee.target.def.is_builtin(),
        Absent
        | Literal(_)
        | GenericValue(_)
        | Local(_)
        | This
        | Variable(_)
        | Field(_)
        | Swizzle(_)
        | Index
        | Deref
        | Assign
        | Convert { .. }
        | Construct
        | Aggregate
        | Block
        | Declare(_)
        | Return => true,
        _ => false,
    }
}

/// The stretches of a body that not every invocation may reach. They meet again after an `if` that none leaves early,
/// and after an operator. Of anything else that branches, all that follows counts.
pub(super) fn parting_code(ir: &Ir) -> Vec<Span> {
    let last_statement = ir.root.and_then(|root| ir.operands(root).last().copied());
    let stretch = |node: NodeId| match ir[node].kind {
        NodeKind::Return if Some(node) != last_statement => Some(Span { end: u32::MAX, ..ir[node].span }),
        kind if is_straight(kind) => None,
        NodeKind::If | NodeKind::Select | NodeKind::Operator(_) => Some(ir[node].span),
        _ => Some(Span { end: u32::MAX, ..ir[node].span }),
    };
    ir.ids().filter_map(stretch).collect()
}

semantics::query!(fn scan(DefKey) -> Mentions = find_mentions);

fn find_mentions(db: &dyn Db, function: DefKey) -> Mentions {
    let mut mentions = Mentions::default();
    for node in &function.def(db).body_ir(db).nodes {
        mentions.branch |= !is_straight(node.kind);
        if let NodeKind::Call(callee) = node.kind
            && callee.target.def.is_builtin()
        {
            let name = callee.target.def.name(db);
            match collective(&name) {
                Some(Collective::Barrier) => mentions.barrier = true,
                Some(_) => mentions.wave = true,
                None => {}
            }
            mentions.group_sync |= synchronises_group(&name);
        }
    }
    mentions
}
