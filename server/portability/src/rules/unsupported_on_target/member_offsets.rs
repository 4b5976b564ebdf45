//! The members of a buffer that `packoffset` or `[[vk::offset]]` puts where a target cannot have them.

use capabilities::Target;
use itertools::Itertools;
use layout::{Field, Form, Origin, TypeLayout};
use rustc_hash::FxHashSet;
use semantics::Def;
use semantics::resource::MatrixOrder;

use super::{Checker, Verdict, lacking};
use crate::needs::interface::{Parameter, Role};
use crate::needs::types::holds_offsets;
use crate::refusal::{Declaration, Obstacle};

const ROW_BYTES: u64 = 16;

/// A member whose bytes are known.
struct Member<'a> {
    field: &'a Field,
    start: u64,
    end: u64,
}

pub(super) fn verdict(checker: &Checker<'_>, block: Def) -> Option<Verdict> {
    let program = layout::program_layout(checker.db, block.module, &[], &checker.request.layout_target());
    let is_own = |it: &&layout::Block| program.variables[it.variable].origin == Origin::Declaration(block);
    let contents = &program.blocks.iter().find(is_own)?.layout;
    let members = members(contents);
    let predicate = match checker.target {
        Target::Hlsl => overlap(&members).or_else(|| straddling(&members)),
        Target::Spirv => overlap_at_any_depth(contents),
        _ => misaligned(&members),
    };
    lacking(Obstacle::Construct, predicate?)
}

/// For an entry point's `uniform` parameters on SPIR-V.
pub(super) fn check_parameters(checker: &mut Checker<'_>) {
    let uniforms = || checker.signature().parameters.iter().filter(|parameter| parameter.role == Role::Uniform);
    let is_placed = |parameter: &&Parameter| parameter.is_used && holds_offsets(checker.reach.scope(), parameter.ty);
    for parameter in uniforms().filter(is_placed).collect_vec() {
        let Declaration::Parameter(function, index) = parameter.declaration else { continue };
        let program = checker.layout();
        let variable = program.variables.iter().find(|it| it.origin == Origin::Parameter(function, index));
        if let Some(predicate) = variable.and_then(|variable| overlap_at_any_depth(&variable.layout)) {
            checker.judge_declaration(parameter.declaration, lacking(Obstacle::Construct, predicate));
        }
    }
}

/// In order of place.
fn members(layout: &TypeLayout) -> Vec<Member<'_>> {
    layout.fields().iter().filter_map(Member::new).sorted_by_key(|member| member.start).collect()
}

/// Only SPIR-V has offsets in a struct that is no block.
fn overlap_at_any_depth(contents: &TypeLayout) -> Option<String> {
    let (mut pending, mut seen) = (vec![contents], FxHashSet::default());
    while let Some(layout) = pending.pop().map(TypeLayout::without_arrays) {
        if seen.insert(layout.ty) {
            if let Some(predicate) = overlap(&members(layout)) {
                return Some(predicate);
            }
            pending.extend(layout.fields().iter().map(|field| &*field.layout));
        }
    }
    None
}

impl Member<'_> {
    fn new(field: &Field) -> Option<Member<'_>> {
        let (start, size) = (field.offset.known()?, used_bytes(&field.layout)?);
        (size > 0).then_some(Member { field, start, end: start.saturating_add(size) })
    }
}

/// Its size without the padding at its end, in which the next member may lie.
fn used_bytes(layout: &TypeLayout) -> Option<u64> {
    let after_strides =
        |count: u64, stride: u64, last: u64| count.checked_sub(1)?.checked_mul(stride)?.checked_add(last);
    match &layout.form {
        Form::Array { element, length, stride } => {
            after_strides(length.known()?, stride.known()?, used_bytes(element)?)
        }
        &Form::Matrix { element, rows, columns, order, stride } => {
            let (vectors, length) = if order == MatrixOrder::RowMajor { (rows, columns) } else { (columns, rows) };
            after_strides(vectors, stride.known()?, length * element.bytes)
        }
        Form::Struct(fields) => fields.iter().filter_map(Member::new).map(|member| member.end).max(),
        _ => layout.size.known(),
    }
}

fn overlap(members: &[Member<'_>]) -> Option<String> {
    let (first, second) = members.iter().tuple_windows().find(|(first, second)| second.start < first.end)?;
    Some(format!("has `{}` and `{}` both at byte {} there", first.field.name, second.field.name, second.start))
}

fn straddling(members: &[Member<'_>]) -> Option<String> {
    let straddles = |member: &&Member<'_>| {
        matches!(member.field.layout.form, Form::Vector { .. })
            && !member.start.is_multiple_of(ROW_BYTES)
            && member.start / ROW_BYTES != (member.end - 1) / ROW_BYTES
    };
    let name = members.iter().find(straddles)?.field.name;
    Some(format!("has `{name}` across two registers, which is not allowed there"))
}

fn misaligned(members: &[Member<'_>]) -> Option<String> {
    members.iter().find_map(|Member { field, start, .. }| {
        let alignment = field.layout.alignment.known().filter(|&alignment| !start.is_multiple_of(alignment))?;
        Some(format!("has `{}` at byte {start}, which must be a multiple of {alignment} there", field.name))
    })
}
