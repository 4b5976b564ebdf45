//! The work of a check, in parts.
//!
//! A whole check is more code than a processor's caches hold, so it pays to take many modules through one part before
//! the next. A pass only asks queries that the check will ask again: leaving it out changes no finding.

use semantics::{Db, ModuleId, Scope};

use super::{Role, conflicts};
use crate::entry_point::{EntryPoint, entry_points};
use crate::needs::{self, interface};
use crate::request::Build;
use crate::requires::is_function;
use crate::requires::uses::uses;
use crate::rules::has_stage;

#[derive(Clone, Copy)]
pub enum Pass {
    /// Types and the language's rules. A module's IR is read again at once, while the caches still hold it.
    Language,
    Capabilities,
    RulesOfEntryPoints,
    Layout,
    Signatures,
    Summaries,
    Instances,
}

impl Pass {
    pub const ALL: [Pass; 7] = [
        Pass::Language,
        Pass::Capabilities,
        Pass::RulesOfEntryPoints,
        Pass::Layout,
        Pass::Signatures,
        Pass::Summaries,
        Pass::Instances,
    ];

    pub fn run(self, db: &dyn Db, module: ModuleId, build: &Build, role: Role) {
        if module.is_precompiled(db) {
            return;
        }
        let functions =
            || module.items(db).filter(|(_, item)| is_function(item.kind) && item.has_body).map(|(def, _)| def);
        let entry_points = || entry_points(db, module, build);
        match self {
            Pass::Language => {
                module.defs(db).for_each(|def| _ = def.header_ir(db));
                functions().for_each(|def| _ = def.body_ir(db));
                functions().for_each(|def| _ = def.body_diagnostics(db));
                module.diagnostics(db);
                if !build.ignore_capabilities {
                    functions().for_each(|def| _ = uses(db, def));
                }
            }
            _ if build.ignore_capabilities => {}
            Pass::Capabilities => {
                let scope = Scope::of_module(db, module);
                module.defs(db).for_each(|def| _ = conflicts::is_faulty(scope, def));
            }
            _ if role == Role::Import || build.targets.is_empty() => {}
            Pass::RulesOfEntryPoints => {
                entry_points().into_iter().for_each(|it| _ = it.def.entry_point_diagnostics(db, it.stage));
            }
            Pass::Layout => _ = crate::layouts::survey(db, module, entry_points(), &build.targets),
            Pass::Signatures => entry_points().into_iter().for_each(|it| _ = interface::uses(db, it.def, it.stage)),
            Pass::Summaries => entry_points().into_iter().for_each(|it| _ = needs::summary::summary(db, it.def)),
            Pass::Instances => {
                for EntryPoint { def, stage } in entry_points() {
                    let requests = build.targets.iter().filter(|request| has_stage(request.target, stage));
                    needs::reach::instantiate(db, def, stage, requests);
                }
            }
        }
    }
}
