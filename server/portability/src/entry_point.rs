//! Finding a module's entry points.

use capabilities::{Stage, Target};
use semantics::{Db, Def, ModuleId, Scope, Unit};
use syntax::ast::{Item, ItemKind};
use syntax::{Location, Span};

use crate::codes;
use crate::finding::Finding;
use crate::request::{Build, NamedEntryPoint};
use crate::requires::declared::{shader_attribute, shader_stage};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct EntryPoint {
    pub def: Def,
    pub stage: Stage,
}

/// Those that the build names; if it names none, those that their attributes mark, and the settings' extra ones.
pub fn entry_points(db: &dyn Db, module: ModuleId, build: &Build) -> Vec<EntryPoint> {
    find(db, module, build, &mut Vec::new())
}

/// Also reports what is wrong with the names and stages that the build gives.
pub(crate) fn find(db: &dyn Db, module: ModuleId, build: &Build, findings: &mut Vec<Finding>) -> Vec<EntryPoint> {
    let mut found: Vec<EntryPoint> = Vec::new();
    let is_explicit = !build.entry_points.is_empty();
    for named in if is_explicit { &build.entry_points } else { &build.extra_entry_points } {
        match function_named(db, module, &named.name) {
            Some(def)
                if is_explicit && !named.name.contains('<') && Scope::of_module(db, module).shares_its_name(def) =>
            {
                let message = format!(
                    "slangc finds no entry point by the name `{}`, which has other declarations: rename it",
                    named.name
                );
                findings.push(Finding::error(codes::ENTRY_POINT_NOT_FOUND, message).at(start_of(db, module)));
            }
            Some(def) if is_explicit && def.parent(db).is_none() && syntax::is_declared_keyword(&named.name) => {
                let message =
                    format!("slangc finds no entry point by the name `{}`, which is a keyword: rename it", named.name);
                findings.push(Finding::error(codes::ENTRY_POINT_NOT_FOUND, message).at(start_of(db, module)));
            }
            Some(def) => found.extend(with_stage(db, def, named, build, findings)),
            None if is_explicit && !module.is_incomplete(db) => {
                let message = format!("there is no function `{}` to be an entry point", named.name);
                findings.push(Finding::error(codes::ENTRY_POINT_NOT_FOUND, message).at(start_of(db, module)));
            }
            None => {}
        }
    }
    if is_explicit {
        return found;
    }
    let Some(marked) = module.primary_unit().map(|primary| marked(db, primary)) else { return found };
    found.extend(marked.by_extension);
    // For CUDA alone, `[numthreads]` marks a kernel that the host launches by name.
    let is_cuda = !build.targets.is_empty() && build.targets.iter().all(|request| request.target == Target::Cuda);
    found.extend(marked.by_attributes.iter().filter(|it| !is_cuda || shader_attribute(it.def.item(db)).is_some()));
    found.sort_by_key(|entry_point| entry_point.def.index);
    found.dedup_by_key(|entry_point| entry_point.def);
    found
}

/// The functions of a module that have a stage, whatever the build says.
#[derive(PartialEq)]
struct Marked {
    by_extension: Option<EntryPoint>,
    by_attributes: Vec<EntryPoint>,
}

semantics::query!(fn marked(Unit) -> Marked = find_marked);

fn find_marked(db: &dyn Db, primary: Unit) -> Marked {
    let module = ModuleId::of(primary);
    let main = |stage| Some(EntryPoint { def: function_named(db, module, "main")?, stage });
    let mut by_attributes = Vec::new();
    for (def, item) in module.items(db).filter(|(_, item)| item.kind == ItemKind::Function) {
        let stage = if shader_attribute(item).is_some() { shader_stage(item) } else { implied_stage(item) };
        if let Some(stage) = stage
            && is_discoverable(db, def)
        {
            by_attributes.push(EntryPoint { def, stage });
        }
    }
    Marked { by_extension: stage_of_extension(db, module).and_then(main), by_attributes }
}

fn implied_stage(item: &Item) -> Option<Stage> {
    let has = |name| item.decorations.attribute(name).is_some();
    if has("numthreads") || has("NumThreads") {
        Some(if has("outputtopology") { Stage::Mesh } else { Stage::Compute })
    } else {
        has("patchconstantfunc").then_some(Stage::Hull)
    }
}

fn is_discoverable(db: &dyn Db, def: Def) -> bool {
    let mut outer = def.ancestors(db).skip(1).map(|outer| outer.item(db));
    outer.all(|item| matches!(item.kind, ItemKind::Namespace | ItemKind::Struct) && item.generics.is_empty())
}

fn with_stage(
    db: &dyn Db,
    def: Def,
    named: &NamedEntryPoint,
    build: &Build,
    findings: &mut Vec<Finding>,
) -> Option<EntryPoint> {
    let (name, location) = (def.name(db), def.name_location(db));
    let attribute = shader_stage(def.item(db));
    if let (Some(given), Some(marked)) = (named.stage, attribute)
        && given != marked
    {
        let message = format!("`{name}` is compiled for the {given} stage, but its `[shader]` says {marked}");
        findings.push(Finding::warning(codes::STAGE_OVERRIDDEN, message).at(location));
    }
    let of_profile = || build.targets.iter().find_map(|request| request.profile?.stage());
    let stage = named.stage.or_else(|| stage_of_extension(db, def.module)).or(attribute).or_else(of_profile);
    if stage.is_none() && shader_attribute(def.item(db)).is_none() {
        let message = format!("the entry point `{name}` has no stage: name one, or mark it `[shader(\"…\")]`");
        findings.push(Finding::error(codes::MISSING_STAGE, message).at(location));
    }
    Some(EntryPoint { def, stage: stage? })
}

/// `name` may be qualified with `.` or `::`, and may end in generic arguments.
fn function_named(db: &dyn Db, module: ModuleId, name: &str) -> Option<Def> {
    let plain = name.split('<').next()?.replace("::", ".");
    let path = || plain.rsplit('.').map(str::trim);
    let matches =
        |def: &Def| def.kind(db) == ItemKind::Function && def.ancestors(db).map(|def| def.name(db).as_str()).eq(path());
    module.defs(db).filter(matches).min_by_key(|def| !def.item(db).has_body)
}

/// GLSL's file extensions name the stage of `main`.
fn stage_of_extension(db: &dyn Db, module: ModuleId) -> Option<Stage> {
    Some(match db.path(module.primary_unit()?.file(db)).extension()? {
        "vert" => Stage::Vertex,
        "tesc" => Stage::Hull,
        "tese" => Stage::Domain,
        "geom" => Stage::Geometry,
        "frag" => Stage::Fragment,
        "comp" => Stage::Compute,
        "mesh" => Stage::Mesh,
        "task" => Stage::Amplification,
        "rgen" => Stage::RayGeneration,
        "rint" => Stage::Intersection,
        "rahit" => Stage::AnyHit,
        "rchit" => Stage::ClosestHit,
        "rmiss" => Stage::Miss,
        "rcall" => Stage::Callable,
        _ => return None,
    })
}

/// The module's first token, where the compiler places faults of the whole module.
fn start_of(db: &dyn Db, module: ModuleId) -> Option<Location> {
    Some(module.primary_unit()?.preprocessed(db).location(Span::token(0)))
}
