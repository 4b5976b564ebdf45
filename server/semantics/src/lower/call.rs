//! Calls, constructions and casts.

use smallvec::SmallVec;
use syntax::ast::{Expr, ExprId, ExprKind, ItemKind, Keyword, Literal, Scalar};
use syntax::{Span, name};

use super::comparisons::Position;
use super::{At, Base, Functions, Lowerer, OnSuccess, Spelling, Term, Usage};
use crate::codes;
use crate::def::Def;
use crate::diagnostic::Diagnostic;
use crate::ir::{CallSite, CallStyle, Callee, NodeId, NodeKind};
use crate::module::has_this;
use crate::solve::{Argument, Call, Direction, Failure, Fixity, Match, Outcome, Signature, Want, cost};
use crate::ty::{Shape, Ty, TyKind};

pub(super) type Nodes = SmallVec<[NodeId; 4]>;

impl Lowerer<'_> {
    /// A known pack among them gives an argument for each element.
    pub(super) fn arguments(&mut self, args: &[ExprId]) -> Nodes {
        let mut nodes = Nodes::new();
        for arg in args {
            if let ExprKind::Call { callee, args, .. } = &self.code[*arg].kind
                && let Some(parts) = self.as_comparisons(*callee, args, self.span(*arg), Position::InList)
            {
                nodes.extend(parts);
                continue;
            }
            let node = self.value(*arg);
            match self.ty(node).kind() {
                TyKind::Pack(parts) => nodes.extend(
                    parts
                        .iter()
                        .map(|part| self.place(NodeKind::Keyword(Keyword::Each), *part, self.at(node), &[node])),
                ),
                _ => nodes.push(node),
            }
        }
        nodes
    }

    pub(super) fn argument(&self, node: NodeId) -> Argument {
        let magnitude = match (self.ir[node].kind, self.ir.operands(node)) {
            (NodeKind::Operator(operator), &[operand]) if operator == "-" => operand,
            _ => node,
        };
        let literal_bits = match self.ir[magnitude].kind {
            NodeKind::Literal(Literal::Int(value, _)) => {
                Some((64 - value.leading_zeros()).next_power_of_two().max(8) as u8)
            }
            _ => None,
        };
        Argument { ty: self.ty(node), literal_bits }
    }

    pub(super) fn call(&mut self, callee: ExprId, args: &[ExprId], at: At) -> NodeId {
        if let Some(&[node]) = self.as_comparisons(callee, args, at.span, Position::Alone).as_deref() {
            return node;
        }
        let term = self.used_as(Usage::Callee { arguments: args.len() }, callee, Want::Anything);
        let args = self.arguments(args);
        self.call_term(term, self.span(callee), &args, at)
    }

    fn call_term(&mut self, callee: Term, callee_span: Span, args: &[NodeId], at: At) -> NodeId {
        let callee = match callee {
            Term::Functions(functions) => return self.call_functions(&functions, args, at, Fixity::Any),
            term @ (Term::Type(_) | Term::Generic(..)) => {
                let name = self.ir.references.last().map_or(callee_span.start, |last| last.token);
                let name =
                    if matches!(term, Term::Type(_)) && name + 1 == callee_span.end { name } else { callee_span.start };
                let earlier = self.ir.diagnostics.len();
                let ty = self.expect_type(term, callee_span);
                // A constructor's arguments never determine those of its type, and the compiler blames the call.
                self.ir.diagnostics[earlier..]
                    .iter_mut()
                    .filter(|it| it.code == codes::MISSING_GENERIC_ARGUMENTS)
                    .for_each(|it| it.code = codes::GENERAL_ERROR);
                return self.construct(ty, args, Span::token(name), at);
            }
            term => self.expect_value(term, callee_span),
        };
        let ty = self.ty(callee);
        let operands = |args: &[NodeId]| [&[callee], args].concat();
        if matches!(ty.kind(), TyKind::Function { .. }) && self.is_stored(callee) {
            let message = "a function can be called through a parameter, but not through a variable or a field";
            self.error(codes::DISPATCH_OF_NON_FUNCTION, self.at(callee), message);
        }
        if let TyKind::Function { params, result } | TyKind::Lambda { params, result } = *ty.kind() {
            // A lambda's type does not say which of its parameters have defaults.
            let has_defaults = |expr: &Expr| matches!(&expr.kind, ExprKind::Lambda { params, .. } if params.iter().any(|param| param.default.is_some()));
            if args.len() > params.len() || args.len() < params.len() && !self.code.exprs.iter().any(has_defaults) {
                let message = format!("this function takes {} arguments, not {}", params.len(), args.len());
                self.error(codes::GENERAL_ERROR, at, message);
            }
            let args = self.pass(args, &Signature::of_function_type(params, result));
            return self.node(NodeKind::IndirectCall, result, at, &operands(&args));
        }
        let operators = self.scope.members_named(ty, name!("()"));
        if !operators.is_empty() {
            let functions = Functions::new(operators, Base::Value(callee), Span { start: at.anchor, end: at.anchor });
            return self.call_functions(&functions, args, at, Fixity::Any);
        }
        if !ty.has_errors() {
            self.error(codes::NOT_CALLABLE, at, format!("a value of type `{}` cannot be called", self.show(ty)));
        }
        self.error_node(at, &operands(args))
    }

    fn is_stored(&self, value: NodeId) -> bool {
        match self.ir[value].kind {
            NodeKind::Local(local) => self.ir.nodes.iter().any(|node| node.kind == NodeKind::Declare(local)),
            kind => matches!(kind, NodeKind::Field(_) | NodeKind::Variable(_)),
        }
    }

    pub(super) fn resolve_call(&mut self, functions: &Functions, args: &[NodeId], fixity: Fixity) -> Outcome {
        let arguments: SmallVec<[Argument; 4]> = args.iter().map(|arg| self.argument(*arg)).collect();
        let call = Call {
            generic_arguments: functions.generic_arguments,
            fixity,
            derivatives: &functions.derivatives,
            passes_this: !functions.derivatives.is_empty() && functions.base == Base::Static,
            ..Call::new(functions.candidates.clone(), &arguments)
        };
        let scope = self.scope;
        let mut fits = |index: usize, ty: Ty| self.fits(args[index], ty);
        match scope.resolve(&call, &mut fits) {
            Outcome::Failed(_) if !call.derivatives.is_empty() => {
                scope.resolve(&Call { passes_this: !call.passes_this, ..call }, &mut fits)
            }
            outcome => outcome,
        }
    }

    fn fits(&mut self, undecided: NodeId, ty: Ty) -> bool {
        if let Some(&known) = self.fitting.get(&undecided).and_then(|types| types.get(&ty)) {
            return known;
        }
        let fits = self.try_quietly(OnSuccess::Undo, |this| Some(this.coerce(undecided, ty))).is_some();
        self.fitting.entry(undecided).or_default().insert(ty, fits);
        fits
    }

    pub(super) fn call_functions(&mut self, functions: &Functions, args: &[NodeId], at: At, fixity: Fixity) -> NodeId {
        let outcome = self.resolve_call(functions, args, fixity);
        self.complete_call(functions, outcome, args, at, None)
    }

    pub(super) fn complete_call(
        &mut self,
        functions: &Functions,
        outcome: Outcome,
        args: &[NodeId],
        at: At,
        constructs: Option<Ty>,
    ) -> NodeId {
        let scope = self.scope;
        let has_unknown_argument = args.iter().any(|arg| self.ty(*arg).has_errors());
        let chosen = match &outcome {
            Outcome::Viable(matches) => {
                let best = scope.break_ties(matches);
                let first = best.iter().find(|it| scope.item(it.target.def).has_body).unwrap_or(&best[0]);
                if !has_unknown_argument {
                    self.report_ambiguity(&best, args, at);
                }
                // An unknown argument fits every overload, and the wrong one would mislead.
                let is_guess =
                    has_unknown_argument && matches.iter().any(|it| it.signature.result != first.signature.result);
                if is_guess { None } else { Some(Match::clone(first)) }
            }
            Outcome::Failed(failures) => {
                if !has_unknown_argument && !scope.module.is_incomplete {
                    self.report_failed_call(functions, failures, args, at, constructs);
                }
                None
            }
        };
        let is_operator = at.anchor == functions.name.start && !functions.name.is_empty();
        if self.is_for_editing && !is_operator && !self.is_resolving && !at.span.is_empty() {
            let (span, candidates) = (Span { start: at.anchor, end: at.span.end }, functions.candidates.clone());
            self.ir.call_sites.push(CallSite {
                span,
                candidates,
                chosen: chosen.as_ref().map(|it| it.target),
                constructs,
            });
        }
        let Some(chosen) = chosen else {
            if let Some(nearest) = functions.candidates.first()
                && constructs.is_none()
                && !is_operator
            {
                self.refer_to_callee(functions.name, *nearest, Ty::error());
            }
            let receiver = if let Base::Value(receiver) = functions.base { Some(receiver) } else { None };
            let operands: Nodes = receiver.into_iter().chain(args.iter().copied()).collect();
            self.ir.is_partial = true;
            return self.node(NodeKind::Error, constructs.unwrap_or(Ty::error()), at, &operands);
        };
        self.emit_call(functions, &chosen, args, at, constructs)
    }

    fn emit_call(
        &mut self,
        functions: &Functions,
        chosen: &Match,
        args: &[NodeId],
        at: At,
        constructs: Option<Ty>,
    ) -> NodeId {
        let scope = self.scope;
        let Match { target, signature, .. } = chosen;
        let item = scope.item(target.def);
        let ty = constructs.unwrap_or(signature.result);
        if let Some(&keyword) = functions.derivatives.last()
            && !self.require_derivative(&[*target], keyword, at.span)
        {
            self.refer_to_callee(functions.name, *target, Ty::error());
            return self.error_node(at, args);
        }
        if functions.candidates.len() == 1 && !item.constraints.is_empty() {
            let is_written = functions.generic_arguments.is_some_and(|written| written.len() >= item.generics.len());
            self.check_proofs(*target, at, if is_written { Spelling::Explicit } else { Spelling::Implicit });
        }
        let mut operands = self.pass(args, signature);
        if matches!(item.kind, ItemKind::Struct | ItemKind::Class) {
            return self.node(NodeKind::Construct, ty, at, &operands);
        }
        self.refer_to_callee(functions.name, *target, ty);
        let takes_this_as_argument = !functions.derivatives.is_empty() && !matches!(functions.base, Base::Value(_));
        let receiver = if takes_this_as_argument { None } else { self.receiver(target.def, functions.base, at) };
        let is_member = item.kind != ItemKind::Constructor
            && scope.parent(target.def).is_some_and(|parent| has_this(scope.kind(parent)));
        let style = match receiver {
            Some(_) => CallStyle::Method,
            None if is_member => CallStyle::Static,
            None => functions.base.static_style(),
        };
        let through_place = receiver.is_none_or(|receiver| self.ir[receiver].is_place);
        if let Some(object) = receiver
            && !through_place
            && item.decorations.attribute("mutating").is_some()
        {
            let message = format!("`{}` changes its object, which cannot be changed here", item.name.name);
            self.report_unchangeable(codes::MUTATING_CALL_ON_CONSTANT, at, object, message);
        }
        operands.insert_many(0, receiver);
        let is_singled_out = functions.generic_arguments.is_some_and(|written| {
            let fits = |it: &&crate::DefRef| scope.match_generic_arguments(it.def, &written).is_some();
            written.len() >= item.generics.len() && functions.candidates.iter().filter(fits).count() == 1
        });
        let mut callee = Callee::new(*target, style, functions.name);
        callee.is_singled_out = is_singled_out;
        let kind = functions
            .derivatives
            .last()
            .map_or(NodeKind::Call(callee), |derivative| NodeKind::DerivativeCall(*derivative, callee));
        let is_place = item.kind == ItemKind::Subscript && {
            let pointer = receiver.and_then(|receiver| self.ty(receiver).args_of(crate::Known::Ptr));
            match pointer {
                Some(args) => args[1].as_int().is_none_or(|read_only| read_only == 0),
                None => self.has_setter(&[*target], through_place),
            }
        };
        let node = self.place_if(is_place, kind, ty, at, &operands);
        self.open_reference(node)
    }

    fn pass(&mut self, args: &[NodeId], signature: &Signature) -> Nodes {
        let pass = |(index, &arg): (usize, &NodeId)| {
            let Some(param) = signature.params.get(index) else { return arg };
            if param.direction.writes() && !self.ir[arg].is_place && !self.is_writable_resource(arg) {
                let message = "this is written to, so it must be something that can be assigned";
                self.report_unchangeable(codes::ARGUMENT_NOT_ASSIGNABLE, self.at(arg), arg, message.to_owned());
            } else if param.direction.writes()
                && self.scope.is_interface(param.ty)
                && !self.ty(arg).is_error()
                && !self.scope.is_interface(self.ty(arg))
            {
                let message = format!(
                    "a `{}` cannot receive every `{}` that may be written here",
                    self.show(self.ty(arg)),
                    self.show(param.ty)
                );
                self.error(codes::CONCRETE_OUT_ARGUMENT, self.at(arg), message);
            }
            let passed = self.coerce(arg, param.ty);
            if param.direction.writes()
                && self.ir[arg].is_place
                && self.ir[passed].kind != NodeKind::Error
                && !self.writes_back(self.ty(arg), param.ty, param.direction)
            {
                let message =
                    format!("this `{}` cannot be written to as a `{}`", self.show(self.ty(arg)), self.show(param.ty));
                self.error(codes::ARGUMENT_NOT_ASSIGNABLE, self.at(arg), message);
            }
            passed
        };
        args.iter().enumerate().map(pass).collect()
    }

    /// Numbers are converted on the way out of a call only between integers of one width, and never for a reference.
    fn writes_back(&self, argument: Ty, parameter: Ty, direction: Direction) -> bool {
        let scope = self.scope;
        let length = |ty: Ty| if let Shape::Vector(length) = ty.shape().1 { length.as_int() } else { None };
        match (argument.element_scalar(), parameter.element_scalar()) {
            _ if argument.differs_in_order_alone(parameter) => false,
            _ if scope.same_type(argument, parameter) => true,
            (Some(_), Some(_)) if direction == Direction::Ref => false,
            (Some(_), Some(_)) if argument.as_scalar().is_some() != parameter.as_scalar().is_some() => false,
            (Some(_), Some(_)) if length(argument) != length(parameter) => false,
            (Some(from), Some(to)) => from == to || from.is_integer() && to.is_integer() && from.bits() == to.bits(),
            (None, Some(_)) if scope.enum_tag(argument).is_some() || argument.is(crate::Known::Ptr) => false,
            _ if scope.is_interface(argument) && scope.is_interface(parameter) => false,
            _ => !parameter.is(crate::Known::Optional),
        }
    }

    /// An `Atomic` is written through even where it cannot be assigned.
    fn is_writable_resource(&self, arg: NodeId) -> bool {
        self.ty(arg).is(crate::Known::Atomic)
    }

    pub(super) fn is_ambiguous(&self, best: &[&Match]) -> bool {
        let scope = self.scope;
        let first = best[0];
        let differs = |other: &&&Match| {
            let (a, b) = (first.target.def, other.target.def);
            let is_known =
                !other.signature.params.iter().chain(&first.signature.params).any(|param| param.ty.has_errors());
            a != b
                && self.can_tie(a)
                && self.can_tie(b)
                && is_known
                && (a.module != b.module && scope.item(a).has_body && scope.item(b).has_body || !scope.redeclares(a, b))
        };
        best.iter().any(|other| differs(&other))
    }

    /// Among members that are built in or generic, the compiler has more ways to break a tie than we know.
    fn can_tie(&self, function: Def) -> bool {
        let scope = self.scope;
        let is_member = scope.parent(function).is_some_and(|parent| has_this(scope.kind(parent)));
        if !is_member {
            return scope.kind(function) == ItemKind::Function || !function.is_builtin();
        }
        let is_required_constructor = scope.kind(function) == ItemKind::Constructor && scope.is_requirement(function);
        (!function.is_builtin() || is_required_constructor) && scope.item(function).generics.is_empty()
    }

    fn report_ambiguity(&mut self, best: &[&Match], args: &[NodeId], at: At) {
        let scope = self.scope;
        // A list fits many built-in overloads at no cost, among which the compiler still finds a best.
        let is_list = |arg: &NodeId| matches!(self.ty(*arg).kind(), TyKind::Undecided);
        if best[0].target.def.is_builtin() && args.iter().any(is_list) {
            return;
        }
        if self.is_ambiguous(best) {
            let name = scope.name(best[0].target.def);
            let error = Diagnostic::error(
                codes::GENERAL_ERROR,
                self.site(at),
                format!("several overloads of `{name}` fit these arguments equally well"),
            );
            let note = |error: Diagnostic, it: &&Match| {
                error.with_note(it.target.def.name_site(scope.db), format!("`{}`", scope.display_signature(it.target)))
            };
            self.report(best.iter().fold(error, note));
        }
    }

    pub(super) fn cast(&mut self, ty: ExprId, operand: ExprId, span: Span) -> NodeId {
        let term = self.term(ty, Want::Type);
        let value = match term {
            Term::Type(to) => self.value_for(to, operand),
            _ => self.value(operand),
        };
        // `(f)(x)` is a call.
        if let (Term::Functions(_) | Term::Value(_), ExprKind::Paren(_)) = (&term, &self.code[operand].kind) {
            return self.call_term(term, self.span(ty), &[value], At { span, anchor: self.span(operand).start });
        }
        let ty = self.expect_type(term, self.span(ty));
        self.construct(ty, &[value], Span::default(), span.into())
    }

    /// `T(args)` or `(T)arg`.
    pub(super) fn construct(&mut self, ty: Ty, args: &[NodeId], name: Span, at: At) -> NodeId {
        let scope = self.scope;
        if ty.is_error() || scope.has_unknown_base(ty) {
            return self.error_node(at, args);
        }
        if let [value] = *args
            && let Some(node) = self.explicit_conversion(value, ty, at)
        {
            return node;
        }
        if let Shape::Vector(length) = ty.shape().1
            && let Some(length) = length.as_int()
            && (2..length).contains(&(args.len() as i64))
            && args.iter().all(|arg| self.ty(*arg).as_scalar().is_some())
        {
            let message = format!("`{}` takes one value or {length}, not {}", self.show(ty), args.len());
            self.error(codes::GENERAL_ERROR, at, message);
            return self.node(NodeKind::Error, ty, at, args);
        }
        let is_number = scope.enum_tag(ty).unwrap_or(ty).element_scalar().is_some_and(|it| it != Scalar::Void);
        if args.is_empty() && is_number && !self.def.is_builtin() {
            self.error(codes::GENERAL_ERROR, at, format!("`{0}` needs a value, as in `{0}(0)`", self.show(ty)));
            return self.node(NodeKind::Error, ty, at, args);
        }
        if args.is_empty() && self.why_no_list(ty, args).is_some() {
            return self.initialize(ty, args, at);
        }
        let functions = Functions::new(scope.constructors(ty), Base::Bare, name);
        let outcome = self.resolve_call(&functions, args, Fixity::Any);
        if let (&[value], Outcome::Viable(matches)) = (args, &outcome)
            && matches.len() > 1
            && ty.as_scalar().is_some_and(Scalar::is_float)
            && matches!(self.ty(value).kind(), TyKind::Param(_))
        {
            let (from, to) = (self.show(self.ty(value)), self.show(ty));
            let message = format!("`{from}` has several conversions to `{to}`; call its `toFloat()` first");
            self.error(codes::AMBIGUOUS_CONVERSION, self.at(value), message);
            return self.node(NodeKind::Error, ty, at, args);
        }
        let is_viable = matches!(outcome, Outcome::Viable(_)) && ty.as_array().is_none();
        // A generic parameter has no casts or lists, only the constructors that its bounds require.
        let is_parameter = matches!(ty.kind(), TyKind::Param(_));
        let takes_pieces = args.len() <= 1 && !is_parameter
            || ty.as_array().is_some()
            || functions.candidates.is_empty()
            || scope.primal_of(ty).is_some();
        if !is_viable && takes_pieces {
            let mark = self.ir.diagnostics.len();
            let node = self.initialize(ty, args, at);
            if args.len() == 1 && self.ir.diagnostics.len() > mark && !self.ty(args[0]).has_errors() {
                self.ir.diagnostics.truncate(mark);
                if ty.as_array().is_none()
                    && matches!(&outcome, Outcome::Failed(failures) if matches!(failures[..], [(_, Failure::Arity { .. }), ..]))
                {
                    return self.complete_call(&functions, outcome, args, at, Some(ty));
                }
                let message = format!("`{}` cannot be made from `{}`", self.show(ty), self.show(self.ty(args[0])));
                self.error(codes::TYPE_MISMATCH, self.at(args[0]), message);
            }
            return node;
        }
        let is_cast = is_viable && args.len() == 1 && !is_parameter;
        let call = |this: &mut Self| this.complete_call(&functions, outcome, args, at, Some(ty));
        // A cast reaches through to its constructor's parameter: `vector<T, 3>(0)` makes a `T` of the zero.
        if is_cast { self.leniently(call) } else { call(self) }
    }

    /// The casts that choose no constructor of the user's.
    fn explicit_conversion(&mut self, value: NodeId, ty: Ty, at: At) -> Option<NodeId> {
        let scope = self.scope;
        let from = self.ty(value);
        if matches!(from.kind(), TyKind::Undecided) {
            let functions = Functions::new(scope.constructors(ty), Base::Bare, Span::default());
            let is_argument = ty.element_scalar().is_none()
                && matches!(self.resolve_call(&functions, &[value], Fixity::Any), Outcome::Viable(_));
            return (!is_argument).then(|| self.coerce(value, ty));
        }
        let is_user_struct = scope.kind_of(ty) == Some(ItemKind::Struct) && !ty.as_named()?.def.is_builtin();
        if is_user_struct
            && at.anchor == at.span.start
            && matches!(self.ir[value].kind, NodeKind::Literal(Literal::Int(0, _)))
        {
            if scope.declares_constructor(ty) && !scope.starts_zeroed(ty) {
                let message = format!("`{}` has a constructor, so it cannot be cast from zero", self.show(ty));
                self.error(codes::NO_INITIALISER_LIST, at, message);
                return Some(self.node(NodeKind::Error, ty, at, &[]));
            }
            return Some(self.initialize(ty, &[], at));
        }
        let is_numeric = |ty: Ty| scope.enum_tag(ty).unwrap_or(ty).as_scalar().is_some();
        let via = match scope.conversion(from, ty) {
            Some(found) if found.via.is_none() => None,
            Some(found)
                if ty.element_scalar().is_some()
                    && found.cost <= cost::EXPLICIT
                    && found.via.is_some_and(|via| via.def.is_builtin()) =>
            {
                found.via
            }
            _ if scope.enum_tag(ty).is_some() && (is_numeric(from) || matches!(from.kind(), TyKind::Param(_))) => None,
            _ if ty.is_void() => None,
            _ => return None,
        };
        let is_place = via.is_none() && self.ir[value].is_place && !scope.is_interface(ty);
        Some(self.place_if(is_place, NodeKind::Convert { via, is_explicit: true }, ty, at, &[value]))
    }
}
