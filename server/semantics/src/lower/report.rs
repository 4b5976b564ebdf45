//! Messages for names and calls that do not resolve.

use itertools::Itertools;
use syntax::ast::{ConstraintKind, Ident, ItemKind};
use syntax::{Missing, Name, Span};

use super::coerce::Advice;
use super::{At, Functions, Lowerer, Spelling};
use crate::codes;
use crate::def::DefRef;
use crate::diagnostic::{Diagnostic, Site};
use crate::ir::NodeId;
use crate::mistakes::{Counterpart, counterpart};
use crate::module::is_callable;
use crate::solve::{Bound, Failure, closest};
use crate::ty::{Shape, Ty};

const MAX_CANDIDATES_SHOWN: usize = 6;
/// Searching for close names is slow, and after so many faults nobody reads the advice.
const MAX_SUGGESTIONS: usize = 20;

/// What a call that fits no overload was aimed at.
#[derive(Clone, Copy)]
enum Called {
    Constructor(Ty),
    Subscript,
    Function(Name),
    Operator(Name),
}

impl Lowerer<'_> {
    fn report_unknown(&mut self, mut error: Diagnostic, suggest: impl FnOnce(&Self) -> Option<Name>) {
        if self.ir.diagnostics.len() < MAX_SUGGESTIONS
            && let Some(name) = suggest(self)
        {
            // The unknown name ends the site, which may start with what qualifies it.
            let wrong = Site { span: Span::token(error.site.span.end.saturating_sub(1)), ..error.site };
            error = error.suggesting(wrong, name);
        }
        self.report(error);
    }

    #[cold]
    pub(super) fn unknown_name(&mut self, name: Name, span: Span) {
        let scope = self.scope;
        self.ir.is_partial = true;
        if self.is_resolving || name.is_empty() || scope.module.is_incomplete {
            return;
        }
        // A type's members are out of reach in its own header, so a fault there cannot have hidden one.
        let inside = if self.part == crate::Part::Header { scope.parent(self.def) } else { Some(self.def) };
        if inside.and_then(|def| scope.self_type(def)).is_some_and(|ty| self.may_have_any_member(ty)) {
            return;
        }
        if name == "This" {
            return self.error(codes::UNDEFINED_NAME, span, "`This` means nothing outside a type");
        }
        let error = Diagnostic::error(codes::UNDEFINED_NAME, self.site(span), format!("cannot find `{name}`"));
        let mut error = error.lacking(Missing::Name(name));
        match counterpart(&name) {
            Some(Counterpart::Name(own, difference)) => {
                error.message += ", which is GLSL's name";
                let wrong = Site { span: Span::token(span.end.saturating_sub(1)), ..error.site };
                error = error.suggesting(wrong, own);
                if !difference.is_empty() {
                    error.message += &format!(" Mind that {difference}");
                }
                self.report(error);
            }
            Some(Counterpart::Advice(advice)) => {
                error.message += &format!(", which is GLSL's name; in Slang, {advice}");
                self.report(error);
            }
            None => self.report_unknown(error, |this| {
                scope.closest_name(&name, this.bindings.keys().map(|name| name.as_str()).sorted())
            }),
        }
    }

    /// A fault in the type's declaration may have cost it members.
    fn may_have_any_member(&self, ty: Ty) -> bool {
        let scope = self.scope;
        ty.has_errors()
            || scope.has_unknown_base(ty)
            || scope.facets(ty).iter().any(|facet| scope.item(facet.owner.def).has_errors)
    }

    pub(super) fn unknown_member(&mut self, ty: Ty, member: Ident) {
        let scope = self.scope;
        self.ir.is_partial = true;
        if self.is_resolving || member.name.is_empty() || scope.module.is_incomplete || self.may_have_any_member(ty) {
            return;
        }
        // Arguments that break a constraint were reported where the type is written, and hide its extensions.
        let breaks_constraint = |named: DefRef| {
            let mut bounds = scope.constraints(named.def).map(|bound| scope.subst_bound(bound, &named.args));
            !ty.has_params() && bounds.any(|bound| scope.satisfaction_cost(bound).is_none())
        };
        if ty.as_named().is_some_and(|named| named.def.is_builtin() && breaks_constraint(named)) {
            return;
        }
        let is_swizzle = matches!(ty.shape().1, Shape::Vector(_)) && member.name.len() <= 4;
        let what = if is_swizzle { "member or swizzle" } else { "member" };
        let message = format!("`{}` has no {what} `{}`", self.show(ty), member.name);
        let error = Diagnostic::error(codes::UNDEFINED_MEMBER, self.site(member.span()), message);
        self.report_unknown(error.lacking(Missing::Member(member.name)), |_| {
            closest(&member.name, scope.members(ty).into_iter().map(|it| scope.item(it.def).name.name.as_str()))
        });
    }

    pub(super) fn report_failed_call(
        &mut self,
        functions: &Functions,
        failures: &[(DefRef, Failure)],
        args: &[NodeId],
        at: At,
        constructs: Option<Ty>,
    ) {
        let scope = self.scope;
        let is_distinct = |(candidate, _): &&(DefRef, Failure)| scope.definition(candidate.def) == candidate.def;
        let failures: Vec<&(DefRef, Failure)> = failures.iter().filter(is_distinct).collect();
        let is_unsound = |candidate: &DefRef| {
            scope.item(candidate.def).has_errors
                || scope.signature(candidate.def).params.iter().any(|param| param.ty.has_errors())
        };
        if functions.candidates.iter().any(|it| !it.def.is_builtin() && is_unsound(it))
            || functions.generic_arguments.is_some_and(|it| it.iter().any(|arg| arg.has_errors()))
        {
            return;
        }
        match failures[..] {
            [&(_, Failure::Mismatch { index, expected })]
                if self.ty(args[index]).kind() == &crate::TyKind::Undecided =>
            {
                self.coerce(args[index], expected);
            }
            [&(_, Failure::Mismatch { index, expected })] => self.mismatch(args[index], expected, Advice::Nothing),
            [&(candidate, Failure::Arity { least, most })] => {
                let count = if least == most { least.to_string() } else { format!("{least} to {most}") };
                let plural = if count == "1" { "" } else { "s" };
                let message = format!(
                    "`{}` takes {count} argument{plural}, not {}",
                    scope.item(candidate.def).name.name,
                    args.len()
                );
                let error =
                    self.with_candidate(Diagnostic::error(codes::GENERAL_ERROR, self.site(at), message), candidate);
                self.report(error);
            }
            [&(candidate, failure)] if !matches!(failure, Failure::Fixity) => {
                let written = functions.generic_arguments;
                if let (Failure::GenericArity, Some(written)) = (failure, written)
                    && scope.match_generic_arguments(candidate.def, &written).is_none()
                {
                    return self.misfit_generic_arguments(candidate, &written, at.span);
                }
                let is_written =
                    written.is_some_and(|written| written.len() >= scope.item(candidate.def).generics.len());
                let arguments = if is_written { Spelling::Explicit } else { Spelling::Implicit };
                self.generic_failure(candidate, failure, at, arguments);
            }
            _ => {
                let called = self.called(functions, constructs);
                let given = args.iter().map(|arg| self.show(self.ty(*arg))).join(", ");
                let message = match called {
                    Called::Constructor(ty) => format!("no constructor of `{}` takes `({given})`", self.show(ty)),
                    Called::Subscript => format!("no subscript takes `({given})`"),
                    Called::Function(name) => format!("no overload of `{name}` takes `({given})`"),
                    Called::Operator(name) => format!("no operator `{name}` takes `({given})`"),
                };
                let mut error = Diagnostic::error(codes::GENERAL_ERROR, self.site(at), message);
                // The built-in overloads of an operator are many, and tell the reader nothing.
                let is_operator = matches!(called, Called::Operator(_));
                let shown = failures.iter().filter(|(it, _)| !is_operator || !it.def.is_builtin());
                for (candidate, _) in shown.take(MAX_CANDIDATES_SHOWN) {
                    error = self.with_candidate(error, *candidate);
                }
                self.report(error);
            }
        }
    }

    fn called(&self, functions: &Functions, constructs: Option<Ty>) -> Called {
        if let Some(ty) = constructs {
            return Called::Constructor(ty);
        }
        let Some(first) = functions.candidates.first() else { return Called::Operator(Name::default()) };
        let item = self.scope.item(first.def);
        if item.kind == ItemKind::Subscript {
            Called::Subscript
        } else if item.name.name.starts_with(|first: char| first.is_alphabetic() || first == '_') {
            Called::Function(item.name.name)
        } else {
            Called::Operator(item.name.name)
        }
    }

    fn with_candidate(&self, error: Diagnostic, candidate: DefRef) -> Diagnostic {
        let prefix = if is_callable(self.scope.kind(candidate.def)) { "candidate: " } else { "" };
        error.with_note(
            candidate.def.name_site(self.db()),
            format!("{prefix}`{}`", self.scope.display_signature(candidate)),
        )
    }

    pub(super) fn misfit_generic_arguments(&mut self, generic: DefRef, written: &[Ty], span: Span) {
        let (item, count) = (self.scope.item(generic.def), written.len());
        let name = item.name.name;
        let least = item.generics.iter().filter(|param| param.default.is_none() && !param.is_pack).count();
        let has_pack = item.generics.iter().any(|param| param.is_pack);
        let misfit = item
            .generics
            .iter()
            .chain(item.generics.last().filter(|last| last.is_pack).into_iter().cycle())
            .zip(written)
            .find(|(param, arg)| self.scope.is_value(**arg) == Some(!param.is_value));
        let (code, message) = match misfit {
            _ if !has_pack && count > item.generics.len() => {
                (codes::GENERAL_ERROR, format!("`{name}` does not take {count} generic arguments"))
            }
            Some((param, _)) if param.is_value => {
                (codes::TYPE_MISMATCH, format!("`{}` of `{name}` is a value, not a type", param.name.name))
            }
            Some((param, _)) => {
                (codes::NOT_A_TYPE, format!("`{}` of `{name}` is a type, not a value", param.name.name))
            }
            None if !has_pack && count < least => {
                (codes::GENERIC_ARGUMENT_COUNT, format!("`{name}` needs {least} generic arguments, not {count}"))
            }
            None => (
                codes::GENERIC_ARGUMENTS_DO_NOT_FIT,
                format!("these generic arguments do not fit the parameters of `{name}`"),
            ),
        };
        let error = self.with_candidate(Diagnostic::error(code, self.site(span), message), generic);
        self.report(error);
    }

    /// The generic arguments are explicit if the user gave them all.
    pub(super) fn generic_failure(&mut self, generic: DefRef, failure: Failure, at: At, arguments: Spelling) {
        let is_written = arguments == Spelling::Explicit;
        let name = self.scope.item(generic.def).name.name;
        let is_bounded = |param: Name| {
            let is_param = |ty: Ty| matches!(ty.kind(), crate::TyKind::Param(it) if it.name == param);
            self.scope.constraints(generic.def).any(|bound| is_param(bound.subject))
        };
        let (code, message) = match failure {
            Failure::NotGeneric => (codes::GENERAL_ERROR, format!("`{name}` is not generic")),
            Failure::Uninferred(param) => (
                if is_bounded(param) { codes::GENERAL_ERROR } else { codes::PARAMETER_NOT_INFERRED },
                format!("cannot infer `{param}` of `{name}`; give it in angle brackets"),
            ),
            Failure::Conflict(param, first, second) => (
                codes::CONFLICTING_INFERENCE,
                format!("`{param}` of `{name}` would be both `{}` and `{}`", self.show(first), self.show(second)),
            ),
            Failure::Unsatisfied(Bound { subject, bound, .. }) if subject.has_errors() || bound.has_errors() => return,
            Failure::Unsatisfied(Bound { kind, subject, bound, .. }) => {
                let counts = subject.as_int().and(bound.as_int()).is_some();

                let (subject, bound) = (self.show(subject), self.show(bound));
                let (code, fault) = match kind {
                    ConstraintKind::Conforms => {
                        (codes::DOES_NOT_CONFORM, format!("`{subject}` does not conform to `{bound}`"))
                    }
                    ConstraintKind::Equals if counts => {
                        (codes::PACK_LENGTH_MISMATCH, format!("the pack has {subject} elements, not {bound}"))
                    }
                    ConstraintKind::Equals => (
                        if is_written { codes::DOES_NOT_CONFORM } else { codes::INFERRED_ARGUMENT_UNFIT },
                        format!("`{subject}` is not `{bound}`"),
                    ),
                    ConstraintKind::NonEmpty => (
                        if is_written { codes::EMPTY_PACK_ARGUMENT } else { codes::INFERRED_ARGUMENT_UNFIT },
                        "the pack is empty".to_owned(),
                    ),
                    ConstraintKind::ConvertsImplicitly if is_written => (
                        codes::DOES_NOT_CONVERT_IMPLICITLY,
                        format!("`{subject}` does not convert to `{bound}` without a cast"),
                    ),
                    _ => (
                        if is_written { codes::DOES_NOT_CONVERT } else { codes::INFERRED_ARGUMENT_UNFIT },
                        format!("`{subject}` does not convert to `{bound}`"),
                    ),
                };
                (code, format!("{fault}, which `{name}` does not allow"))
            }
            _ => (codes::GENERIC_CALL_ARGUMENT_COUNT, format!("`{name}` does not take this many arguments")),
        };
        let error = self.with_candidate(Diagnostic::error(code, self.site(at), message), generic);
        self.report(error);
    }
}
