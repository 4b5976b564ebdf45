//! What the host decides after the front end has run: an entry point's arguments, and the types behind an interface.
//!
//! The values of `extern` declarations are in a unit's options, since layouts read them too.

use std::str::FromStr;

use itertools::Itertools;
use semantics::resource::ResourceKind;
use semantics::{Db, Def, DefRef, Misfit, Scope, Ty};
use smallvec::SmallVec;

use crate::codes;
use crate::needs::types::{self, Pointees};

/// `-specialize`, `-entry 'main<T>'` and `-conformance`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Specialising {
    /// One function may have several.
    pub entry_points: Vec<Specialisation>,
    pub conformances: Vec<Conformance>,
}

/// The arguments for an entry point: for its generic parameters, then for its parameters of interface type.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Specialisation {
    /// Without its angle brackets.
    pub entry_point: String,
    pub arguments: Vec<String>,
}

/// A type that the host links in for dynamic dispatch.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Conformance {
    pub ty: String,
    pub interface: String,
    pub id: Option<u32>,
}

/// An entry point with its arguments.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Specialised {
    pub(crate) function: DefRef,
    /// What the values of an interface that come from outside the shader may hold.
    pub(crate) dynamic_types: Vec<Ty>,
}

impl Specialising {
    /// Each is one more thing that the host builds, so none replaces another.
    pub fn over(self, below: Specialising) -> Specialising {
        Specialising {
            entry_points: [self.entry_points, below.entry_points].concat(),
            conformances: [self.conformances, below.conformances].concat(),
        }
    }

    /// Those that give the function any argument.
    pub fn of<'a>(&'a self, db: &'a dyn Db, function: Def) -> impl Iterator<Item = &'a Specialisation> {
        self.entry_points.iter().filter(move |it| !it.arguments.is_empty() && function.is_called(db, &it.entry_point))
    }
}

impl Specialisation {
    /// From a name as `-entry` takes it, such as `main` or `main<Blur, 3>`.
    pub fn new(name: &str) -> Specialisation {
        let (entry_point, rest) = name.split_once('<').unwrap_or((name, ""));
        let written = rest.trim_end().strip_suffix('>').unwrap_or(rest);
        let mut depth = 0;
        let ends_argument = |letter: char| {
            depth += i32::from("<([".contains(letter)) - i32::from(">)]".contains(letter));
            letter == ',' && depth == 0
        };
        let arguments = written.split(ends_argument).map(str::trim).filter(|argument| !argument.is_empty());
        Specialisation { entry_point: entry_point.trim().to_owned(), arguments: arguments.map(str::to_owned).collect() }
    }

    pub(crate) fn apply(&self, db: &dyn Db, function: Def) -> Result<Specialised, Misfit> {
        let scope = Scope::of_module(db, function.module);
        let read = |text: &String| Ok::<_, Misfit>(scope.linked_value(scope.read_argument(text)?));
        let arguments: Vec<Ty> = self.arguments.iter().map(read).try_collect()?;
        let (generics, interfaces) = (&function.item(db).generics, interface_parameters(db, function));
        let miscounted = || {
            let (wanted, given) = (generics.len() + interfaces.len(), arguments.len());
            let message =
                format!("it takes {wanted} {}, not {given}", if wanted == 1 { "argument" } else { "arguments" });
            Misfit { code: codes::SPECIALISATION_COUNT, message }
        };
        let has_pack = generics.iter().any(|param| param.is_pack);
        let own = if has_pack { arguments.len() } else { generics.len().min(arguments.len()) };
        let (own, dynamic) = arguments.split_at(own);
        if dynamic.len() > interfaces.len() {
            return Err(miscounted());
        }
        let fit = |(ty, interface): (&Ty, &Ty)| scope.fit_type(*ty, &[*interface]);
        Ok(Specialised {
            function: scope.apply_arguments(function, own).ok_or_else(miscounted)??,
            dynamic_types: dynamic.iter().zip(&interfaces).map(fit).try_collect()?,
        })
    }
}

/// The interfaces among a function's parameters, and in their fields and blocks.
fn interface_parameters(db: &dyn Db, function: Def) -> Vec<Ty> {
    let scope = Scope::of(db, function);
    let contents = |ty: Ty| match ty.resource_kind() {
        Some(ResourceKind::ConstantBuffer | ResourceKind::ParameterBlock | ResourceKind::StructuredBuffer) => {
            ty.element()
        }
        _ => ty,
    };
    let signature = scope.signature(function);
    let parts = signature.params.iter().flat_map(|param| types::parts(scope, contents(param.ty), Pointees::Excluded));
    parts.map(contents).filter(|ty| scope.is_interface(*ty)).collect()
}

impl FromStr for Conformance {
    type Err = String;

    /// `TYPE:INTERFACE[=ID]`. Either name may be qualified with `::`.
    fn from_str(text: &str) -> Result<Conformance, String> {
        let fault = || format!("`{text}` is no conformance: write `TYPE:INTERFACE`, or `TYPE:INTERFACE=ID`");
        let (names, id) = match text.split_once('=') {
            Some((names, id)) => (names, Some(id.trim().parse().map_err(|_| fault())?)),
            None => (text, None),
        };
        match names.replace("::", ".").split(':').map(str::trim).collect_tuple() {
            Some((ty, interface)) if !ty.is_empty() && !interface.is_empty() => {
                Ok(Conformance { ty: ty.to_owned(), interface: interface.to_owned(), id })
            }
            _ => Err(fault()),
        }
    }
}

impl std::fmt::Display for Conformance {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "{}:{}", self.ty, self.interface)?;
        self.id.map_or(Ok(()), |id| write!(formatter, "={id}"))
    }
}

impl Conformance {
    /// The type, if it conforms. None in a program that lacks either name: a conformance may be meant for another.
    pub(crate) fn apply(&self, scope: Scope<'_>) -> Option<Result<Ty, Misfit>> {
        let (interface, ty) = (scope.read_argument(&self.interface).ok()?, scope.read_argument(&self.ty).ok()?);
        if !scope.is_interface(interface) {
            return Some(Err(Misfit {
                code: codes::FALSE_CONFORMANCE,
                message: format!("`{}` is no interface", self.interface),
            }));
        }
        Some(scope.fit_type(ty, &[interface]).map_err(|misfit| Misfit { code: codes::FALSE_CONFORMANCE, ..misfit }))
    }
}

/// Whether a module's program has a type of this name, as the host would write it.
pub fn has_type(db: &dyn Db, module: semantics::ModuleId, name: &str) -> bool {
    Scope::of_module(db, module).read_argument(name).is_ok()
}

/// Each form in which the host compiles a function. With no arguments that fit, its parameters are left open.
pub(crate) fn forms(db: &dyn Db, function: Def, specialising: &Specialising) -> SmallVec<[Specialised; 1]> {
    let scope = Scope::of(db, function);
    let mut forms: SmallVec<[Specialised; 1]> =
        specialising.of(db, function).filter_map(|it| it.apply(db, function).ok()).collect();
    if forms.is_empty() {
        forms.push(Specialised { function: scope.identity(function), dynamic_types: Vec::new() });
    }
    for ty in specialising.conformances.iter().filter_map(|conformance| conformance.apply(scope)?.ok()) {
        forms.iter_mut().for_each(|form| form.dynamic_types.push(ty));
    }
    forms
}
