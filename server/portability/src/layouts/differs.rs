//! `layout-differs` and `host-layout-mismatch`: data that the host cannot write in one way for all who read it.

use std::sync::Arc;

use capabilities::Target;
use itertools::Itertools;
use layout::{BlockKind, Field, Packing, TypeLayout};
use rustc_hash::FxHashSet;
use semantics::resource::TypeClass;
use semantics::{Db, ModuleId, Site};
use smallvec::SmallVec;
use syntax::Code;

use super::data::{DataUse, Holder, Placement, data_uses};
use super::difference::{Difference, Found, Repetition, by_target, first_difference};
use super::header::is_shared_with_host;
use super::rearrange::{Comparison, rearrangements};
use super::{Fault, Mending, TargetLayout, origin_site};
use crate::codes;
use crate::wording::quoted;

pub(super) fn check(db: &dyn Db, module: ModuleId, targets: &[TargetLayout]) -> Vec<Fault> {
    let mut uses = data_uses(db, targets);
    for data in &mut uses {
        data.placements.retain(|it| is_comparable(it, targets[it.target].target.target));
    }
    uses.retain(|data| !data.placements.is_empty() && data.holder.def().is_none_or(|def| !def.item(db).has_errors));

    let checker = Checker { db, module, targets };
    let between_targets = uses.iter().filter_map(|data| checker.between_targets(data)).collect_vec();
    let against_host = uses.iter().filter_map(|data| checker.against_host(data)).collect_vec();
    let mut faults = checker.faults(codes::HOST_LAYOUT_MISMATCH, &against_host);
    // Once every target agrees with C++, they agree with each other.
    for fault in checker.faults(codes::LAYOUT_DIFFERS, &between_targets) {
        if faults.iter().all(|other| other.site != fault.site) {
            faults.push(fault);
        }
    }
    faults
}

/// Whether a host could write this memory with the code that it uses for other targets.
///
/// No host sees `groupshared` memory. On CUDA and the CPU, and in Metal's argument buffers, a resource is a handle
/// among the data, and so is a `DescriptorHandle` anywhere on Metal. HLSL and WGSL have no pointers.
fn is_comparable(placement: &Placement, target: Target) -> bool {
    let (mut pending, mut seen) = (SmallVec::<[_; 8]>::from_elem(&*placement.layout, 1), FxHashSet::default());
    while let Some(layout) = pending.pop() {
        let is_foreign = match layout.ty.without_arrays().class() {
            Some(TypeClass::Resource(_)) => layout.has_bytes(),
            Some(TypeClass::DescriptorHandle) => matches!(target, Target::Metal | Target::Cuda | Target::Cpp),
            Some(TypeClass::Pointer) => matches!(target, Target::Hlsl | Target::Wgsl),
            _ => false,
        };
        if is_foreign {
            return false;
        }
        let fields = layout.without_arrays().fields().iter().map(|field| &*field.layout);
        let mut others = fields.filter(|field| field.ty.element_scalar().is_none()).peekable();
        if others.peek().is_some() && seen.insert(layout.ty) {
            pending.extend(others);
        }
    }
    placement.kind != BlockKind::GroupShared
}

struct Checker<'a> {
    db: &'a dyn Db,
    module: ModuleId,
    targets: &'a [TargetLayout],
}

/// The layouts of one use that ought to agree.
struct Compared<'a> {
    data: &'a DataUse,
    placements: Vec<&'a Placement>,
    /// What C++ makes of it.
    host: Option<Arc<TypeLayout>>,
}

impl Compared<'_> {
    /// The host's comes last.
    fn comparison(&self) -> Comparison<'_> {
        let on_targets = self.placements.iter().map(|placement| (placement.packing, &*placement.layout));
        Comparison {
            layouts: on_targets.chain(self.host.as_deref().map(|host| (Packing::C, host))).collect(),
            repetition: if self.data.is_repeated { Repetition::Repeated } else { Repetition::Single },
        }
    }
}

