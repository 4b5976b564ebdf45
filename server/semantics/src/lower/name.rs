//! From a name's declarations to what the name stands for.

use syntax::ast::{ExprId, ExprKind, Ident, ItemKind, Modifiers};
use syntax::{Missing, Name, Span};

use super::{At, Base, Binding, Functions, Lowerer, Spelling, Term};
use crate::codes;
use crate::def::{Def, DefRef};
use crate::diagnostic::{Diagnostic, Part};
use crate::ir::{LocalKind, NodeId, NodeKind, Symbol};
use crate::module::{has_this, is_callable, is_type};
use crate::solve::{Candidates, Found, Want};
use crate::ty::{Param, Ty, TyKind};

impl Lowerer<'_> {
    pub(super) fn name(&mut self, name: Name, span: Span, want: Want) -> Term {
        match self.bindings.get(&name).map(|(binding, _)| *binding) {
            Some(Binding::Local(id)) => {
                let local = &self.ir[id];
                let (ty, is_alias, is_mutable) =
                    (local.ty, local.kind == LocalKind::Alias, local.is_mutable && id >= self.first_own_local);
                let hides_type = want == Want::Type && !is_alias && self.resolve(name, want, span).is_some();
                if !hides_type {
                    self.refer(span.start, Symbol::Local(id), ty);
                    return if is_alias {
                        Term::Type(ty)
                    } else {
                        Term::Value(self.place_if(is_mutable, NodeKind::Local(id), ty, span, &[]))
                    };
                }
            }
            Some(Binding::Item(def)) => {
                let target = DefRef { def, args: self.scope.outer_args(def) };
                return self.declarations([target][..].into(), Base::Bare, Ident { name, token: span.start }, span);
            }
            None => {}
        }
        match self.resolve(name, want, span).or_else(|| self.resolve(name, Want::Anything, span)) {
            Some(Found::Defs(found)) => self.declarations(found, Base::Bare, Ident { name, token: span.start }, span),
            Some(Found::Type(ty)) => match *ty.kind() {
                TyKind::Param(param) if name != "This" => self.generic_parameter(param, ty, span),
                _ => Term::Type(ty),
            },
            None => {
                // An extension of a synthesised `Differential` names its fields bare.
                let field = self.scope.self_type(self.def).and_then(|this| self.differential_field(this, name));
                let Some((field, ty)) = field else {
                    self.unknown_name(name, span);
                    return Term::error();
                };
                self.refer(span.start, Symbol::Def(field), ty);
                let this = self.this(Span { start: span.start, end: span.start }, Spelling::Implicit);
                Term::Value(self.place_if(self.ir[this].is_place, NodeKind::Field(field), ty, span, &[this]))
            }
        }
    }

    /// `Light Light;` is allowed, but from then on the name is the variable's.
    pub(super) fn reject_hidden_type(&mut self, written: ExprId) {
        let ExprKind::Name(name) = self.code[written].kind else { return };
        if let Some(&(Binding::Local(local), _)) = self.bindings.get(&name)
            && self.ir[local].kind != LocalKind::Alias
            && self.resolve(name, Want::Type, self.span(written)).is_some()
        {
            let message = format!("expected a type, but a variable hides the type `{name}` here");
            self.error(codes::NOT_A_TYPE, self.span(written), message);
        }
    }

    fn resolve(&self, name: Name, want: Want, span: Span) -> Option<Found> {
        // A variable is out of reach in its own type, but not in its initialiser.
        let is_in_initialiser = self.part == Part::Header && {
            let item = self.scope.item(self.def);
            item.kind == ItemKind::Variable
                && item.value.is_some_and(|value| item.code[value].span.contains(span.start))
        };
        let outer = self.scope.resolve_name(name, want, if is_in_initialiser { Part::Body } else { self.part });
        if self.used_namespaces.is_empty() {
            return outer;
        }
        let mut used: Vec<DefRef> =
            self.used_namespaces.iter().flat_map(|space| self.scope.in_namespace(*space, name).to_vec()).collect();
        match &outer {
            _ if used.is_empty() => return outer,
            Some(Found::Defs(outer)) => used.extend(outer.iter()),
            _ => {}
        }
        Some(Found::Defs(itertools::Itertools::unique(used.into_iter()).collect()))
    }

    fn generic_parameter(&mut self, param: Param, ty: Ty, span: Span) -> Term {
        let position = usize::from(param.index) - self.scope.outer_args(param.owner).len();
        let symbol = Symbol::GenericParam(param.owner, position as u32);
        if !param.is_value {
            self.refer(span.start, symbol, ty);
            return Term::Type(ty);
        }
        let value_type = self.scope.value_parameter_type(param.owner, position);
        self.refer(span.start, symbol, value_type);
        Term::Value(self.node(NodeKind::GenericValue(ty), value_type, span, &[]))
    }

    pub(super) fn in_namespace(&mut self, space: Name, name: Ident, span: Span) -> Term {
        let found = self.scope.in_namespace(space, name.name);
        if !found.is_empty() {
            return self.declarations(found, Base::Static, name, span);
        }
        if !name.name.is_empty() && !self.scope.module.is_incomplete {
            let (code, missing, place) = if space.is_empty() {
                (codes::UNDEFINED_NAME, Missing::Name(name.name), "the top level".to_owned())
            } else {
                (codes::UNDEFINED_MEMBER, Missing::Member(name.name), format!("namespace `{space}`"))
            };
            let message = format!("there is no `{}` in {place}", name.name);
            self.report(Diagnostic::error(code, self.site(name.span()), message).lacking(missing));
        }
        Term::error()
    }

    /// The nearest declaration that suits its usage decides what sort of thing the name is.
    pub(super) fn declarations(&mut self, found: Candidates, base: Base, name: Ident, span: Span) -> Term {
        let scope = self.scope;
        if scope.are_many_visible_functions(&found) {
            return Term::Functions(Functions::new(found, base, name.span()));
        }
        let mut found = self.only_visible(found, name);
        if found.len() > 1 {
            found = self.suited_to_usage(found, name);
        }
        let target = found[0];
        let kind = scope.kind(target.def);
        let only = |keep: &dyn Fn(&DefRef) -> bool| match found.iter().all(keep) {
            true => found.clone(),
            false => found.iter().copied().filter(keep).collect(),
        };
        if is_callable(kind) {
            let functions =
                only(&|it| it.def.is_builtin() && target.def.is_builtin() || is_callable(scope.kind(it.def)));
            return Term::Functions(Functions::new(functions, base, name.span()));
        }
        if is_type(kind) && scope.is_unspecialised(target) {
            return Term::Generic(only(&|it| is_type(scope.kind(it.def)) && scope.is_unspecialised(*it)), name.span());
        }
        if kind == ItemKind::Namespace {
            self.refer(name.token, Symbol::Def(target), Ty::void());
            return Term::Namespace(target.def);
        }
        let target = if found.len() > 1 { self.choose_among(&found, name) } else { target };
        let (kind, ty) = (scope.kind(target.def), scope.type_of(target));
        self.refer(name.token, Symbol::Def(target), ty);
        if is_type(kind) {
            return Term::Type(ty);
        }
        let at = At { span, anchor: name.token };
        let receiver = self.receiver(target.def, base, at);
        let through_place = receiver.is_none_or(|receiver| self.ir[receiver].is_place);
        let (kind, is_place) = match (kind, receiver) {
            (ItemKind::Property, _) => (NodeKind::Property(target), self.has_setter(&found, through_place)),
            (_, Some(_)) => (NodeKind::Field(target), through_place && self.is_assignable(target.def)),
            (_, None) => (NodeKind::Variable(target), kind == ItemKind::Variable && self.is_assignable(target.def)),
        };
        let node = self.place_if(is_place, kind, ty, at, receiver.as_slice());
        Term::Value(self.open_reference(node))
    }

    /// All of them, after an error, if none is visible.
    pub(super) fn only_visible(&mut self, found: Candidates, name: Ident) -> Candidates {
        let scope = self.scope;
        let is_visible =
            |it: &DefRef| it.def.module == crate::ModuleId::CORE && found.len() > 1 || scope.is_visible(it.def);
        if found.iter().all(is_visible) {
            return found;
        }
        let visible: Candidates = found.iter().copied().filter(is_visible).collect();
        if visible.is_empty() {
            let subject = format!("`{}`", name.name);
            self.report(Diagnostic::not_visible(scope, found[0].def, &subject, self.site(name.span())));
            return found;
        }
        visible
    }

    /// The instance that a member is used on: the written one, or `this`. None for a static member.
    pub(super) fn receiver(&mut self, member: Def, base: Base, at: At) -> Option<NodeId> {
        if self.scope.module_of(member).is_static(member) {
            return None;
        }
        if let Base::Value(base) = base {
            return Some(base);
        }
        let span = Span { start: at.span.start, end: at.span.start };
        if base == Base::Bare && self.has_instance() && !self.is_of_outer_type(member) || self.is_unevaluated {
            return Some(self.this(span, Spelling::Implicit));
        }
        let name = self.scope.item(member).name.name;
        self.error(codes::NEEDS_INSTANCE, at, format!("`{name}` belongs to an instance, and there is none here"));
        Some(self.error_node(span, &[]))
    }

    /// The member whose code this is.
    fn enclosing_member(&self) -> Option<Def> {
        self.scope
            .enclosing()
            .find(|def| self.scope.parent(*def).is_some_and(|parent| has_this(self.scope.kind(parent))))
    }

    /// A nested type has no instance of the type around it.
    fn is_of_outer_type(&self, member: Def) -> bool {
        let scope = self.scope;
        let is_nested = scope
            .enclosing()
            .skip_while(|def| !has_this(scope.kind(*def)))
            .nth(1)
            .is_some_and(|outer| has_this(scope.kind(outer)));
        is_nested
            && scope
                .self_type(self.def)
                .is_some_and(|this| scope.members_named(this, scope.item(member).name.name).is_empty())
    }

    pub(super) fn has_instance(&self) -> bool {
        let member = self.enclosing_member();
        member.is_some_and(|def| self.scope.kind(def) == ItemKind::Constructor || !self.scope.module.is_static(def))
    }

    pub(super) fn this(&mut self, span: Span, spelling: Spelling) -> NodeId {
        let is_written = spelling == Spelling::Explicit;
        let scope = self.scope;
        let ty = scope.self_type(self.def);
        if is_written && ty.is_none() && scope.kind(self.def) != ItemKind::FunctionExtension {
            self.error(codes::THIS_OUTSIDE_TYPE, span, "`this` means nothing outside a type");
        } else if is_written && ty.is_some() && !self.has_instance() {
            self.error(codes::THIS_IN_STATIC_MEMBER, span, "a static member has no `this`");
        }
        let item = scope.item(self.def);
        let has = |name: &str| item.decorations.attribute(name).is_some();
        // A setter may write even if it is `[nonmutating]`, to a copy.
        let writes = item.kind == ItemKind::Constructor || item.kind == ItemKind::Accessor && item.name.name == "set";
        let is_place = has("mutating") || has("__ref") || writes || self.part == Part::Header;
        self.place_if(is_place, NodeKind::This, ty.unwrap_or(Ty::error()), span, &[])
    }

    /// Whether a property or subscript can be assigned, through any of its declarations.
    pub(super) fn has_setter(&self, storage: &[DefRef], through_place: bool) -> bool {
        let scope = self.scope;
        storage.iter().flat_map(|storage| scope.children(storage.def)).map(|accessor| scope.item(accessor)).any(
            |accessor| {
                accessor.name.name != "get"
                    && (through_place || accessor.decorations.attribute("nonmutating").is_some())
            },
        )
    }

    /// Constants and shader parameters cannot be assigned.
    fn is_assignable(&self, variable: Def) -> bool {
        let scope = self.scope;
        let decorations = &scope.item(variable).decorations;
        let parent = scope.parent(variable);
        let parent_kind = parent.map(|parent| scope.kind(parent));
        let is_read_only = |def: Def| scope.item(def).decorations.attribute("readonly").is_some();
        if is_read_only(variable) || parent.is_some_and(is_read_only) {
            return false;
        }
        if decorations.modifiers.intersects(Modifiers::CONSTANT | Modifiers::LET) {
            return false;
        }
        let is_storage = |decorations: &syntax::ast::Decorations| {
            decorations
                .modifiers
                .intersects(Modifiers::STATIC | Modifiers::GROUPSHARED | Modifiers::OUT | Modifiers::INOUT)
                || decorations.attributes.iter().any(|attribute| {
                    let name = attribute.name.as_str();
                    matches!(name, "buffer" | "shared" | "__global" | "payload")
                        || name.starts_with("__vulkan")
                        || name.ends_with("EXT")
                        || name.ends_with("NV")
                })
        };
        match (parent, parent_kind) {
            (_, Some(kind)) if has_this(kind) => true,
            (Some(buffer), Some(ItemKind::Buffer)) => {
                is_storage(decorations) || is_storage(&scope.item(buffer).decorations)
            }
            _ => {
                let is_plain_glsl = scope.module_of(variable).is_glsl
                    && !decorations.modifiers.intersects(Modifiers::UNIFORM | Modifiers::IN);
                is_storage(decorations) || is_plain_glsl
            }
        }
    }
}
