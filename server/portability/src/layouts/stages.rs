//! `stage-mismatch`: a fragment shader's input that the vertex shader beside it does not supply.

use capabilities::{Stage, Target};
use itertools::Itertools;
use layout::{Binding, Count, Kind, Variable};
use semantics::{Db, Def, ModuleId, Shape, Ty};
use syntax::Name;
use syntax::ast::Scalar;

use super::bindings::slots;
use super::varyings::located;
use super::{Fault, TargetLayout, add_for_target, can_run, origin_site};
use crate::codes;
use crate::entry_point::EntryPoint;
use crate::needs::interface;
use crate::needs::step::Effect;
use crate::request::TargetRequest;
use crate::wording::quoted;

pub(super) fn check(
    db: &dyn Db,
    module: ModuleId,
    entry_points: &[EntryPoint],
    requests: &[TargetRequest],
) -> Vec<Fault> {
    let mut faults = Vec::new();
    let Some((vertex, fragment)) = only_pair(entry_points) else { return faults };
    for request in requests.iter().filter(|it| can_run(db, vertex, it.target) && can_run(db, fragment, it.target)) {
        let laid = TargetLayout::of_request(db, module, entry_points, request);
        let pair = Pair { db, vertex: vertex.def, fragment: fragment.def, laid: &laid };
        if pair.is_known() {
            let found = if laid.target.has_descriptor_sets() { pair.by_location() } else { pair.by_semantic() };
            add_for_target(&mut faults, found, request.target);
        }
    }
    faults
}

/// With a second shader of either stage, or a stage between them, only the host knows what is paired.
fn only_pair(entry_points: &[EntryPoint]) -> Option<(EntryPoint, EntryPoint)> {
    use Stage::*;
    let drawing = entry_points
        .iter()
        .copied()
        .filter(|it| matches!(it.stage, Vertex | Hull | Domain | Geometry | Mesh | Fragment));
    match drawing.collect_tuple()? {
        (vertex @ EntryPoint { stage: Vertex, .. }, fragment @ EntryPoint { stage: Fragment, .. })
        | (fragment @ EntryPoint { stage: Fragment, .. }, vertex @ EntryPoint { stage: Vertex, .. }) => {
            Some((vertex, fragment))
        }
        _ => None,
    }
}

struct Pair<'a> {
    db: &'a dyn Db,
    vertex: Def,
    fragment: Def,
    laid: &'a TargetLayout,
}

