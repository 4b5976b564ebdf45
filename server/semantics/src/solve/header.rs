//! What declarations say of themselves: parameters, types, bases and constraints.

use std::borrow::Cow;
use std::sync::Arc;

use smallvec::SmallVec;
use syntax::ast::{self, ConstraintKind, ExprId, ItemKind, Modifiers};
use syntax::{Name, name};

use crate::def::{Def, DefRef, Visibility};
use crate::known::Known;
use crate::lower;
use crate::module::has_this;
use crate::scope::Scope;
use crate::ty::{List, Param, Ty, TyKind};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Signature {
    pub params: Box<[Parameter]>,
    pub result: Ty,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Parameter {
    pub name: Name,
    pub ty: Ty,
    pub direction: Direction,
    pub has_default: bool,
    pub no_diff: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    In,
    Out,
    InOut,
    Ref,
    ConstRef,
}

impl Direction {
    pub(crate) fn of(modifiers: Modifiers) -> Direction {
        if modifiers.contains(Modifiers::REF) {
            Direction::Ref
        } else if modifiers.contains(Modifiers::CONSTREF) {
            Direction::ConstRef
        } else if modifiers.contains(Modifiers::INOUT) || modifiers.contains(Modifiers::IN | Modifiers::OUT) {
            Direction::InOut
        } else if modifiers.contains(Modifiers::OUT) {
            Direction::Out
        } else {
            Direction::In
        }
    }

    /// The argument must be assignable.
    pub fn writes(self) -> bool {
        matches!(self, Direction::Out | Direction::InOut | Direction::Ref)
    }

    const WRAPPERS: [(Direction, Known); 4] = [
        (Direction::Out, Known::OutParam),
        (Direction::InOut, Known::InOutParam),
        (Direction::Ref, Known::RefParam),
        (Direction::ConstRef, Known::ConstRefParam),
    ];

    /// The type of a parameter, as a function's type holds it.
    pub(crate) fn wrap(self, ty: Ty) -> Ty {
        Direction::WRAPPERS.iter().find(|(direction, _)| *direction == self).map_or(ty, |(_, known)| known.of(&[ty]))
    }
}

impl Parameter {
    pub(crate) fn unnamed(ty: Ty, direction: Direction) -> Parameter {
        Parameter { name: Name::default(), ty, direction, has_default: false, no_diff: false }
    }
}

impl Signature {
    pub(crate) fn of_function_type(params: List, result: Ty) -> Signature {
        let unwrap = |ty: &Ty| {
            let mut wrappers = Direction::WRAPPERS.iter();
            let wrapped = wrappers.find_map(|(direction, known)| Some((ty.args_of(*known)?[0], *direction)));
            let (ty, direction) = wrapped.unwrap_or((*ty, Direction::In));
            Parameter::unnamed(ty, direction)
        };
        Signature { params: params.iter().map(unwrap).collect(), result }
    }

    pub(crate) fn function_type(&self) -> Ty {
        let params = self.params.iter().map(|param| param.direction.wrap(param.ty)).collect();
        Ty::new(TyKind::Function { params, result: self.result })
    }
}

/// A resolved constraint; `bound` is `void` for the kinds that have none.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bound {
    pub kind: ConstraintKind,
    pub subject: Ty,
    pub bound: Ty,
    pub is_optional: bool,
}

/// An interface has `This`.
fn has_own_params(item: &ast::Item) -> bool {
    !item.generics.is_empty() || item.kind == ItemKind::Interface
}

impl<'db> Scope<'db> {
    /// The declaration as seen from inside, with each generic parameter standing for itself.
    pub fn identity(self, def: Def) -> DefRef {
        let item = self.item(def);
        if !has_own_params(item) {
            return DefRef { def, args: self.outer_args(def) };
        }
        let identity = self.rare_facts(def).identity.get(|| {
            let mut args = self.outer_args(def).to_vec();
            let own = item.generics.iter().map(|param| (param.name.name, param.is_value, param.is_pack));
            let this = (item.kind == ItemKind::Interface).then(|| (name!("This"), false, false));
            for (name, is_value, is_pack) in own.chain(this) {
                args.push(Ty::new(TyKind::Param(Param {
                    owner: def,
                    index: args.len() as u16,
                    name,
                    is_value,
                    is_pack,
                })));
            }
            DefRef { def, args: List::new(&args) }
        });
        identity.unwrap_or(DefRef { def, args: List::default() })
    }

    /// The generic parameters of the declarations around `def`.
    pub(crate) fn outer_args(self, def: Def) -> List {
        let module = self.module_of(def);
        let mut outer = module.parent(def);
        while let Some(def) = outer {
            if has_own_params(module.item(def.index)) {
                return self.identity(def).args;
            }
            outer = module.parent(def);
        }
        List::default()
    }

