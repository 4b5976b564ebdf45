//! HLSL's `register` and `packoffset`.

use syntax::Name;
use syntax::ast::{Attribute, ExprId, ExprKind};

use super::{Bindings, Number, Written, split_index};
use crate::resource::RegisterClass;

const BYTES_IN_ROW: u32 = 16;
const BYTES_IN_COMPONENT: u32 = 4;

/// `register(t3, space1)`. In `register(space1)` the number is the index, of the class `Space`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Register {
    pub class: RegisterClass,
    pub index: u32,
    pub space: u32,
}

/// What is wrong with the spelling of a `register`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum RegisterFault {
    UnknownClass,
    MissingIndex,
    /// `register(space1, space2)`.
    SpaceAfterSpace,
    NotASpace,
    MissingSpaceIndex,
}

impl<'db> Bindings<'db> {
    /// Those of a known class. As in `slang-parameter-binding.cpp`, a number that is missing is zero.
    /// The site is the register's name, such as `t3`.
    pub fn registers(self) -> impl Iterator<Item = Written<Register>> + use<'db> {
        self.semantics_named("register").filter_map(move |attribute| {
            let slot = *attribute.args.first()?;
            let (class, index) = split_index(self.register_name(slot)?.as_str());
            let space = match self.space_name(attribute).map(|name| split_index(name.as_str())) {
                Some(("space", Some(space))) => space,
                _ => 0,
            };
            let register = Register { class: RegisterClass::named(class)?, index: index.unwrap_or(0), space };
            Some(Written { value: register, site: self.site(self.code[slot].span) })
        })
    }

    pub fn register_faults(self) -> Vec<Written<RegisterFault>> {
        let mut faults = Vec::new();
        let mut report = |value, expr: ExprId| faults.push(Written { value, site: self.site(self.code[expr].span) });
        for attribute in self.semantics_named("register") {
            let Some(&slot) = attribute.args.first() else { continue };
            let Some(name) = self.register_name(slot) else { continue };
            let (class, index) = split_index(&name);
            let class = RegisterClass::named(class);
            // Only `packoffset` takes a `c` register.
            if matches!(class, None | Some(RegisterClass::C)) {
                report(RegisterFault::UnknownClass, slot);
                continue;
            }
            if index.is_none() {
                report(RegisterFault::MissingIndex, slot);
            }
            let Some(space) = self.space_name(attribute) else { continue };
            let fault = match split_index(&space) {
                _ if class == Some(RegisterClass::Space) => RegisterFault::SpaceAfterSpace,
                ("space", Some(_)) => continue,
                ("space", None) => RegisterFault::MissingSpaceIndex,
                _ => RegisterFault::NotASpace,
            };
            report(fault, attribute.args[1]);
        }
        faults
    }

    /// In bytes: `packoffset(c1.y)` is 20. The number is unknown unless it names a `c` register.
    pub fn pack_offset(self) -> Option<Written<Number>> {
        let slot = *self.semantics_named("packoffset").next()?.args.first()?;
        let component = self.pack_component().and_then(|it| "xyzw".find(it.value.get(..1)?)).unwrap_or(0) as u32;
        let value = match split_index(&self.register_name(slot)?) {
            ("c", row) => row.unwrap_or(0).checked_mul(BYTES_IN_ROW).map(|row| row + component * BYTES_IN_COMPONENT),
            _ => None,
        };
        Some(Written { value, site: self.site(self.code[slot].span) })
    }

    /// The `y` of `packoffset(c1.y)`.
    pub fn pack_component(self) -> Option<Written<Name>> {
        let slot = *self.semantics_named("packoffset").next()?.args.first()?;
        match self.code[slot].kind {
            ExprKind::Member { member, .. } => Some(Written { value: member.name, site: self.site(member.span()) }),
            _ => None,
        }
    }

    fn semantics_named(self, name: &'static str) -> impl Iterator<Item = &'db Attribute> {
        self.decorations.semantics().filter(move |semantic| semantic.name == name)
    }

    /// The `c1` of `c1` and of `c1.y`.
    fn register_name(self, expr: ExprId) -> Option<Name> {
        match self.code[expr].kind {
            ExprKind::Name(name) => Some(name),
            ExprKind::Member { base, .. } => self.register_name(base),
            _ => None,
        }
    }

    fn space_name(self, register: &Attribute) -> Option<Name> {
        self.register_name(*register.args.get(1)?)
    }
}
