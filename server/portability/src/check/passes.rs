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
use crate::rules::has_stage;

#[derive(Clone, Copy)]
pub enum Pass {
    Headers,
    Bodies,
    LanguageRules,
    Capabilities,
    Layout,
    Summaries,
    Instances,
}

impl Pass {
    pub const ALL: [Pass; 7] = [
        Pass::Headers,
        Pass::Bodies,
        Pass::LanguageRules,
        Pass::Capabilities,
        Pass::Layout,
        Pass::Summaries,
        Pass::Instances,
    ];

    pub fn run(self, db: &dyn Db, module: ModuleId, build: &Build, role: Role) {
        if module.is_precompiled(db) {
            return;
        }
        match self {
            Pass::Headers => module.defs(db).for_each(|def| _ = def.header_ir(db)),
            Pass::Bodies => {
                for (def, _) in module.items(db).filter(|(_, item)| is_function(item.kind) && item.has_body) {
                    def.body_ir(db);
                }
            }
            Pass::LanguageRules => _ = module.diagnostics(db),
            _ if build.ignore_capabilities => {}
            Pass::Capabilities => {
                let scope = Scope::of_module(db, module);
                module.defs(db).for_each(|def| _ = conflicts::is_faulty(scope, def));
            }
            _ if role == Role::Import || build.targets.is_empty() => {}
            Pass::Layout => _ = crate::layouts::survey(db, module, entry_points(db, module, build), &build.targets),
            Pass::Summaries => {
                for EntryPoint { def, stage } in entry_points(db, module, build) {
                    def.entry_point_diagnostics(db, stage);
                    interface::uses(db, def, stage);
                    needs::summary::summary(db, def);
                }
            }
            Pass::Instances => {
                for EntryPoint { def, stage } in entry_points(db, module, build) {
                    let requests = build.targets.iter().filter(|request| has_stage(request.target, stage));
                    needs::reach::instantiate(db, def, stage, requests);
                }
            }
        }
    }
}
