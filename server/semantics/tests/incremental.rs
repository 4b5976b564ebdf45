//! Which queries an edit or a change of macros reruns, and what is let go.

use std::sync::{Arc, Mutex};

use semantics::fixture::{Fixture, NoFiles};
use semantics::{CompileOptions, Contents, Database, ModuleId, Options, Unit};

const PROGRAM: &str = "\
import shapes;
float first() { return area(1); }
float second() { return area(2); }
//- /shapes.slang
float area(float side) { return side * side; }
";

/// `main` imports `lights`, which imports `shapes`. Only the last two read macros.
const PROGRAM_WITH_MACROS: &str = "\
import lights;
float top() { return light(); }
//- /lights.slang
import shapes;
#include \"count.h\"
float light() { return area(COUNT); }
//- /count.h
#define PASTE(a, b) a##b
#ifdef MANY
#define COUNT PASTE(LIGHT, S)
#else
#define COUNT 1
#endif
//- /shapes.slang
float area(float side) { return side * SCALE; }
";

struct Watched {
    fixture: Fixture,
    log: Arc<Mutex<Vec<String>>>,
}

impl Watched {
    fn new(text: &str) -> Watched {
        let log = Arc::new(Mutex::new(Vec::new()));
        let sink = log.clone();
        let record = move |event: salsa::Event| {
            if let salsa::EventKind::WillExecute { database_key } = event.kind {
                sink.lock().unwrap().push(format!("{database_key:?}"));
            }
        };
        let db = Database::with_events(Arc::new(NoFiles), Some(Box::new(record)));
        Watched { fixture: Fixture::with(db, CompileOptions::default(), text), log }
    }

    fn edit(&mut self, path: &str, old: &str, new: &str) {
        let db = self.fixture.db.upcast();
        let edited = db.text(db.file(path.into())).replace(old, new);
        self.fixture.db.set_contents(path.into(), Contents::Text(edited.into()));
    }

    /// The errors of the program under macros such as `A=1 B=2`.
    fn errors(&self, macros: &str) -> Vec<String> {
        let db = self.fixture.db.upcast();
        let pairs = macros.split_whitespace().map(|pair| pair.split_once('=').unwrap());
        let defines = pairs.map(|(name, value)| (name.to_owned(), value.to_owned())).collect();
        let options = Options::new(db, CompileOptions { defines, ..CompileOptions::default() });
        let modules = ModuleId::of(Unit::new(db, self.fixture.files[0], options)).with_dependencies(db);
        modules.iter().flat_map(|module| module.diagnostics(db)).map(|error| error.message.clone()).collect()
    }

    /// Checks a sound program, and counts the files preprocessed, the files parsed, the modules built and the bodies
    /// checked.
    fn work(&self, macros: &str) -> [usize; 4] {
        self.log.lock().unwrap().clear();
        assert_eq!(self.errors(macros), [""; 0]);
        let log = self.log.lock().unwrap();
        ["preprocess(", "parse(", "module(", "body_ir("]
            .map(|name| log.iter().filter(|run| run.starts_with(name)).count())
    }
}

