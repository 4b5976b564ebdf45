//! Declaring a texture as what its uses show it to be. The host binds the same image.

use capabilities::Target;
use semantics::Scope;
use semantics::ir::{NodeId, NodeKind};
use semantics::resource::{Dimension, ResourceAccess};

use super::body::Body;
use super::family::{Family, Member};
use super::holder::refused_variable;
use super::{Case, exact, joined};
use crate::finding::{Edit, Fix};
use crate::fixes::source::Written;
use crate::needs::wgsl::StorageFormat;
use crate::refusal::Obstacle;

/// WebGPU can write nearly every format, and both read and write only a few.
pub(super) fn write_only(case: Case<'_>) -> Option<Fix> {
    let (db, texture) = (case.db, refused_variable(case)?);
    let scope = Scope::of(db, texture);
    let declared = scope.type_of(scope.identity(texture)).without_arrays().as_texture()?;
    let Obstacle::StorageFormat(refused) = case.refusal.obstacle else { return None };
    let format = StorageFormat::of(refused);
    let helps = format.support(ResourceAccess::Write) != format.support(ResourceAccess::ReadWrite);
    if declared.access != ResourceAccess::ReadWrite || !helps || !case.targets.contains(&Target::Wgsl) {
        return None;
    }
    let (family, mut stores) = (Family::of(case, Member::Variable(texture))?, Vec::new());
    for (body, nodes) in &family.uses {
        for &node in nodes {
            stores.extend(store(body, node)?);
        }
    }
    let names = family.type_names(case, "RWTexture")?;
    let mut edits: Vec<_> = names.into_iter().map(|name| name.edit(&name.text()[1..])).collect();
    edits.extend(joined(stores)?);
    Some(exact(format!("Declare `{}` as write-only, since nothing reads it", texture.name(db)), edits))
}

/// What a use becomes once the texture has no subscript. None if it may read.
fn store(body: &Body<'_>, texture: NodeId) -> Option<Vec<Edit>> {
    let (ir, call) = (body.ir, body.parent(texture)?);
    match body.builtin(call)? {
        _ if ir.receiver(call) != Some(texture) => None,
        "GetDimensions" | "Store" => Some(Vec::new()),
        "__subscript" => {
            let assignment =
                body.parent(call).filter(|&it| ir[it].kind == NodeKind::Assign && body.is_statement(it))?;
            let (&[target, value], &[location]) = (ir.operands(assignment), ir.arguments(call)) else { return None };
            // An assignment evaluates its value first, and a call its location.
            let is_ordered = body.has_no_effect(location)
                && body
                    .locals_in(location)
                    .all(|local| body.uses(local).filter_map(|it| body.writer(it)).all(|it| !body.contains(value, it)));
            if target != call || !is_ordered || ir[assignment].span.start != ir[call].span.start {
                return None;
            }
            let (receiver, location) = (body.enclosed(texture, call)?, body.expression(location)?);
            let value = body.enclosed(value, assignment)?;
            Some(vec![
                body.cover(receiver.end(), location.start())?.edit(".Store("),
                body.cover(location.end(), value.start())?.edit(", "),
                value.end().edit(")"),
            ])
        }
        _ => None,
    }
}

/// WGSL compares only a depth texture. The other APIs do not mind which it is called.
pub(super) fn depth(case: Case<'_>, body: &Body<'_>, call: NodeId) -> Option<Fix> {
    let compares = |name: &str| name.starts_with("SampleCmp") || name.starts_with("GatherCmp");
    let (texture, member) = (body.texture(call)?, Member::of(body, body.ir.receiver(call)?)?);
    let has_depth_form = matches!(texture.dimension, Dimension::Two | Dimension::Cube) && !texture.is_combined;
    if !compares(body.builtin(call)?) || texture.is_depth || !has_depth_form {
        return None;
    }
    let family = Family::of(case, member)?;
    for (body, nodes) in &family.uses {
        for &node in nodes {
            let method = body.builtin(body.parent(node)?)?;
            if !compares(method) && method != "GetDimensions" {
                return None;
            }
        }
    }
    let depth_form = |name: Written<'_>| name.edit(format!("Depth{}", leading_word(name.text())));
    let edits: Vec<_> = family.type_names(case, "Texture")?.into_iter().map(depth_form).collect();
    let title = format!("Declare `{}` as a `{}`, since it is only compared", family.name(case), edits[0].text);
    Some(exact(title, edits))
}

fn leading_word(text: &str) -> &str {
    text.split(['<', ' ']).next().unwrap_or(text)
}
