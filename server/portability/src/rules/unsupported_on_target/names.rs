//! The names that an entry point cannot have. The compiler renames every other function.

use capabilities::Target;

use super::{Checker, lacking};
use crate::refusal::Obstacle;

/// The keywords and reserved words of the WGSL specification.
const WGSL: &str = "NULL Self _ abstract active alias alignas alignof as asm asm_fragment async attribute \
    auto await become cast catch class co_await co_return co_yield coherent column_major common compile \
    compile_fragment concept const_assert const_cast consteval constexpr constinit continuing crate debugger \
    decltype delete demote demote_to_helper diagnostic do dynamic_cast enable enum explicit export extends extern \
    external fallthrough filter final finally fn friend from fxgroup get goto groupshared highp impl implements \
    import inline instanceof interface layout let loop lowp macro macro_rules match mediump meta mod module move mut \
    mutable namespace new nil noexcept noinline nointerpolation non_coherent noncoherent noperspective null nullptr \
    of operator override package packoffset partition pass patch pixelfragment precise precision premerge priv \
    protected pub public readonly ref regardless register reinterpret_cast require requires resource restrict self \
    set shared sizeof smooth snorm static static_assert static_cast std subroutine super target template this \
    thread_local throw trait try type typedef typeid typename typeof union unless unorm unsafe unsized use using var \
    varying virtual volatile wgsl where with writeonly yield";
/// The keywords of C++ that are names in Slang. HLSL reserves them too.
const CPP: &str = "asm auto catch class const_cast delete do dynamic_cast enum explicit friend goto mutable \
    protected register reinterpret_cast static_cast template throw typeid typename union virtual";

pub(super) fn check(checker: &mut Checker<'_>) {
    let name = checker.entry_point.def.name(checker.db);
    let is_among = |words: &str| words.contains(name.as_str()) && words.split(' ').any(|word| name == word);
    let is_reserved = match checker.target {
        Target::Wgsl => is_among(WGSL) || name.starts_with("__"),
        Target::Hlsl => is_among(CPP) || is_among("packoffset sampler technique"),
        Target::Metal => is_among(CPP) || is_among("fragment kernel vertex"),
        Target::Cuda | Target::Cpp => is_among(CPP),
        // The function is called `main` there.
        Target::Glsl | Target::Spirv => false,
    };
    if is_reserved {
        checker.judge_entry_point(lacking(Obstacle::Construct, "has a name that is a reserved word there: rename it"));
    }
}
