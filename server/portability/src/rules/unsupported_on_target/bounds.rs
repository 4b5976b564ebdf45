//! Indices out of bounds that the compiler passes on to the next tool.

use capabilities::Target;
use semantics::Shape;

use super::{Verdict, as_warning, lacking};
use crate::needs::reach::Reached;
use crate::needs::step::{Check, Effect};
use crate::refusal::Obstacle;
use crate::rules::Checker;

pub(super) fn verdict(checker: &Checker<'_>, reached: Reached) -> Option<Verdict> {
    let Effect::Checked(check, operands) = reached.found.effect else { return None };
    let (Check::Component | Check::UnrolledIndex, &[index, length, whole]) = (check, operands.pack_elements()) else {
        return None;
    };
    let (index, length) = (index.as_int()?, length.as_int()?);
    // A vector of no elements is a fault of its own.
    if length < 1 || (0..length).contains(&index) {
        return None;
    }
    let is_matrix = matches!(whole.shape().1, Shape::Matrix { .. });
    let part = if is_matrix { "row" } else { "element" };
    let predicate = format!("uses {part} {index} of a `{}`, which has only {length}", whole.display(checker.db));
    match (check, checker.target) {
        // Whether DXC and the SPIR-V validator refuse these depends on where the value is stored.
        (Check::UnrolledIndex, Target::Hlsl) => {
            as_warning(lacking(Obstacle::Construct, format!("{predicate}, in a loop that DXC unrolls")))
        }
        (Check::Component, Target::Hlsl) if is_matrix => as_warning(lacking(Obstacle::Construct, predicate)),
        (Check::Component, Target::Spirv) => as_warning(lacking(Obstacle::Construct, predicate)),
        (Check::Component, Target::Hlsl | Target::Glsl | Target::Wgsl) => lacking(Obstacle::Construct, predicate),
        _ => None,
    }
}
