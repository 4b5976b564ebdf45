//! Where the first operand of an atomic built-in lives.

use capabilities::vulkan::StorageClass;
use semantics::binding::Storage;
use semantics::ir::{Ir, LocalKind, NodeId, NodeKind};
use semantics::resource::{AddressSpace, ResourceAccess, ResourceKind, Texture, TypeClass};
use semantics::{Db, Def, Scope, Ty};
use syntax::ast::Modifiers;

use super::step::Place;

/// A parameter with none of these is a copy of its argument.
const BY_REFERENCE: Modifiers = Modifiers::OUT.union(Modifiers::INOUT).union(Modifiers::REF).union(Modifiers::CONSTREF);

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Destination {
    Buffer,
    Shared,
    /// With its declaration, if the operand names that.
    Image(Option<Texture>),
    /// A variable of one thread.
    Private,
    /// An `Atomic` in memory that the shader can only read.
    Constant,
    /// Behind a parameter.
    Unknown,
}

impl Destination {
    pub(super) fn storage(self) -> Option<StorageClass> {
        match self {
            Destination::Buffer => Some(StorageClass::StorageBuffer),
            Destination::Shared => Some(StorageClass::Workgroup),
            Destination::Image(_) => Some(StorageClass::Image),
            Destination::Private | Destination::Constant | Destination::Unknown => None,
        }
    }
}

pub(crate) fn destination(db: &dyn Db, place: Place) -> Destination {
    let ir = place.site.def.ir(db, place.site.part);
    match place.node.and_then(|call| ir.operands(call).first()) {
        Some(&operand) => destination_of(db, ir, operand),
        None => Destination::Unknown,
    }
}

pub(super) fn destination_of(db: &dyn Db, ir: &Ir, operand: NodeId) -> Destination {
    let base = |node| ir.operands(node).first().map(|&operand| ir.written(operand));
    // With none, the operand is a part of the value in hand, rather than something that this refers to.
    let mut indirections = 0;
    let mut next = Some(ir.written(operand));
    let is_atomic = next.is_some_and(|operand| ir[operand].ty.class() == Some(TypeClass::Atomic));
    while let Some(node) = next {
        let ty = ir[node].ty;
        let private = if indirections == 0 && is_plain_data(ty) { Destination::Private } else { Destination::Unknown };
        if let Some(pointer) = ty.as_pointer() {
            return if pointer.space == AddressSpace::GroupShared { Destination::Shared } else { Destination::Buffer };
        }
        match (ty.resource_kind(), ir[node].kind) {
            (Some(ResourceKind::Texture), NodeKind::Variable(it) | NodeKind::Field(it)) => {
                return Destination::Image(Scope::of(db, it.def).bindings(it.def).texture(ty));
            }
            (Some(ResourceKind::Texture), _) => return Destination::Image(None),
            (Some(_), _) if is_atomic && indirections == 1 && is_read_only(ty) => return Destination::Constant,
            (Some(_), _) => return Destination::Buffer,
            (_, NodeKind::Variable(it)) if is_atomic && indirections == 0 && is_uniform(db, it.def) => {
                return Destination::Constant;
            }
            (_, NodeKind::Variable(it)) if it.def.has(db, Modifiers::GROUPSHARED) => return Destination::Shared,
            (_, NodeKind::Variable(it)) if it.def.has(db, Modifiers::STATIC) => return private,
            (_, NodeKind::Local(it)) if ir[it].modifiers.contains(Modifiers::GROUPSHARED) => {
                return Destination::Shared;
            }
            (_, NodeKind::Local(it)) if ir[it].kind == LocalKind::Variable => return private,
            (_, NodeKind::Local(it)) if ty.element_scalar().is_some() && !ir[it].modifiers.intersects(BY_REFERENCE) => {
                return private;
            }
            (_, NodeKind::Call(_) | NodeKind::Deref) => indirections += 1,
            (_, NodeKind::Field(_) | NodeKind::Index | NodeKind::Swizzle(_)) => {}
            _ => break,
        }
        next = base(node);
    }
    Destination::Unknown
}

fn is_read_only(ty: Ty) -> bool {
    ty.as_resource().is_some_and(|resource| match resource.kind {
        ResourceKind::ConstantBuffer | ResourceKind::ParameterBlock => true,
        ResourceKind::StructuredBuffer => resource.access == ResourceAccess::Read,
        _ => false,
    })
}

fn is_uniform(db: &dyn Db, variable: Def) -> bool {
    let scope = Scope::of(db, variable);
    let block = match scope.storage(variable) {
        Storage::BlockMember(block) => block,
        Storage::Uniform | Storage::PushConstant => variable,
        _ => return false,
    };
    scope.implicit_buffer(block).is_none_or(|buffer| buffer.kind != ResourceKind::StorageBlock)
}

/// A built-in type, such as `DescriptorHandle`, may stand for memory elsewhere.
fn is_plain_data(ty: Ty) -> bool {
    let ty = ty.without_arrays();
    ty.element_scalar().is_some()
        || ty.class() == Some(TypeClass::Atomic)
        || ty.as_named().is_some_and(|named| !named.def.is_builtin())
}
