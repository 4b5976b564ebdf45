//! A resource, and every variable and parameter that it is passed between. Their types can only change together.

use semantics::ir::{LocalId, LocalKind, NodeId, NodeKind};
use semantics::{Def, Part, Site};
use syntax::ast::ItemKind;

use super::Case;
use super::body::Body;
use super::holder::{container, element, holder, type_name, uses, word_in_type};
use crate::fixes::source::Written;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Member {
    Variable(Def),
    Parameter(Def, usize),
}

pub(super) struct Family<'db> {
    /// The variables come first.
    members: Vec<Member>,
    /// The nodes of each function at which one of them is used for more than being passed on.
    pub(super) uses: Vec<(Body<'db>, Vec<NodeId>)>,
}

impl Member {
    /// The one that a node is, or is an element of.
    pub(super) fn of(body: &Body<'_>, node: NodeId) -> Option<Member> {
        let base = std::iter::successors(Some(node), |&part| container(body, part)).last()?;
        match body.ir[base].kind {
            NodeKind::Local(local) => match body.ir[local].kind {
                LocalKind::Param(function, index) => Some(Member::Parameter(function, index as usize)),
                _ => None,
            },
            _ => holder(body, node).map(Member::Variable),
        }
    }
}

impl<'db> Family<'db> {
    /// None if the resource may also be held by something else.
    pub(super) fn of(case: Case<'db>, first: Member) -> Option<Family<'db>> {
        let mut family = Family { members: vec![first], uses: Vec::new() };
        let mut next = 0;
        while let Some(&member) = family.members.get(next) {
            let found = match member {
                Member::Variable(variable) => uses(case, variable)?,
                Member::Parameter(function, index) => {
                    family.add_arguments(case, function, index)?;
                    let body = Body::of(case.db, function)?;
                    let nodes = body.uses(LocalId(index as u32)).collect();
                    vec![(body, nodes)]
                }
            };
            for (body, nodes) in found {
                let mut kept = Vec::new();
                for node in nodes.into_iter().map(|node| element(&body, node)) {
                    match parameter_for(&body, node) {
                        Some(parameter) => family.add(parameter),
                        None => kept.push(node),
                    }
                }
                family.uses.push((body, kept));
            }
            next += 1;
        }
        family.members.sort_by_key(|member| matches!(member, Member::Parameter(..)));
        Some(family)
    }

    fn add(&mut self, member: Member) {
        if !self.members.contains(&member) {
            self.members.push(member);
        }
    }

    fn add_arguments(&mut self, case: Case<'db>, function: Def, index: usize) -> Option<()> {
        for (body, calls) in uses(case, function)? {
            for call in calls {
                self.add(Member::of(&body, *body.ir.arguments(call).get(index)?)?);
            }
        }
        Some(())
    }

    /// That of its first variable, or else of a parameter.
    pub(super) fn name(&self, case: Case<'_>) -> &'static str {
        match self.members[0] {
            Member::Variable(variable) => variable.name(case.db).as_str(),
            Member::Parameter(function, index) => function.item(case.db).params[index].name.name.as_str(),
        }
    }

    /// Where each member's type is named, by a word that starts in this way.
    pub(super) fn type_names(&self, case: Case<'db>, beginning: &str) -> Option<Vec<Written<'db>>> {
        let is_wanted = |word: &str| word.starts_with(beginning);
        let written = |member: &Member| match *member {
            Member::Variable(variable) => type_name(case.db, variable, is_wanted),
            Member::Parameter(function, index) => {
                let item = function.item(case.db);
                let ty = item.code[item.params[index].ty?].span;
                word_in_type(case.db, Site::new(function, Part::Header, ty), is_wanted)
            }
        };
        self.members.iter().map(written).collect()
    }
}

/// The parameter of one of the user's functions for which a node is the argument.
fn parameter_for(body: &Body<'_>, argument: NodeId) -> Option<Member> {
    let call = body.parent(argument)?;
    let NodeKind::Call(callee) = body.ir[call].kind else { return None };
    let function = callee.target.def;
    let index = body.ir.arguments(call).iter().position(|&it| it == argument)?;
    (!function.is_builtin() && function.kind(body.db) == ItemKind::Function)
        .then_some(Member::Parameter(function, index))
}
