//! Writing or correcting `[require(…)]` from the inferred set.

use capabilities::{CapabilitySet, RequireAttribute};
use itertools::Itertools;
use semantics::{Db, Def, Scope};

use super::source::{Written, attributes_before};
use crate::finding::{Edit, Fix, FixKind};
use crate::requires::declared::{
    attribute_site, declared, declared_with, own_require, require_attributes, shader_stage,
};
use crate::requires::evaluate::{joined, joined_under};
use crate::requires::uses::uses;

/// Declares what the function's body requires, within what it declares already if that is possible.
pub(crate) fn declare_requirements(db: &dyn Db, def: Def) -> Option<Fix> {
    let item = def.item(db);
    let (own, inferred) = (own_require(item), joined(db, def).set);
    let is_correct = !own.is_empty() && declared(db, def).check_declared(inferred).is_none();
    if is_correct || inferred.is_empty() || uses(db, def).is_partial || item.has_errors {
        return None;
    }
    let attributes =
        [own.join(inferred), inferred].into_iter().map(CapabilitySet::to_attributes).find(|attributes| {
            // A switch's `default` depends on the function's own attributes, so the body is inferred again.
            let own = RequireAttribute::declared_by(attributes);
            let (declared, uses) = (declared_with(Scope::of(db, def), def, own), joined_under(db, def, own));
            let has_stage = shader_stage(item).is_none_or(|stage| !own.is_incompatible_with(stage.set()));
            !attributes.is_empty() && has_stage && !uses.has_conflicts() && declared.check_declared(uses.set).is_none()
        })?;
    let verb = if require_attributes(item).next().is_some() { "Correct" } else { "Write" };
    let title = match attributes.as_slice() {
        [only] => format!("{verb} the requirement: `{only}`"),
        _ => format!("{verb} the requirements as {} `[require]` attributes", attributes.len()),
    };
    Some(Fix { title, kind: FixKind::Approximate, edits: edits(db, def, &attributes)? })
}

fn edits(db: &dyn Db, def: Def, attributes: &[RequireAttribute]) -> Option<Vec<Edit>> {
    let old = require_attributes(def.item(db)).map(|attribute| Written::at(db, attribute_site(def, attribute)));
    let old: Vec<Written<'_>> = old.collect::<Option<_>>()?;
    let Some((&first, others)) = old.split_first() else {
        return Some(vec![attributes_before(db, def, attributes)?]);
    };
    let has_own_brackets = |attribute: &Written<'_>| attribute.text().starts_with('[');
    let text = if has_own_brackets(&first) {
        attributes.iter().join(&first.separator())
    } else {
        attributes.iter().map(|attribute| format!("require({})", attribute.0.iter().format(", "))).join(", ")
    };
    let removals = others.iter().map(|&attribute| {
        let is_alone = attribute.before().trim().is_empty() && attribute.after().trim().is_empty();
        has_own_brackets(&attribute).then(|| if is_alone { attribute.whole_lines() } else { attribute }.edit(""))
    });
    [Some(first.edit(text))].into_iter().chain(removals).collect()
}
