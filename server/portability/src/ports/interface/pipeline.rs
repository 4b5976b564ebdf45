//! The varyings of a module's drawing stages at their Vulkan locations, and which of them meet between two stages.

use std::sync::Arc;

use capabilities::{Stage, Target};
use itertools::Itertools;
use layout::{Kind, LayoutTarget, Origin, Program, ProgramLayout, program_layout};
use semantics::resource::StageArray;
use semantics::{Def, Ty};
use smallvec::SmallVec;
use syntax::Name;

use crate::needs::interface::{Role, patch_function, signature};
use crate::ports::Case;
use crate::refusal::Declaration;
use crate::request::TargetRequest;

/// Each stage's input comes from the nearest one before it. A mesh shader feeds only the fragment stage.
const STAGES: [Stage; 6] = [Stage::Vertex, Stage::Hull, Stage::Domain, Stage::Geometry, Stage::Mesh, Stage::Fragment];

/// A stage's inputs and its outputs each have at most 128 components on any device.
const MOST_VARYINGS: usize = 256;

pub(super) struct Pipeline {
    /// In the order of the stages.
    pub(super) sides: Vec<Side>,
    /// It may lack the global parameters.
    program: Arc<ProgramLayout>,
    functions: Vec<(Def, Stage)>,
    target: LayoutTarget,
}

/// The inputs or the outputs of one function.
pub(super) struct Side {
    pub(super) stage: Stage,
    pub(super) is_output: bool,
    /// They are those of a whole patch, rather than of each vertex.
    is_of_patch: bool,
    pub(super) varyings: Vec<Varying>,
}

pub(super) struct Varying {
    pub(super) declaration: Declaration,
    /// The fields and the parameter or result that it is a part of, innermost first.
    pub(super) holders: SmallVec<[Declaration; 1]>,
    /// How many of the holders lie inside the outermost array of structs, if there is one around it.
    pub(super) array_depth: Option<usize>,
    pub(super) name: Name,
    pub(super) ty: Ty,
    pub(super) location: u64,
    pub(super) count: u64,
    pub(super) is_placed: bool,
    pub(super) blend_source: u64,
    /// Its own, or the one that it gets from a holder.
    pub(super) semantic: Option<(Name, u32)>,
}

impl Varying {
    pub(super) fn is_within(&self, declaration: Declaration) -> bool {
        self.declaration == declaration || self.holders.contains(&declaration)
    }
}

impl Side {
    pub(super) fn is_render_targets(&self) -> bool {
        self.stage == Stage::Fragment && self.is_output
    }

    pub(super) fn is_vertex_attributes(&self) -> bool {
        self.stage == Stage::Vertex && !self.is_output
    }

    pub(super) fn within(&self, declaration: Declaration) -> impl Iterator<Item = &Varying> {
        self.varyings.iter().filter(move |varying| varying.is_within(declaration))
    }
}

impl Pipeline {
    /// None if a stage has so many varyings that no fix could make it run.
    pub(super) fn new(case: Case<'_>) -> Option<Pipeline> {
        let db = case.db;
        for entry_point in case.entry_points {
            let signature = signature(db, entry_point.def, entry_point.stage);
            if signature.cut.is_some() || signature.variables.len() > MOST_VARYINGS {
                return None;
            }
        }
        let mut functions = case.entry_points.iter().map(|it| (it.def, it.stage)).collect_vec();
        let own = functions.len();
        functions
            .extend(case.entry_points.iter().filter_map(|it| Some((patch_function(db, it.def)?, it.stage))).unique());
        let target = match case.build.targets.iter().find(|request| request.target == Target::Spirv) {
            Some(request) => request.layout_target(),
            None => {
                TargetRequest { layout: case.build.layout.clone(), ..TargetRequest::new(Target::Spirv) }.layout_target()
            }
        };
        let kept = if functions.len() == own { case.survey().kept(&target) } else { None };
        let program = kept.unwrap_or_else(|| Program::of_entry_points(db, case.module, &functions).lay_out(&target));

        let mut sides = Vec::new();
        for stage in STAGES {
            for (position, &(function, _)) in functions.iter().enumerate().filter(|(_, it)| it.1 == stage) {
                for kind in [Kind::VaryingInput, Kind::VaryingOutput] {
                    let is_output = kind == Kind::VaryingOutput;
                    let mut side = Side { stage, is_output, is_of_patch: false, varyings: Vec::new() };
                    let mut of_patch = Side { varyings: Vec::new(), is_of_patch: true, ..side };
                    for (role, varying) in varyings(case, &program, function, stage, kind) {
                        let is_constant = match stage {
                            Stage::Domain => !is_output && role == Role::Varying,
                            _ => is_output && position >= own,
                        };
                        if is_constant { &mut of_patch } else { &mut side }.varyings.push(varying);
                    }
                    sides.push(counted_apart(side));
                    if matches!(stage, Stage::Hull | Stage::Domain) {
                        sides.push(counted_apart(of_patch));
                    }
                }
            }
        }
        Some(Pipeline { sides, program, functions, target })
    }

    /// Whether a parameter keeps the field in a buffer, where its form is the host's concern too.
    pub(super) fn is_in_memory(&self, case: Case<'_>, field: Def) -> bool {
        let program = program_layout(case.db, case.module, &self.functions, &self.target);
        program.variables.iter().any(|it| it.origin == Origin::Declaration(field) && it.bytes.is_some())
    }

