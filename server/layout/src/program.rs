//! The layout of a whole program, with absolute numbers.

use std::sync::Arc;

use capabilities::Stage;
use compact_str::CompactString;
use semantics::{Db, Def, ModuleId};
use smallvec::SmallVec;
use syntax::Name;

use crate::count::Count;
use crate::kind::{Binding, Kind};
use crate::measure::{Measurer, SharedVaryings};
use crate::options::{LayoutOptions, LayoutTarget};
use crate::packing::{BlockKind, Packing};
use crate::types::{TypeLayout, Varying};

#[derive(Debug, Default)]
pub struct ProgramLayout {
    /// Each before its parts: the globals in the compiler's order, used or not, then each entry point's parameters
    /// and result, then `groupshared` variables.
    pub variables: Vec<Variable>,
    pub blocks: Vec<Block>,
    /// What attributes and registers ask for, in the order in which the compiler sets it aside.
    pub claims: Vec<Claim>,
    /// There were too many variables, and the last ones are left out.
    pub is_truncated: bool,
}

/// A parameter, or a part of one.
#[derive(Debug)]
pub struct Variable {
    /// Such as `material.lights[].range`, or `shade:input.uv` in an entry point. `[]` is the first element of an array
    /// or a structured buffer, or what a pointer points at.
    pub path: CompactString,
    pub name: Name,
    /// An index into [`ProgramLayout::variables`].
    pub parent: Option<usize>,
    pub origin: Origin,
    pub entry_point: Option<Def>,
    pub layout: Arc<TypeLayout>,
    pub bytes: Option<Bytes>,
    /// A struct has none: its fields have them. A buffer has its own, without those of its contents.
    pub bindings: SmallVec<[Binding; 1]>,
    /// Slots that slangc's reflection lists besides, and in which the host binds nothing.
    pub reflected_only: Vec<Binding>,
    /// slangc sets its slots aside, but declares it with no binding in the generated code.
    pub is_left_unbound: bool,
    pub(crate) varying: Option<Varying>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Origin {
    /// A global, a `cbuffer` or a field.
    Declaration(Def),
    /// An entry point's parameter, by its position.
    Parameter(Def, usize),
    Result(Def),
    /// An element, a base struct, or a buffer that the compiler makes for loose parameters.
    Implicit,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bytes {
    /// An index into [`ProgramLayout::blocks`]. None for the bytes that reflection gives the parameters of a graphics
    /// stage on CUDA and the CPU, where no such stage runs.
    pub block: Option<usize>,
    /// From the start of the block.
    pub offset: Count,
    pub size: Count,
}

/// Slots that a parameter asks for, before any `-fvk-*-shift`. They may be taken already.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Claim {
    pub origin: Origin,
    pub kind: Kind,
    pub space: Count,
    pub index: Count,
    /// Zero if the parameter takes no slot of this kind.
    pub count: Count,
}

/// A piece of memory in which offsets count from zero.
#[derive(Debug)]
pub struct Block {
    pub kind: BlockKind,
    pub packing: Packing,
    /// The buffer, pointer or `groupshared` variable, as an index into [`ProgramLayout::variables`].
    pub variable: usize,
    pub layout: Arc<TypeLayout>,
}

impl Variable {
    /// For a value that passes between stages and has no fields. A system value has no binding.
    pub fn varying(&self) -> Option<&Varying> {
        self.varying.as_ref()
    }
}

impl ProgramLayout {
    /// A variable and those that hold it, innermost first.
    pub fn ancestors(&self, variable: usize) -> impl Iterator<Item = &Variable> {
        std::iter::successors(Some(&self.variables[variable]), |variable| Some(&self.variables[variable.parent?]))
    }
}

/// The layout of a module with all that it imports, when these entry points are compiled together.
pub fn program_layout(
    db: &dyn Db,
    module: ModuleId,
    entry_points: &[(Def, Stage)],
    target: &LayoutTarget,
) -> Arc<ProgramLayout> {
    cached(db, Request::new(db, module, entry_points.to_vec(), target.clone())).clone()
}

/// Lays one program out for target after target. A check reads each layout once, and keeping all, as
/// [`program_layout`] does, would double its memory.
pub struct Program<'a> {
    db: &'a dyn Db,
    root: ModuleId,
    /// With all that it imports.
    modules: Vec<ModuleId>,
    entry_points: &'a [(Def, Stage)],
    varyings: SharedVaryings,
    /// A layout for GLSL or SPIR-V that the other would give too.
    for_vulkan: Option<(LayoutOptions, Arc<ProgramLayout>)>,
}

impl<'a> Program<'a> {
    pub fn new(db: &'a dyn Db, root: ModuleId, entry_points: &'a [(Def, Stage)]) -> Program<'a> {
        Program { modules: root.with_dependencies(db), ..Program::of_entry_points(db, root, entry_points) }
    }

    /// Without the global parameters, which move no varying.
    pub fn of_entry_points(db: &'a dyn Db, root: ModuleId, entry_points: &'a [(Def, Stage)]) -> Program<'a> {
        Program { db, root, modules: Vec::new(), entry_points, varyings: SharedVaryings::default(), for_vulkan: None }
    }

    pub fn lay_out(&mut self, target: &LayoutTarget) -> Arc<ProgramLayout> {
        if let Some((options, shared)) = self.for_vulkan.clone()
            && target.is_plain_vulkan()
            && target.options == options
        {
            debug_assert_eq!(format!("{shared:?}"), format!("{:?}", self.lay_out_anew(target)));
            return shared;
        }
        self.lay_out_anew(target)
    }

    fn lay_out_anew(&mut self, target: &LayoutTarget) -> Arc<ProgramLayout> {
        let mut measurer = Measurer::new(self.db, self.root, target);
        measurer.shared_varyings = std::mem::take(&mut self.varyings);
        let bound = crate::bind::bind(&mut measurer, &self.modules, self.entry_points);
        let mut program = crate::place::place(&mut measurer, &self.modules, bound);
        crate::locations::follow_generated_code(measurer.scope, target.target, self.entry_points, &mut program);
        let program = Arc::new(program);
        if target.is_plain_vulkan() && !measurer.tells_glsl_from_spirv {
            self.for_vulkan = Some((target.options.clone(), program.clone()));
        }
        self.varyings = measurer.shared_varyings;
        program
    }
}

// SAFETY: with `revisions = usize::MAX` salsa frees no key while its database lives, and none is kept longer.
#[salsa::interned(unsafe(no_lifetime), revisions = usize::MAX)]
struct Request {
    #[returns(copy)]
    module: ModuleId,
    #[returns(ref)]
    entry_points: Vec<(Def, Stage)>,
    #[returns(ref)]
    target: LayoutTarget,
}

#[salsa::tracked(returns(ref), no_eq, lru = 256)]
fn cached(db: &dyn Db, request: Request) -> Arc<ProgramLayout> {
    Program::new(db, request.module(db), request.entry_points(db)).lay_out(request.target(db))
}
