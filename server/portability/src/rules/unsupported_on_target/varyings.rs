//! What the rules of several targets ask about the inputs and outputs of a stage.

use std::ops::Range;

use capabilities::Stage;
use layout::{Kind, Origin};
use semantics::{Part, Shape, Site};
use syntax::ast::Scalar;

use super::{Checker, Verdict};
use crate::needs::interface::{self, Role, Signature, StageVariable};
use crate::refusal::Declaration;
use crate::rules::Fault;
use crate::wording::{name_of, quoted};

impl<'a> Checker<'a> {
    pub(super) fn signature(&self) -> &'a Signature {
        self.reach.signature(self.entry_point.stage)
    }

    /// The entry point's, and that of a hull shader's patch constant function.
    pub(super) fn signatures(&self) -> Vec<&'a Signature> {
        let patch_function = self.reach.patch_function;
        let of_patch = patch_function.map(|def| interface::signature(self.db, def, self.entry_point.stage));
        [self.signature()].into_iter().chain(of_patch).collect()
    }

    /// The locations that each of the entry point's own variables takes, in the order of its signature.
    pub(super) fn locations(&self) -> Vec<Option<Range<u64>>> {
        let (program, def) = (self.layout(), self.entry_point.def);
        let laid = program.variables.iter().filter(|it| it.entry_point == Some(def) && it.varying().is_some());
        let mut bindings: Vec<_> = laid.flat_map(|it| it.bindings.iter().map(|binding| (it.origin, binding))).collect();
        let mut locate = |variable: &StageVariable| {
            let kind = if variable.is_output { Kind::VaryingOutput } else { Kind::VaryingInput };
            let origin = match variable.declaration {
                Declaration::Parameter(function, index) => Origin::Parameter(function, index),
                Declaration::Result(function) => Origin::Result(function),
                Declaration::Field(def) | Declaration::Global(def) => Origin::Declaration(def),
            };
            // One field may be in several parameters, so each binding is used once.
            let position = bindings.iter().position(|(other, binding)| (*other, binding.kind) == (origin, kind))?;
            let (_, binding) = bindings.remove(position);
            let first = binding.index.known()?;
            Some(first..first.checked_add(binding.count.known()?)?)
        };
        self.signature().variables.iter().map(|variable| locate(variable).filter(|_| variable.has_location())).collect()
    }

    pub(super) fn judge_declaration(
        &mut self,
        declaration: Declaration,
        verdict: Option<Verdict>,
    ) -> Option<&mut Fault> {
        let (db, scope, verdict) = (self.db, self.reach.scope(), verdict?);
        let (site, subject) = match declaration {
            Declaration::Parameter(function, index) => {
                let name = scope.item(function).params[index].name;
                (Site::new(function, Part::Header, name.span()), quoted(name.name))
            }
            Declaration::Result(function) if function == self.entry_point.def => {
                (function.name_site(db), "its result".to_owned())
            }
            Declaration::Result(function) => {
                (function.name_site(db), format!("the result of `{}`", name_of(db, function)))
            }
            Declaration::Field(def) | Declaration::Global(def) => {
                let name = scope.item(def).name;
                (Site::new(def, Part::Header, name.span()), quoted(name.name))
            }
        };
        self.judge_at(site, &subject, Some(verdict))
    }
}

pub(super) fn is_matrix(variable: &StageVariable) -> bool {
    matches!(variable.ty.without_arrays().shape().1, Shape::Matrix { .. })
}

pub(super) fn is_composite(variable: &StageVariable) -> bool {
    variable.is_in_array || variable.ty.as_array().is_some() || is_matrix(variable)
}

/// An enum passes as its tag.
pub(super) fn scalar_of(checker: &Checker<'_>, variable: &StageVariable) -> Option<Scalar> {
    let ty = variable.ty.without_arrays();
    checker.reach.scope().enum_tag(ty).unwrap_or(ty).element_scalar()
}

/// A geometry shader's input that is not one for each vertex.
pub(super) fn is_beside_primitive(checker: &Checker<'_>, variable: &StageVariable) -> bool {
    checker.entry_point.stage == Stage::Geometry && !variable.is_output && {
        let parameter = checker.signature().parameter_of(variable);
        parameter.role == Role::Varying && parameter.ty.as_array().is_none()
    }
}

/// Whether it passes from the vertex stage to the fragment stage, as opposed to a vertex attribute or a render target.
pub(super) fn is_interpolated(stage: Stage, variable: &StageVariable) -> bool {
    stage == if variable.is_output { Stage::Vertex } else { Stage::Fragment }
}
