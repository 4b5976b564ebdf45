//! Members, swizzles and indexing.

use syntax::ast::{Access, ExprId, Ident, Scalar};
use syntax::{Name, Span, name};

use super::{At, Base, Functions, Lowerer, Term, Usage};
use crate::codes;
use crate::ir::{MemberAccess, MemberBase, NodeId, NodeKind, Symbol};
use crate::known::Known;
use crate::solve::{Fixity, Want};
use crate::ty::{Shape, Ty, TyKind, UNSIZED};

impl Lowerer<'_> {
    pub(super) fn member(&mut self, base: ExprId, member: Ident, access: Access, span: Span, want: Want) -> Term {
        let base_span = self.span(base);
        let base_want = if access == Access::Static { Want::Type } else { want };
        let term = match self.used_as(Usage::Qualifier(member.name), base, base_want) {
            generic @ Term::Generic(..) => Term::Type(self.expect_type(generic, base_span)),
            term => term,
        };
        let recorded = match term {
            Term::Value(node) => Some(MemberBase::Value(self.ty(node))),
            Term::Type(ty) => Some(MemberBase::Type(ty)),
            Term::Namespace(def) => Some(MemberBase::Namespace(def)),
            Term::Generic(..) | Term::Functions(_) => None,
        };
        if self.is_for_editing {
            self.ir.member_accesses.extend(recorded.map(|base| MemberAccess { operator: base_span.end, base }));
        }
        match term {
            Term::Namespace(def) => self.in_namespace(self.scope.namespace_path(def), member, span),
            Term::Type(ty) => self.static_member(ty, member, span),
            Term::Functions(functions) => self.function_member(functions, member),
            term => {
                let base = self.expect_value(term, base_span);
                self.instance_member(base, member, access, span)
            }
        }
    }

    fn static_member(&mut self, ty: Ty, member: Ident, span: Span) -> Term {
        if member.name == "This" {
            return Term::Type(ty);
        }
        for ty in std::iter::successors(Some(ty), |ty| self.scope.pointee(*ty)) {
            let found = self.scope.members_named(ty, member.name);
            if !found.is_empty() {
                return self.declarations(found, Base::Static, member, span);
            }
        }
        // The compiler synthesises the base's `Differential` after it has read the signatures.
        if member.name == "Differential"
            && self.part == crate::Part::Body
            && let Some(base) = self.scope.differentiable_base(ty)
        {
            return self.declarations(self.scope.members_named(base, member.name), Base::Static, member, span);
        }
        if self.is_unevaluated
            && let Some((field, ty)) = self.differential_field(ty, member.name)
        {
            self.refer(member.token, Symbol::Def(field), ty);
            return Term::Value(self.node(NodeKind::Variable(field), ty, span, &[]));
        }
        self.unknown_member(ty, member);
        Term::error()
    }

    /// `f.fwd_diff` is `fwd_diff(f)`. The rest of what a function has, such as `f.BwdCallable`, is not modelled.
    fn function_member(&mut self, functions: Functions, member: Ident) -> Term {
        let derivative = match member.name.as_str() {
            "fwd_diff" => syntax::ast::Keyword::FwdDiff,
            "bwd_diff" => syntax::ast::Keyword::BwdDiff,
            "get" | "set" | "ref"
                if functions.base == Base::Static && matches!(self.usage_of(member), Some(Usage::Callee { .. })) =>
            {
                self.error(
                    codes::NEEDS_INSTANCE,
                    member.span(),
                    "an accessor belongs to an instance, and there is none here",
                );
                return Term::error();
            }
            "get" | "set" | "ref" | "" | "apply_bwd" | "remat" | "BwdCallable" | "MinimalContext" => {
                self.refer_to_callee(functions.name, functions.candidates[0], Ty::void());
                return Term::error();
            }
            name => {
                let message = format!("a function has no member `{name}`; is a call missing?");
                self.error(codes::UNDEFINED_MEMBER, member.span(), message);
                return Term::error();
            }
        };
        self.differentiate(functions, derivative, member.span())
    }

    pub(super) fn differential_field(&self, ty: Ty, name: Name) -> Option<(crate::DefRef, Ty)> {
        self.scope.primal_of(ty)?;
        self.scope.fields(ty).iter().copied().find(|(field, _)| self.scope.item(field.def).name.name == name)
    }

    fn instance_member(&mut self, mut base: NodeId, member: Ident, access: Access, span: Span) -> Term {
        let at = At { span, anchor: member.token };
        let written = self.ty(base);
        if access == Access::Arrow && !written.is_error() && self.scope.pointee(written).is_none() {
            let message = format!("`->` needs a pointer, but this is `{}`", self.show(written));
            self.error(codes::ARROW_WITHOUT_POINTER, at, message);
        }
        loop {
            let ty = self.ty(base);
            if ty.is_error() || member.name.is_empty() {
                return Term::Value(self.error_node(at, &[base]));
            }
            if let Some((ty, is_distinct)) = swizzle(ty, &member.name) {
                let is_place = is_distinct && self.ir[base].is_place;
                return Term::Value(self.place_if(is_place, NodeKind::Swizzle(member.name), ty, at, &[base]));
            }
            if let Some((field, ty)) = self.differential_field(ty, member.name) {
                self.refer(member.token, Symbol::Def(field), ty);
                return Term::Value(self.place_if(self.ir[base].is_place, NodeKind::Field(field), ty, at, &[base]));
            }
            let found = self.scope.members_named(ty, member.name);
            if !found.is_empty() {
                return self.declarations(found, Base::Value(base), member, span);
            }
            if ty.is(Known::Tuple)
                && member.name.strip_prefix('_').is_some_and(|digits| digits.parse::<u32>().is_ok())
                && !ty.has_params()
            {
                let message = format!("`{}` has no element `{}`", self.show(ty), member.name);
                self.error(codes::UNDEFINED_ELEMENT, at, message);
                return Term::Value(self.error_node(at, &[base]));
            }
            match self.dereference(base) {
                Some(pointee) => base = pointee,
                None if is_swizzle_of_generic_size(ty, &member.name) => {
                    let message = format!("`{}` has no swizzles, since its size is not known: index it", self.show(ty));
                    self.error(codes::UNDEFINED_MEMBER, member.span(), message);
                    return Term::Value(self.error_node(at, &[base]));
                }
                None => {
                    self.unknown_member(ty, member);
                    return Term::Value(self.error_node(at, &[base]));
                }
            }
        }
    }

    fn dereference(&mut self, base: NodeId) -> Option<NodeId> {
        let ty = self.ty(base);
        let pointee = self.scope.pointee(ty)?;
        let access = ty.args_of(Known::Ptr).or(ty.args_of(Known::Ref)).map(|args| args[1]);
        let is_place = ty.is(Known::StorageBlock)
            || access.is_some_and(|access| access.as_int().is_none_or(|read_only| read_only == 0));
        Some(self.place_if(is_place, NodeKind::Deref, pointee, self.at(base), &[base]))
    }

    /// A `Ref<T>` stands for its referent wherever it is used.
    pub(super) fn open_reference(&mut self, node: NodeId) -> NodeId {
        if self.ty(node).is(Known::Ref) { self.dereference(node).unwrap_or(node) } else { node }
    }

    pub(super) fn index(&mut self, base: ExprId, args: &[ExprId], at: At, want: Want) -> Term {
        let base_span = self.span(base);
        let mut base = match self.term(base, want) {
            Term::Type(ty) if ty.is_error() && want != Want::Type => self.error_node(base_span, &[]),
            term @ (Term::Type(_) | Term::Generic(..)) => {
                let element = self.expect_type(term, base_span);
                if let [_, second, ..] = args {
                    // In a declaration, the compiler takes the lengths for one expression with a comma.
                    let code = if want == Want::Type { codes::GENERAL_ERROR } else { codes::SEVERAL_ARRAY_LENGTHS };
                    self.error(code, self.span(*second), "each dimension of an array needs brackets of its own");
                    return Term::error();
                }
                let length = args.first().map_or(Ty::int(UNSIZED), |length| self.array_length(*length));
                return Term::Type(if element.is_error() { element } else { Ty::array(element, length) });
            }
            term => self.expect_value(term, base_span),
        };
        let args = self.arguments(args);
        let written = self.ty(base);
        loop {
            let ty = self.ty(base);
            let element = match (ty.as_array(), ty.shape()) {
                (Some((element, _)), _) | (_, (element, Shape::Vector(_))) => Some(element),
                (_, (element, Shape::Matrix { columns, .. })) => Some(Ty::shaped(element, Shape::Vector(columns))),
                _ => ty.is_error().then_some(ty),
            };
            if let (Some(element), &[index]) = (element, &args[..]) {
                let is_integer = self.ty(index).as_scalar().is_some_and(Scalar::is_integer);
                let index = if is_integer || ty.is_error() { index } else { self.integer_index(index) };
                return Term::Value(self.place_if(
                    self.ir[base].is_place,
                    NodeKind::Index,
                    element,
                    at,
                    &[base, index],
                ));
            }
            // Only a pointer has subscripts of its own: those of a handle or a buffer are its content's.
            if !ty.is(Known::Ptr)
                && let Some(content) = self.dereference(base)
            {
                base = content;
                continue;
            }
            let mut subscripts =
                [name!("__subscript"), name!("[]")].into_iter().map(|name| self.scope.members_named(ty, name));
            if let Some(found) = subscripts.find(|found| !found.is_empty()) {
                let found = self.only_visible(found, Ident { name: name!("__subscript"), token: at.anchor });
                let functions = Functions::new(found, Base::Value(base), Span { start: at.anchor, end: at.anchor });
                return Term::Value(self.call_functions(&functions, &args, at, Fixity::Any));
            }
            match self.dereference(base) {
                Some(pointee) => base = pointee,
                None => break,
            }
        }
        if !written.has_errors() && !self.scope.has_unknown_base(written) {
            self.error(codes::NOT_INDEXABLE, at, format!("`{}` cannot be indexed", self.show(written)));
        }
        Term::Value(self.error_node(at, &[&[base], &args[..]].concat()))
    }

    fn integer_index(&mut self, index: NodeId) -> NodeId {
        match self.scope.enum_tag(self.ty(index)) {
            Some(tag) => self.coerce(index, tag),
            None if matches!(self.ty(index).kind(), TyKind::Associated(_)) => index,
            None => self.coerce(index, Ty::scalar(Scalar::Int)),
        }
    }
}

