//! Declaring a buffer as read-only, where nothing writes it.

use capabilities::Target;
use semantics::Scope;
use semantics::ir::NodeId;
use semantics::resource::{ResourceAccess, ResourceKind};

use super::body::Body;
use super::family::{Family, Member};
use super::holder::refused_variable;
use super::{Case, exact};
use crate::finding::Fix;
use crate::needs::types;
use crate::request::TargetRequest;

/// A vertex shader can have no writable buffer on WebGPU. Vulkan and Metal bind both kinds alike.
pub(super) fn read_only(case: Case<'_>) -> Option<Fix> {
    let (db, buffer) = (case.db, refused_variable(case)?);
    let scope = Scope::of(db, buffer);
    let declared = scope.type_of(scope.identity(buffer)).as_resource()?;
    let is_buffer = matches!(declared.kind, ResourceKind::StructuredBuffer | ResourceKind::ByteAddressBuffer);
    // Direct3D binds it to another class of register then, which the `-fvk-*-shift` flags number apart too.
    let has_classes = |it: &TargetRequest| it.target == Target::Hlsl || !it.layout_target().options.shifts.is_empty();
    let may_move = scope.bindings(buffer).registers().next().is_some() || case.build.targets.iter().any(has_classes);
    let holds_atomic = declared.element.is_some_and(|element| types::holds_atomic(scope, element));
    if !is_buffer || holds_atomic || declared.access != ResourceAccess::ReadWrite || may_move {
        return None;
    }
    let family = Family::of(case, Member::Variable(buffer))?;
    if !family.uses.iter().all(|(body, nodes)| nodes.iter().all(|&node| only_reads(body, node))) {
        return None;
    }
    let edits = family.type_names(case, "RW")?.into_iter().map(|name| name.edit(&name.text()["RW".len()..]));
    Some(exact(format!("Declare `{}` as read-only, since nothing writes it", buffer.name(db)), edits.collect()))
}

/// `node` is the buffer, or what a subscript or a method gives of it.
fn only_reads(body: &Body<'_>, node: NodeId) -> bool {
    let access = if body.ir[node].ty.is_resource() { body.parent(node) } else { Some(node) };
    let is_read = |name: &str| name == "__subscript" || name == "GetDimensions" || name.starts_with("Load");
    access.and_then(|call| body.builtin(call)).is_some_and(is_read) && body.writer(node).is_none()
}
