//! E36107, once for each cause. The compiler names only the first, and would leave the user to meet them one by one.

use std::sync::Arc;

use capabilities::{Stage, Target};
use itertools::Itertools;
use rustc_hash::FxHashSet;
use semantics::{Db, Def, Scope, Ty};
use syntax::ast::ItemKind;

use super::Report;
use crate::entry_point::EntryPoint;
use crate::explain::{Explanation, Limit, explain_all};
use crate::finding::{self, Finding};
use crate::refusal::{Blame, Obstacle, Refusal};
use crate::request::TargetRequest;
use crate::requires::{Cause, requires};
use crate::wording::{either, is_operator, name_of, qualified_name, quoted};
use crate::{codes, fixes};

/// The causes for one entry point. Targets that share one share its finding.
pub(super) struct Unavailable<'a> {
    db: &'a dyn Db,
    entry_point: EntryPoint,
    groups: Vec<(Reason, Vec<&'a TargetRequest>)>,
}

#[derive(PartialEq)]
enum Reason {
    /// The target has no such stage.
    Stage,
    /// It is available in no stage of the target.
    UseOnTarget(Explanation),
    UseInStage(Explanation),
}

impl<'a> Unavailable<'a> {
    pub(super) fn new(db: &'a dyn Db, entry_point: EntryPoint) -> Self {
        Unavailable { db, entry_point, groups: Vec::new() }
    }

    pub(super) fn add_stage(&mut self, request: &'a TargetRequest) {
        self.add(Reason::Stage, request);
    }

    /// `first` is the cause that the compiler meets, and `limit` what it runs into. Returns all the causes.
    pub(super) fn add_causes(
        &mut self,
        request: &'a TargetRequest,
        limit: Limit,
        first: Option<Explanation>,
    ) -> Vec<Cause> {
        let (db, target) = (self.db, request.target);
        let Some(first) = first else {
            self.add_stage(request);
            return Vec::new();
        };
        let others = explain_all(db, self.entry_point.def, target, self.entry_point.stage);
        let causes = others.iter().chain([&first]).filter_map(|why| Some(why.steps.last()?.cause)).collect();

        let mut said = FxHashSet::from_iter([self.subject(&first)]);
        let is_stage = matches!(limit, Limit::Stage(..));
        self.add(if is_stage { Reason::UseInStage(first) } else { Reason::UseOnTarget(first) }, request);
        for why in others {
            if !said.insert(self.subject(&why)) {
                continue;
            }
            let is_stage = why.builtin().is_some_and(|builtin| requires(db, builtin).is_available_on(target));
            self.add(if is_stage { Reason::UseInStage(why) } else { Reason::UseOnTarget(why) }, request);
        }
        causes
    }

    /// What counts as one cause: the overloads of a built-in, or the members of a type such as `RayQuery`.
    fn subject(&self, why: &Explanation) -> String {
        let Some(builtin) = why.builtin() else { return why.reason(self.db) };
        let owner =
            Scope::of(self.db, builtin).self_type(builtin).filter(|ty| ty.class().is_some() && !ty.is_resource());
        name_of(self.db, owner.and_then(Ty::as_named).map_or(builtin, |owner| owner.def))
    }

    fn add(&mut self, reason: Reason, request: &'a TargetRequest) {
        let level = |request: &'a TargetRequest| request.level_key(codes::UNAVAILABLE_ON_TARGET);
        match self.groups.iter_mut().find(|(other, first)| *other == reason && level(first[0]) == level(request)) {
            Some((_, requests)) => requests.push(request),
            None => self.groups.push((reason, vec![request])),
        }
    }

    pub(super) fn report(self, report: &mut Report<'_>) {
        for (reason, requests) in &self.groups {
            let finding = self.finding(report, reason, requests);
            report.add(self.entry_point.def.name_site(self.db), finding);
        }
    }

    fn finding(&self, report: &Report<'_>, reason: &Reason, requests: &[&TargetRequest]) -> Finding {
        let (db, EntryPoint { def, stage }) = (self.db, self.entry_point);
        let targets = requests.iter().map(|it| it.target).sorted_by_key(|target| target.name()).dedup().collect_vec();
        let (name, labels) = (quoted(qualified_name(db, def)), either(requests.iter().map(|it| it.label()).unique()));
        let (place, text, why) = match reason {
            Reason::Stage => (String::new(), format!("the target has no {stage} stage"), None),
            Reason::UseOnTarget(why) => {
                let detail = other_overloads(db, why, &targets, stage).unwrap_or_default();
                (String::new(), why.reason(db) + &detail, Some(why))
            }
            Reason::UseInStage(why) => {
                let detail = other_stages(db, why, &targets).or_else(|| other_overloads(db, why, &targets, stage));
                (format!(" in the {stage} stage"), why.reason(db) + &detail.unwrap_or_default(), Some(why))
            }
        };
        let message = format!("{name} cannot run{place} on {labels}: {text}");
        let text = if place.is_empty() { text } else { format!("{}, {text}", place.trim_start()) };
        let through = why.map(|why| why.as_reason(db).through).unwrap_or_default();
        let (obstacle, site) = match why.and_then(|why| why.steps.last()) {
            Some(last) => (Obstacle::Unavailable(last.cause), last.site),
            None => (Obstacle::Stage, def.name_site(db)),
        };
        Finding {
            entry_point: Some(def.name(db)),
            related: why.map(|why| why.notes(db)).unwrap_or_default(),
            fixes: Vec::from_iter(why.and_then(|why| fixes::guard_cause(db, why, report.build, stage)).map(Arc::new)),
            targets,
            reason: Some(finding::Reason { text, through }),
            labels: requests.iter().map(|request| request.target_label()).unique().collect(),
            refusal: Some(Box::new(Refusal { obstacle, blame: Blame::Target, site, node: None })),
            ..Finding::error(codes::UNAVAILABLE_ON_TARGET, message)
        }
    }
}

/// The stages in which the built-in at fault does exist, if they are few.
fn other_stages(db: &dyn Db, why: &Explanation, targets: &[Target]) -> Option<String> {
    let set = requires(db, why.builtin()?);
    let stages = targets.iter().map(|&target| set.stages(target)).all_equal_value().ok()?;
    (1..=4).contains(&stages.len()).then(|| format!(", which is only for {stages}"))
}

/// Without this, the message would seem to deny that a target has a function as common as `Sample`.
fn other_overloads(db: &dyn Db, why: &Explanation, targets: &[Target], stage: Stage) -> Option<String> {
    let builtin = why.builtin().filter(|def| def.kind(db) == ItemKind::Function)?;
    let overloads = match builtin.parent(db) {
        Some(parent) => Scope::of(db, parent).own_members_named(parent, builtin.name(db)).to_vec(),
        None => Scope::of(db, builtin).lookup(builtin.name(db)).iter().map(|it| it.def).collect(),
    };
    let exists = |def: &Def| targets.iter().all(|&target| requires(db, *def).stages(target).contains(stage));
    // A deprecated overload is no way out, and the unary form of an operator is not one of the binary.
    let is_alternative = |def: &&Def| {
        let item = def.item(db);
        item.decorations.attribute("deprecated").is_none()
            && (!is_operator(&item.name.name) || item.params.len() == builtin.item(db).params.len())
    };
    overloads
        .iter()
        .filter(is_alternative)
        .any(exists)
        .then(|| ", of which only other overloads exist there".to_owned())
}
