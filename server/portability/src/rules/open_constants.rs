//! Faults behind `extern` constants that the host may yet set.

use itertools::Itertools;
use semantics::ir::{NodeId, NodeKind};
use semantics::{Db, Def, ModuleId, Scope, Site, TyKind};
use syntax::Severity;

use super::Fault;
use crate::codes;
use crate::needs::linkage::{Definition, Linkage, OpenConstants};
use crate::needs::liveness::Liveness;
use crate::wording::{name_of, quoted};

/// What the rules find with the constants' defaults, and as warnings what they find only with other values.
pub(super) fn faults(db: &dyn Db, root: ModuleId, run_rules: impl Fn(OpenConstants) -> Vec<Fault>) -> Vec<Fault> {
    let mut faults = run_rules(OpenConstants::Defaults);
    let open = Linkage::of(db, root, OpenConstants::AnyValue);
    let Some(open) = open.filter(|&open| Some(open) != Linkage::of(db, root, OpenConstants::Defaults)) else {
        return faults;
    };
    for mut fault in run_rules(OpenConstants::AnyValue) {
        // These add up code that no one set of values may generate together.
        let is_of_whole = matches!(fault.code, codes::BINDING_CLASH | codes::DEVICE_LIMIT);
        let is_known = faults.iter().any(|known| {
            known.code == fault.code && (known.trace.site == fault.trace.site || known.reason == fault.reason)
        });
        if is_of_whole || is_known {
            continue;
        }
        let sites = fault.trace.calls.iter().map(|(site, _)| *site).chain([fault.trace.site]);
        let constants = sites.flat_map(|site| tested_before(db, site, open)).unique().collect_vec();
        let names = constants.iter().map(|&constant| quoted(name_of(db, constant))).collect_vec();
        let subject = if names.is_empty() { "an `extern` constant".to_owned() } else { crate::wording::all(&names) };
        fault.reason += &format!(", for some values of {subject}");
        for (constant, name) in constants.iter().zip(names) {
            let advice = format!("{name} is set at link time: give its values under `[constants]` or `[[variants]]`");
            fault.notes.push((constant.name_site(db), advice));
        }
        faults.push(Fault { severity: Severity::Warning, ..fault });
    }
    faults
}

/// The open constants in the conditions around a site, or else in those before it, which may leave early.
fn tested_before(db: &dyn Db, site: Site, open: Linkage) -> Vec<Def> {
    let (scope, ir) = (Scope::of(db, site.def), site.def.ir(db, site.part));
    let liveness = Liveness::of(db, site.def, site.part);
    let constants = |branch: &NodeId| {
        let parts = ir.operands(*branch).first().into_iter().flat_map(|&condition| ir.descendants(condition));
        let values = parts.filter_map(|part| scope.fold(ir, liveness.source(part))).flat_map(|value| value.walk());
        let named = values.filter_map(|part| if let TyKind::Constant(it) = part.kind() { Some(it.def) } else { None });
        named.filter(|&def| open.definition(db, def) == Some(Definition::Any)).collect_vec()
    };
    let is_branch = |node: &NodeId| matches!(ir[*node].kind, NodeKind::If | NodeKind::Select | NodeKind::Switch);
    let earlier = ir.ids().filter(is_branch).filter(|&node| ir[node].span.start <= site.span.start).collect_vec();
    let around =
        earlier.iter().filter(|&&node| ir[node].span.contains(site.span.start)).flat_map(&constants).collect_vec();
    if around.is_empty() { earlier.iter().flat_map(&constants).collect() } else { around }
}