impl Pair<'_> {
    fn outputs(&self) -> Vec<(&Variable, Binding)> {
        located(&self.laid.program, self.vertex, Kind::VaryingOutput)
    }

    fn inputs(&self) -> Vec<(&Variable, Binding)> {
        located(&self.laid.program, self.fragment, Kind::VaryingInput)
    }

    /// An output of unknown type or place may be the one that seems to be missing.
    fn is_known(&self) -> bool {
        let mut own = self.laid.program.variables.iter().filter(|it| it.entry_point == Some(self.vertex));
        !self.vertex.item(self.db).has_errors
            && own.all(|it| !it.layout.ty.has_errors() && !it.layout.ty.has_params())
            && self.outputs().iter().all(|(_, binding)| slots(binding.index, binding.count).is_some())
    }

    fn by_semantic(&self) -> Option<Fault> {
        let outputs = self.outputs();
        for (input, _) in self.inputs() {
            let Some((name, index)) = semantic(input) else { continue };
            // An array, a matrix or an array of structs takes the indices that follow its own.
            let supplies = |(output, binding): &&(&Variable, Binding)| {
                semantic(output).is_some_and(|(other, first)| {
                    let is_several = binding.count != Count::ONE || output.path.contains("[]");
                    other.eq_ignore_ascii_case(&name) && (first == index || first < index && is_several)
                })
            };
            let fault = match outputs.iter().find(supplies) {
                Some((output, _)) => self.other_type(input, output),
                None => {
                    let semantic = if index == 0 { name.to_string() } else { format!("{name}{index}") };
                    self.fault(
                        input,
                        format!("has the semantic `{semantic}`, which no output of {} has", self.vertex_name()),
                    )
                }
            };
            if fault.is_some() {
                return fault;
            }
        }
        None
    }

    fn by_location(&self) -> Option<Fault> {
        let outputs = self.outputs();
        for (input, binding) in self.inputs() {
            let Some(location) = binding.index.known() else { continue };
            if self.is_dropped(input) {
                continue;
            }
            let covers = |it: &Binding| slots(it.index, it.count).is_some_and(|slots| slots.contains(&location));
            let supplied = outputs.iter().find(|(_, binding)| covers(binding)).map(|(output, _)| *output);
            let meant = outputs.iter().find(|(output, _)| is_same_value(input, output));
            let fault = match (supplied, meant) {
                (Some(output), _) if binding.is_explicit || is_same_value(input, output) => {
                    self.other_type(input, output)
                }
                (Some(output), None) => self.other_type(input, output),
                (_, Some((output, at))) => {
                    let (vertex, written) = (self.vertex_name(), at.index);
                    self.fault(
                        input,
                        format!("is at location {location}, but {vertex} writes {} at {written}", quoted(output.name)),
                    )
                }
                // Only the first element of an array of structs is listed.
                (None, None) if outputs.iter().any(|(output, _)| output.path.contains("[]")) => None,
                (None, None) => {
                    self.fault(input, format!("is at location {location}, where {} writes nothing", self.vertex_name()))
                }
            };
            if fault.is_some() {
                return fault;
            }
        }
        None
    }

    /// SPIR-V and GLSL leave out an input that nothing reads.
    fn is_dropped(&self, input: &Variable) -> bool {
        let site = origin_site(self.db, input.origin);
        let is_unread = |effect| matches!(effect, Effect::Varying(varying) if !varying.is_output && !varying.is_used);
        self.laid.target.target != Target::Wgsl
            && interface::uses(self.db, self.fragment, Stage::Fragment)
                .iter()
                .any(|it| Some(it.place.site) == site && is_unread(it.effect))
    }

    /// Vulkan and Direct3D let an input take the first components of a longer output. WebGPU and Metal do not.
    fn other_type(&self, input: &Variable, output: &Variable) -> Option<Fault> {
        let (read, written) = (input.layout.ty, output.layout.ty);
        let ((read_scalar, read_count), (written_scalar, written_count)) = (components(read)?, components(written)?);
        let may_be_shorter = !matches!(self.laid.target.target, Target::Wgsl | Target::Metal);
        let fits = read_count == written_count || read_count < written_count && may_be_shorter;
        if fits && read_scalar.is_float() == written_scalar.is_float() {
            return None;
        }
        let (read, written) = (quoted(read.display(self.db)), quoted(written.display(self.db)));
        self.fault(
            input,
            format!("is a {read}, but {} supplies {}, a {written}", self.vertex_name(), quoted(output.name)),
        )
    }

    fn fault(&self, input: &Variable, predicate: String) -> Option<Fault> {
        let site = origin_site(self.db, input.origin)?;
        let fault =
            Fault::warning(codes::STAGE_MISMATCH, site, format!("the input {} {predicate}", quoted(input.name)));
        let note = format!("{} is the only vertex shader here", self.vertex_name());
        Some(Fault { entry_point: Some(self.fragment), ..fault.with_note(self.vertex.name_site(self.db), note) })
    }

    fn vertex_name(&self) -> String {
        quoted(self.vertex.name(self.db))
    }
}

fn semantic(variable: &Variable) -> Option<(Name, u32)> {
    variable.varying()?.semantic
}

/// By their semantics if both have one, or else by their names.
fn is_same_value(input: &Variable, output: &Variable) -> bool {
    match (semantic(input), semantic(output)) {
        (Some((name, index)), Some((other, other_index))) => name.eq_ignore_ascii_case(&other) && index == other_index,
        _ => member_path(input) == member_path(output),
    }
}

/// Its path without the parameter that holds it.
fn member_path(variable: &Variable) -> &str {
    variable.path.split_once('.').map_or(variable.name.as_str(), |(_, members)| members)
}

/// Of a scalar or a vector.
fn components(ty: Ty) -> Option<(Scalar, i64)> {
    match ty.shape() {
        (element, Shape::Scalar) => Some((element.as_scalar()?, 1)),
        (element, Shape::Vector(count)) => Some((element.as_scalar()?, count.as_int()?)),
        (_, Shape::Matrix { .. }) => None,
    }
}
