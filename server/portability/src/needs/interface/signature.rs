//! An entry point's parameters and result, taken apart into the values that pass between stages.

use capabilities::Stage;
use layout::has_semantics_throughout;
use rustc_hash::FxHashSet;
use semantics::binding::{Bindings, Interpolation, Semantic};
use semantics::ir::{LocalId, NodeId, NodeKind};
use semantics::resource::{StageArray, TypeClass};
use semantics::{Db, DefRef, Direction, Part, Scope, Site, Ty};
use syntax::Name;
use syntax::ast::{Decorations, Modifiers};

use super::is_ray_tracing;
use super::shape::{Presence, passed_struct, presence};
use crate::needs::MOST_VARYINGS;
use crate::needs::linkage::{Linkage, OpenConstants, linked_in};
use crate::needs::liveness::Liveness;
use crate::refusal::Declaration;

/// The keywords that make an array the input of a geometry shader, and the vertices of each primitive.
const PRIMITIVES: [(&str, i64); 5] = [("point", 1), ("line", 2), ("triangle", 3), ("lineadj", 4), ("triangleadj", 6)];

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Signature {
    /// In order, and then the result unless it is `void`.
    pub(crate) parameters: Vec<Parameter>,
    /// In order. An `inout` parameter gives its inputs, then its outputs.
    pub(crate) variables: Vec<StageVariable>,
    /// A type is generic, faulty or chosen at link time, so there may be more variables.
    pub(crate) is_partial: bool,
    /// The first parameter or result that has too many fields to list.
    pub(crate) cut: Option<Site>,
}

/// A parameter, or the result.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Parameter {
    pub(crate) declaration: Declaration,
    pub(crate) site: Site,
    pub(crate) ty: Ty,
    pub(crate) direction: Direction,
    pub(crate) role: Role,
    /// The body reads or writes it.
    pub(crate) is_used: bool,
}

impl Parameter {
    /// Of a patch, or of a mesh's outputs.
    pub(crate) fn length(&self) -> Option<i64> {
        self.ty.as_named()?.args.get(1)?.as_int()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Role {
    /// The host gives its value.
    Uniform,
    Varying,
    Result,
    /// A geometry shader's input, whose primitive has this many vertices.
    Primitive(i64),
    /// A stream, a patch or a mesh's outputs, by its type or by a keyword.
    Array(StageArray),
    /// What an amplification shader hands to a mesh shader.
    TaskPayload,
}

/// A value that passes as a whole. In a ray-tracing stage that is a parameter; elsewhere structs are taken apart.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct StageVariable {
    pub(crate) declaration: Declaration,
    pub(crate) site: Site,
    /// An index into [`Signature::parameters`].
    pub(crate) parameter: usize,
    /// For one vertex or primitive.
    pub(crate) ty: Ty,
    /// It is a field of an element of an array.
    pub(crate) is_in_array: bool,
    pub(crate) is_output: bool,
    /// Every output is.
    pub(crate) is_used: bool,
    pub(crate) semantic: Option<Semantic>,
    /// [`Semantic::system_value`], which many rules ask for.
    pub(crate) system_value_name: Option<Name>,
    /// The semantic is that of an enclosing struct, and the compiler numbers the fields from its index on.
    pub(crate) is_inherited: bool,
    pub(crate) interpolation: Option<Interpolation>,
    /// As its own declaration states them.
    pub(crate) location: Option<u32>,
    pub(crate) blend_source: Option<u32>,
}

impl StageVariable {
    /// In lower case, without `sv_` and without its index.
    pub(crate) fn system_value(&self) -> Option<&'static str> {
        self.system_value_name?.as_str().strip_prefix("sv_")
    }

    /// Whether it has a place that the host or the next stage knows by number.
    pub(crate) fn has_location(&self) -> bool {
        matches!(self.system_value(), None | Some("target"))
    }
}

