//! Expressions that a keyword introduces: packs, measures and derivatives.

use syntax::ast::{ExprId, ExprKind, ItemKind, Keyword, Modifiers, Scalar};
use syntax::{Code, Span};

use super::{Lowerer, Term};
use crate::codes;
use crate::ir::{NodeId, NodeKind, Symbol};
use crate::known::Known;
use crate::solve::{Want, shape_fault};
use crate::ty::{Ty, TyKind};

impl Lowerer<'_> {
    pub(super) fn keyword(&mut self, keyword: Keyword, args: &[ExprId], span: Span, want: Want) -> Term {
        use Keyword::*;
        if keyword == ReturnVal {
            let ty = self.scope.signature(self.def).result;
            if ty.as_scalar().is_some() || ty.element_scalar().is_some() {
                let message = "`__return_val` exists only where the result cannot be copied";
                self.error(codes::RETURN_VAL_NOT_AVAILABLE, span, message);
            }
            return Term::Value(self.place(NodeKind::Keyword(keyword), ty, span, &[]));
        }
        let Some(&first) = args.first() else { return Term::error() };
        match keyword {
            Each | Expand => self.pack_form(keyword, first, span, want),
            SizeOf | AlignOf | CountOf => Term::Value(self.measure(keyword, args, span)),
            First | Last | TrimFirst | TrimLast | ShapeConcat | ShapePermute | ShapeSwap | ShapeReduce | PackBranch => {
                self.pack_query(keyword, args, span, want)
            }
            FwdDiff | BwdDiff | Apply => match self.term(first, Want::Anything) {
                Term::Type(ty) if ty.is_error() && keyword != Apply => {
                    self.require_accessor_derivative(first, keyword, span);
                    Term::error()
                }
                Term::Functions(functions) => self.differentiate(functions, keyword, span),
                Term::Value(functor) if self.scope.call_signature(self.ty(functor)).is_some() => {
                    let operators = self.scope.members_named(self.ty(functor), syntax::name!("()"));
                    let mut functions = super::Functions::new(operators, super::Base::Value(functor), Span::default());
                    functions.derivatives.push(keyword);
                    if functions.candidates.is_empty() { Term::error() } else { Term::Functions(functions) }
                }
                Term::Type(ty) if !ty.is_error() && !self.scope.constructors(ty).is_empty() => {
                    let mut functions =
                        super::Functions::new(self.scope.constructors(ty), super::Base::Bare, Span::default());
                    functions.derivatives.push(keyword);
                    Term::Functions(functions)
                }
                Term::Value(value) if self.ty(value).as_named().is_some() || self.ty(value).as_scalar().is_some() => {
                    let message =
                        format!("`{}` needs a function, not a `{}`", keyword.text(), self.show(self.ty(value)));
                    self.error(codes::DISPATCH_OF_NON_FUNCTION, self.at(value), message);
                    Term::error()
                }
                _ => Term::error(),
            },
            FuncAsType => {
                self.term(first, Want::Anything);
                Term::error()
            }
            DispatchKernel => {
                args[1..].iter().for_each(|size| _ = self.value(*size));
                self.term(first, Want::Anything)
            }
            NoDiff if want == Want::Type => self.term(first, want),
            Try | NoDiff | New | GetAddress | FloatAsInt | ReturnVal => {
                let value = self.value(first);
                let ty = match (keyword, self.ty(value).as_scalar()) {
                    (GetAddress, _) => self.address_of(value),
                    (FloatAsInt, Some(Scalar::Half)) => Ty::scalar(Scalar::Int16),
                    (FloatAsInt, Some(Scalar::Double)) => Ty::scalar(Scalar::Int64),
                    (FloatAsInt, _) => Ty::scalar(Scalar::Int),
                    _ => self.ty(value),
                };
                let is_place = keyword == NoDiff && self.ir[value].is_place;
                Term::Value(self.place_if(is_place, NodeKind::Keyword(keyword), ty, span, &[value]))
            }
        }
    }

    pub(super) fn differentiate(&mut self, mut functions: super::Functions, keyword: Keyword, span: Span) -> Term {
        // A call asks this of the overload that it chose. A generic that has no derivative would fit no call.
        let is_called = matches!(self.usage, Some((end, super::Usage::Callee { .. })) if end == span.end);
        let is_pair = |argument: &Ty| self.scope.pair(*argument).is_some();
        let is_lone_generic = functions.generic_arguments.is_none_or(|written| written.iter().any(is_pair))
            && matches!(*functions.candidates, [only] if self.scope.is_unspecialised(only));
        // The compiler does not check a `fwd_diff(f)` that is not called, but it does an `f.fwd_diff`.
        let is_member = span.end == span.start + 1;
        let is_checked = if is_called { is_lone_generic } else { is_member };
        if is_checked && !self.require_derivative(&functions.candidates, keyword, span) {
            self.refer_to_callee(functions.name, functions.candidates[0], Ty::error());
            return Term::error();
        }
        functions.derivatives.push(keyword);
        Term::Functions(functions)
    }

    /// For `fwd_diff(Type::__subscript::get)`, whose subscript has just been referred to.
    fn require_accessor_derivative(&mut self, accessor: ExprId, keyword: Keyword, span: Span) {
        let scope = self.scope;
        let (ExprKind::Member { base, member, .. }, Some(last)) =
            (&self.code[accessor].kind, self.ir.references.last())
        else {
            return;
        };
        let Symbol::Def(subscript) = last.symbol else { return };
        if scope.kind(subscript.def) != ItemKind::Subscript || !self.span(*base).contains(last.token) {
            return;
        }
        let is_overloaded = scope
            .self_type(subscript.def)
            .is_none_or(|ty| scope.members_named(ty, scope.name(subscript.def)).len() > 1);
        if let Some(accessor) = scope.children(subscript.def).find(|def| scope.name(*def) == member.name)
            && !is_overloaded
        {
            self.require_derivative(&[crate::DefRef { def: accessor, ..subscript }], keyword, span);
        }
    }

    /// Whether any of the functions has that derivative; if none has, says so.
    pub(super) fn require_derivative(&mut self, functions: &[crate::DefRef], keyword: Keyword, span: Span) -> bool {
        let scope = self.scope;
        let is_checked = self.part == crate::Part::Body && keyword != Keyword::Apply && !scope.module.is_incomplete;
        let has = !is_checked || functions.iter().any(|function| scope.has_derivative(function.def, keyword));
        if !has {
            let name = scope.item(functions[0].def).name.name;
            let message = format!("`{name}` has no `{}`; mark it `[Differentiable]`", keyword.text());
            self.error(codes::UNDEFINED_MEMBER, span, message);
        }
        has
    }

    fn pack_form(&mut self, keyword: Keyword, operand: ExprId, span: Span, want: Want) -> Term {
        let is_expand = keyword == Keyword::Expand;
        let (first_node, each_count) = (self.ir.nodes.len(), self.each_count);
        self.each_count += u32::from(!is_expand);
        self.expand_depth += u32::from(is_expand);
        let term = self.term(operand, want);
        self.expand_depth -= u32::from(is_expand);
        if !is_expand && self.expand_depth == 0 {
            self.error(codes::EACH_OUTSIDE_EXPAND, span, "`each` can stand only inside an `expand`");
        }
        let value = match term {
            Term::Value(value) => Some(value),
            _ => None,
        };
        let inner = match value {
            Some(value) => self.ty(value),
            None => self.expect_type(term, self.span(operand)),
        };
        let is_value_pack = value
            .is_some_and(|value| self.scope.fold(&self.ir, value).is_some_and(|pack| pack.walk().any(Ty::is_pack)));
        let ty = if is_expand {
            let captured =
                self.ir.nodes[first_node..].iter().filter(|node| node.kind == NodeKind::Keyword(Keyword::Each));
            let length =
                captured.filter_map(|node| node.ty.walk().find(|part| matches!(part.kind(), TyKind::Each(_)))).next();
            if self.each_count == each_count && !inner.has_errors() {
                self.error(codes::EXPAND_WITHOUT_EACH, span, "`expand` needs an `each` inside it");
                return Term::error();
            }
            let mentions_pack = inner.walk().any(|part| matches!(part.kind(), TyKind::Each(_)));
            match length.map(Ty::kind) {
                // A pattern whose type is the same for every element still has as many elements as its packs.
                Some(TyKind::Each(pack)) if !mentions_pack && matches!(pack.kind(), TyKind::Pack(_)) => {
                    Ty::pack(&vec![inner; pack.pack_elements().len()])
                }
                _ if is_value_pack && !mentions_pack => inner,
                _ => self.scope.expand(inner, &[]),
            }
        } else {
            let pack = inner.args_of(Known::Tuple).map_or(inner, |args| args[0]);
            if !pack.is_pack() && !pack.is_error() && !is_value_pack {
                let message = format!("`each` needs a pack or a tuple, not `{}`", self.show(pack));
                self.error(codes::EACH_WITHOUT_PACK, span, message);
                return Term::error();
            }
            if is_value_pack { pack } else { Ty::each(pack) }
        };
        match value {
            Some(value) => {
                Term::Value(self.place_if(self.ir[value].is_place, NodeKind::Keyword(keyword), ty, span, &[value]))
            }
            None => Term::Type(ty),
        }
    }

    fn measure(&mut self, keyword: Keyword, args: &[ExprId], span: Span) -> NodeId {
        let outer = std::mem::replace(&mut self.is_unevaluated, true);
        let (ty, value) = match self.term(args[0], Want::Anything) {
            Term::Value(value) => {
                let pack = self.scope.fold(&self.ir, value).filter(|pack| pack.is_pack());
                (pack.unwrap_or(self.ty(value)), Some(value))
            }
            Term::Functions(_) if keyword != Keyword::CountOf => {
                let message = format!("`{}` needs a type or a value, not a function", keyword.text());
                self.error(codes::SIZE_OF_FUNCTION, span, message);
                (Ty::error(), None)
            }
            term => (self.expect_type(term, self.span(args[0])), None),
        };
        self.is_unevaluated = outer;
        for &written in &args[1..] {
            let layout = self.type_at(written);
            if !self.scope.conforms(layout, Known::IBufferDataLayout.of(&[])) {
                let message = format!("`{}` is not a data layout", self.show(layout));
                self.error(codes::NOT_A_DATA_LAYOUT, self.span(written), message);
            }
        }
        self.node(NodeKind::Measure(keyword, ty), Ty::scalar(Scalar::Int), span, value.as_slice())
    }

    /// A constant, or a pack of them written as `(a, b)`.
    fn constant_pack(&self, value: NodeId) -> Option<Ty> {
        let node = self.ir[value];
        if node.kind != NodeKind::Operator(syntax::name!(","))
            && !(node.kind == NodeKind::Aggregate && node.ty.is(Known::Tuple))
        {
            return self.scope.fold(&self.ir, value);
        }
        let parts: Option<Vec<Ty>> = self.ir.operands(value).iter().map(|part| self.constant_pack(*part)).collect();
        Some(Ty::pack(&parts?))
    }

    /// A pointer to a place, in the address space where the place lives.
    fn address_of(&self, place: NodeId) -> Ty {
        const GROUP_SHARED: i64 = 3;
        const GENERIC: i64 = 0x7FFF_FFFF;
        let mut root = place;
        while matches!(self.ir[root].kind, NodeKind::Index | NodeKind::Field(_) | NodeKind::Swizzle(_)) {
            root = self.ir.operands(root)[0];
        }
        let pointer = self.pointer_to(self.ty(place));
        let Some(mut args) = pointer.args_of(Known::Ptr).map(<[Ty]>::to_vec) else { return pointer };
        let through = self.ir.operands(root).first().and_then(|base| self.ty(*base).args_of(Known::Ptr));
        match (self.ir[root].kind, through) {
            (NodeKind::Deref | NodeKind::Call(_), Some(through)) => args[1..].copy_from_slice(&through[1..]),
            (NodeKind::Variable(variable), _) if variable.def.has(self.db(), Modifiers::GROUPSHARED) => {
                args[2] = Ty::int(GROUP_SHARED)
            }
            (NodeKind::Local(local), _) if self.ir[local].modifiers.contains(Modifiers::GROUPSHARED) => {
                args[2] = Ty::int(GROUP_SHARED)
            }
            // Only the built-ins take the address of a static local, which holds a ray's attributes.
            (NodeKind::Local(_), _) if self.def.is_builtin() => args[2] = Ty::int(GENERIC),
            _ => {}
        }
        Known::Ptr.of(&args)
    }

    fn pack_query(&mut self, keyword: Keyword, args: &[ExprId], span: Span, want: Want) -> Term {
        let outer = self.is_in_pack_branch;
        self.is_in_pack_branch |= keyword == Keyword::PackBranch;
        let terms: Vec<Term> = args.iter().map(|arg| self.term(*arg, want)).collect();
        self.is_in_pack_branch = outer;
        let subject = match terms[0] {
            Term::Value(value) if keyword != Keyword::PackBranch => Some((value, self.constant_pack(value).is_some())),
            _ => None,
        };
        let operand = |(term, arg): (Term, &ExprId)| match term {
            Term::Value(value) => self.constant_pack(value).unwrap_or(self.ty(value)),
            term => self.expect_type(term, self.span(*arg)),
        };
        let operands: Vec<Ty> = terms.into_iter().zip(args).map(operand).collect();
        if !self.is_resolving
            && let Some((code, message)) = self.pack_query_fault(keyword, &operands)
        {
            self.error(code, span, message);
            return Term::error();
        }
        let result = self.scope.query(keyword, &operands);
        match subject {
            Some((value, true)) => Term::Value(self.node(NodeKind::GenericValue(result), self.ty(value), span, &[])),
            Some((value, false)) => Term::Value(self.node(NodeKind::Keyword(keyword), result, span, &[value])),
            None => Term::Type(result),
        }
    }

    fn pack_query_fault(&self, keyword: Keyword, operands: &[Ty]) -> Option<(Code, String)> {
        use Keyword::*;
        if !matches!(keyword, First | Last | TrimFirst | TrimLast | PackBranch) {
            return shape_fault(keyword, operands);
        }
        let (name, pack) = (keyword.text(), operands[0].args_of(Known::Tuple).map_or(operands[0], |args| args[0]));
        let is_single = matches!(pack.kind(), TyKind::Scalar(_) | TyKind::Named(_) | TyKind::Int(_) | TyKind::Param(_));
        if is_single && !pack.is_pack() {
            Some((codes::QUERY_WITHOUT_PACK, format!("`{name}` needs a pack or a tuple")))
        } else if !matches!(keyword, First | Last) {
            None
        } else if pack.pack_elements().is_empty() {
            Some((codes::QUERY_OF_EMPTY_PACK, format!("`{name}` needs a pack that is not empty")))
        } else if self.may_be_empty(pack) {
            Some((
                codes::PACK_MAY_BE_EMPTY,
                format!("`{name}` needs an element, and `{}` may be empty", self.show(pack)),
            ))
        } else {
            None
        }
    }
}
