//! Modifiers that stand on the wrong declaration, or contradict each other.

use syntax::ast::{AttributeStyle, Decorations, Ident, ItemKind, Modifiers, StmtKind};

use super::Checker;
use crate::codes;
use crate::def::Def;
use crate::module::{has_this, is_callable};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Bearer {
    Global,
    Field,
    /// A variable of a class, interface or extension.
    Member,
    Local,
    Parameter,
    Other(ItemKind),
}

const INTERPOLATIONS: &[&str] = &["nointerpolation", "noperspective", "linear", "sample", "centroid", "pervertex"];
const EXCLUSIVE: [Modifiers; 4] = [
    Modifiers::PUBLIC.union(Modifiers::INTERNAL).union(Modifiers::PRIVATE),
    Modifiers::OUT.union(Modifiers::INOUT).union(Modifiers::REF).union(Modifiers::CONSTREF),
    Modifiers::STATIC.union(Modifiers::UNIFORM),
    Modifiers::PREFIX.union(Modifiers::POSTFIX),
];

pub(super) fn check_header(checker: &mut Checker<'_>) {
    let item = checker.item;
    let bearer = match (item.kind, checker.parent_kind()) {
        (ItemKind::Variable | ItemKind::Buffer | ItemKind::Empty, None | Some(ItemKind::Namespace)) => Bearer::Global,
        (ItemKind::Variable, Some(ItemKind::Struct | ItemKind::Buffer)) => Bearer::Field,
        (ItemKind::Variable, _) => Bearer::Member,
        (ItemKind::Buffer | ItemKind::Empty, _) => return,
        // The modifiers of a type in a body are those of the variable that follows it.
        (_, Some(parent)) if is_callable(parent) && item.kind != ItemKind::Accessor || parent == ItemKind::Accessor => {
            return;
        }
        (kind, _) => Bearer::Other(kind),
    };
    if let Some(modifier) = misplaced(checker, &item.decorations, bearer)
        && !shares_modifiers(checker)
    {
        not_allowed(checker, modifier, item.name);
    }
    check_combination(checker, &item.decorations, item.name);
    for param in &item.params {
        if let Some(modifier) = misplaced(checker, &param.decorations, Bearer::Parameter) {
            not_allowed(checker, modifier, param.name);
        }
        check_combination(checker, &param.decorations, param.name);
    }
    check_layout(checker);
    check_versions(checker);
}

fn check_versions(checker: &mut Checker<'_>) {
    for modifier in &checker.item.decorations.attributes {
        let code = match modifier.name.as_str() {
            "__spirv_version" => codes::MALFORMED_SPIRV_VERSION,
            "__cuda_sm_version" => codes::MALFORMED_CUDA_VERSION,
            _ => continue,
        };
        if modifier.args.iter().any(|version| super::word(checker.code, *version).is_some()) {
            checker.error(code, modifier, format!("`{}` takes a version, as two numbers with a dot", modifier.name));
        }
    }
}

pub(super) fn check_body(checker: &mut Checker<'_>) {
    for statement in &checker.code.stmts {
        if let StmtKind::Variables(locals) = &statement.kind
            && let [local] = &locals[..]
        {
            if let Some(modifier) = misplaced(checker, &local.decorations, Bearer::Local) {
                not_allowed(checker, modifier, local.name);
            }
            check_combination(checker, &local.decorations, local.name);
        }
    }
}

fn not_allowed(checker: &mut Checker<'_>, modifier: &str, name: Ident) {
    checker.error(codes::MISPLACED_MODIFIER, name.span(), format!("`{modifier}` is not allowed on this declaration"));
}

/// The compiler lets any modifier pass that several declarations share, as in `int a, b;` or `struct S {} s;`.
fn shares_modifiers(checker: &Checker<'_>) -> bool {
    let (scope, def, item) = (checker.scope, checker.def, checker.item);
    let last = std::iter::successors(Some(def), |def| scope.children(*def).last()).last().unwrap_or(def);
    let neighbours = [def.index.wrapping_sub(1), last.index + 1].into_iter();
    let neighbours = neighbours.filter(|index| *index < scope.module.item_count()).map(|index| Def { index, ..def });
    neighbours.map(|other| scope.item(other)).any(|other| {
        let is_same_declaration = match item.kind {
            ItemKind::Variable => crate::module::share_declaration(item, other),
            kind => has_this(kind) && other.ty.and_then(|ty| super::word(&other.code, ty)) == Some(item.name.name),
        };
        other.kind == ItemKind::Variable
            && other.decorations.modifiers == item.decorations.modifiers
            && is_same_declaration
    })
}

