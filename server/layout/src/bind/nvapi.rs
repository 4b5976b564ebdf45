//! The register that NVAPI keeps for itself, which two macros name (`slang-compile-request.h`).

use semantics::resource::RegisterClass;
use semantics::{Db, Unit};

use crate::count::Count;
use crate::kind::{Kind, Start};

semantics::query! {
    /// A query of its own, since the preprocessor's output changes with every edit.
    pub(super) fn reserved_register(Unit) -> Option<Start> = read_macros
}

fn read_macros(db: &dyn Db, unit: Unit) -> Option<Start> {
    let (class, index) = register_in_macro(db, unit, "NV_SHADER_EXTN_SLOT")?;
    let space = register_in_macro(db, unit, "NV_SHADER_EXTN_REGISTER_SPACE").map_or(Count::ZERO, |(_, space)| space);
    Some(Start { kind: Kind::of_register(class)?, space, index, is_explicit: true })
}

fn register_in_macro(db: &dyn Db, unit: Unit, name: &str) -> Option<(RegisterClass, Count)> {
    let in_source = unit.preprocessed(db).macros.iter().rfind(|it| it.name == name).and_then(|it| it.replacement);
    let text = match in_source {
        Some(replacement) => &db.text(replacement.file)[replacement.range],
        None => &unit.options(db).get(db).defines.iter().rfind(|(defined, _)| defined == name)?.1,
    };
    let (class, number) = text.split_at(text.find(|letter: char| letter.is_ascii_digit())?);
    Some((RegisterClass::named(class.trim())?, number.trim().parse::<u32>().ok()?.into()))
}