fn component_index(letter: char) -> Option<usize> {
    match letter {
        'x' | 'r' => Some(0),
        'y' | 'g' => Some(1),
        'z' | 'b' => Some(2),
        'w' | 'a' => Some(3),
        _ => None,
    }
}

fn is_swizzle_of_generic_size(ty: Ty, name: &str) -> bool {
    let Shape::Vector(length) = ty.shape().1 else { return false };
    length.as_int().is_none() && name.chars().all(|letter| component_index(letter).is_some())
}

/// The type of a swizzle, and whether it names no element twice. What has a generic size has no swizzles.
fn swizzle(ty: Ty, name: &str) -> Option<(Ty, bool)> {
    let within = |index: usize, count: Ty| count.has_errors() || count.as_int().is_some_and(|it| (index as i64) < it);
    let (element, shape) = ty.shape();
    let picks: smallvec::SmallVec<[usize; 4]> = match (shape, ty.args_of(Known::Tuple)) {
        (_, Some([parts])) => {
            let picks: Vec<usize> =
                name.strip_prefix('_')?.split('_').map(|digits| digits.parse().ok()).collect::<Option<_>>()?;
            let types: Vec<Ty> = picks
                .iter()
                .map(|pick| parts.pack_elements().get(*pick).copied().filter(|part| !part.is_pack()))
                .collect::<Option<_>>()?;
            let ty = if let [only] = types[..] { only } else { Known::Tuple.of(&[Ty::pack(&types)]) };
            return Some((ty, itertools::Itertools::all_unique(&mut picks.iter())));
        }
        (Shape::Matrix { rows, columns, .. }, _) => {
            let cell = |text: &str| {
                let (digits, first) = text.strip_prefix('m').map_or((text, b'1'), |digits| (digits, b'0'));
                let &[row, column] = digits.as_bytes() else { return None };
                let (row, column) = (usize::from(row.checked_sub(first)?), usize::from(column.checked_sub(first)?));
                (row < 4 && column < 4 && within(row, rows) && within(column, columns)).then_some(row * 4 + column)
            };
            name.strip_prefix('_')?.split('_').map(cell).collect::<Option<_>>()?
        }
        (Shape::Scalar, _) if ty.as_scalar().is_none_or(|scalar| scalar == Scalar::Void) => return None,
        _ => {
            let count = if let Shape::Vector(count) = shape { count } else { Ty::int(1) };
            let component = |letter: char| component_index(letter).filter(|index| within(*index, count));
            name.chars().map(component).collect::<Option<_>>()?
        }
    };
    let shape = match picks.len() {
        1 => Shape::Scalar,
        2..=4 => Shape::Vector(Ty::int(picks.len() as i64)),
        _ => return None,
    };
    Some((Ty::shaped(element, shape), picks.iter().enumerate().all(|(index, pick)| !picks[..index].contains(pick))))
}
