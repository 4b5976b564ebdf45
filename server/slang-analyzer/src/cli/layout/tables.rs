//! The layout for people: a table of bindings, one of varyings and one for each struct.

use anstyle::Style;
use capabilities::Target;
use itertools::Itertools;
use layout::{BlockKind, Count, Field, Form, Kind, Packing, ProgramLayout, TypeLayout, Variable};
use portability::TargetRequest;
use rustc_hash::{FxHashMap, FxHashSet};
use semantics::{Db, Ty};

use super::Module;
use super::grid::{Cell, Grid};
use crate::cli::colours::Colours;
use crate::cli::report::{Sources, printable};

const LEGEND: &str = "A field shows its offset +size, and an array or matrix its /stride, in bytes.";
const MARK: &str = "* marks a row on which the targets differ.";
const MATRICES: &str = "Matrices are column-major, as for slangc. Slang's API makes them row-major unless told otherwise: \
    for that, add -matrix-layout-row-major.";

pub(super) fn write(db: &dyn Db, sources: &Sources<'_>, modules: &[Module], colours: Colours) -> String {
    let mut sections = Vec::new();
    let mut footnotes = FxHashSet::default();
    for module in modules {
        let mut tables = Tables::new(db);
        for (request, program) in &module.targets {
            tables.add(request, program);
        }
        let grids = [&tables.bindings, &tables.varyings].into_iter().chain(&tables.structs);
        let grids = grids.filter(|grid| !grid.is_empty()).collect_vec();
        if grids.is_empty() {
            continue;
        }
        footnotes.extend((!tables.structs.is_empty()).then_some(LEGEND));
        footnotes.extend(grids.iter().any(|grid| grid.has_differences()).then_some(MARK));
        footnotes.extend(tables.has_default_matrices.then_some(MATRICES));

        let title = colours.paint(&printable(&sources.get(module.file).name), Style::new().bold().underline());
        sections.push(title + "\n" + &grids.iter().map(|grid| grid.render(colours)).join("\n"));
        if !tables.notes.is_empty() {
            sections.push(tables.notes.iter().unique().map(|note| format!("  {}\n", printable(note))).join(""));
        }
    }
    if sections.is_empty() {
        return "There is no shader parameter to lay out.\n".to_owned();
    }
    if !footnotes.is_empty() {
        let lines = [LEGEND, MARK, MATRICES].into_iter().filter(|line| footnotes.contains(line));
        sections.push(lines.map(|line| format!("{line}\n")).collect());
    }
    sections.join("\n")
}

/// A struct, or else the variable whose contents have no named type.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Subject {
    Type(Ty),
    Path(String),
}

struct Tables<'db> {
    db: &'db dyn Db,
    bindings: Grid,
    varyings: Grid,
    structs: Vec<Grid>,
    /// An index into `structs`. One use of a struct is not compared with another.
    positions: FxHashMap<(Subject, BlockKind), usize>,
    /// The layouts of the current target that are already in `structs`.
    listed: FxHashSet<(*const TypeLayout, BlockKind)>,
    notes: Vec<String>,
    has_default_matrices: bool,
}

