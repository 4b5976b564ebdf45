//! Projects in memory, from their files to their findings.

use std::sync::Arc;

use semantics::Database;

use crate::files::memory::MemoryFiles;
use crate::parallel::NoProgress;
use crate::{Batch, Host, Invocation, Project, Root};

/// The project's root is `/project`.
pub(crate) fn open(files: &str) -> (Database, Project) {
    let host = Arc::new(Host::new(Arc::new(MemoryFiles::new(files))));
    host.scan_on_demand(vec![Root::whole("/project".into())]);
    (Database::new(host.clone()), Project::new(host, Invocation::default()))
}

/// Each finding as `file code`.
fn check(files: &str) -> Vec<String> {
    let (db, project) = open(files);
    let (paths, _) = project.sources_in(&db, "/project".into());
    let batch = Batch { db: &db, project: &project, paths: &paths, entry_points: &[], progress: &NoProgress };
    let name = |file| db.upcast().path(file).file_name().unwrap();
    batch.check().iter().map(|finding| format!("{} {}", name(finding.location.unwrap().file), finding.code)).collect()
}

#[test]
fn settings_give_macros_and_exclude_files() {
    let files = r#"//- /project/slang-analyzer.toml
exclude = ["old"]
macros = { COUNT = 4 }
//- /project/a.slang
static float values[COUNT];
int broken() { return missing; }
//- /project/old/b.slang
int broken() { return missing; }
"#;
    assert_eq!(check(files), ["a.slang E30015"]);
}

#[test]
fn an_import_is_discovered_in_the_project_and_then_among_installed_modules() {
    let files = "//- /project/passes/a.slang
import noise;
import package;
float both() { return noise() + packaged(); }
//- /project/lib/noise.slang
float noise() { return 0; }
//- /installed/noise.slang
//- /installed/package.slang
float packaged() { return 0; }
";
    assert!(check(files).is_empty());
    let ambiguous = format!("{files}//- /project/other/noise.slang\n");
    assert_eq!(check(&ambiguous), ["a.slang E00001"]);
}

#[test]
fn a_header_is_analysed_as_part_of_its_includer() {
    let (db, project) = open(
        "//- /project/lib/h.slangh
Real half_of(Real x) { return x / 2; }
//- /project/a.slang
typealias Real = float;
#include \"lib/h.slangh\"
",
    );
    let db = db.upcast();
    let context = project.context(db, db.file("/project/lib/h.slangh".into()));
    assert_eq!(db.path(context.root), "/project/a.slang");
}

#[test]
fn a_project_starts_at_the_nearest_marker() {
    let files = MemoryFiles::new("//- /a/.git/HEAD\n//- /a/b/slang-analyzer.toml\n");
    let root = |folder: &str| Root::marked_above(&files, folder.into()).map(|root| root.folder.into_string());
    assert_eq!([root("/a/b/c"), root("/a/d"), root("/e")], [Some("/a/b".to_owned()), Some("/a".to_owned()), None]);
}

#[test]
fn a_panic_costs_only_its_own_file() {
    let files = "//- /project/a.slang
import package;
//- /project/b.slang
int broken() { return missing; }
//- /installed/package.slang
";
    assert_eq!(check(&format!("{files}{}", MemoryFiles::PANICS)), ["a.slang internal-error", "b.slang E30015"]);
}

#[test]
fn an_import_prefers_the_importers_own_sub_project() {
    let copy = |name: &str| {
        format!(
            "//- /project/{name}/passes/blur/main.slang\nimport util.math;\nfloat used() {{ return {name}(); }}\n\
             //- /project/{name}/lib/util/math.slang\nfloat {name}() {{ return 0; }}\n"
        )
    };
    let copies = copy("game") + &copy("tools");
    assert!(check(&copies).is_empty());

    // A file in a folder above comes first, unless a marker shows where the sub-project starts.
    let with_outer = format!("{copies}//- /project/util/math.slang\n//- /project/game/slang-analyzer.toml\n");
    assert_eq!(check(&with_outer), ["main.slang E30015"]);
}

#[test]
fn portions_give_the_findings_of_the_whole() {
    use crate::portions::Sizes;

    let files = r#"//- /project/slang-analyzer.toml
targets.wgsl = {}
//- /project/a.slang
import z;
#include "shared.h"
[shader("compute")] [numthreads(1, 1, 1)] void first() { bump(); }
//- /project/alone.slang
struct Light { double power; };
RWStructuredBuffer<Light> lights;
[shader("compute")] [numthreads(1, 1, 1)] void dim() { lights[0].power /= 2; }
//- /project/alone_too.slang
struct Light { int64_t power; };
RWStructuredBuffer<Light> lights;
[shader("compute")] [numthreads(1, 1, 1)] void dim() { lights[0].power /= 2; }
//- /project/lone.slang
int lone() { return HOST_VALUE + absent; }
//- /project/m.slang
import z;
#include "shared.h"
int unknown() { return HOST_VALUE; }
//- /project/shared.h
int broken() { return missing; }
//- /project/z.slang
RWStructuredBuffer<uint> counts;
void bump() { InterlockedAdd(counts[0], HOST_VALUE); }
[shader("compute")] [numthreads(1, 1, 1)] void last() { InterlockedAdd(counts[1], 1); }
"#;
    let check = |shared, apart| {
        let (mut db, project) = open(files);
        db.freeze();
        project.forget_configurations();
        let (paths, _) = project.sources_in(&db, "/project".into());
        let findings = crate::portions::check(&mut db, &project, &paths, &NoProgress, Sizes { shared, apart });
        let place = |at: syntax::Location| (db.upcast().path(at.file).to_owned(), at.range);
        findings.iter().map(|it| (it.location.map(place), it.message.clone(), it.related.len())).collect::<Vec<_>>()
    };
    let whole = check(usize::MAX, usize::MAX);
    assert!(whole.len() >= 6, "{whole:#?}");
    for (shared, apart) in [(1, usize::MAX), (200, usize::MAX), (usize::MAX, 1), (400, 1)] {
        assert_eq!(check(shared, apart), whole, "in portions of {shared} and {apart} bytes");
    }
}
