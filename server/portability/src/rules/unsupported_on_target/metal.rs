//! What the Metal Shading Language Specification rules out. No Metal compiler has confirmed these.

use semantics::Ty;
use semantics::resource::TypeClass;
use syntax::ast::Scalar;

use super::{Checker, Verdict, lacking, miscompiled, missing_type};
use crate::needs::reach::Reached;
use crate::needs::step::{Effect, Operation};
use crate::refusal::Obstacle;

pub(super) fn verdict(checker: &Checker<'_>, reached: Reached) -> Option<Verdict> {
    match reached.found.effect {
        Effect::Type(ty) if ty.as_scalar() == Some(Scalar::Double) => missing_type(checker, ty),
        Effect::Type(ty) if ty.class() == Some(TypeClass::CooperativeMatrix) && has_other_side_than_8(ty) => {
            lacking(Obstacle::Type(ty), "uses a cooperative matrix that is not 8×8, the only size there")
        }
        Effect::Operation(Operation::TexelPartUpdate) => {
            miscompiled(Obstacle::Construct, "changes a part of a texel, which must be written as a whole there")
        }
        Effect::Operation(Operation::SampleStore) => {
            lacking(Obstacle::Construct, "writes to a multisampled texture, which is not possible there")
        }
        _ => None,
    }
}

fn has_other_side_than_8(matrix: Ty) -> bool {
    let sides = matrix.as_named().and_then(|named| named.args.as_slice().get(2..4)).unwrap_or_default();
    sides.iter().any(|side| side.as_int().is_some_and(|side| side != 8))
}
