//! Functions that look like entry points, though nothing marks them. The build names those in flags that we never see.

use capabilities::Stage;
use itertools::Itertools;
use portability::{Build, Edit, Finding, Fix, FixKind, codes};
use semantics::{Db, Def, ModuleId, Scope, Ty};
use syntax::ast::{Decorations, ItemKind};
use syntax::{Location, Severity, TextRange};

use crate::view::{View, line_start};

/// In the module's own files.
pub fn unmarked_entry_points(db: &dyn Db, module: ModuleId, build: &Build) -> Vec<Def> {
    let mut found = module.defs(db).filter(|def| looks_like_entry_point(db, *def)).collect_vec();
    if !found.is_empty() {
        let marked = portability::entry_points(db, module, build);
        found.retain(|def| marked.iter().all(|entry_point| entry_point.def.name(db) != def.name(db)));
    }
    found
}

pub(crate) fn hint(db: &dyn Db, def: Def) -> Finding {
    let message = format!("nothing marks `{}` as an entry point, so it is checked against no target", def.name(db));
    let stages =
        stage_of_semantics(db, def).map_or(vec![Stage::Vertex, Stage::Fragment, Stage::Compute], |it| vec![it]);
    Finding::new(codes::UNMARKED_ENTRY_POINT, Severity::Note, message, def.name_location(db))
        .with_fixes(stages.into_iter().filter_map(|stage| mark(db, def, stage)))
}

fn looks_like_entry_point(db: &dyn Db, def: Def) -> bool {
    let item = def.item(db);
    let name = item.name.name.as_str();
    let is_free_function = item.kind == ItemKind::Function && item.has_body && item.parent.is_none();
    if !is_free_function || !(name.contains("main") || name.contains("Main")) {
        return false;
    }
    // For CUDA, or with a misspelt stage, one of these does not make an entry point, but the author has tried.
    let is_marked = ["shader", "Shader", "numthreads"].iter().any(|mark| item.decorations.attribute(mark).is_some());
    !is_marked && (name == "main" || stage_of_semantics(db, def).is_some())
}

fn stage_of_semantics(db: &dyn Db, def: Def) -> Option<Stage> {
    let (item, scope) = (def.item(db), Scope::of(db, def));
    // Other stages have the same semantics, and tell themselves apart by attributes.
    let has_own_attribute = |name: &&str| item.decorations.attribute(name).is_some();
    if ["maxvertexcount", "domain", "outputtopology"].iter().any(has_own_attribute) {
        return None;
    }
    let signature = scope.signature(def);
    let outputs = semantics_of(db, &item.decorations, signature.result);
    let params = item.params.iter().zip(signature.params.iter());
    let inputs = params.flat_map(|(written, param)| semantics_of(db, &written.decorations, param.ty)).collect_vec();
    let has = |semantics: &[String], prefix: &str| semantics.iter().any(|semantic| semantic.starts_with(prefix));
    if has(&outputs, "sv_target") || has(&outputs, "sv_depth") {
        Some(Stage::Fragment)
    } else if has(&outputs, "sv_position") {
        Some(Stage::Vertex)
    } else if has(&inputs, "sv_dispatchthreadid") || has(&inputs, "sv_group") {
        Some(Stage::Compute)
    } else {
        None
    }
}

/// Those of a value and of its fields, in lower case.
fn semantics_of(db: &dyn Db, decorations: &Decorations, ty: Ty) -> Vec<String> {
    let members = ty.as_named().filter(|it| !it.def.is_builtin()).into_iter().flat_map(|it| it.def.children(db));
    let of_members = members.flat_map(|member| member.item(db).decorations.semantics());
    decorations.semantics().chain(of_members).map(|semantic| semantic.name.to_lowercase()).collect()
}

fn mark(db: &dyn Db, def: Def, stage: Stage) -> Option<Fix> {
    let Location { file, range } = View::of(db, def)?.source.location(def.place(db)?.whole);
    let text = db.text(file);
    let before = &text[TextRange::new(line_start(text, range.start()), range.start())];
    let separator = if before.trim().is_empty() { format!("\n{before}") } else { " ".to_owned() };
    let location = Location { file, range: TextRange::empty(range.start()) };
    Some(Fix {
        title: format!("Mark `{}` as a {stage} entry point", def.name(db)),
        kind: FixKind::Approximate,
        edits: vec![Edit { location, text: format!("[shader(\"{stage}\")]{separator}") }],
    })
}
