//! Which queries an edit reruns.

use std::sync::{Arc, Mutex};

use semantics::fixture::{Fixture, NoFiles};
use semantics::{CompileOptions, Contents, Database};

const PROGRAM: &str = "\
import shapes;
float first() { return area(1); }
float second() { return area(2); }
//- /shapes.slang
float area(float side) { return side * side; }
";

/// How many bodies are checked again after `old` becomes `new` in a file.
fn bodies_rechecked(path: &str, old: &str, new: &str) -> usize {
    let log = Arc::new(Mutex::new(Vec::new()));
    let sink = log.clone();
    let record = move |event: salsa::Event| {
        if let salsa::EventKind::WillExecute { database_key } = event.kind {
            sink.lock().unwrap().push(format!("{database_key:?}"));
        }
    };
    let db = Database::with_events(Arc::new(NoFiles), Some(Box::new(record)));
    let mut fixture = Fixture::with(db, CompileOptions::default(), PROGRAM);
    let check = |fixture: &Fixture| {
        let db = fixture.db.upcast();
        assert!(fixture.module().with_dependencies(db).iter().all(|module| module.diagnostics(db).is_empty()));
    };
    check(&fixture);
    let db = fixture.db.upcast();
    let edited = db.text(db.file(path.into())).replace(old, new);
    fixture.db.set_contents(path.into(), Contents::Text(edited.into()));
    log.lock().unwrap().clear();
    check(&fixture);
    log.lock().unwrap().iter().filter(|query| query.starts_with("body_ir")).count()
}

#[test]
fn an_edit_in_a_body_rechecks_that_body_alone() {
    assert_eq!(bodies_rechecked("/main.slang", "area(1)", "area(1) + area(3)"), 1);
    assert_eq!(bodies_rechecked("/shapes.slang", "side * side", "side * side * 2"), 1);
}

#[test]
fn comments_and_white_space_recheck_nothing() {
    assert_eq!(bodies_rechecked("/shapes.slang", "float area(", "// Of a square.\n\nfloat   area("), 0);
}

#[test]
fn a_signature_rechecks_its_module_and_importers() {
    assert_eq!(bodies_rechecked("/shapes.slang", "float side", "half side"), 3);
}