impl Signature {
    pub(super) fn new(db: &dyn Db, DefRef { def: function, args }: DefRef, stage: Stage) -> Signature {
        let (scope, liveness) = (Scope::of(db, function), Liveness::of(db, function, Part::Body));
        let (item, declared, ir) = (scope.item(function), scope.signature(function), liveness.ir());
        let linkage = Linkage::of(db, function.module, OpenConstants::Defaults);
        let given = |ty: Ty| linked_in(scope, linkage, scope.subst(ty, &args));
        let mut builder = Builder { scope, stage, linkage, signature: Signature::default() };
        for (index, (param, written)) in declared.params.iter().zip(&item.params).enumerate() {
            let (bindings, local) = (scope.parameter_bindings(function, index), LocalId(index as u32));
            let parameter = Parameter {
                declaration: Declaration::Parameter(function, index),
                site: Site::new(function, Part::Header, written.name.span()),
                ty: given(param.ty),
                direction: param.direction,
                role: builder.role(&written.decorations, bindings, given(param.ty)),
                is_used: index < ir.locals.len() && liveness.is_read(local),
            };
            let read = if parameter.is_used { fields_read(scope, liveness, local) } else { Read::Nothing };
            builder.parameter(parameter, bindings, &read);
        }
        if !given(declared.result).is_void() {
            let result = Parameter {
                declaration: Declaration::Result(function),
                site: function.name_site(db),
                ty: given(declared.result),
                direction: Direction::Out,
                role: Role::Result,
                is_used: true,
            };
            builder.parameter(result, scope.bindings(function), &Read::All);
        }
        syntax::compact(&mut builder.signature.variables);
        builder.signature
    }

    pub(crate) fn parameter_of(&self, variable: &StageVariable) -> &Parameter {
        &self.parameters[variable.parameter]
    }

    pub(crate) fn input_patch(&self) -> Option<&Parameter> {
        self.parameters.iter().find(|parameter| parameter.role == Role::Array(StageArray::InputPatch))
    }

    /// Whether anything passes through the parameter at this index.
    pub(crate) fn passes_data(&self, parameter: usize) -> bool {
        self.variables.iter().any(|variable| variable.parameter == parameter)
    }
}

/// What a parameter is by its type, or by the keyword before an ordinary array.
pub(crate) fn stage_array(decorations: &Decorations, ty: Ty) -> Option<StageArray> {
    let keywords =
        [("vertices", StageArray::Vertices), ("indices", StageArray::Indices), ("primitives", StageArray::Primitives)];
    let by_keyword = keywords.into_iter().find(|(keyword, _)| decorations.attribute(keyword).is_some());
    ty.stage_array().or(by_keyword.map(|(_, array)| array))
}

/// How much of an input is read.
enum Read {
    Nothing,
    Fields(FxHashSet<Name>),
    All,
}

fn fields_read(scope: Scope<'_>, liveness: Liveness<'_>, parameter: LocalId) -> Read {
    let (ir, mut names) = (liveness.ir(), FxHashSet::default());
    let is_parameter = |&node: &NodeId| matches!(ir[node].kind, NodeKind::Local(local) if local == parameter);
    for user in ir.ids().filter(|&node| liveness.is_live(node)) {
        if !ir.operands(user).iter().any(is_parameter) {
            continue;
        }
        let NodeKind::Field(field) = ir[user].kind else { return Read::All };
        names.insert(scope.name(field.def));
    }
    if names.is_empty() { Read::Nothing } else { Read::Fields(names) }
}

struct Builder<'db> {
    scope: Scope<'db>,
    stage: Stage,
    linkage: Option<Linkage>,
    signature: Signature,
}

