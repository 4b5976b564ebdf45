//! Capability atoms, sets, targets and profiles.
