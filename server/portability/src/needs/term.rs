//! Built-in types and declarations as JSON, by name, so that no line of the index names another by number.
//!
//! A declaration is a path such as `Atomic.load` or `max#3`, where `#` counts the earlier ones of that name.
//! A type is a scalar's name, an integer, a parameter such as `$0`, or a list: a path or a tag, then arguments.

use itertools::Itertools;
use semantics::{Def, DefRef, List, ModuleId, Param, Ty, TyKind};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::{Value, json};
use syntax::Name;
use syntax::ast::{ItemId, Keyword, Scalar};

const GLSL: &str = "glsl:";

pub(super) fn serialize<S: Serializer>(ty: &Ty, serializer: S) -> Result<S::Ok, S::Error> {
    write(*ty).serialize(serializer)
}

pub(super) fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Ty, D::Error> {
    Ok(read(&Value::deserialize(deserializer)?).unwrap_or(Ty::error()))
}

pub(super) mod reference {
    use serde::de::Error;

    use super::{DefRef, Deserialize, Deserializer, Serialize, Serializer, Value, read_reference, write_reference};

    pub(crate) fn serialize<S: Serializer>(target: &DefRef, serializer: S) -> Result<S::Ok, S::Error> {
        write_reference(*target).serialize(serializer)
    }

    pub(crate) fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<DefRef, D::Error> {
        read_reference(&Vec::<Value>::deserialize(deserializer)?).ok_or_else(|| D::Error::custom("no such built-in"))
    }
}

/// None for what the index leaves out: the user's declarations, and those in a built-in's body.
pub(super) fn path(def: Def) -> Option<String> {
    let (module, id) = (def.module.builtin()?, ItemId(def.index));
    let item = module.item(id);
    let name = item.name.name;
    let (prefix, position) = match module.named(&name).iter().position(|root| *root == id) {
        Some(position) => (if def.module == ModuleId::GLSL { GLSL } else { "" }.to_owned(), position),
        None => {
            let parent = item.parent.filter(|parent| module.body(*parent).is_none())?;
            let mut namesakes = module.item(parent).children.iter().filter(|it| module.item(**it).name.name == name);
            (path(Def { index: parent.0, ..def })? + ".", namesakes.position(|child| *child == id)?)
        }
    };
    Some(if position == 0 { format!("{prefix}{name}") } else { format!("{prefix}{name}#{position}") })
}

pub(super) fn find(path: &str) -> Option<Def> {
    let (id, path) = path.strip_prefix(GLSL).map_or((ModuleId::CORE, path), |rest| (ModuleId::GLSL, rest));
    let (module, mut found) = (id.builtin()?, None);
    for segment in path.split('.') {
        let (name, position) = segment.split_once('#').unwrap_or((segment, "0"));
        let position: usize = position.parse().ok()?;
        found = Some(match found {
            None => *module.named(name).get(position)?,
            Some(parent) => {
                *module.item(parent).children.iter().filter(|it| module.kind_and_name(**it).1 == name).nth(position)?
            }
        });
    }
    Some(Def { module: id, index: found?.0 })
}

fn write(ty: Ty) -> Value {
    let tagged = |tag: &str, parts: &[Ty]| [json!(tag)].into_iter().chain(parts.iter().copied().map(write)).collect();
    match *ty.kind() {
        TyKind::Scalar(scalar) => json!(scalar.name()),
        TyKind::Int(value) => json!(value),
        TyKind::Param(param) => json!(format!("{}{}", if param.is_pack { '*' } else { '$' }, param.index)),
        TyKind::Named(named) => write_reference(named),
        TyKind::Associated(associated) => json!(["@associated", write_reference(associated)]),
        TyKind::Pack(parts) => tagged("@pack", &parts),
        TyKind::Each(pack) => tagged("@each", &[pack]),
        TyKind::Expand(pattern) => tagged("@expand", &[pattern]),
        TyKind::Operation(operator, operands) => tagged(&format!("@{operator}"), &operands),
        TyKind::Query(keyword, operands) => tagged(&format!("@{}", keyword.text()), &operands),
        _ => Value::Null,
    }
}

/// A leading run of the parameters in their own order, as a member has of its type's, is written `$<9`.
fn write_reference(target: DefRef) -> Value {
    let Some(path) = path(target.def) else { return Value::Null };
    let is_own = |(index, argument): &(usize, &Ty)| write(**argument) == json!(format!("${index}"));
    let run = Some(target.args.iter().enumerate().take_while(is_own).count()).filter(|run| *run > 1);
    let rest = target.args[run.unwrap_or(0)..].iter().copied().map(write);
    [json!(path)].into_iter().chain(run.map(|run| json!(format!("$<{run}")))).chain(rest).collect()
}

/// Only its position matters, since it is replaced before anything is asked of it.
fn parameter(index: u16) -> Param {
    let owner = Def { module: ModuleId::CORE, index: 0 };
    Param { owner, index, name: Name::default(), is_value: false, is_pack: false }
}

fn read(value: &Value) -> Option<Ty> {
    let parts = match value {
        Value::Number(number) => return number.as_i64().map(Ty::int),
        Value::String(word) => {
            return match word.strip_prefix(['$', '*']) {
                Some(index) => Some(Ty::new(TyKind::Param(Param {
                    is_pack: word.starts_with('*'),
                    ..parameter(index.parse().ok()?)
                }))),
                None => Scalar::ALL.into_iter().find(|scalar| scalar.name() == word).map(Ty::scalar),
            };
        }
        other => other.as_array()?,
    };
    let Some(tag) = parts.first()?.as_str()?.strip_prefix('@') else {
        return Some(Ty::new(TyKind::Named(read_reference(parts)?)));
    };
    if tag == "associated" {
        return Some(Ty::new(TyKind::Associated(read_reference(parts.get(1)?.as_array()?)?)));
    }
    let operands: List = parts[1..].iter().map(read).collect::<Option<_>>()?;
    Some(Ty::new(match (tag, Keyword::ALL.iter().find(|keyword| keyword.text() == tag)) {
        ("pack", _) => TyKind::Pack(operands),
        ("each", _) => TyKind::Each(*operands.first()?),
        ("expand", _) => TyKind::Expand(*operands.first()?),
        (_, Some(&keyword)) => TyKind::Query(keyword, operands),
        (operator, None) => TyKind::Operation(Name::new(operator), operands),
    }))
}

fn read_reference(parts: &[Value]) -> Option<DefRef> {
    let (path, arguments) = parts.split_first()?;
    let expanded = |argument: &Value| match argument.as_str().and_then(|word| word.strip_prefix("$<")?.parse().ok()) {
        Some(run) => (0..run).map(|index| Ty::new(TyKind::Param(parameter(index)))).collect_vec(),
        None => vec![read(argument).unwrap_or(Ty::error())],
    };
    Some(DefRef { def: find(path.as_str()?)?, args: arguments.iter().flat_map(expanded).collect() })
}
