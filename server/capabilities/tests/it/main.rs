//! Tests through the crate's public interface, in one binary.

mod algebra;
mod compiler;
mod configured;
mod inference;
mod presentation;
mod spirv;

use capabilities::{Capability, CapabilitySet, RequireAttribute};

fn capability(name: &str) -> Capability {
    name.parse().unwrap()
}

/// Stacked attributes, written as `a, b | c`.
fn require(attributes: &str) -> CapabilitySet {
    let attribute = |names: &str| RequireAttribute(names.split(',').map(str::trim).map(capability).collect());
    RequireAttribute::declared_by(&attributes.split('|').map(attribute).collect::<Vec<_>>())
}

/// Sets like those that inference makes, with the empty and the invalid one among them.
fn random_sets(seed: u64) -> impl Iterator<Item = CapabilitySet> {
    let mut random = fastrand::Rng::with_seed(seed);
    let names: Vec<_> = Capability::all().collect();
    std::iter::repeat_with(move || {
        if random.u8(..20) == 0 {
            return CapabilitySet::INVALID;
        }
        (0..random.u8(..5)).fold(CapabilitySet::EMPTY, |set, _| {
            let other = names[random.usize(..names.len())].set();
            if random.bool() || set.is_incompatible_with(other) { set.union(other) } else { set.join(other) }
        })
    })
}
