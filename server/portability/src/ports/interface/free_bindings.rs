//! Free bindings for the resources that clash. As few move as can, each to the end of its set or space.

use capabilities::Target;
use itertools::Itertools;
use layout::{Binding, Count, Kind, Origin, Variable};
use rustc_hash::FxHashMap;
use semantics::Def;
use syntax::Name;

use super::declared::Declared;
use super::slots::Slots;
use crate::finding::{Edit, Fix, FixKind};
use crate::fixes::source::Written;
use crate::layouts::TargetLayout;
use crate::ports::Case;
use crate::refusal::{Declaration, Obstacle};
use crate::wording::{all, quoted};

/// One fix for all the module's clashes, so that two resources do not move to the same place.
pub(super) fn fix(case: Case<'_>, slots: &Slots, obstacles: &[(Name, Obstacle)]) -> Option<Fix> {
    let mut mover =
        Mover { case, slots, next: FxHashMap::default(), moved: Vec::new(), edits: Vec::new(), steps: Vec::new() };
    for &(_, obstacle) in obstacles {
        let Obstacle::BindingClash(clash) = obstacle else { continue };
        let has_moved = |def| mover.moved.contains(&(def, clash.kind));
        if clash.resources.into_iter().flatten().any(has_moved) {
            continue;
        }
        // The later one moves if it can.
        for def in clash.resources.into_iter().flatten().rev() {
            if mover.relocate(def, clash.kind).is_some() {
                break;
            }
        }
    }
    mover.pin_the_unnumbered()?;
    let names = mover.moved.iter().map(|(def, _)| quoted(def.name(case.db))).unique().collect_vec();
    let subject = if names.len() > 3 { format!("{} resources", names.len()) } else { all(names) };
    let title = format!("Move {subject} to free bindings (the host must follow)");
    let step = format!("bind {}", mover.steps.join("; "));
    (!mover.edits.is_empty()).then_some(Fix { title, kind: FixKind::NeedsHost(step), edits: mover.edits })
}

struct Mover<'a> {
    case: Case<'a>,
    slots: &'a Slots,
    /// The first free index of each kind and space that something has moved to.
    next: FxHashMap<(Kind, u64), u64>,
    moved: Vec<(Def, Kind)>,
    edits: Vec<Edit>,
    steps: Vec<String>,
}

impl<'a> Mover<'a> {
    /// A global's slots of one kind, on each target that gives it any.
    fn placements(&self, def: Def, kind: Kind) -> Vec<(&'a TargetLayout, &'a Variable, Binding)> {
        let mut found = Vec::new();
        for laid in &self.slots.layouts {
            let own =
                laid.program.variables.iter().filter(|it| it.parent.is_none() && it.origin == Origin::Declaration(def));
            for variable in own {
                found.extend(variable.bindings.iter().filter(|it| it.kind == kind).map(|it| (laid, variable, *it)));
            }
        }
        found
    }

    fn relocate(&mut self, def: Def, kind: Kind) -> Option<()> {
        let placements = self.placements(def, kind);
        let &(laid, variable, binding) = placements.first()?;
        let space = binding.space.known()?;
        let count = placements.iter().map(|(.., binding)| binding.count.known()).fold_options(1, u64::max)?;
        let index = match self.next.get(&(kind, space)) {
            Some(&index) => index,
            None => self.slots.next_index(kind, space)?,
        };
        self.edits.push(self.numbering(def, kind, space, index)?);
        self.next.insert((kind, space), index + count);
        self.moved.push((def, kind));

        let place = Binding { index: Count::Known(index), count: Count::ONE, ..binding }.describe(laid.target.target);
        let has_two = count == 2 && variable.layout.ty.as_texture().is_some_and(|texture| texture.is_combined);
        let sampler = if has_two { format!(" (on wgsl, its sampler at {})", index + 1) } else { String::new() };
        self.steps.push(format!("{} at {place}{sampler}", quoted(variable.name)));
        Some(())
    }

    fn numbering(&self, def: Def, kind: Kind, space: u64, index: u64) -> Option<Edit> {
        let declared = Declared::new(self.case.db, Declaration::Global(def));
        let bindings = declared.bindings();
        if let Some(class) = kind.register_class() {
            let register = bindings.registers().find(|register| register.value.class == class)?;
            return Some(Written::at(self.case.db, register.site)?.edit(format!("{}{index}", class.prefix())));
        }
        let Some(old) = bindings.vulkan() else {
            return declared.with_attribute(&format!("[[vk::binding({index}, {space})]]"));
        };
        // A named constant is shared with the host, which would not see a number in its place.
        let number = *declared.attribute_at(old.site).filter(|it| it.name != "set")?.args.first()?;
        let written = declared.written(def.item(self.case.db).code[number].span)?;
        (declared.is_alone() && written.text().parse::<u64>().is_ok()).then(|| written.edit(index.to_string()))
    }

    /// The compiler gives a resource with no number the lowest free one, so it would slip into a place that is left.
    /// Those that could are given the number that they have, or a new one where the targets disagree on it.
    fn pin_the_unnumbered(&mut self) -> Option<()> {
        let left = self.moved.iter().flat_map(|&(def, kind)| self.placements(def, kind)).collect_vec();
        let mut slipping = Vec::new();
        for (laid, _, vacated) in left {
            for variable in laid.program.variables.iter().filter(|variable| variable.parent.is_none()) {
                let slips = |it: &Binding| {
                    !it.is_explicit
                        && (it.kind, it.space) == (vacated.kind, vacated.space)
                        && it.index.known() > vacated.index.known()
                };
                if let (Origin::Declaration(def), true) = (variable.origin, variable.bindings.iter().any(slips)) {
                    slipping.push((def, vacated.kind));
                }
            }
        }
        slipping.retain(|it| !self.moved.contains(it));
        for (def, kind) in slipping.into_iter().unique() {
            let placements = self.placements(def, kind);
            let places = placements.iter().filter(|(laid, ..)| laid.target.target != Target::Metal);
            match places.map(|(.., binding)| (binding.space, binding.index)).all_equal_value() {
                Ok((space, index)) => self.edits.push(self.numbering(def, kind, space.known()?, index.known()?)?),
                Err(_) => self.relocate(def, kind)?,
            }
        }
        Some(())
    }
}
