//! Whether C++ compiles the same declaration of a struct as the shader does.

use semantics::{Db, Def, DefKey, Scope};
use syntax::Location;
use syntax::ast::ItemKind;

const CPP_MACRO: &str = "__cplusplus";
/// With one of these, C++ may lay a struct out in any way.
const ALIGNMENT_CONTROLS: [&str; 4] = ["alignas", "pragma pack", "__declspec(align", "__attribute__((aligned"];

/// It stands in a `.h` or `.hpp` file, or in one that tests `__cplusplus`, and both languages see the same fields.
pub(super) fn is_shared_with_host(db: &dyn Db, def: Def) -> bool {
    *is_shared(db, DefKey::new(db, def))
}

semantics::query! {
    /// A query, since it reads text that every keystroke changes.
    fn is_shared(DefKey) -> bool = is_compiled_alike
}

fn is_compiled_alike(db: &dyn Db, key: DefKey) -> bool {
    let def = key.def(db);
    let (Some((unit, _)), Some(place)) = (def.origin(db), def.place(db)) else { return false };
    let source = unit.preprocessed(db);
    let whole = source.location(place.whole);
    let text = db.text(whole.file);
    if !matches!(db.path(whole.file).extension(), Some("h" | "hpp")) && !text.contains(CPP_MACRO) {
        return false;
    }
    if ALIGNMENT_CONTROLS.iter().any(|control| text.contains(control)) || !could_be_cpp(db, def) {
        return false;
    }
    let fields = def.children(db).filter(|child| child.kind(db) == ItemKind::Variable);
    let mut names = [def].into_iter().chain(fields).filter_map(|def| def.name_location(db));
    // Such a macro is how `alignas` is hidden from the shader.
    let mut empty_macros = source.macro_uses.iter().filter(|it| {
        it.location.file == whole.file
            && whole.range.contains_range(it.location.range)
            && source.macro_definition(it.definition).replacement.is_none()
    });
    let hides_something = empty_macros.any(|it| {
        source.macro_definition(it.definition).location.is_some_and(|definition| depends_on_language(db, definition))
    });
    !hides_something && !names.any(|name| depends_on_language(db, name))
}

/// A header for shaders alone may end in `.h` too.
fn could_be_cpp(db: &dyn Db, def: Def) -> bool {
    let scope = Scope::of(db, def);
    let fields = scope.fields(scope.type_of(scope.identity(def)));
    def.item(db).generics.is_empty()
        && fields.iter().all(|(field, ty)| !ty.is_resource() && scope.bindings(field.def).semantic().is_none())
}

/// Whether a conditional that tests `__cplusplus` is open there.
fn depends_on_language(db: &dyn Db, location: Location) -> bool {
    let before = &db.text(location.file)[..usize::from(location.range.start())];
    let mut open: Vec<bool> = Vec::new();
    for directive in before.lines().filter_map(|line| line.trim_start().strip_prefix('#')).map(str::trim_start) {
        let tests_language = directive.contains(CPP_MACRO);
        if directive.starts_with("if") {
            open.push(tests_language);
        } else if directive.starts_with("endif") {
            open.pop();
        } else if let Some(innermost) = open.last_mut()
            && directive.starts_with("elif")
        {
            *innermost |= tests_language;
        }
    }
    open.contains(&true)
}
