//! Capability names that are unknown, or wrong where they stand.

use capabilities::{Capability, SwitchKind};
use semantics::ir::NodeKind;
use semantics::{Def, Part, Remedy, Site};
use syntax::ast::{ExprId, ExprKind, Item, ItemKind};
use syntax::{Code, Name};

use super::Report;
use crate::codes;
use crate::finding::Finding;
use crate::requires::declared::{
    argument_name, attribute_set, attribute_site, require_attributes, shader_argument, shader_attribute,
};
use crate::wording::{all, quoted};

pub(super) fn check(report: &mut Report<'_>, def: Def, item: &Item) {
    for attribute in require_attributes(item) {
        attribute.args.iter().for_each(|&argument| require_argument(report, def, argument));
        if attribute_set(item, attribute).is_invalid() && !report.build.ignore_capabilities {
            let names = all(attribute.args.iter().filter_map(|&argument| argument_name(item, argument)).map(quoted));
            let message = format!("nothing has {names} at once; for alternatives, write one `[require]` for each");
            report.error(codes::CONTRADICTORY_REQUIRE, attribute_site(def, attribute), message);
        }
    }
    if item.kind == ItemKind::RequireCapability {
        item.bases.iter().for_each(|&argument| require_argument(report, def, argument));
    }
    if let (Some(attribute), Some(name)) = (shader_attribute(item), shader_argument(item)) {
        let argument = Site::new(def, Part::Header, item.code[attribute.args[0]].span);
        shader_name(report, name, attribute_site(def, attribute), argument);
    }
    if item.has_body && crate::requires::is_function(item.kind) {
        statements(report, def);
    }
}

fn require_argument(report: &mut Report<'_>, def: Def, argument: ExprId) {
    let argument = &def.item(report.db).code[argument];
    let site = Site::new(def, Part::Header, argument.span);
    match argument.kind {
        ExprKind::Name(name) => {
            if let Some(capability) = known(report, codes::UNKNOWN_CAPABILITY, name, site) {
                warn_if_internal(report, capability, site);
            }
        }
        ExprKind::Missing => {}
        _ => report.error(
            codes::NOT_A_CAPABILITY,
            site,
            "`[require]` takes capability names, such as `spirv` or `sm_6_5`".to_owned(),
        ),
    }
}

fn shader_name(report: &mut Report<'_>, name: Name, site: Site, argument: Site) {
    let Some(capability) = Capability::named(&name) else {
        let unknown = name.parse::<capabilities::Stage>().err();
        let meant = unknown.as_ref().and_then(|unknown| unknown.suggestion);
        let remedy = meant.map(|stage| Box::new(Remedy::Respell(argument, Name::new(&format!("\"{stage}\"")))));
        let message = unknown.map_or_else(|| format!("`[shader]` does not take `{name}`"), |it| it.to_string());
        return report.add(site, Finding { remedy, ..Finding::error(codes::UNKNOWN_CAPABILITY, message) });
    };
    warn_if_internal(report, capability, site);
    if capability.entry_point_stage().is_none() {
        let message = format!("`[shader]` takes one stage, but `{name}` stands for several");
        report.error(codes::SEVERAL_STAGES, site, message);
    }
}

fn statements(report: &mut Report<'_>, def: Def) {
    let ir = def.body_ir(report.db);
    let names = |node| {
        ir.operands(node).iter().filter_map(move |&label| match ir[label].kind {
            NodeKind::Capability(name) if name != "default" => Some((name, Site::new(def, Part::Body, ir[label].span))),
            _ => None,
        })
    };
    for node in ir.ids() {
        match ir[node].kind {
            NodeKind::RequireCapability => {
                names(node).for_each(|(name, site)| _ = known(report, codes::UNKNOWN_CAPABILITY, name, site))
            }
            NodeKind::TargetSwitch { by_stage } => {
                let kind = if by_stage { SwitchKind::Stage } else { SwitchKind::Target };
                for (name, site) in ir.operands(node).iter().flat_map(|&case| names(case)) {
                    case_label(report, name, site, kind);
                }
            }
            _ => {}
        }
    }
}

fn case_label(report: &mut Report<'_>, name: Name, site: Site, kind: SwitchKind) {
    let Some(capability) = known(report, codes::UNKNOWN_CASE_LABEL, name, site) else { return };
    match (kind, capability.stage_label()) {
        (SwitchKind::Stage, Some(_)) => {}
        (SwitchKind::Stage, None) => report.error(
            codes::UNKNOWN_STAGE_LABEL,
            site,
            format!("`{name}` is not a stage that `__stage_switch` can select"),
        ),
        (SwitchKind::Target, Some(_)) => report.error(
            codes::STAGE_IN_TARGET_SWITCH,
            site,
            format!("`{name}` is a stage: select it with `__stage_switch`"),
        ),
        (SwitchKind::Target, None) if capability.is_target_label() => {}
        (SwitchKind::Target, None) => {
            let targets = all(capability.set().targets());
            let message = format!("a case must belong to one target, but `{name}` exists on {targets}");
            report.error(codes::CASE_OF_SEVERAL_TARGETS, site, message);
        }
    }
}

fn known(report: &mut Report<'_>, code: Code, name: Name, site: Site) -> Option<Capability> {
    // The parser has reported a name that is still to be typed.
    if name.is_empty() {
        return None;
    }
    let parsed = name.parse::<Capability>().inspect_err(|unknown| {
        let remedy = unknown.suggestion.map(|suggestion| Box::new(Remedy::Respell(site, Name::new(suggestion))));
        report.add(site, Finding { remedy, ..Finding::error(code, unknown.to_string()) });
    });
    parsed.ok()
}

fn warn_if_internal(report: &mut Report<'_>, capability: Capability, site: Site) {
    if !capability.is_internal() || report.build.ignore_capabilities {
        return;
    }
    let public = Capability::named(capability.name().trim_start_matches('_'));
    let advice = public.map(|public| format!("; its public name is `{public}`")).unwrap_or_default();
    report.add(
        site,
        Finding::warning(
            codes::INTERNAL_CAPABILITY,
            format!("`{capability}` is internal to the compiler and may change{advice}"),
        ),
    );
}