    /// The generic parameters that `def` itself lists.
    pub fn own_params(self, def: Def) -> &'static [Ty] {
        let all = self.identity(def).args.as_slice();
        let end = all.len().saturating_sub(usize::from(self.kind(def) == ItemKind::Interface));
        &all[end.saturating_sub(self.item(def).generics.len())..end]
    }

    /// Whether the declaration's own generic arguments are still to be given.
    #[inline]
    pub fn is_unspecialised(self, target: DefRef) -> bool {
        !self.item(target.def).generics.is_empty() && target.args.len() <= self.outer_args(target.def).len()
    }

    /// What `This` means in a type or extension, or in any declaration inside one.
    pub fn self_type(self, def: Def) -> Option<Ty> {
        let inside = self.inside(def);
        let def = inside.enclosing().find(|def| has_this(inside.kind(*def)))?;
        let identity = inside.identity(def);
        Some(match inside.kind(def) {
            ItemKind::Interface => *identity.args.last()?,
            _ => self.type_of(identity),
        })
    }

    /// The type of a variable, property or enum case; the type that a type, alias or extension stands for.
    pub fn type_of(self, target: DefRef) -> Ty {
        let DefRef { def, args } = target;
        let item = self.item(def);
        match item.kind {
            ItemKind::Struct | ItemKind::Class | ItemKind::Enum | ItemKind::GlobalTypeParam => {
                if !args.is_empty() {
                    return Ty::new(TyKind::Named(target));
                }
                *self.rare_facts(def).declared_type.get_or_init(|| {
                    let scalar = || ast::Scalar::ALL.into_iter().find(|scalar| crate::scalar_def(*scalar) == Some(def));
                    let is_scalar = def.is_builtin() && item.decorations.attribute("__builtin_type").is_some();
                    is_scalar.then(scalar).flatten().map_or_else(|| Ty::new(TyKind::Named(target)), Ty::scalar)
                })
            }
            ItemKind::Interface => {
                Ty::named(def, &args[..args.len().min(self.identity(def).args.len().saturating_sub(1))])
            }
            ItemKind::AssociatedType => self.reduce_associated(target),
            ItemKind::EnumCase => {
                self.parent(def).map_or(Ty::error(), |def| Ty::new(TyKind::Named(DefRef { def, args })))
            }
            ItemKind::Function | ItemKind::Constructor => self.signature_of(target).function_type(),
            _ => self.subst(self.written_type(def), &args),
        }
    }

    /// The error type if it depends on itself.
    pub(crate) fn written_type(self, def: Def) -> Ty {
        self.facts(def).ty.get_or(Ty::error(), || lower::declared_type(self.inside(def)))
    }

    /// In terms of the generic parameters in its scope. A struct's is that of its synthesised constructor.
    pub fn signature(self, def: Def) -> Cow<'db, Arc<Signature>> {
        let signature = self.facts(def).signature.lend(|| Arc::new(self.inside(def).resolve_signature(def)));
        signature.unwrap_or_else(|| Cow::Owned(Arc::new(Signature { params: Box::default(), result: Ty::error() })))
    }

    /// With its arguments put in, and a parameter for each element of a pack.
    pub fn signature_of(self, target: DefRef) -> Arc<Signature> {
        let signature = self.signature(target.def);
        if target.args.is_empty() {
            signature.into_owned()
        } else {
            Arc::new(self.subst_signature(&signature, &target.args))
        }
    }

    fn resolve_signature(self, def: Def) -> Signature {
        let item = self.item(def);
        let result = match item.kind {
            ItemKind::Struct | ItemKind::Class => return self.memberwise_signature(def),
            ItemKind::Constructor => self.self_type(def).unwrap_or(Ty::error()),
            ItemKind::Accessor if item.name.name == "set" => Ty::void(),
            ItemKind::Accessor if item.ty.is_none() => {
                self.parent(def).map_or(Ty::error(), |parent| self.written_type(parent))
            }
            _ if item.ty.is_none() && !item.has_errors => Ty::void(),
            _ => self.written_type(def),
        };
        let parameter = |param: &ast::Param| Parameter {
            name: param.name.name,
            ty: lower::parameter_type(self, param),
            direction: Direction::of(param.decorations.modifiers),
            has_default: param.default.is_some(),
            no_diff: param.decorations.modifiers.contains(Modifiers::NO_DIFF),
        };
        Signature { params: item.params.iter().map(parameter).collect(), result }
    }

    fn memberwise_signature(self, def: Def) -> Signature {
        let result = self.type_of(self.identity(def));
        let parameter = |(field, ty): (DefRef, Ty)| {
            let item = self.item(field.def);
            let ty = ty.args_of(Known::Atomic).map_or(ty, |args| args[0]);
            let has_default =
                item.value.is_some() || self.is_plain_data(ty) || self.constructs_itself(ty) || self.starts_zeroed(ty);
            Parameter { name: item.name.name, has_default, ..Parameter::unnamed(ty, Direction::In) }
        };
        let mut params: Box<[Parameter]> = self.constructor_fields(result).into_iter().map(parameter).collect();
        let required = params.iter().rposition(|param| !param.has_default).unwrap_or(0);
        params[..required].iter_mut().for_each(|param| param.has_default = false);
        Signature { params, result }
    }

    /// A field of this type needs no argument in a synthesised constructor.
    fn constructs_itself(self, ty: Ty) -> bool {
        let takes_nothing =
            |constructor: &DefRef| self.signature(constructor.def).params.iter().all(|it| it.has_default);
        let is_real = |constructor: &&DefRef| {
            !constructor.def.is_builtin() || self.kind(constructor.def) == ItemKind::Constructor
        };
        self.kind_of(ty) == Some(ItemKind::Struct) && self.constructors(ty).iter().filter(is_real).any(takes_nothing)
    }

    /// Conforming to `IDefaultInitializable` gives a struct that needs arguments a constructor that does not.
    pub fn starts_zeroed(self, ty: Ty) -> bool {
        !ty.is_builtin()
            && self.kind_of(ty) == Some(ItemKind::Struct)
            && self.conforms(ty, Known::IDefaultInitializable.of(&[]))
    }

    /// A written constructor whose parameters all have defaults, or a synthesised one whose fields initialise themselves.
    pub(crate) fn needs_no_arguments(self, constructor: DefRef) -> bool {
        if self.kind(constructor.def) == ItemKind::Constructor {
            return self.item(constructor.def).params.iter().all(|param| param.default.is_some());
        }
        let fields = self.constructor_fields(self.type_of(constructor));
        let is_initialised = |(field, ty): &(DefRef, Ty)| {
            let scope = self.widened([*ty]);
            let nested = || {
                scope.kind_of(*ty) == Some(ItemKind::Struct)
                    && scope.constructors(*ty).iter().any(|it| scope.needs_no_arguments(*it))
            };
            self.item(field.def).value.is_some()
                || scope.module.caches.initialised.get_or_default((*ty, scope.owner), nested)
        };
        !fields.is_empty() && fields.iter().all(is_initialised)
    }

    /// Whether C's rules of initialisation apply: missing values are zero, and nested braces may be left out.
    pub fn is_plain_data(self, ty: Ty) -> bool {
        if let Some((element, length)) = ty.as_array() {
            return length.as_int() != Some(crate::UNSIZED) && self.is_plain_data(element);
        }
        if self.is_interface(ty) {
            return self.module.language_version < 2026;
        }
        let Some(named) = ty.as_named().filter(|named| self.kind(named.def) == ItemKind::Struct) else { return true };
        if named.def.is_builtin() {
            return match ty.args_of(Known::Tuple) {
                Some(args) => args[0].pack_elements().iter().all(|element| self.is_plain_data(*element)),
                None => {
                    ty.shape().1 != crate::Shape::Scalar
                        || ty.is(Known::Ptr)
                        || !ty.is_opaque() && !self.declares_constructor(ty)
                }
            };
        }
        let visibility = |def: Def| self.module_of(def).visibility(def);
        self.rare_facts(named.def).is_plain_data.get_or(true, || {
            let (inside, ty) = (self.inside(named.def), self.type_of(self.identity(named.def)));
            let is_plain = |(field, ty): &(DefRef, Ty)| {
                visibility(field.def) == visibility(named.def) && inside.is_plain_data(*ty)
            };
            self.base_struct(ty).is_none()
                && self.has_synthesised_constructor(named.def)
                && inside.fields(ty).iter().all(is_plain)
        })
    }

    /// What follows the declaration's colon, in terms of the generic parameters in its scope.
    pub fn bases(self, def: Def) -> Vec<Ty> {
        let written = &self.item(def).bases;
        if written.is_empty() {
            return Vec::new();
        }
        let cells = self.rare_facts(def).bases.iter().zip(written);
        cells.filter_map(|(cell, base)| cell.get(|| lower::header_type(self.inside(def), *base))).collect()
    }

    /// The struct that a struct inherits from.
    pub fn base_struct(self, ty: Ty) -> Option<Ty> {
        let is_aggregate = |ty: Ty| matches!(self.kind_of(ty), Some(ItemKind::Struct | ItemKind::Class));
        let named = ty.as_named()?;
        if self.item(named.def).bases.is_empty() || !is_aggregate(ty) {
            return None;
        }
        self.bases(named.def).into_iter().find(|base| is_aggregate(*base)).map(|base| self.subst(base, &named.args))
    }

    /// The instance fields of a struct, those that it inherits first.
    pub fn fields(self, ty: Ty) -> Arc<[(DefRef, Ty)]> {
        let plain = ty.as_named().filter(|named| named.args.is_empty() && self.item(named.def).bases.is_empty());
        let known = plain.and_then(|named| self.rare_facts(named.def).fields.get(|| self.find_fields(ty).into()));
        known.unwrap_or_else(|| self.find_fields(ty).into())
    }

    fn find_fields(self, ty: Ty) -> Vec<(DefRef, Ty)> {
        if let Some(primal) = self.primal_of(ty) {
            return self.differential_fields(primal);
        }
        let mut fields = Vec::new();
        for named in self.with_base_structs(ty).into_iter().rev() {
            let inside = self.inside(named.def);
            let own = inside.instance_variables(named.def).iter().map(|&def| DefRef { def, ..named });
            fields.reserve_exact(own.len());
            fields.extend(own.map(|field| (field, self.subst(inside.written_type(field.def), &field.args))));
        }
        fields
    }

    pub fn instance_variables(self, def: Def) -> &'db [Def] {
        let module = self.module_of(def);
        let is_field = |def: &Def| module.item(def.index).kind == ItemKind::Variable && !module.is_static(*def);
        self.rare_facts(def).variables.get_or_init(|| module.children(def).filter(is_field).collect())
    }

    /// A struct, then those that it inherits from. A cycle, which is an error, is followed once.
    pub fn with_base_structs(self, ty: Ty) -> SmallVec<[DefRef; 2]> {
        let mut chain = SmallVec::<[DefRef; 2]>::new();
        for ty in std::iter::successors(Some(ty), |ty| self.base_struct(*ty)) {
            match ty.as_named() {
                Some(named) if chain.iter().all(|derived| derived.def != named.def) => chain.push(named),
                _ => break,
            }
        }
        chain
    }

    /// The fields that the synthesised constructor takes: the assignable ones that are as visible as the struct.
    pub fn constructor_fields(self, ty: Ty) -> Vec<(DefRef, Ty)> {
        let visibility = |def: Def| self.module_of(def).visibility(def);
        let least = ty.as_named().map_or(Visibility::Private, |named| visibility(named.def));
        let mut fields = self.fields(ty).to_vec();
        fields.retain(|(field, _)| {
            let modifiers = self.item(field.def).decorations.modifiers;
            visibility(field.def) >= least && !modifiers.intersects(Modifiers::CONSTANT | Modifiers::LET)
        });
        fields
    }

    fn constraint_side(self, def: Def, index: usize, side: usize, expr: ExprId) -> Option<Ty> {
        self.rare_facts(def).constraints[index][side].get(|| lower::header_argument(self.inside(def), expr))
    }

    /// None while it is being resolved.
    pub(super) fn constraint(self, def: Def, index: usize) -> Option<Bound> {
        let written = &self.item(def).constraints[index];
        let subject = self.constraint_side(def, index, 0, written.subject)?;
        let bound = written.bound.map_or(Some(Ty::void()), |bound| self.constraint_side(def, index, 1, bound))?;
        Some(Bound { kind: written.kind, subject, bound, is_optional: written.is_optional })
    }

    /// The declaration's own constraints, in terms of the generic parameters in its scope.
    pub fn constraints(self, def: Def) -> impl Iterator<Item = Bound> + use<'db> {
        (0..self.item(def).constraints.len()).filter_map(move |index| self.constraint(def, index))
    }

    /// The default of the declaration's own generic parameter at this position.
    pub(crate) fn generic_default(self, def: Def, position: usize) -> Option<Ty> {
        let default = self.item(def).generics[position].default?;
        let cell = &self.rare_facts(def).defaults[position];
        Some(cell.get_or(Ty::error(), || lower::header_argument(self.inside(def), default)))
    }

    /// The type of the declaration's own value parameter at this position.
    pub fn value_parameter_type(self, def: Def, position: usize) -> Ty {
        let cell = &self.rare_facts(def).value_types[position];
        cell.get_or(Ty::error(), || lower::value_parameter_type(self.inside(def), position))
    }

    /// The integer type that holds an enum's values.
    pub fn enum_tag(self, ty: Ty) -> Option<Ty> {
        let named = ty.as_named().filter(|named| self.kind(named.def) == ItemKind::Enum)?;
        let written = self.bases(named.def).into_iter().find(|base| !self.is_interface(*base) && !base.is_error());
        Some(written.map_or(Ty::scalar(ast::Scalar::Int), |tag| self.subst(tag, &named.args)))
    }
}
