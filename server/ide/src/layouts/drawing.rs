//! A struct as runs of bytes on each target, for an editor to draw.

use itertools::Itertools;
use layout::{BlockKind, Count, Form, Packing, TypeLayout};
use portability::{DataUse, Holder, Layouts, Placement};
use semantics::resource::{DataLayout, MatrixOrder};
use semantics::{Db, Def, Scope, Ty};
use syntax::ast::{ItemKind, Modifiers};
use syntax::{Location, TextRange, TextSize};

use super::{caveat, title};
use crate::Document;

/// Of a longer array, the last run stands for all the rest.
const MOST_ELEMENTS: u64 = 4;
const MOST_RUNS: usize = 512;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LayoutDrawing {
    pub name: String,
    pub location: Option<Location>,
    /// One for each way in which the program uses it.
    pub uses: Vec<DrawnUse>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DrawnUse {
    /// With names between backticks.
    pub title: String,
    /// Targets that agree share one.
    pub columns: Vec<DrawnColumn>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DrawnColumn {
    pub targets: Vec<String>,
    /// With the padding at its end if it is an element. None if it is not known or has no end.
    pub size: Option<u64>,
    /// Why the runs stop short or may change; with names between backticks.
    pub note: Option<String>,
    /// In order, with no gaps.
    pub runs: Vec<DrawnRun>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DrawnRun {
    pub offset: u64,
    pub size: u64,
    /// None for padding.
    pub value: Option<DrawnValue>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DrawnValue {
    /// Such as `sun.direction` or `weights[1]`.
    pub path: String,
    pub ty: String,
    /// The name of the struct's own field that holds it.
    pub location: Option<Location>,
    /// That field is under the cursor.
    pub is_selected: bool,
    /// Another column has it elsewhere, or with another size.
    pub differs: bool,
}

pub(crate) fn drawing(document: Document<'_>, offset: TextSize) -> Option<LayoutDrawing> {
    let Document { db, module, build, .. } = document;
    let (def, selected) = subject(document, offset)?;
    let layouts = portability::layouts(db, module, build);
    let painter = Painter { db, layouts, selected };
    let own = layouts.uses.iter().filter(|data| data.holder.def() == Some(def));
    let mut uses = own.map(|data| painter.drawn(title(db, data), data)).collect_vec();
    if uses.is_empty() && def.kind(db) == ItemKind::Struct {
        for kind in [BlockKind::Constant, BlockKind::Structured] {
            let Some(data) = supposed_use(document, layouts, def, kind) else { continue };
            uses.push(painter.drawn(format!("If it were {}", data.place()), &data));
        }
    }
    let holder = layouts.uses.iter().map(|data| data.holder).find(|holder| holder.def() == Some(def));
    let name = holder.map_or_else(|| def.name(db).to_string(), |holder| holder.name(db));
    (!uses.is_empty()).then(|| LayoutDrawing { name, location: def.name_location(db), uses })
}

/// The struct or block to draw, and its field under the cursor. A name under the cursor goes before the declaration
/// around it.
fn subject(document: Document<'_>, offset: TextSize) -> Option<(Def, Option<Def>)> {
    let db = document.db;
    let is_drawn = |def: &Def| !def.is_builtin() && matches!(def.kind(db), ItemKind::Struct | ItemKind::Buffer);
    let of_declaration = |def: Def| match (def.kind(db), def.parent(db).filter(is_drawn)) {
        (ItemKind::Variable, Some(holder)) if !def.has(db, Modifiers::STATIC) => Some((holder, Some(def))),
        (ItemKind::Variable, _) => {
            let scope = Scope::of(db, def);
            Some((struct_in(db, scope.type_of(scope.identity(def)))?, None))
        }
        _ => is_drawn(&def).then_some((def, None)),
    };
    if let Some(named) = document.named(offset) {
        let declared = named.meanings[0].def().and_then(of_declaration);
        if let Some(found) = declared.or_else(|| Some((struct_in(db, named.ty()?)?, None))) {
            return Some(found);
        }
    }
    let view = document.view()?;
    let line =
        TextRange::new(crate::view::line_start(document.text(), offset.min(TextSize::of(document.text()))), offset);
    let token = *view.tokens_in(document.file, line).last()?;
    let (innermost, _) = view.defs().filter(|(_, place)| place.whole.contains(token)).last()?;
    of_declaration(innermost)
}

/// The user's struct that a type is, or is a buffer, an array or a pointer of.
fn struct_in(db: &dyn Db, ty: Ty) -> Option<Def> {
    let mut named = ty.walk().filter_map(Ty::as_named).map(|named| named.def);
    named.find(|def| !def.is_builtin() && def.kind(db) == ItemKind::Struct)
}

/// For a struct that this program puts in no buffer, as in a library.
fn supposed_use(document: Document<'_>, layouts: &Layouts, def: Def, kind: BlockKind) -> Option<DataUse> {
    let (db, scope) = (document.db, Scope::of(document.db, def));
    let ty = scope.type_of(scope.identity(def));
    let mut placements = Vec::new();
    for (target, laid) in layouts.targets.iter().enumerate() {
        let packing = Packing::of(&laid.target, kind, DataLayout::Default);
        let layout = layout::type_layout(db, document.module, ty, packing, &laid.target);
        if layout.has_bytes() {
            placements.push(Placement { target, kind, packing, layout });
        }
    }
    let is_repeated = kind == BlockKind::Structured;
    (!placements.is_empty()).then(|| DataUse {
        holder: Holder::Struct(ty),
        variables: Vec::new(),
        is_repeated,
        placements,
    })
}

struct Painter<'a> {
    db: &'a dyn Db,
    layouts: &'a Layouts,
    selected: Option<Def>,
}

impl Painter<'_> {
    fn drawn(&self, title: String, data: &DataUse) -> DrawnUse {
        let mut columns: Vec<DrawnColumn> = Vec::new();
        for placement in &data.placements {
            let column = self.column(data, placement);
            match columns
                .iter_mut()
                .find(|it| (&it.runs, it.size, &it.note) == (&column.runs, column.size, &column.note))
            {
                Some(same) => same.targets.extend(column.targets),
                None => columns.push(column),
            }
        }
        mark_differences(&mut columns);
        DrawnUse { title, columns }
    }

    fn column(&self, data: &DataUse, placement: &Placement) -> DrawnColumn {
        let layout = &placement.layout;
        let mut values = Vec::new();
        let path = if matches!(layout.form, Form::Struct(_)) { String::new() } else { data.holder.name(self.db) };
        self.add(&mut values, layout, Count::ZERO, path, None);
        let is_cut = values.len() >= MOST_RUNS;
        let size = if data.is_repeated { layout.stride() } else { layout.size }.known();

        let (mut runs, mut end) = (Vec::new(), 0);
        for run in values.into_iter().sorted_by_key(|run| run.offset) {
            if run.offset > end {
                runs.push(DrawnRun { offset: end, size: run.offset - end, value: None });
            }
            end = end.max(run.offset + run.size);
            runs.push(run);
        }
        if let Some(size) = size
            && size > end
            && !is_cut
        {
            runs.push(DrawnRun { offset: end, size: size - end, value: None });
        }

        let note = match caveat(self.db, layout, layout.size).trim() {
            _ if is_cut => Some(format!("only the first {MOST_RUNS} values are drawn")),
            "" if layout.size == Count::Unbounded => Some("its last array has no length".to_owned()),
            "" => None,
            caveat => Some(caveat.trim_matches(['(', ')']).to_owned()),
        };
        DrawnColumn { targets: vec![self.layouts.targets[placement.target].label.to_owned()], size, note, runs }
    }

    /// `field` is the drawn struct's own field that holds the value.
    fn add(&self, runs: &mut Vec<DrawnRun>, layout: &TypeLayout, offset: Count, path: String, field: Option<Def>) {
        if runs.len() >= MOST_RUNS || !layout.has_bytes() {
            return;
        }
        let ty = layout.ty.display(self.db);
        let run = |offset: Count, size: Count, path: String| {
            let location = field.and_then(|field| field.name_location(self.db));
            let is_selected = field.is_some() && field == self.selected;
            let value = DrawnValue { path, ty: ty.to_string(), location, is_selected, differs: false };
            (offset + size).known()?;
            Some(DrawnRun { offset: offset.known()?, size: size.known()?, value: Some(value) })
        };
        match layout.form {
            Form::Struct(ref members) => {
                for member in members {
                    let path =
                        if path.is_empty() { member.name.to_string() } else { format!("{path}.{}", member.name) };
                    self.add(runs, &member.layout, offset + member.offset, path, field.or(member.def));
                }
            }
            Form::Array { ref element, length, stride } => {
                let length = length.known().unwrap_or(1);
                let drawn = if length <= MOST_ELEMENTS { length } else { MOST_ELEMENTS - 1 };
                for index in 0..drawn {
                    self.add(runs, element, offset + stride * Count::Known(index), format!("{path}[{index}]"), field);
                }
                if drawn < length {
                    let size = stride * Count::Known(length - drawn - 1) + element.size;
                    runs.extend(run(
                        offset + stride * Count::Known(drawn),
                        size,
                        format!("{path}[{drawn}…{}]", length - 1),
                    ));
                }
            }
            Form::Matrix { element, rows, columns, order, stride } => {
                let (noun, count, length) =
                    if order == MatrixOrder::RowMajor { ("row", rows, columns) } else { ("column", columns, rows) };
                for index in 0..count.min(MOST_RUNS as u64) {
                    let size = Count::Known(length * element.bytes);
                    runs.extend(run(offset + stride * Count::Known(index), size, format!("{path}, {noun} {index}")));
                }
            }
            // Metal counts a fourth component into the size of a vector of three.
            Form::Vector { element, length } => runs.extend(run(offset, Count::Known(length * element.bytes), path)),
            Form::Scalar(_) | Form::Pointer { .. } | Form::Buffer(_) | Form::Opaque => {
                runs.extend(run(offset, layout.size, path));
            }
        }
    }
}

fn mark_differences(columns: &mut [DrawnColumn]) {
    let values = |column: &DrawnColumn| {
        let runs = column.runs.iter();
        runs.filter_map(|run| Some((run.value.as_ref()?.path.clone(), run.offset, run.size))).collect_vec()
    };
    let (counts, everywhere) = (columns.iter().flat_map(values).counts(), columns.len());
    for run in columns.iter_mut().flat_map(|column| &mut column.runs) {
        if let Some(value) = &mut run.value {
            value.differs = counts[&(value.path.clone(), run.offset, run.size)] < everywhere;
        }
    }
}
