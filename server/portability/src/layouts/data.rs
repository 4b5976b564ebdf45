//! Each way in which a program puts a struct into memory, with its layout on each target.

use std::sync::Arc;

use layout::{Block, BlockKind, Count, Form, Origin, Packing, ProgramLayout, TypeLayout};
use rustc_hash::{FxHashMap, FxHashSet};
use semantics::{Db, Def, Site, Ty};
use smallvec::SmallVec;

use super::{TargetLayout, origin_name, origin_site};

/// What declares a run of data.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Holder {
    Struct(Ty),
    /// A `cbuffer`, or another block whose members are globals.
    Block(Def),
    /// The buffer that the compiler makes for loose globals, or for this entry point's `uniform` parameters.
    Loose(Option<Def>),
    /// A buffer or pointer whose element is no struct, as in `StructuredBuffer<float3>`.
    Buffer(Origin),
}

/// One holder, in the memory that follows one set of rules on each target.
pub struct DataUse {
    pub holder: Holder,
    /// The variables that lead to such memory, with their names.
    pub variables: Vec<(Site, String)>,
    /// It is an element, so the padding at its end matters.
    pub is_repeated: bool,
    /// In the order of the targets. One on which it has no bytes is left out.
    pub placements: Vec<Placement>,
}

#[derive(Clone)]
pub struct Placement {
    /// An index into the [`TargetLayout`]s.
    pub target: usize,
    pub kind: BlockKind,
    pub packing: Packing,
    pub layout: Arc<TypeLayout>,
}

impl Holder {
    pub fn def(self) -> Option<Def> {
        match self {
            Holder::Struct(ty) => Some(ty.as_named()?.def),
            Holder::Block(def) | Holder::Buffer(Origin::Declaration(def)) => Some(def),
            Holder::Loose(_) | Holder::Buffer(_) => None,
        }
    }

    pub fn name(self, db: &dyn Db) -> String {
        match self {
            Holder::Struct(ty) => {
                let name = ty.display(db).to_string();
                // The parser names the struct of a block that has an instance name.
                name.strip_prefix("__block_")
                    .and_then(|rest| rest.rsplit_once('_'))
                    .map_or(name.as_str(), |it| it.0)
                    .to_owned()
            }
            Holder::Block(def) | Holder::Loose(Some(def)) => def.name(db).to_string(),
            Holder::Loose(None) => "$Globals".to_owned(),
            Holder::Buffer(origin) => origin_name(db, origin).to_string(),
        }
    }
}

impl DataUse {
    /// What most targets make of its memory.
    pub fn kind(&self) -> BlockKind {
        let mut kinds = self.placements.iter().map(|placement| placement.kind);
        kinds.find(|kind| !matches!(kind, BlockKind::Kernel | BlockKind::Argument)).unwrap_or(self.placements[0].kind)
    }

    /// Such as "in a constant buffer".
    pub fn place(&self) -> &'static str {
        match self.kind() {
            BlockKind::Constant | BlockKind::Argument => "in a constant buffer",
            BlockKind::Texture => "in a texture buffer",
            BlockKind::Structured => "in a structured buffer",
            BlockKind::Storage => "in a storage buffer",
            BlockKind::PushConstant => "in push constants",
            BlockKind::ShaderRecord => "in a shader record",
            BlockKind::Kernel => "in kernel parameters",
            BlockKind::Pointee => "behind a pointer",
            BlockKind::GroupShared => "in `groupshared` memory",
        }
    }
}

/// Outer structs come before those that they hold.
pub(super) fn data_uses(db: &dyn Db, targets: &[TargetLayout]) -> Vec<DataUse> {
    let mut by_block = Gathered::default();
    for (target, laid) in targets.iter().enumerate() {
        for block in &laid.program.blocks {
            by_block.add_block(db, target, &laid.program, block);
        }
    }

    let mut uses: Vec<DataUse> = Vec::new();
    let mut positions = FxHashMap::default();
    for found in by_block.uses {
        let rules: Vec<_> = found.placements.iter().map(|it| (it.target, it.packing)).collect();
        let position = *positions.entry((found.holder, found.kind(), rules)).or_insert(uses.len());
        match uses.get_mut(position) {
            Some(same) => {
                same.is_repeated |= found.is_repeated;
                same.variables.extend(found.variables);
            }
            None => uses.push(found),
        }
    }
    uses
}

/// One use for each holder in each block. A block has the same path on every target.
#[derive(Default)]
struct Gathered<'a> {
    uses: Vec<DataUse>,
    positions: FxHashMap<(&'a str, Holder), usize>,
}

impl<'a> Gathered<'a> {
    fn add_block(&mut self, db: &dyn Db, target: usize, program: &'a ProgramLayout, block: &Block) {
        let variable = &program.variables[block.variable];
        let origin = program.ancestors(block.variable).map(|it| it.origin).find(|it| *it != Origin::Implicit);
        let site = origin.and_then(|origin| origin_site(db, origin));
        let is_element = block.kind == BlockKind::Structured || block.kind == BlockKind::Pointee;

        let mut pending = SmallVec::<[_; 8]>::from_elem((&block.layout, is_element), 1);
        let mut seen = FxHashSet::default();
        while let Some((layout, is_repeated)) = pending.pop() {
            let is_whole = Arc::ptr_eq(layout, &block.layout);
            if !layout.has_bytes() || !is_whole && !seen.insert((Arc::as_ptr(layout), is_repeated)) {
                continue;
            }
            match &layout.form {
                Form::Array { element, length, .. } => pending.push((element, is_repeated || *length != Count::ONE)),
                _ => {
                    let parts = layout.fields().iter().rev().map(|field| &field.layout);
                    let may_hold = |part: &&Arc<TypeLayout>| matches!(part.form, Form::Struct(_) | Form::Array { .. });
                    pending.extend(parts.filter(may_hold).map(|part| (part, false)));
                }
            }
            let holder = match (&layout.form, origin) {
                (Form::Struct(_), _) if layout.ty.as_named().is_some_and(|it| !it.def.is_builtin()) => {
                    Holder::Struct(layout.ty)
                }
                _ if !is_whole => continue,
                (Form::Struct(_), Some(Origin::Declaration(def))) if layout.ty.is_void() => Holder::Block(def),
                (_, Some(origin)) => Holder::Buffer(origin),
                (_, None) => Holder::Loose(variable.entry_point),
            };

            let position = *self.positions.entry((&variable.path, holder)).or_insert(self.uses.len());
            if position == self.uses.len() {
                let variables = Vec::from_iter(site.map(|site| (site, variable.path.to_string())));
                self.uses.push(DataUse { holder, variables, is_repeated, placements: Vec::new() });
            }
            let found = &mut self.uses[position];
            found.is_repeated |= is_repeated;
            if found.placements.last().is_none_or(|last| last.target != target) {
                found.placements.push(Placement {
                    target,
                    kind: block.kind,
                    packing: block.packing,
                    layout: layout.clone(),
                });
            }
        }
    }
}
