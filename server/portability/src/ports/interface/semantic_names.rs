//! Semantics for the varyings and results that lack a usable one.
//!
//! Vulkan matches stages by location and Direct3D by semantic, and for WGSL the compiler takes the location from the
//! semantic's index. With `TEXCOORD` and the Vulkan location, all three agree, also with a stage in another file.

use std::ops::Range;

use capabilities::{Stage, Target};
use itertools::Itertools;
use semantics::Shape;
use syntax::Name;

use super::declared::Declared;
use super::is_built_for;
use super::pipeline::{Pipeline, Side, Varying};
use crate::finding::{Fix, FixKind};
use crate::ports::Case;
use crate::refusal::Declaration;

/// The later ones serve where the shader has given an index to another varying.
const NAMES: [&str; 3] = ["TEXCOORD", "LOCATION", "VARYING"];
const RENDER_TARGET: &str = "SV_Target";

/// Whether the module's fix is meant to name this varying, or those beside it.
pub(super) fn concerns(case: Case<'_>, pipeline: &Pipeline, declaration: Declaration) -> bool {
    let namer = Namer::new(case, pipeline);
    pipeline.declared_by(declaration).any(|(side, varying)| {
        let is_for_wgsl = case.targets.contains(&Target::Wgsl) && side.is_output;
        namer.needs_name(side, varying) || is_for_wgsl && side.varyings.iter().any(|it| it.semantic.is_none())
    })
}

/// One fix for all the module's stages, since they must agree.
pub(super) fn fix(case: Case<'_>, pipeline: &Pipeline) -> Option<Fix> {
    let mut namer = Namer::new(case, pipeline);
    for side in &pipeline.sides {
        for varying in &side.varyings {
            if namer.semantic(side, varying).is_none() {
                namer.name(side, varying);
            }
        }
    }
    let mut edits = Vec::new();
    for &(declaration, name, index) in &namer.given {
        let is_sole_result = matches!(declaration, Declaration::Result(_)) && name == RENDER_TARGET && index == 0;
        let semantic = if is_sole_result { name.to_string() } else { format!("{name}{index}") };
        edits.extend(Declared::new(case.db, declaration).with_semantic(&semantic));
    }
    let title = "Add semantics that follow the Vulkan locations (exact)".to_owned();
    (!edits.is_empty()).then_some(Fix { title, kind: FixKind::Exact, edits })
}

struct Namer<'a> {
    pipeline: &'a Pipeline,
    /// Only Direct3D minds what a semantic is called.
    replaces: bool,
    given: Vec<(Declaration, Name, u64)>,
}

impl<'a> Namer<'a> {
    fn new(case: Case<'_>, pipeline: &'a Pipeline) -> Self {
        Namer { pipeline, replaces: is_built_for(case, Target::Hlsl), given: Vec::new() }
    }

    /// It has no semantic, one that a render target cannot have, or that of an earlier varying.
    fn needs_name(&self, side: &Side, varying: &Varying) -> bool {
        let Some((name, index)) = varying.semantic else { return true };
        if !self.replaces || is_system_value(name) {
            return false;
        }
        let mut earlier = side.varyings.iter().take_while(|other| !std::ptr::eq(*other, varying));
        let holds_index = |other: &Varying| {
            other.semantic.is_some_and(|(own, first)| {
                own.eq_ignore_ascii_case(&name) && indices(first.into(), other.count).contains(&index.into())
            })
        };
        side.is_render_targets() || earlier.any(holds_index)
    }

    /// As it will be, with what has been given so far. The outermost semantic counts.
    fn semantic(&self, side: &Side, varying: &Varying) -> Option<(Name, u64)> {
        for &holder in varying.holders.iter().rev().chain([&varying.declaration]) {
            if let Some(&(_, name, index)) = self.given.iter().find(|(declaration, ..)| *declaration == holder) {
                return Some((name, index + varying.location - first_location(side, holder)?));
            }
        }
        let (name, index) = varying.semantic?;
        (!self.needs_name(side, varying)).then_some((name, index.into()))
    }

