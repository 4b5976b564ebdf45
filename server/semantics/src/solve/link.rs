//! What `extern` declarations come to when the program of a scope's module is linked.

use syntax::ast::{ItemKind, Modifiers};

use super::constant::operation;
use crate::def::{Def, DefRef};
use crate::lower;
use crate::scope::Scope;
use crate::ty::{Ty, TyKind};

/// An `export` may be defined in terms of its own `extern`.
const MAX_LINKS: usize = 32;

impl Scope<'_> {
    /// The value with each `extern` constant replaced by its `export`, or else by its default. The others stay.
    pub fn linked_value(self, value: Ty) -> Ty {
        let mut links_left = MAX_LINKS;
        self.link_value(value, &mut links_left)
    }

    fn link_value(self, value: Ty, links_left: &mut usize) -> Ty {
        match *value.kind() {
            TyKind::Constant(constant) if self.is_extern(constant.def) && *links_left > 0 => {
                *links_left -= 1;
                let definition = self.definition_of(constant.def).unwrap_or(constant.def);
                let written = self.item(definition).value.and_then(|_| lower::constant_value(self.inside(definition)));
                written.map_or(value, |written| self.link_value(self.subst(written, &constant.args), links_left))
            }
            TyKind::Operation(operator, operands) => {
                let operands: Vec<Ty> = operands.iter().map(|operand| self.link_value(*operand, links_left)).collect();
                operation(operator, &operands)
            }
            _ => value,
        }
    }

    /// The type that a struct stands for: its `export` if it is `extern`, or the `T` of `struct S : I = T;`.
    /// Any other type stands for itself. None for an `extern` struct that nothing defines.
    pub fn linked_type(self, ty: Ty) -> Option<Ty> {
        let Some(named) = ty.as_named() else { return Some(ty) };
        if !self.is_extern(named.def) {
            return Some(self.wrapped_type(ty).unwrap_or(ty));
        }
        match self.definition_of(named.def) {
            Some(def) => Some(self.type_of(DefRef { def, ..named })),
            None if self.fields(ty).is_empty() => self.wrapped_type(ty),
            None => Some(ty),
        }
    }

    /// The bytes that `[anyValueSize]` on an interface sets aside for a value of any type that conforms.
    pub fn any_value_size(self, interface: Ty) -> Option<u32> {
        let def = interface.as_named()?.def;
        let size = *self.item(def).decorations.attribute("anyValueSize")?.args.first()?;
        lower::header_argument(self.inside(def), size).as_int()?.try_into().ok()
    }

    fn is_extern(self, def: Def) -> bool {
        self.item(def).decorations.modifiers.contains(Modifiers::EXTERN)
    }

    /// The `export` that has the same qualified name, in any module of the program.
    fn definition_of(self, declaration: Def) -> Option<Def> {
        let item = self.item(declaration);
        let namespace = self.parent(declaration);
        if namespace.is_some_and(|parent| self.kind(parent) != ItemKind::Namespace) {
            return None;
        }
        let path = namespace.map(|parent| self.namespace_path(parent)).unwrap_or_default();
        let modules = self.module.id.with_dependencies(self.db);
        let mut candidates = modules.into_iter().flat_map(|module| module.data(self.db).named(path, item.name.name));
        candidates.find(|def| {
            let is_exported = self.item(*def).decorations.modifiers.contains(Modifiers::EXPORT);
            is_exported && !self.is_extern(*def) && self.kind(*def) == item.kind
        })
    }
}