/// How many bodies are checked again after `old` becomes `new` in a file.
fn bodies_rechecked(path: &str, old: &str, new: &str) -> usize {
    let mut program = Watched::new(PROGRAM);
    program.work("");
    program.edit(path, old, new);
    program.work("")[3]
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

#[test]
fn a_macro_that_is_not_read_reruns_nothing() {
    let program = Watched::new(PROGRAM_WITH_MACROS);
    assert_eq!(program.work("SCALE=1 OTHER=1"), [3, 3, 3, 3]);
    for macros in ["SCALE=1 OTHER=2", "SCALE=1", "NEW=1 SCALE=1", "SCALE=1 SCALE=2", "SCALE=1 LIGHTS=4"] {
        assert_eq!(program.work(macros), [0; 4], "{macros}");
    }
}

#[test]
fn a_macro_reparses_its_readers_and_rechecks_their_importers() {
    let program = Watched::new(PROGRAM_WITH_MACROS);
    program.work("SCALE=1");
    assert_eq!(program.work("SCALE=2"), [1, 1, 3, 3]);
    assert_eq!(program.work("SCALE=2 MANY=1 LIGHTS=4"), [1, 1, 2, 2]);
    assert_eq!(program.work("SCALE=2 MANY=1 LIGHTS=5"), [1, 1, 2, 2]);
    assert_eq!(program.work("SCALE=1 MANY=1 LIGHTS=5"), [0, 0, 2, 2]);
    assert_eq!(program.work("SCALE=1"), [0; 4]);
}

#[test]
fn an_edit_costs_the_same_beside_other_sets_of_macros() {
    let mut program = Watched::new(PROGRAM_WITH_MACROS);
    for scale in 0..8 {
        program.work(&format!("SCALE={scale} OTHER={scale}"));
    }
    for (old, new) in [("side *", "2 * side *"), ("2 *", "3 *")] {
        program.edit("/shapes.slang", old, new);
        assert_eq!(program.work("SCALE=5 OTHER=9"), [1, 1, 0, 1]);
    }
}

#[test]
fn an_edit_may_start_and_stop_reading_a_macro() {
    let mut program = Watched::new(PROGRAM_WITH_MACROS);
    let (sound, faulty) = ("SCALE=1 LATE=1", "SCALE=1 LATE=absent");
    program.work(sound);
    program.work(faulty);
    for path in ["/shapes.slang", "/lights.slang", "/main.slang"] {
        program.edit(path, "return ", "return LATE + ");
        assert_eq!([program.errors(faulty).len(), program.errors(sound).len()], [1, 0], "{path}");
        program.edit(path, "return LATE + ", "return ");
        assert_eq!([program.errors(sound).len(), program.errors(faulty).len()], [0, 0], "{path}");
    }
}

#[test]
fn results_for_earlier_macros_are_let_go() {
    let mut program = Watched::new(PROGRAM_WITH_MACROS);
    program.edit("/shapes.slang", "side * SCALE", "side * side * SCALE");
    let mut collections = 0;
    for scale in 0..12 {
        program.work(&format!("SCALE={scale}"));
        collections += usize::from(program.fixture.db.collect_garbage());
    }
    assert!((4..=6).contains(&collections), "{collections}");
    assert_eq!(program.work("SCALE=0"), [3, 3, 3, 3]);
    assert!(program.fixture.db.upcast().text(program.fixture.files[3]).contains("side * side"));
}

#[test]
fn a_frozen_database_gives_the_same_answers_and_still_reuses_them() {
    let mut program = Watched::new(PROGRAM_WITH_MACROS);
    let errors = program.errors("");
    assert_eq!(errors.len(), 1);
    program.fixture.db.freeze();
    assert_eq!(program.errors(""), errors);
    assert_eq!(program.work("SCALE=2")[2], 3);
    assert_eq!(program.work("SCALE=2"), [0; 4]);
    program.fixture.db.forget_results();
    assert_eq!(program.errors(""), errors);
}

#[test]
fn a_fork_shares_its_parents_files_and_none_of_its_results() {
    let mut program = Watched::new(PROGRAM);
    program.edit("/shapes.slang", "side * side", "side * unknown");
    program.fixture.db.freeze();
    let errors = program.errors("");
    assert_eq!(errors.len(), 1);

    let fork = program.fixture.db.fork();
    let parent = std::mem::replace(&mut program.fixture.db, fork);
    program.log.lock().unwrap().clear();
    assert_eq!(program.errors(""), errors);
    assert!(program.log.lock().unwrap().iter().any(|run| run.starts_with("parse(")));
    let found_later = program.fixture.db.upcast().file("/later.slang".into());
    assert_eq!(parent.upcast().path(found_later), "/later.slang");
}

#[test]
fn a_frozen_database_works_a_small_query_out_once_and_without_salsa() {
    use std::sync::atomic::{AtomicUsize, Ordering};

    use semantics::{Db, Def, DefKey, ModuleId};

    static RUNS: AtomicUsize = AtomicUsize::new(0);
    semantics::query!(fn doubled(DefKey) -> u32 = double);
    fn double(db: &dyn Db, key: DefKey) -> u32 {
        RUNS.fetch_add(1, Ordering::Relaxed);
        2 * key.def(db).index
    }

    let mut program = Watched::new(PROGRAM);
    let ask_twice = |program: &Watched| {
        program.log.lock().unwrap().clear();
        let db = program.fixture.db.upcast();
        for index in (0..300).chain(0..300) {
            assert_eq!(*doubled(db, DefKey::new(db, Def { module: ModuleId::CORE, index })), 2 * index);
        }
        (RUNS.swap(0, Ordering::Relaxed), program.log.lock().unwrap().len())
    };
    assert_eq!(ask_twice(&program), (300, 300));
    program.fixture.db.freeze();
    assert_eq!(ask_twice(&program), (300, 0));
}