    /// The sides that may supply this one, or that it may supply.
    pub(super) fn linked<'a>(&'a self, side: &'a Side) -> impl Iterator<Item = &'a Side> {
        self.sides.iter().filter(move |other| {
            let (output, input) = if side.is_output { (side, *other) } else { (*other, side) };
            output.is_output
                && !input.is_output
                && output.is_of_patch == input.is_of_patch
                && self.feeds(output.stage, input.stage)
        })
    }

    fn feeds(&self, earlier: Stage, later: Stage) -> bool {
        use Stage::*;
        let has = |stage| self.sides.iter().any(|side| side.stage == stage);
        match (earlier, later) {
            (Vertex, Hull) | (Hull, Domain) | (Domain, Geometry) | (Geometry | Mesh, Fragment) => true,
            (Vertex, Geometry) => !has(Domain),
            (Domain, Fragment) => !has(Geometry),
            (Vertex, Fragment) => !has(Geometry) && !has(Domain),
            _ => false,
        }
    }

    /// What meets a varying in the stage before or after. Among several shaders only the host knows which are paired, so
    /// there the names must agree too.
    pub(super) fn counterparts<'a>(&'a self, side: &'a Side, varying: &Varying) -> Vec<(&'a Side, &'a Varying)> {
        let is_paired = |other: &Side| self.linked(side).count() == 1 && self.linked(other).count() == 1;
        let mut found = Vec::new();
        for other in self.linked(side) {
            let meets = |it: &&Varying| {
                it.location == varying.location && (is_paired(other) || it.name == varying.name && it.ty == varying.ty)
            };
            found.extend(other.varyings.iter().filter(meets).map(|it| (other, it)));
        }
        found
    }

    /// Whether anything that the declaration holds has a semantic. That may be a system value, which has no location.
    pub(super) fn has_semantic_within(&self, holder: Declaration) -> bool {
        let named = self.program.variables.iter().positions(|it| it.varying().is_some_and(|it| it.semantic.is_some()));
        named.flat_map(|index| self.program.ancestors(index)).any(|it| declaration_of(it.origin) == Some(holder))
    }

    /// Each varying that the declaration declares.
    pub(super) fn declared_by(&self, declaration: Declaration) -> impl Iterator<Item = (&Side, &Varying)> {
        let all = self.sides.iter().flat_map(|side| side.varyings.iter().map(move |varying| (side, varying)));
        all.filter(move |(_, varying)| varying.declaration == declaration)
    }

    /// The declaration, and those of the same type that meet it, directly or not, in vertex and fragment shaders. They
    /// are in the same order whichever of them is asked about.
    pub(super) fn both_ends(&self, declaration: Declaration) -> Vec<Declaration> {
        let mut found = vec![declaration];
        let mut next = 0;
        while let Some(&known) = found.get(next) {
            for (side, varying) in self.declared_by(known) {
                for (other_side, other) in self.counterparts(side, varying) {
                    let is_an_end = matches!(other_side.stage, Stage::Vertex | Stage::Fragment);
                    if is_an_end && other.ty == varying.ty && !found.contains(&other.declaration) {
                        found.push(other.declaration);
                    }
                }
            }
            next += 1;
        }
        let all = || self.sides.iter().flat_map(|side| &side.varyings);
        found.sort_by_key(|declaration| all().position(|varying| varying.declaration == *declaration));
        found
    }
}

/// A domain shader's constants and control points are numbered in one run, and those of the hull shader each from zero.
fn counted_apart(mut side: Side) -> Side {
    if side.stage == Stage::Domain && !side.is_output && side.varyings.iter().all(|varying| !varying.is_placed) {
        let first = side.varyings.iter().map(|varying| varying.location).min().unwrap_or(0);
        side.varyings.iter_mut().for_each(|varying| varying.location -= first);
    }
    side
}

/// Each with the role of its parameter.
fn varyings(case: Case<'_>, program: &ProgramLayout, function: Def, stage: Stage, kind: Kind) -> Vec<(Role, Varying)> {
    let signature = signature(case.db, function, stage);
    let varying = |index: usize| {
        let variable = &program.variables[index];
        let binding = variable.bindings.iter().find(|binding| binding.kind == kind)?;
        let chain = program.ancestors(index).filter_map(|it| Some((declaration_of(it.origin)?, it.layout.ty)));
        let mut chain: SmallVec<[_; 4]> = chain.collect();
        let (root, root_type) = chain.last_mut()?;
        let role = signature.parameters.iter().find(|parameter| parameter.declaration == *root)?.role;
        match role {
            Role::Uniform | Role::TaskPayload | Role::Array(StageArray::Indices) => return None,
            Role::Array(_) | Role::Primitive(_) => *root_type = root_type.element(),
            Role::Varying | Role::Result => {}
        }
        let (declaration, ty) = chain.remove(0);
        let varying = Varying {
            declaration,
            array_depth: chain.iter().rposition(|(_, ty)| ty.as_array().is_some()),
            holders: chain.into_iter().map(|(holder, _)| holder).collect(),
            name: variable.name,
            ty,
            location: binding.index.known()?,
            count: binding.count.known()?,
            is_placed: binding.is_explicit,
            blend_source: binding.space.known()?,
            semantic: variable.varying()?.semantic,
        };
        Some((role, varying))
    };
    program.variables.iter().positions(|variable| variable.entry_point == Some(function)).filter_map(varying).collect()
}

fn declaration_of(origin: Origin) -> Option<Declaration> {
    match origin {
        Origin::Declaration(field) => Some(Declaration::Field(field)),
        Origin::Parameter(function, index) => Some(Declaration::Parameter(function, index)),
        Origin::Result(function) => Some(Declaration::Result(function)),
        Origin::Implicit => None,
    }
}
