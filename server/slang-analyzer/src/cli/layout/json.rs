//! The layout as a flat list of slots.

use std::collections::BTreeMap;

use layout::{Binding, Count, Form, ProgramLayout, Variable};
use semantics::Db;
use serde::Serialize;

use super::Module;
use crate::cli::report::Sources;

#[derive(Serialize)]
struct Report<'a> {
    version: u32,
    modules: Vec<ModuleRecord<'a>>,
}

#[derive(Serialize)]
struct ModuleRecord<'a> {
    file: String,
    targets: BTreeMap<&'a str, TargetRecord<'a>>,
}

#[derive(Serialize)]
struct TargetRecord<'a> {
    slots: Vec<Slot<'a>>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    truncated: bool,
}

#[derive(Serialize)]
struct Slot<'a> {
    path: &'a str,
    kind: &'static str,
    #[serde(flatten)]
    place: Place,
    #[serde(rename = "type", skip_serializing_if = "Option::is_none")]
    ty: Option<String>,
    /// Why a number is null.
    #[serde(skip_serializing_if = "Option::is_none")]
    unknown: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    assumes: Option<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    reflection_only: bool,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Place {
    Bytes {
        offset: Number,
        size: Number,
        alignment: Number,
        #[serde(skip_serializing_if = "Option::is_none")]
        stride: Option<Number>,
        #[serde(skip_serializing_if = "Option::is_none")]
        order: Option<&'static str>,
        #[serde(skip_serializing_if = "Option::is_none")]
        memory: Option<&'static str>,
        #[serde(skip_serializing_if = "Option::is_none")]
        packing: Option<&'static str>,
    },
    Bound {
        #[serde(skip_serializing_if = "Option::is_none")]
        space: Option<Number>,
        index: Number,
        count: Number,
        explicit: bool,
        #[serde(skip_serializing_if = "Option::is_none")]
        semantic: Option<String>,
    },
}

/// A number, `"unbounded"` or null.
struct Number(Count);

impl Serialize for Number {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.0 {
            Count::Known(value) => serializer.serialize_u64(value),
            Count::Unbounded => serializer.serialize_str("unbounded"),
            Count::Unknown(_) => serializer.serialize_none(),
        }
    }
}

pub(super) fn write(db: &dyn Db, sources: &Sources<'_>, modules: &[Module]) -> String {
    let mut report = Report { version: 1, modules: Vec::new() };
    for module in modules {
        let mut targets = BTreeMap::new();
        for (request, program) in &module.targets {
            targets
                .insert(request.label(), TargetRecord { slots: slots(db, program), truncated: program.is_truncated });
        }
        report.modules.push(ModuleRecord { file: sources.get(module.file).name.to_string(), targets });
    }
    serde_json::to_string(&report).expect("its keys are names") + "\n"
}

fn slots<'a>(db: &dyn Db, program: &'a ProgramLayout) -> Vec<Slot<'a>> {
    let mut slots = Vec::new();
    for (index, variable) in program.variables.iter().enumerate() {
        slots.extend(bytes_slot(db, program, index));
        for binding in &variable.bindings {
            slots.push(Slot { reflection_only: variable.is_left_unbound, ..bound_slot(db, variable, binding) });
        }
        for binding in &variable.reflected_only {
            slots.push(Slot { reflection_only: true, ..bound_slot(db, variable, binding) });
        }
    }
    slots
}

fn slot<'a>(db: &dyn Db, variable: &'a Variable, kind: &'static str, place: Place, numbers: &[Count]) -> Slot<'a> {
    let layout = &variable.layout;
    Slot {
        path: &variable.path,
        kind,
        place,
        ty: (!layout.ty.is_void()).then(|| layout.ty.display(db).to_string()),
        unknown: numbers.iter().find_map(|number| number.dependency()).map(|dependency| dependency.describe(db)),
        assumes: layout.assumes.map(|assumption| assumption.describe(db)),
        reflection_only: false,
    }
}

fn bytes_slot<'a>(db: &dyn Db, program: &'a ProgramLayout, index: usize) -> Option<Slot<'a>> {
    let variable = &program.variables[index];
    let (bytes, layout) = (variable.bytes?, &variable.layout);
    let block = bytes.block.map(|block| &program.blocks[block]);
    // The whole element of a structured buffer, or all that a pointer points at.
    let is_element = block.is_some_and(|block| variable.parent == Some(block.variable) && variable.name == "[]");
    let stride = match layout.form {
        _ if is_element => Some(layout.stride()),
        Form::Array { stride, .. } | Form::Matrix { stride, .. } => Some(stride),
        _ => None,
    };
    let order = match layout.without_arrays().form {
        Form::Matrix { order, .. } => Some(order.keyword()),
        _ => None,
    };
    let place = Place::Bytes {
        offset: Number(bytes.offset),
        size: Number(bytes.size),
        alignment: Number(layout.alignment),
        stride: stride.map(Number),
        order,
        memory: block.map(|block| block.kind.name()),
        packing: block.map(|block| block.packing.name()),
    };
    let slot = slot(db, variable, "bytes", place, &[bytes.offset, bytes.size]);
    let assumes = block.and_then(|block| block.layout.assumes).map(|assumption| assumption.describe(db));
    Some(Slot { reflection_only: block.is_none(), assumes, ..slot })
}

fn bound_slot<'a>(db: &dyn Db, variable: &'a Variable, binding: &Binding) -> Slot<'a> {
    let semantic = variable.varying().and_then(|varying| varying.semantic);
    let place = Place::Bound {
        space: binding.kind.is_in_a_space().then_some(Number(binding.space)),
        index: Number(binding.index),
        count: Number(binding.count),
        explicit: binding.is_explicit,
        semantic: semantic.map(|(name, index)| format!("{name}{index}")),
    };
    slot(db, variable, binding.reflected_kind.name(), place, &[binding.space, binding.index, binding.count])
}
