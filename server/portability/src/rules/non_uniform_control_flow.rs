//! A sample, derivative, barrier or wave call that only some of the invocations may reach.

use capabilities::Target;
use semantics::ir::NodeKind;
use semantics::{Db, Site};
use syntax::Severity;

use super::Checker;
use crate::codes;
use crate::refusal::Obstacle;
use crate::uniformity::{self, Collective, Divergence, Link, LinkKind, Origin, OriginKind};
use crate::wording::{name_of, quoted};

/// A longer chain is cut short before its origin.
const MOST_LINKS: usize = 8;

pub(super) fn check(checker: &mut Checker<'_>) {
    let db = checker.db;
    for divergence in uniformity::find(checker.reach, checker.entry_point.stage) {
        let Divergence { collective, call, links, origin } = divergence;
        let builtin = quoted(call.builtin.map(|builtin| builtin.def.name(db)).unwrap_or_default());
        let (severity, reason) = if checker.target == Target::Wgsl {
            let duty = match collective {
                Collective::Derivative => "takes derivatives, so every fragment must reach it",
                Collective::Barrier => "must be reached by every thread of the group",
                Collective::WaveReduction | Collective::WaveExchange => "must be reached by every lane of the wave",
            };
            (Severity::Error, format!("{builtin} {duty}, but that depends on {}", subject(origin)))
        } else {
            let input = subject(origin);
            (Severity::Warning, format!("{builtin} waits for the whole group, but {input} keeps some threads from it"))
        };
        let fault = checker.fault(codes::NON_UNIFORM_CONTROL_FLOW, severity, call, reason);
        fault.obstacle = Some(Obstacle::Divergence(collective));
        fault.notes.extend(links.into_iter().take(MOST_LINKS).map(|link| link_note(db, link)));
        fault.notes.push((origin.site, origin_note(origin)));
    }
}

fn subject(origin: Origin) -> String {
    if origin.name.is_empty() { "what this memory holds".to_owned() } else { quoted(origin.name) }
}

fn link_note(db: &dyn Db, link: Link) -> (Site, String) {
    let message = match link.kind {
        LinkKind::Branch { .. } => "invocations can take different ways here".to_owned(),
        LinkKind::Exit { jump, .. } => {
            let way = match link.function.body_ir(db)[jump].kind {
                NodeKind::Return => "`return`",
                NodeKind::Break(_) => "`break`",
                NodeKind::Continue => "`continue`",
                _ => "error",
            };
            format!("some may leave by this {way}, while the others go on")
        }
        LinkKind::Argument { callee, .. } => format!("the value is passed to {} here", quoted(name_of(db, callee))),
        LinkKind::Result { callee, .. } => format!("the value comes from {}", quoted(name_of(db, callee))),
    };
    (link.site(db), message)
}

fn origin_note(origin: Origin) -> String {
    let subject = subject(origin);
    match origin.kind {
        OriginKind::Input => format!("{subject} differs between invocations"),
        OriginKind::GroupShared => format!(
            "WGSL counts no read of `groupshared` memory, such as {subject}, as uniform, except by `workgroupUniformLoad`"
        ),
        OriginKind::Private => format!("{subject} is `static` and not `const`, so WGSL does not count it as uniform"),
        OriginKind::Writable => format!("{subject} can be written, so WGSL counts no read of it as uniform"),
        OriginKind::Builtin => format!("WGSL does not count the result of {subject} as uniform"),
    }
}