impl<'db> Tables<'db> {
    fn new(db: &'db dyn Db) -> Tables<'db> {
        Tables {
            db,
            bindings: Grid::new(["parameter".to_owned(), "type".to_owned()]),
            varyings: Grid::new(["varying".to_owned(), "semantic".to_owned()]),
            structs: Vec::new(),
            positions: FxHashMap::default(),
            listed: FxHashSet::default(),
            notes: Vec::new(),
            has_default_matrices: false,
        }
    }

    fn add(&mut self, request: &TargetRequest, program: &ProgramLayout) {
        self.bindings.start_column(request.label(), "");
        self.varyings.start_column(request.label(), "");
        for (index, variable) in program.variables.iter().enumerate() {
            if variable.bindings.iter().any(|binding| binding.kind.is_varying()) {
                self.add_varying(request.target, variable);
            } else if !variable.bindings.is_empty() || is_handle(program, index) {
                self.add_binding(request.target, variable);
            }
        }
        self.listed.clear();
        for block in &program.blocks {
            let path = &program.variables[block.variable].path;
            let usage = Usage { kind: compared_as(block.kind), packing: block.packing, request };
            if let Some(assumption) = block.layout.assumes {
                self.notes.push(format!("`{path}` lies so only while {}.", assumption.describe(self.db)));
            }
            match &block.layout.form {
                Form::Struct(_) => self.add_struct(&block.layout, path, usage),
                _ => self.add_value(&block.layout, path, usage),
            }
        }
    }

    fn note_unknown(&mut self, numbers: impl IntoIterator<Item = Count>) {
        for dependency in numbers.into_iter().filter_map(Count::dependency) {
            self.notes.push(format!("A number shown as ? is not known: {}.", dependency.describe(self.db)));
        }
    }

    fn add_binding(&mut self, target: Target, variable: &Variable) {
        self.note_unknown(variable.bindings.iter().flat_map(|binding| [binding.space, binding.index]));
        if variable.is_left_unbound {
            let path = &variable.path;
            self.notes
                .push(format!("On {target}, slangc sets slots aside for `{path}`, but its code gives it no binding."));
        }
        let text = match variable.bytes {
            Some(bytes) if variable.bindings.is_empty() => format!("at byte {}", bytes.offset),
            _ => variable.bindings.iter().map(|binding| binding.describe(target)).join(" + "),
        };
        // Only sets and groups can be compared: the other targets number each kind of resource apart.
        let descriptor = variable.bindings.iter().find(|binding| binding.kind == Kind::Descriptor);
        let compared = descriptor.map(|binding| format!("{} {}", binding.space, binding.index));
        let ty = variable.layout.ty;
        let labels =
            [variable.path.to_string(), if ty.is_void() { String::new() } else { ty.display(self.db).to_string() }];
        self.bindings.set(variable.path.to_string(), labels, Cell { text, compared });
    }

    fn add_varying(&mut self, target: Target, variable: &Variable) {
        let semantic = variable.varying().and_then(|varying| varying.semantic);
        let semantic = semantic.map(|(name, index)| format!("{name}{index}")).unwrap_or_default();
        for binding in &variable.bindings {
            self.note_unknown([binding.index]);
            let direction = if binding.kind == Kind::VaryingInput { "in" } else { "out" };
            let cell = match target {
                Target::Hlsl => Cell { text: "by semantic".to_owned(), compared: None },
                _ => Cell { text: binding.describe(target), compared: Some(binding.index.to_string()) },
            };
            let name = format!("{direction:3} {}", variable.path);
            self.varyings.set(name.clone(), [name, semantic.clone()], cell);
        }
    }

    fn grid(&mut self, subject: Subject, usage: Usage<'_>) -> &mut Grid {
        let title = match &subject {
            Subject::Type(ty) => ty.display(self.db).to_string(),
            Subject::Path(path) => path.clone(),
        };
        let position = *self.positions.entry((subject, usage.kind)).or_insert_with(|| {
            let used_as = if usage.kind == BlockKind::Constant { "constants" } else { usage.kind.name() };
            self.structs.push(Grid::new([title, used_as.to_owned()]));
            self.structs.len() - 1
        });
        let grid = &mut self.structs[position];
        grid.start_column(usage.request.label(), usage.packing.name());
        grid
    }

    /// The contents of a block that are no struct. A lone scalar or handle is not worth a table.
    fn add_value(&mut self, layout: &TypeLayout, path: &str, usage: Usage<'_>) {
        self.note_parts(layout, path, usage);
        let is_plain = matches!(layout.form, Form::Scalar(_) | Form::Pointer { .. });
        if is_plain && usage.kind != BlockKind::GroupShared {
            return;
        }
        let labels = ["size".to_owned(), layout.ty.display(self.db).to_string()];
        self.grid(Subject::Path(path.to_owned()), usage).set(String::new(), labels, size_cell(layout, usage));
    }

    fn add_struct(&mut self, layout: &TypeLayout, path: &str, usage: Usage<'_>) {
        if !self.listed.insert((std::ptr::from_ref(layout), usage.kind)) {
            return;
        }
        let is_named = layout.ty.as_named().is_some_and(|named| !named.def.name(self.db).starts_with("__"));
        let subject = if is_named { Subject::Type(layout.ty) } else { Subject::Path(path.to_owned()) };
        // The table of bindings has the handles among a kernel's own parameters.
        let is_shown = |field: &&Field| field.layout.has_bytes() && (is_named || !is_resource(&field.layout));
        let fields = layout.fields().iter().filter(is_shown).collect_vec();
        if fields.is_empty() {
            return;
        }
        let db = self.db;
        let grid = self.grid(subject, usage);
        for field in &fields {
            let labels = [format!("  {}", field.name), field.layout.ty.display(db).to_string()];
            grid.set(field.name.to_string(), labels, field_cell(field));
        }
        grid.set(String::new(), ["size".to_owned(), String::new()], size_cell(layout, usage));
        for field in fields {
            self.note_unknown([field.offset]);
            self.note_parts(&field.layout, &format!("{path}.{}", field.name), usage);
        }
    }

    fn note_parts(&mut self, layout: &TypeLayout, path: &str, usage: Usage<'_>) {
        self.note_unknown([layout.size]);
        let inner = layout.without_arrays();
        match inner.form {
            Form::Struct(_) if inner.has_bytes() => self.add_struct(inner, path, usage),
            Form::Matrix { .. } if usage.kind != BlockKind::GroupShared => {
                self.has_default_matrices |=
                    inner.ty.matrix_order().is_none() && usage.request.layout.matrix_order.is_none();
            }
            _ => {}
        }
    }
}

/// How a struct is used on one target.
#[derive(Clone, Copy)]
struct Usage<'a> {
    kind: BlockKind,
    packing: Packing,
    request: &'a TargetRequest,
}

