//! The resources that HLSL cannot declare, or cannot choose between.

use capabilities::Stage;
use semantics::Ty;
use semantics::ir::{NodeId, NodeKind};
use semantics::resource::{ResourceAccess, ResourceKind};

use crate::needs::step::{Place, ResourceDeclaration};
use crate::refusal::Obstacle;
use crate::rules::Checker;
use crate::rules::unsupported_on_target::{Verdict, lacking, miscompiled};

pub(super) fn declared(checker: &Checker<'_>, declaration: ResourceDeclaration) -> Option<Verdict> {
    let (ty, obstacle) = (declaration.ty, Obstacle::Resource(declaration.ty));
    let resource = ty.without_arrays().as_resource()?;
    if resource.access == ResourceAccess::RasterizerOrdered && checker.entry_point.stage != Stage::Fragment {
        return lacking(obstacle, "is rasterizer-ordered, which is only for the fragment stage there");
    }
    match resource.kind {
        ResourceKind::SubpassInput => lacking(obstacle, "is a subpass input, which Direct3D lacks: use a texture"),
        // A single one becomes a `cbuffer`, which takes any type.
        ResourceKind::ConstantBuffer if ty.as_array().is_some() && resource.element?.element_scalar().is_some() => {
            miscompiled(obstacle, "is an array of constant buffers, which must hold structs there")
        }
        _ => None,
    }
}

/// DXIL must know the declaration behind each access. The elements of one array share theirs.
pub(super) fn chosen(checker: &Checker<'_>, ty: Ty, place: Place) -> Option<Verdict> {
    let (ir, node) = (place.site.def.ir(checker.db, place.site.part), place.node?);
    // DXC sees further through calls than we do.
    if !matches!(ir[node].kind, NodeKind::Select | NodeKind::Assign) {
        return None;
    }
    let value = ir.written(*ir.operands(node).last()?);
    if !matches!(ir[value].kind, NodeKind::Variable(_)) {
        return None;
    }
    // DXC inlines every function, and an argument may then decide the choice.
    let condition = ir.operands(node)[0];
    let is_local = |node: NodeId| matches!(ir[node].kind, NodeKind::Local(_));
    if place.site.def != checker.entry_point.def && ir.descendants(condition).any(is_local) {
        return None;
    }
    lacking(Obstacle::Resource(ty), "chooses between resources at run time: put them in an array, and index that")
}
