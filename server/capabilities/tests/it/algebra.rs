use capabilities::{Capability, CapabilitySet, Stage, Target};
use itertools::Itertools;

use crate::{random_sets, require};

fn triples(seed: u64) -> impl Iterator<Item = (CapabilitySet, CapabilitySet, CapabilitySet)> {
    random_sets(seed).tuples().take(400)
}

#[test]
fn join_is_commutative_and_associative() {
    for (a, b, c) in triples(1) {
        assert_eq!(a.join(b), b.join(a));
        assert_eq!(a.join(b).join(c), a.join(b.join(c)));
        assert_eq!(a.join(b).join(b), a.join(b));
        assert_eq!(a.join(CapabilitySet::EMPTY), a);
        assert!(a.join(CapabilitySet::INVALID).is_invalid());
    }
}

#[test]
fn union_of_valid_sets_is_commutative_and_associative() {
    for (a, b, c) in triples(2).filter(|(a, b, c)| ![a, b, c].iter().any(|set| set.is_invalid())) {
        assert_eq!(a.union(b), b.union(a));
        assert_eq!(a.union(b).union(c), a.union(b.union(c)));
        assert!(a.union(b).implies(a));
        assert_eq!(a.union(CapabilitySet::INVALID), a);
    }
}

#[test]
fn operations_agree_with_their_definitions_cell_by_cell() {
    for (a, b, _) in triples(3).filter(|(a, b, _)| !a.groups().is_empty() && !b.groups().is_empty()) {
        for (target, stage) in Target::ALL.into_iter().cartesian_product(Stage::ALL) {
            let (left, right) = (a.cell(target, stage), b.cell(target, stage));
            let both = left.zip(right).map(|(left, right)| left | right);
            assert_eq!(a.join(b).cell(target, stage), both);
            assert_eq!(a.union(b).cell(target, stage), both.or(left).or(right));
            let is_untouched = (a.stages(target) & b.stages(target)).is_empty();
            assert_eq!(a.soft_join(b).cell(target, stage), if is_untouched { left } else { both });
        }
    }
}

#[test]
fn a_join_is_a_sound_declaration_for_either_side() {
    for (a, b, _) in triples(4).filter(|(a, b, _)| !a.join(*b).is_invalid()) {
        assert_eq!(a.join(b).check_declared(a), None);
        assert_eq!(a.check_conformance(a), None);
    }
}

#[test]
fn text_round_trips() {
    for set in random_sets(5).take(400) {
        assert_eq!(set.to_string().parse(), Ok(set));
    }
    for text in ["", "|", "hlsl@", "hlsl@nowhere", "vertex", "hlsl _sm_9_9"] {
        assert!(text.parse::<CapabilitySet>().is_err(), "{text}");
    }
}

#[test]
fn the_generated_table_is_in_canonical_text() {
    let table = include_str!("../../data/capabilities.txt").lines().filter(|line| !line.starts_with('#'));
    for (capability, line) in Capability::all().zip_eq(table) {
        assert_eq!(format!("{capability} {}", capability.set()), line);
    }
}

#[test]
fn equal_sets_are_one_handle_across_threads() {
    let elsewhere = std::thread::spawn(|| require("sm_6_5, fragment")).join().unwrap();
    assert_eq!(elsewhere, require("fragment, sm_6_5"));
}