/// The same declaration is one kind of block on one target and another on the next, and is still to be compared.
fn compared_as(kind: BlockKind) -> BlockKind {
    match kind {
        BlockKind::Structured | BlockKind::Storage | BlockKind::Pointee | BlockKind::GroupShared => kind,
        _ => BlockKind::Constant,
    }
}

/// A parameter that other targets bind, and this one passes among the data of its kernel.
fn is_handle(program: &ProgramLayout, index: usize) -> bool {
    let variable = &program.variables[index];
    let is_in_data = program.ancestors(index).any(|outer| {
        let block = outer.bytes.and_then(|bytes| bytes.block).map(|block| program.blocks[block].kind);
        matches!(block, Some(BlockKind::Structured | BlockKind::Storage | BlockKind::Pointee))
    });
    variable.bytes.is_some() && is_resource(&variable.layout) && !is_in_data
}

fn is_resource(layout: &TypeLayout) -> bool {
    matches!(layout.without_arrays().form, Form::Buffer(_)) || layout.ty.is_resource()
}

fn field_cell(field: &Field) -> Cell {
    let stride = match &field.layout.form {
        Form::Array { stride, .. } | Form::Matrix { stride, .. } => format!(" /{stride}"),
        _ => String::new(),
    };
    let text = format!("{:>3} +{}{stride}", field.offset, field.layout.size);
    Cell { text, compared: Some(format!("{}{stride}", field.offset)) }
}

/// The padding at the end of constants moves nothing.
fn size_cell(layout: &TypeLayout, usage: Usage<'_>) -> Cell {
    let stride = layout.stride().to_string();
    Cell { text: format!("{stride:>3}"), compared: (usage.kind != BlockKind::Constant).then_some(stride) }
}
