//! Names that the host's language allows.

use rustc_hash::FxHashSet;
use semantics::{Db, Scope, Ty};

use super::Language;

/// Keywords, and the names that the generated text itself uses.
const CPP_WORDS: &str = "\
    alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t char16_t char32_t class \
    co_await co_return co_yield compl concept const const_cast consteval constexpr constinit continue decltype default \
    delete do double dynamic_cast else enum explicit export extern false float for friend goto if inline int long \
    mutable namespace new noexcept not not_eq nullptr operator or or_eq private protected public register \
    reinterpret_cast requires return short signed sizeof static static_assert static_cast struct switch template this \
    thread_local throw true try typedef typeid typename union unsigned using virtual void volatile wchar_t while xor \
    xor_eq offsetof NULL std size_t int8_t int16_t int32_t int64_t uint8_t uint16_t uint32_t uint64_t";
const RUST_WORDS: &str = "\
    _ abstract as async await become box break const continue crate do dyn else enum extern false final fn for gen if \
    impl in let loop macro match mod move mut override priv pub ref return self Self static struct super trait true \
    try type typeof unsafe unsized use virtual where while yield core bool f32 f64 i8 i16 i32 i64 u8 u16 u32 u64";

/// `Pair<int, 3>` becomes `Pair_int_3`, and `main:$Params` becomes `main_Params`.
pub(super) fn identifier(text: &str) -> String {
    let words = text.split(|letter: char| !letter.is_alphanumeric() && letter != '_').filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join("_")
}

/// A struct's own name, or else that of the variable which has it.
pub(super) fn type_name(db: &dyn Db, ty: Ty, variable: &str) -> String {
    let is_nameless = ty.as_named().is_some_and(|named| {
        Scope::of(db, named.def).is_block_type(ty) || named.def.name(db).starts_with("__anonymous_")
    });
    if ty.is_void() || is_nameless { identifier(variable) } else { identifier(&ty.display(db).to_string()) }
}

/// `wanted`, or the nearest name that is neither reserved nor taken. It is then taken.
pub(super) fn unused(wanted: &str, taken: &mut FxHashSet<String>, language: Language) -> String {
    let reserved = match language {
        Language::Cpp => CPP_WORDS,
        Language::Rust => RUST_WORDS,
    };
    let is_reserved = wanted.is_empty() || reserved.split_ascii_whitespace().any(|word| word == wanted);
    let mut name = if is_reserved { format!("{wanted}_") } else { wanted.to_owned() };
    let mut number = 1;
    while !taken.insert(name.clone()) {
        number += 1;
        name = format!("{wanted}_{number}");
    }
    name
}
