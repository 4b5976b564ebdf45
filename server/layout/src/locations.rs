//! The locations that the generated code has, where they are not those of reflection.
//!
//! For WGSL and Metal, `slang-ir-legalize-varying-params.cpp` numbers varyings anew, mostly by the index in their
//! semantics and without regard to the name. So `POSITION`, `NORMAL` and `TEXCOORD0` all ask for location 0.

use std::collections::BTreeSet;

use capabilities::{Stage, Target};
use itertools::Itertools;
use semantics::{Def, Scope};
use smallvec::SmallVec;

use crate::count::{Count, Dependency};
use crate::kind::{Binding, Kind};
use crate::program::{Origin, ProgramLayout, Variable};
use crate::types::Form;

const NOT_GENERATED: Count = Count::Unknown(Dependency::NotGenerated);

pub(crate) fn follow_generated_code(
    scope: Scope<'_>,
    target: Target,
    entry_points: &[(Def, Stage)],
    program: &mut ProgramLayout,
) {
    match target {
        Target::Metal => program.variables.iter_mut().for_each(number_metal_target),
        Target::Wgsl => {
            let mut renumbering = Renumbering { scope, program, locations: Vec::new() };
            renumbering.globals();
            for &(def, stage) in entry_points {
                renumbering.inputs(def);
                renumbering.outputs(def, stage);
            }
            for (variable, kind, location) in renumbering.locations {
                let bindings = program.variables[variable].bindings.iter_mut();
                for binding in bindings.filter(|binding| binding.kind == kind) {
                    binding.is_explicit &= binding.index == location;
                    (binding.index, binding.space) = (location, Count::ZERO);
                }
            }
        }
        _ => {}
    }
}

/// `SV_Target2` is `[[color(2)]]`, wherever it stands, but a result that is no struct is always the first.
fn number_metal_target(variable: &mut Variable) {
    if let Some((name, index)) = variable.varying.and_then(|varying| varying.semantic)
        && name.eq_ignore_ascii_case("sv_target")
        && let [binding @ Binding { kind: Kind::VaryingOutput, .. }] = variable.bindings.as_mut_slice()
    {
        binding.index = if matches!(variable.origin, Origin::Result(_)) { Count::ZERO } else { index.into() };
    }
}

struct Renumbering<'a> {
    scope: Scope<'a>,
    program: &'a ProgramLayout,
    locations: Vec<(usize, Kind, Count)>,
}

impl Renumbering<'_> {
    /// The variables of an entry point that have a location, each with the one that reflection gives it.
    fn varyings(&self, entry_point: Option<Def>, kind: Kind) -> Vec<(usize, Count)> {
        let own = self.program.variables.iter().enumerate().filter(|(_, variable)| variable.entry_point == entry_point);
        let location = |variable: &Variable| Some(variable.bindings.iter().find(|it| it.kind == kind)?.index);
        own.filter_map(|(index, variable)| Some((index, location(variable)?))).collect()
    }

    /// From the variable out to its parameter.
    fn chain(&self, variable: usize) -> SmallVec<[usize; 4]> {
        std::iter::successors(Some(variable), |index| self.program.variables[*index].parent).collect()
    }

    /// The index in the semantic that is written on the variable itself.
    fn written_index(&self, variable: usize) -> Option<Count> {
        let bindings = match self.program.variables[variable].origin {
            Origin::Declaration(def) | Origin::Result(def) => self.scope.bindings(def),
            Origin::Parameter(function, index) => self.scope.parameter_bindings(function, index),
            Origin::Implicit => return None,
        };
        Some(bindings.semantic()?.value.index.into())
    }

    /// GLSL's `in` and `out` variables are numbered by which of them each entry point uses.
    fn globals(&mut self) {
        for kind in [Kind::VaryingInput, Kind::VaryingOutput] {
            let varyings = self.varyings(None, kind);
            self.locations.extend(varyings.into_iter().map(|(variable, _)| (variable, kind, NOT_GENERATED)));
        }
    }

    /// All inputs are gathered into one struct: first the parameters, then the fields of those that are structs with
    /// no semantic. A member with no semantic asks for its location, and so does all that it holds.
    fn inputs(&mut self, entry_point: Def) {
        let mut requests = Vec::new();
        let mut current: Option<(usize, Count)> = None;
        for (variable, reflected) in self.varyings(Some(entry_point), Kind::VaryingInput) {
            let mut chain = self.chain(variable);
            let parameter = chain[chain.len() - 1];
            let is_struct = matches!(self.program.variables[parameter].layout.form, Form::Struct(_));
            let is_unpacked = is_struct && self.written_index(parameter).is_none();
            chain.truncate(chain.len() - usize::from(is_unpacked));
            let member = chain[chain.len() - 1];
            let member_location = match current {
                Some((same, location)) if same == member => location,
                _ => reflected,
            };
            current = Some((member, member_location));
            let wanted = chain.iter().find_map(|index| self.written_index(*index)).unwrap_or(member_location);
            requests.push((is_unpacked, variable, wanted));
        }
        requests.sort_by_key(|(is_unpacked, ..)| *is_unpacked);
        self.grant(Kind::VaryingInput, requests.into_iter().map(|(_, variable, wanted)| (variable, wanted)).collect());
    }

    /// Only the result's fields that have a semantic are kept apart. The others keep their location, even a taken one.
    fn outputs(&mut self, entry_point: Def, stage: Stage) {
        let mut requests = Vec::new();
        let mut is_flat_so_far = true;
        for (variable, reflected) in self.varyings(Some(entry_point), Kind::VaryingOutput) {
            let mut chain = self.chain(variable);
            let is_result =
                chain.pop().is_some_and(|root| matches!(self.program.variables[root].origin, Origin::Result(_)));
            is_flat_so_far &= chain.len() <= 1;
            let location = match chain.iter().find_map(|index| self.written_index(*index)) {
                _ if !is_result => NOT_GENERATED,
                Some(wanted) => {
                    requests.push((variable, wanted));
                    continue;
                }
                None if chain.is_empty() && stage == Stage::Fragment => Count::ZERO,
                None if chain.is_empty() || !is_flat_so_far => NOT_GENERATED,
                None => reflected,
            };
            self.locations.push((variable, Kind::VaryingOutput, location));
        }
        self.grant(Kind::VaryingOutput, requests);
    }

    /// The first to ask for a location gets it. Then each of the others gets the lowest free one above 0.
    fn grant(&mut self, kind: Kind, requests: Vec<(usize, Count)>) {
        if let Some(dependency) = requests.iter().find_map(|(_, wanted)| wanted.dependency()) {
            self.locations.extend(requests.iter().map(|(variable, _)| (*variable, kind, Count::Unknown(dependency))));
            return;
        }
        let mut taken = BTreeSet::new();
        let (first, later): (Vec<_>, Vec<_>) =
            requests.into_iter().partition(|(_, wanted)| taken.insert(wanted.known()));
        let free = (1..).filter(|location| !taken.contains(&Some(*location))).map(Count::Known);
        let moved = later.into_iter().zip(free).map(|((variable, _), location)| (variable, location)).collect_vec();
        self.locations.extend(first.into_iter().chain(moved).map(|(variable, location)| (variable, kind, location)));
    }
}