fn misplaced(checker: &Checker<'_>, decorations: &Decorations, bearer: Bearer) -> Option<&'static str> {
    let keywords = decorations.attributes.iter().filter(|attribute| attribute.style == AttributeStyle::Keyword);
    let mut written = spelled(decorations.modifiers).chain(keywords.map(|keyword| keyword.name.as_str()));
    written.find(|modifier| !is_allowed(checker, modifier, decorations, bearer))
}

fn spelled(modifiers: Modifiers) -> impl Iterator<Item = &'static str> {
    Modifiers::KEYWORDS.iter().filter(move |(flag, _)| modifiers.contains(*flag)).map(|(_, keyword)| *keyword)
}

fn is_allowed(checker: &Checker<'_>, modifier: &str, decorations: &Decorations, bearer: Bearer) -> bool {
    use Bearer::*;
    let is_variable = !matches!(bearer, Other(_));
    let is_function = matches!(bearer, Other(kind) if is_callable(kind) || matches!(kind, ItemKind::Accessor | ItemKind::FunctionExtension));
    match modifier {
        "in" | "out" | "inout" | "__ref" | "__constref" => matches!(bearer, Global | Parameter),
        "readonly" | "writeonly" | "restrict" => {
            let is_in_block = bearer == Field
                && checker.scope.parent(checker.def).is_some_and(|parent| super::is_global(checker.scope, parent));
            matches!(bearer, Global | Parameter) || is_in_block && checker.scope.module.sees_glsl
        }
        "globallycoherent" | "coherent" => {
            matches!(bearer, Global | Field) || bearer == Parameter && checker.scope.module.sees_glsl
        }
        modifier if modifier == "uniform" || INTERPOLATIONS.contains(&modifier) => {
            matches!(bearer, Global | Field | Parameter)
        }
        "public" | "internal" | "private" | "extern" | "export" => {
            use ItemKind::*;
            !matches!(bearer, Other(Import | Include | Using | FunctionExtension | EnumCase))
        }
        "shared" | "__global" | "dynamic_uniform" => is_variable,
        "volatile" => bearer == Global || is_variable && checker.scope.module.sees_glsl,
        "__exported" => bearer == Other(ItemKind::Import),
        "const" | "static" | "constexpr" | "precise" => is_variable || is_function,
        "inline" | "__prefix" | "__postfix" => is_function,
        "groupshared" => {
            matches!(bearer, Global | Parameter) || is_variable && decorations.modifiers.contains(Modifiers::STATIC)
        }
        "dyn" => is_variable || bearer == Other(ItemKind::Interface),
        "override" => is_function && checker.parent_kind().is_some_and(|kind| kind != ItemKind::Namespace),
        _ => true,
    }
}

fn check_combination(checker: &mut Checker<'_>, decorations: &Decorations, name: Ident) {
    let mut conflict = |mut written: Vec<&str>, at| {
        if let (Some(second), Some(first)) = (written.pop(), written.pop()) {
            let message = match first == second {
                true => format!("`{first}` is given twice"),
                false => format!("`{first}` and `{second}` exclude each other"),
            };
            checker.error(codes::CONFLICTING_MODIFIERS, at, message);
        }
    };
    for group in EXCLUSIVE.iter().map(|group| *group & decorations.modifiers).filter(|group| !group.is_empty()) {
        conflict(spelled(group).collect(), name.span());
    }
    for group in [
        INTERPOLATIONS,
        &["numthreads", "NumThreads"],
        &["row_major"],
        &["column_major"],
        &["inline"],
        &["precise"],
        &["UnscopedEnum"],
    ] {
        let written = decorations
            .attributes
            .iter()
            .filter(|it| it.style != AttributeStyle::Semantic && group.contains(&it.name.as_str()));
        if let Some(second) = written.clone().nth(1) {
            conflict(written.map(|it| it.name.as_str()).collect(), second.name_span);
        }
    }
}

fn check_layout(checker: &mut Checker<'_>) {
    let entries = checker.item.decorations.attributes.iter().filter(|it| it.style == AttributeStyle::Layout);
    for entry in entries.filter(|entry| !entry.args.is_empty()) {
        let axis = entry.name.strip_prefix("local_size_");
        match axis.unwrap_or(&entry.name) {
            "x" | "y" | "z" if axis.is_some() => {
                if checker.integer(entry.args[0]).is_some_and(|size| size < 1) {
                    let message = "a thread group needs at least one thread on each axis";
                    checker.error(codes::EMPTY_THREAD_GROUP, entry, message);
                }
            }
            "x_id" | "y_id" | "z_id" if axis.is_some() => {}
            "offset"
                if checker
                    .attribute("binding")
                    .or(checker.attribute("set"))
                    .or(checker.attribute("vk_binding"))
                    .is_none() =>
            {
                checker.error(codes::OFFSET_WITHOUT_BINDING, entry, "an `offset` needs a `binding`");
            }
            "binding" | "set" | "offset" | "input_attachment_index" | "location" | "index" | "constant_id" => {}
            _ => checker.error(
                codes::UNKNOWN_LAYOUT_QUALIFIER,
                entry,
                format!("there is no layout qualifier `{}`", entry.name),
            ),
        }
    }
}