    fn name(&mut self, side: &'a Side, varying: &Varying) -> Option<()> {
        let carrier = self.carrier(side, varying)?;
        let Range { start, end } = extent(side, carrier)?;
        let homes = self.pipeline.sides.iter().filter(|side| side.within(carrier).next().is_some()).collect_vec();
        let is_free_at_home = |&(name, index): &(Name, u64)| {
            homes.iter().all(|home| self.holders_of(home, name, indices(index, end - start)).next().is_none())
        };

        let chosen = if side.is_render_targets() {
            Some((Name::new(RENDER_TARGET), start + varying.blend_source)).filter(is_free_at_home)
        } else {
            let mut met = Vec::new();
            for home in &homes {
                let counterparts = self.pipeline.counterparts(home, home.within(carrier).next()?);
                met.extend(counterparts.into_iter().filter_map(|(side, other)| self.semantic(side, other)));
            }
            met.retain(|(name, _)| !is_system_value(*name));
            // The next stage must be able to take the same name.
            let is_free_beside = |&(name, index): &(Name, u64)| {
                let mut linked = homes.iter().flat_map(|home| self.pipeline.linked(home));
                linked.all(|other| {
                    self.holders_of(other, name, indices(index, end - start))
                        .all(|it| it.location >= start && it.location < end)
                })
            };
            let invented = NAMES.into_iter().map(|name| (Name::new(name), start)).filter(is_free_beside);
            met.into_iter().chain(invented).find(is_free_at_home)
        };
        let (name, index) = chosen?;
        self.given.push((carrier, name, index));
        Some(())
    }

    /// The varyings of a side that have the name with one of the indices.
    fn holders_of(&self, side: &'a Side, name: Name, wanted: Range<u64>) -> impl Iterator<Item = &'a Varying> {
        side.varyings.iter().filter(move |varying| {
            self.semantic(side, varying).is_some_and(|(own, first)| {
                own.eq_ignore_ascii_case(&name) && first < wanted.end && wanted.start < first + registers(varying)
            })
        })
    }

    /// The declaration that gets the semantic. A struct that stands at several locations cannot name its own fields, so
    /// there it is the field or parameter that holds the struct.
    fn carrier(&self, side: &Side, varying: &Varying) -> Option<Declaration> {
        let is_once = |declaration| {
            let depth = varying.holders.iter().position(|holder| *holder == declaration).map_or(0, |it| it + 1);
            let outside = &varying.holders[depth..];
            side.within(declaration).all(|other| other.holders.ends_with(outside))
                && varying.array_depth.is_none_or(|array| depth > array)
        };
        let places = |declaration| {
            let sides = self.pipeline.sides.iter().filter(|side| matches!(side.stage, Stage::Vertex | Stage::Fragment));
            sides.filter_map(move |side| Some((first_location(side, declaration)?, side.is_render_targets())))
        };
        if is_once(varying.declaration) && places(varying.declaration).all_equal() {
            return Some(varying.declaration);
        }
        // A holder's semantic would take the place of its fields' own, and of their system values.
        let can_carry = |holder: &Declaration| {
            is_once(*holder) && places(*holder).all_equal() && !self.pipeline.has_semantic_within(*holder)
        };
        let is_own_enough = is_once(varying.declaration) && places(varying.declaration).map(|it| it.1).all_equal();
        varying.holders.iter().copied().find(can_carry).or(is_own_enough.then_some(varying.declaration))
    }
}

fn is_system_value(name: Name) -> bool {
    name.get(..3).is_some_and(|start| start.eq_ignore_ascii_case("sv_"))
}

fn indices(first: u64, count: u64) -> Range<u64> {
    first..first.saturating_add(count)
}

/// The most indices that Direct3D gives it. A matrix takes one for each row or for each column, by its order.
fn registers(varying: &Varying) -> u64 {
    let Shape::Matrix { rows, .. } = varying.ty.without_arrays().shape().1 else { return varying.count };
    let is_row_major = varying.ty.without_arrays().matrix_order() == Some(semantics::resource::MatrixOrder::RowMajor);
    let elements = varying.ty.array_lengths().filter_map(|length| length.as_int()).fold(1, i64::saturating_mul);
    let by_rows = rows.as_int().unwrap_or(0).saturating_mul(elements).unsigned_abs();
    if is_row_major { by_rows } else { varying.count }
}

fn first_location(side: &Side, declaration: Declaration) -> Option<u64> {
    side.within(declaration).map(|varying| varying.location).min()
}

/// The indices that all that a declaration holds would take, counted from its first location.
fn extent(side: &Side, declaration: Declaration) -> Option<Range<u64>> {
    let start = first_location(side, declaration)?;
    let end = side.within(declaration).map(|varying| varying.location + registers(varying)).max()?;
    Some(start..end)
}
