//! Ports of statements and expressions, with the declarations that must follow them.
//!
//! A port is withheld unless it is certain to be what its kind says. `tests/fallbacks` runs each exact one before and
//! after, and compares.

mod agreement;
mod arithmetic;
mod atomics;
mod barriers;
mod buffers;
mod clip;
mod copies;
mod derivatives;
mod family;
mod flags;
mod holder;
mod motion;
mod overloads;
mod speculation;
mod statements;
mod textures;
mod vectors;

use semantics::ir::{NodeId, NodeKind};
use semantics::{Part, Ty};

use super::body::{self, Body};
use super::{Case, style};
use crate::finding::{Edit, Fix, FixKind};
use crate::refusal::Obstacle;
use crate::requires::Cause;
use crate::uniformity::Collective;

pub(super) fn fixes(case: Case<'_>) -> Vec<Fix> {
    match case.refusal.obstacle {
        Obstacle::Divergence(Collective::Derivative) => {
            culprit(case).map(|(body, call)| derivatives::fixes(case, &body, call)).unwrap_or_default()
        }
        _ => Vec::from_iter(only_fix(case)),
    }
}

fn only_fix(case: Case<'_>) -> Option<Fix> {
    match case.refusal.obstacle {
        Obstacle::StorageFormat(_) => textures::write_only(case),
        Obstacle::WritableInVertexStage => buffers::read_only(case),
        Obstacle::Type(ty) if ty == Ty::bool() && case.refusal.node.is_none() => flags::fix(case),
        Obstacle::Divergence(Collective::Barrier) => {
            let (body, barrier) = culprit(case)?;
            barriers::fix(case, &body, barrier)
        }
        Obstacle::PaddedElement => {
            let (body, element) = culprit(case)?;
            copies::typed_element(&body, element)
        }
        Obstacle::Construct => {
            let (body, node) = culprit(case)?;
            statements::fix(&body, node)
        }
        Obstacle::Unavailable(Cause::Call(_)) | Obstacle::Call(_) => {
            let (body, node) = culprit(case)?;
            match body.builtin(node)? {
                "clip" => clip::fix(&body),
                name if name.starts_with("Interlocked") => atomics::fix(case, &body, node),
                _ if body.texture(node).is_some() => {
                    overloads::fix(case, &body, node).or_else(|| textures::depth(case, &body, node))
                }
                _ => arithmetic::fix(&body, node),
            }
        }
        _ => None,
    }
}

/// The body and the node that the target refuses.
fn culprit(case: Case<'_>) -> Option<(Body<'_>, NodeId)> {
    let site = case.refusal.site;
    if site.part != Part::Body {
        return None;
    }
    let body = Body::of(case.db, site.def)?;
    let Obstacle::Unavailable(Cause::Call(called)) = case.refusal.obstacle else {
        return Some((body, case.refusal.node?));
    };
    let is_cause = |node: &NodeId| {
        let node = body.ir[*node];
        matches!(node.kind, NodeKind::Call(callee) if callee.target.def == called) && node.span.contains(site.anchor)
    };
    let node = body.ir.ids().find(is_cause)?;
    Some((body, node))
}

fn exact(title: impl Into<String>, edits: Vec<Edit>) -> Fix {
    Fix { title: title.into(), kind: FixKind::Exact, edits }
}

fn approximate(action: &str, loss: &str, edits: Vec<Edit>) -> Fix {
    Fix { title: format!("{action} (approximate: {loss})"), kind: FixKind::Approximate, edits }
}

/// In order of place, with those that touch made one. Insertions at one place keep their order. None if two overlap.
fn joined(mut edits: Vec<Edit>) -> Option<Vec<Edit>> {
    edits.sort_by_key(|Edit { location, .. }| (location.file, location.range.start(), location.range.end()));
    let mut joined: Vec<Edit> = Vec::new();
    for edit in edits {
        let range = edit.location.range;
        match joined.last_mut().filter(|last| last.location.file == edit.location.file) {
            Some(last) if last.location.range.end() > range.start() => return None,
            Some(last) if last.location.range.end() == range.start() => {
                last.location.range = last.location.range.cover(range);
                last.text += &edit.text;
            }
            _ => joined.push(edit),
        }
    }
    Some(joined)
}