impl Checker<'_> {
    fn between_targets<'a>(&self, data: &'a DataUse) -> Option<Compared<'a>> {
        (data.placements.len() > 1).then(|| Compared { data, placements: data.placements.iter().collect(), host: None })
    }

    /// A CUDA or CPU host has the kernel's own vector types, and so its layout.
    fn against_host<'a>(&self, data: &'a DataUse) -> Option<Compared<'a>> {
        let Holder::Struct(ty) = data.holder else { return None };
        let placements =
            data.placements.iter().filter(|it| !self.targets[it.target].target.is_kernel_language()).collect_vec();
        let target = &self.targets[placements.first()?.target].target;
        if !is_shared_with_host(self.db, ty.as_named()?.def) {
            return None;
        }
        let host = layout::type_layout(self.db, self.module, ty, Packing::C, target);
        Some(Compared { data, placements, host: Some(host) })
    }

    /// One for each declaration, however many uses and instances of it differ.
    fn faults(&self, code: Code, all: &[Compared<'_>]) -> Vec<Fault> {
        let mut faults = Vec::new();
        let mut reported = FxHashSet::default();
        for compared in all {
            let holder = compared.data.holder;
            let comparison = compared.comparison();
            let layouts = comparison.layouts.iter().map(|(_, layout)| *layout).collect_vec();
            let Some(found) = first_difference(&layouts, comparison.repetition) else { continue };
            if found.difference == Difference::Nested || !reported.insert(holder.def().ok_or(holder)) {
                continue;
            }
            let Some(mut fault) = self.fault(code, compared, &found) else { continue };
            let siblings =
                all.iter().filter(|other| other.data.holder == holder).map(Compared::comparison).collect_vec();
            let plans = rearrangements(self.db, self.module, &self.targets[0].target, holder, &siblings);
            fault.mendings = plans.into_iter().map(Mending::Rearrange).collect();
            faults.push(fault);
        }
        faults
    }

    fn fault(&self, code: Code, compared: &Compared<'_>, found: &Found<'_>) -> Option<Fault> {
        let (db, data) = (self.db, compared.data);
        let (site, subject) = self.subject(data.holder, found.field)?;
        let mut values = found.difference.values();
        let in_host = if compared.host.is_some() { values.pop() } else { None };

        let laid = compared.placements.iter().map(|placement| &self.targets[placement.target]);
        let at_fault = laid.zip(&values).filter(|(_, value)| in_host.as_ref() != Some(value)).collect_vec();
        let on_targets = by_target(at_fault.iter().map(|(laid, value)| (laid.label, *value)));
        let lead = match (&found.difference, found.field, data.holder) {
            (Difference::Stride(_), None, Holder::Struct(_)) => format!("elements of type {subject} are"),
            (Difference::ScalarSize(_), Some(field), _) if field.layout.ty.as_scalar().is_some() => {
                format!("{subject} takes")
            }
            (difference, ..) => difference.lead(&subject),
        };
        let mut message = format!("{}, {lead} {on_targets}", data.place());
        if let Some(in_host) = in_host {
            message += &format!(", but {in_host} in C++");
        }

        let mut fault = Fault::warning(code, site, message);
        fault.targets = at_fault.iter().map(|(laid, _)| laid.target.target).collect();
        if let Some((variable, path)) = data.variables.first()
            && matches!(data.holder, Holder::Struct(_))
        {
            fault = fault.with_note(*variable, format!("{} holds {}", quoted(path), quoted(data.holder.name(db))));
        }
        Some(fault)
    }

    /// Where the finding stands, and what it calls that.
    fn subject(&self, holder: Holder, field: Option<&Field>) -> Option<(Site, String)> {
        let db = self.db;
        let declared = field.and_then(|field| field.def).filter(|def| !def.is_builtin());
        Some(match (holder, declared) {
            (Holder::Struct(_), Some(def)) => {
                (def.name_site(db), quoted(format!("{}.{}", holder.name(db), def.name(db))))
            }
            (_, Some(def)) => (def.name_site(db), quoted(def.name(db))),
            (Holder::Loose(entry_point), None) => {
                let (function, name) = (entry_point?, field?.name);
                let index = function.item(db).params.iter().position(|param| param.name.name == name)?;
                (origin_site(db, layout::Origin::Parameter(function, index))?, quoted(name))
            }
            (Holder::Buffer(origin), None) => (origin_site(db, origin)?, quoted(holder.name(db))),
            (Holder::Struct(_) | Holder::Block(_), None) => (holder.def()?.name_site(db), quoted(holder.name(db))),
        })
    }
}
