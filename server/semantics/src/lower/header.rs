//! Headers: resolved piece by piece for signatures, and checked whole for their faults and references.

use syntax::ast::{self, Attribute, AttributeStyle, ExprId, ExprKind, ItemKind, Keyword, Literal};
use syntax::{Name, Span};

use super::{Lowerer, Term};
use crate::codes;
use crate::db::Db;
use crate::def::Def;
use crate::diagnostic::Part;
use crate::ir::{Ir, LocalKind, NodeId, Symbol};
use crate::known::Known;
use crate::scope::Scope;
use crate::solve::{Argument, Call, Misfit, Outcome, Want};
use crate::ty::{MAX_SIZE, Ty};

/// A lowerer for one answer about the header of the scope's owner.
fn resolver(scope: Scope<'_>) -> Lowerer<'_> {
    let def = scope.owner.expect("a header's scope is its declaration");
    let mut lowerer = Lowerer::new(scope, def, Part::Header, &scope.item(def).code);
    lowerer.is_resolving = true;
    lowerer
}

pub(crate) fn header_type(scope: Scope<'_>, expr: ExprId) -> Ty {
    resolver(scope).type_at(expr)
}

/// A type or a value.
pub(crate) fn header_argument(scope: Scope<'_>, expr: ExprId) -> Ty {
    resolver(scope).constraint_side(expr)
}

/// A type or a value that stands in no file, as if it were written at the top level of the scope's module.
pub(crate) fn argument_from_text(scope: Scope<'_>, text: &str) -> Result<Ty, Misfit> {
    let unreadable = || Misfit::new(codes::UNDEFINED_NAME, format!("`{text}` names no type and no constant"));
    let mut code = ast::Code::default();
    let expr = syntax::parse_expression(text, &mut code).ok_or_else(unreadable)?;
    // A lowerer places its faults in a declaration. These places are not used, so any will do.
    let def = scope.module.id.defs(scope.db).next().ok_or_else(unreadable)?;
    let mut lowerer = Lowerer::new(Scope { owner: None, ..scope }, def, Part::Header, &code);
    let argument = lowerer.generic_argument(expr, Want::Anything);
    match lowerer.ir.diagnostics.iter().find(|fault| fault.severity == syntax::Severity::Error) {
        Some(fault) => Err(Misfit::new(fault.code, fault.message.clone())),
        None if argument.has_errors() => Err(unreadable()),
        None => Ok(argument),
    }
}

/// The value of an attribute's argument, if that is a known integer.
pub(crate) fn header_constant(scope: Scope<'_>, expr: ExprId) -> Option<i64> {
    let mut resolver = resolver(scope);
    let value = resolver.value(expr);
    scope.fold(&resolver.ir, value)?.as_int()
}

pub(crate) fn parameter_type(scope: Scope<'_>, param: &ast::Param) -> Ty {
    resolver(scope).parameter_type(param)
}

pub(crate) fn value_parameter_type(scope: Scope<'_>, position: usize) -> Ty {
    let mut resolver = resolver(scope);
    let param = &scope.item(resolver.def).generics[position];
    match param.ty {
        Some(ty) => resolver.type_at(ty),
        None => resolver.initialised(None, param.default).0,
    }
}

/// The type that a declaration writes, or takes from its initialiser.
pub(crate) fn declared_type(scope: Scope<'_>) -> Ty {
    let mut resolver = resolver(scope);
    let item = scope.item(resolver.def);
    match item.kind {
        ItemKind::Variable => match item.ty.map(|ty| resolver.decorated_type(ty, &item.decorations)) {
            Some(written) if !written.is_unsized_array() => written,
            incomplete => resolver.initialised(incomplete, item.value).0,
        },
        ItemKind::Alias => item.ty.map_or(Ty::error(), |ty| resolver.alias_target(ty, &item.decorations)),
        ItemKind::Struct => item.value.map_or(Ty::error(), |wrapped| resolver.type_at(wrapped)),
        _ => item.ty.map_or(Ty::error(), |ty| resolver.type_at(ty)),
    }
}

/// The type that is written for a variable, unless its value must complete that.
pub(crate) fn complete_type(scope: Scope<'_>) -> Option<Ty> {
    let mut resolver = resolver(scope);
    let item = scope.item(resolver.def);
    Some(resolver.decorated_type(item.ty?, &item.decorations)).filter(|written| !written.is_unsized_array())
}

pub(crate) fn constant_value(scope: Scope<'_>) -> Option<Ty> {
    let mut resolver = resolver(scope);
    // A long table has no value that a type could hold, and lowering it a second time would double its memory.
    if let ExprKind::InitList(elements) = &resolver.code[scope.item(resolver.def).value?].kind
        && elements.len() >= MAX_SIZE as usize
    {
        return None;
    }
    let value = resolver.own_initialiser()?;
    scope.fold(&resolver.ir, value)
}

pub(crate) fn header(db: &dyn Db, def: Def) -> Ir {
    let scope = Scope::of(db, def);
    let item = scope.item(def);
    let mut lowerer = Lowerer::new(scope, def, Part::Header, &item.code);
    // A field mostly names its type and nothing else.
    if item.code.exprs.len() == 1 {
        lowerer.ir.references.reserve_exact(1);
    }
    if item.value.is_some() {
        lowerer.ir.nodes.reserve(item.code.exprs.len());
    }
    lowerer.attributes(&item.decorations.attributes);
    for param in &item.generics {
        param.ty.map(|ty| lowerer.type_at(ty));
        if let Some(default) = param.default {
            let want = if param.is_value { Want::Anything } else { Want::Type };
            lowerer.generic_argument(default, want);
        }
    }
    for constraint in &item.constraints {
        // A bound inside the angle brackets has its parameter's declaration as its subject.
        let references = lowerer.ir.references.len();
        lowerer.constraint_side(constraint.subject);
        if item.generics.iter().any(|param| param.name.span() == lowerer.span(constraint.subject)) {
            lowerer.ir.references.truncate(references);
        }
        match (&item.code[constraint.subject].kind, constraint.bound) {
            (ExprKind::Keyword { keyword: Keyword::CountOf, .. }, Some(length)) => lowerer.pack_length(length),
            (_, Some(bound)) => _ = lowerer.constraint_side(bound),
            (_, None) => {}
        }
    }
    if item.kind != ItemKind::AttributeSyntax {
        lowerer.parameters(&item.params);
    }
    for ty in item.ty.iter().chain(&item.throws) {
        match item.kind {
            ItemKind::Alias => lowerer.alias_target(*ty, &item.decorations),
            _ => lowerer.type_at(*ty),
        };
    }
    for base in &item.bases {
        match item.kind {
            ItemKind::RequireCapability => lowerer.capability_names(*base),
            ItemKind::Syntax | ItemKind::AttributeSyntax => {}
            _ => _ = lowerer.type_at(*base),
        }
    }
    match (item.kind, item.value) {
        (ItemKind::Variable | ItemKind::EnumCase, _) => lowerer.ir.root = lowerer.own_initialiser(),
        (ItemKind::Struct | ItemKind::GlobalTypeParam | ItemKind::AssociatedType, Some(value)) => {
            _ = lowerer.type_at(value)
        }
        (ItemKind::Using, Some(value)) => lowerer.used_namespace(value),
        (ItemKind::FunctionExtension, Some(value)) => {
            lowerer.leniently(|lowerer| lowerer.related_function(value, None))
        }
        _ => {}
    }
    if item.has_errors {
        lowerer.ir.diagnostics.clear();
    }
    lowerer.finish()
}

impl Lowerer<'_> {
    fn used_namespace(&mut self, expr: ExprId) {
        match self.term(expr, Want::Type) {
            Term::Namespace(_) => {}
            // A struct may share its name with the namespace that is meant.
            _ if self.scope.used_namespace(self.def, &[]).is_some() => {}
            Term::Type(ty) if ty.is_error() => {}
            _ => self.error(codes::NOT_A_NAMESPACE, self.span(expr), "`using` opens only namespaces"),
        }
    }

    fn pack_length(&mut self, expr: ExprId) {
        let is_constant = match self.term(expr, Want::Anything) {
            Term::Value(length) => self.scope.fold(&self.ir, length).is_some(),
            Term::Type(ty) => ty.has_errors(),
            _ => false,
        };
        if !is_constant {
            self.error(codes::PACK_LENGTH_NOT_CONSTANT, self.span(expr), "a pack's length must be an integer constant");
        }
    }

    fn constraint_side(&mut self, expr: ExprId) -> Ty {
        self.expand_depth += 1;
        let ty = self.generic_argument(expr, Want::Type);
        self.expand_depth -= 1;
        ty
    }

    /// A default may use the parameters before its own; a type may not.
    fn parameters(&mut self, params: &[ast::Param]) {
        let mut lower = |param: &ast::Param| {
            self.attributes(&param.decorations.attributes);
            self.parameter_type(param)
        };
        let types: Vec<Ty> = params.iter().map(&mut lower).collect();
        let Some(last) = params.iter().rposition(|param| param.default.is_some()) else { return };
        self.in_block(params[last].span, |this| {
            for (index, (param, ty)) in params[..=last].iter().zip(types).enumerate() {
                if let Some(default) = param.default
                    && param.ty.is_some()
                {
                    let default = this.converted(default, ty);
                    this.ir.defaults.push((index, default));
                }
                this.declare(param.name, LocalKind::Param(this.def, index as u32), ty, param.decorations.modifiers);
            }
        });
    }

    fn own_initialiser(&mut self) -> Option<NodeId> {
        let item = self.scope.item(self.def);
        let ty = self.scope.type_of(self.scope.identity(self.def));
        let value = item.value?;
        let value = if item.ty.is_some() { self.value_for(ty, value) } else { self.value(value) };
        let expected = match self.scope.enum_tag(ty) {
            Some(tag) if item.kind == ItemKind::EnumCase => tag,
            _ => ty,
        };
        Some(self.coerce(value, expected))
    }

    pub(super) fn parameter_type(&mut self, param: &ast::Param) -> Ty {
        let ty = match (param.ty, param.default, self.scope.parent(self.def)) {
            (Some(ty), ..) => self.decorated_type(ty, &param.decorations),
            (None, Some(default), _) => self.initialised(None, Some(default)).0,
            (None, None, Some(storage)) if self.scope.kind(self.def) == ItemKind::Accessor => {
                self.scope.type_of(self.scope.identity(storage))
            }
            _ => Ty::error(),
        };
        let outputs = [
            ("vertices", Known::OutputVertices),
            ("indices", Known::OutputIndices),
            ("primitives", Known::OutputPrimitives),
        ];
        let output = outputs.iter().find(|(keyword, _)| param.decorations.attribute(keyword).is_some());
        match (output, ty.as_array()) {
            (Some((_, known)), Some((element, length))) => known.of(&[element, length]),
            _ => ty,
        }
    }

    pub(super) fn attributes(&mut self, attributes: &[Attribute]) {
        for attribute in attributes {
            match attribute.style {
                AttributeStyle::Bracket => self.attribute(attribute),
                AttributeStyle::Layout | AttributeStyle::BitWidth => {
                    attribute.args.iter().for_each(|arg| _ = self.leniently(|this| this.term(*arg, Want::Anything)));
                }
                AttributeStyle::Keyword | AttributeStyle::Semantic => {}
            }
        }
    }

    fn attribute(&mut self, attribute: &Attribute) {
        let scope = self.scope;
        let builtin = scope.builtin_syntax(&attribute.name, ItemKind::AttributeSyntax).map(|def| scope.identity(def));
        let own = || {
            let is_struct = |it: &crate::DefRef| scope.kind(it.def) == ItemKind::Struct;
            let mut names = [Name::new(&format!("{}Attribute", attribute.name)), attribute.name].into_iter();
            names.find_map(|name| scope.lookup(name).into_iter().find(is_struct))
        };
        let Some(declaration) = builtin.or_else(own) else { return };
        self.refer(attribute.name_span.end.saturating_sub(1), Symbol::Def(declaration), Ty::void());
        for &arg in &attribute.args {
            match attribute.name.as_str() {
                "require" => self.capability_names(arg),
                "ForwardDerivative"
                | "BackwardDerivative"
                | "PrimalSubstitute"
                | "ForwardDerivativeOf"
                | "BackwardDerivativeOf"
                | "PrimalSubstituteOf" => self.related_function(arg, Some(attribute.name)),
                // These name stages, targets, members of another type, or nothing at all.
                "shader" | "RequirePrelude" | "DerivativeMember" | "__AttributeUsage" => {
                    _ = self.leniently(|this| this.term(arg, Want::Anything))
                }
                // These take a string, and a name in its place is reported as that alone.
                "domain" | "outputtopology" | "partitioning" | "patchconstantfunc" => {
                    _ = self.leniently(|this| this.term(arg, Want::Anything))
                }
                _ => _ = self.term(arg, Want::Anything),
            }
        }
    }

    fn capability_names(&mut self, expr: ExprId) {
        match self.code[expr].kind {
            ExprKind::Name(name) | ExprKind::Literal(Literal::String(name)) => {
                self.refer(self.span(expr).start, Symbol::Capability(name), Ty::void());
            }
            ExprKind::Binary { left, right, .. } => {
                [left, right].into_iter().for_each(|side| self.capability_names(side))
            }
            _ => {}
        }
    }

    /// Resolves the function that an attribute such as `[ForwardDerivative(f)]` names, by this one's signature.
    fn related_function(&mut self, expr: ExprId, attribute: Option<Name>) {
        self.is_unevaluated = true;
        let term = self.term(expr, Want::Anything);
        self.is_unevaluated = false;
        let Term::Functions(functions) = term else { return };
        let scope = self.scope;
        let derivative: &[Keyword] = match attribute.as_deref() {
            Some(name) if name.starts_with("Forward") => &[Keyword::FwdDiff],
            Some(name) if name.starts_with("Backward") => &[Keyword::BwdDiff],
            Some(_) => &[],
            None => &functions.derivatives,
        };
        let names_primal = attribute.is_none_or(|name| name.ends_with("Of"));
        let (own, theirs) = if names_primal { (&[][..], derivative) } else { (derivative, &[][..]) };
        let signature = scope.derivative_signature(self.def, own);
        let arguments: Vec<Argument> = signature.params.iter().map(|param| Argument::of(param.ty)).collect();
        let call = Call {
            derivatives: theirs,
            generic_arguments: functions.generic_arguments,
            ..Call::new(functions.candidates.clone(), &arguments)
        };
        let target = match scope.resolve(&call, &mut |_, _| false) {
            Outcome::Viable(matches) => scope.break_ties(&matches)[0].target,
            Outcome::Failed(_) => functions.candidates[0],
        };
        self.refer_to_callee(functions.name, target, Ty::void());
    }

    pub(super) fn refer_to_callee(&mut self, name: Span, target: crate::DefRef, ty: Ty) {
        if !name.is_empty() {
            self.refer(name.start, Symbol::Def(target), ty);
        }
    }
}
