//! Methods that Slang declares for every texture, and that no graphics API has for some.

use semantics::resource::{Dimension, Texture};

use super::{Call, Verdict};

pub(super) fn verdict(call: Call, texture: Texture) -> Option<Verdict> {
    let is_cube = texture.dimension == Dimension::Cube;
    if is_cube && call.is_fetch() && !texture.is_storage() {
        call.lacking("fetches a texel of a cube, which can only be sampled")
    } else if is_cube && call.name == "SampleGrad" && call.offsets() > 0 {
        call.lacking("takes no offset for a cube")
    } else if texture.dimension == Dimension::Three && call.is_comparison() {
        call.lacking("cannot compare a 3D texture")
    } else if call.name == "GetDimensions" && texture.is_storage() && asks_for_levels(call, texture) {
        call.lacking("asks for a mip level of a writable texture, which has only one")
    } else {
        None
    }
}

fn asks_for_levels(call: Call, texture: Texture) -> bool {
    let sides = match texture.dimension {
        Dimension::One | Dimension::Buffer => 1,
        Dimension::Two | Dimension::Cube => 2,
        Dimension::Three => 3,
    };
    let results = sides + usize::from(texture.is_array) + usize::from(texture.is_multisampled);
    call.operands.len() > 1 + results
}