impl Builder<'_> {
    /// The compiler makes a parameter uniform by the rules of `validateEntryPoint` in `slang-check-shader.cpp`.
    fn role(&self, decorations: &Decorations, bindings: Bindings<'_>, ty: Ty) -> Role {
        let has_keyword = |keyword| decorations.attribute(keyword).is_some();
        let is_pointer = ty.without_arrays().class() == Some(TypeClass::Pointer);
        if decorations.modifiers.contains(Modifiers::UNIFORM) || ty.is_resource() || is_pointer {
            return Role::Uniform;
        }
        if let Some(array) = stage_array(decorations, ty) {
            return Role::Array(array);
        }
        if let Some((_, vertices)) = PRIMITIVES.into_iter().find(|(keyword, _)| has_keyword(keyword)) {
            return Role::Primitive(vertices);
        }
        if has_keyword("payload") {
            return Role::TaskPayload;
        }
        let has_no_inputs = matches!(
            self.stage,
            Stage::Compute | Stage::Amplification | Stage::RayGeneration | Stage::Intersection | Stage::Dispatch
        );
        if has_no_inputs && bindings.semantic().is_none() && !has_semantics_throughout(self.scope, ty) {
            return Role::Uniform;
        }
        Role::Varying
    }

    fn parameter(&mut self, parameter: Parameter, bindings: Bindings<'_>, read: &Read) {
        self.signature.parameters.push(parameter);
        let (ty, directions): (Ty, &[bool]) = match (parameter.role, parameter.direction) {
            (Role::Uniform | Role::TaskPayload, _) => return,
            (Role::Array(array), _) if array.is_output() => (parameter.ty.element(), &[true]),
            (Role::Array(_) | Role::Primitive(_), _) => (parameter.ty.element(), &[false]),
            (_, Direction::InOut) => (parameter.ty, &[false, true]),
            (_, direction) if direction.writes() => (parameter.ty, &[true]),
            _ => (parameter.ty, &[false]),
        };
        for &is_output in directions {
            let read = if is_output { &Read::All } else { read };
            let whole = StageVariable {
                declaration: parameter.declaration,
                site: parameter.site,
                parameter: self.signature.parameters.len() - 1,
                ty,
                is_in_array: false,
                is_output,
                is_used: !matches!(read, Read::Nothing),
                semantic: None,
                system_value_name: None,
                is_inherited: false,
                interpolation: None,
                location: None,
                blend_source: None,
            };
            self.take_apart(declared_with(whole, bindings), read);
        }
    }

    fn take_apart(&mut self, whole: StageVariable, read: &Read) {
        let scope = self.scope;
        let mut pending = vec![(whole, read)];
        for _ in 0..MOST_VARYINGS {
            let Some((mut variable, read)) = pending.pop() else { return };
            match presence(scope, linked_in(scope, self.linkage, variable.ty)) {
                Presence::Present(ty) => variable.ty = ty,
                Presence::Absent => continue,
                Presence::Unknown => {
                    self.signature.is_partial = true;
                    continue;
                }
            }
            let inner = if is_ray_tracing(self.stage) { None } else { passed_struct(scope, variable.ty) };
            let Some(inner) = inner else {
                if !variable.ty.is_resource() {
                    self.signature.variables.push(variable);
                }
                continue;
            };
            for (field, ty) in scope.fields(inner).iter().copied().rev() {
                let is_unread = matches!(read, Read::Fields(names) if !names.contains(&scope.name(field.def)));
                let part = StageVariable {
                    declaration: Declaration::Field(field.def),
                    site: Site::new(field.def, Part::Header, scope.item(field.def).name.span()),
                    ty,
                    is_in_array: variable.is_in_array || variable.ty.as_array().is_some(),
                    is_used: variable.is_used && !is_unread,
                    is_inherited: variable.semantic.is_some(),
                    ..variable
                };
                pending.push((declared_with(part, scope.bindings(field.def)), &Read::All));
            }
        }
        if !pending.is_empty() {
            self.signature.is_partial = true;
            self.signature.cut.get_or_insert(whole.site);
        }
    }
}

/// The semantic of an enclosing struct goes before the variable's own.
fn declared_with(variable: StageVariable, bindings: Bindings<'_>) -> StageVariable {
    let semantic = variable.semantic.or_else(|| Some(bindings.semantic()?.value));
    StageVariable {
        semantic,
        system_value_name: semantic.and_then(Semantic::system_value),
        interpolation: bindings.interpolation().map(|written| written.value),
        location: bindings.location().and_then(|written| written.value),
        blend_source: bindings.index().and_then(|written| written.value),
        ..variable
    }
}
