//! The slots that a program's resources take, on every target of the build that numbers them.

use std::sync::Arc;

use itertools::Itertools;
use layout::{Binding, Kind, Program, ProgramLayout};

use crate::layouts::{TargetLayout, slots};
use crate::ports::Case;

pub(super) struct Slots {
    pub(super) layouts: Vec<TargetLayout>,
}

impl Slots {
    pub(super) fn new(case: Case<'_>) -> Slots {
        let stages = case.entry_points.iter().map(|it| (it.def, it.stage)).collect_vec();
        let (mut whole, mut layouts) = (Program::new(case.db, case.module, &stages), Vec::new());
        let survey = case.survey();
        for request in &case.build.targets {
            let (label, target) = (request.target_label().as_str(), request.layout_target());
            if !target.is_kernel_language() {
                let program = survey.kept(&target).unwrap_or_else(|| whole.lay_out(&target));
                layouts.push(TargetLayout { label, program, target });
            }
        }
        Slots { layouts }
    }

    pub(super) fn programs(&self) -> impl Iterator<Item = &Arc<ProgramLayout>> {
        self.layouts.iter().map(|laid| &laid.program)
    }

    fn bindings(&self, kind: Kind) -> impl Iterator<Item = &Binding> {
        let all = self.programs().flat_map(|program| &program.variables).flat_map(|variable| &variable.bindings);
        all.filter(move |binding| binding.kind == kind)
    }

    /// The first set after all that are used.
    pub(super) fn next_set(&self) -> u64 {
        self.bindings(Kind::Descriptor).filter_map(|binding| binding.space.known()).max().map_or(0, |last| last + 1)
    }

    /// The first index after all that are taken in a space. None if an unbounded array takes all the rest.
    pub(super) fn next_index(&self, kind: Kind, space: u64) -> Option<u64> {
        let in_space = self.bindings(kind).filter(|binding| binding.space.known() == Some(space));
        let mut ends =
            in_space.map(|binding| Some(slots(binding.index, binding.count)?.end).filter(|end| *end < u32::MAX.into()));
        ends.fold_options(0, u64::max)
    }
}
