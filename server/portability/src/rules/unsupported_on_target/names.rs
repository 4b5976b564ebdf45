//! The names that an entry point cannot have. The compiler renames every other function.

use std::sync::LazyLock;

use capabilities::Target;
use rustc_hash::FxHashSet;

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
    static IN_WGSL: LazyLock<FxHashSet<&str>> = LazyLock::new(|| WGSL.split(' ').collect());
    static IN_CPP: LazyLock<FxHashSet<&str>> = LazyLock::new(|| CPP.split(' ').collect());
    let name = checker.reach.scope().name(checker.entry_point.def).as_str();
    let is_reserved = match checker.target {
        Target::Wgsl => IN_WGSL.contains(name) || name.starts_with("__"),
        Target::Hlsl => IN_CPP.contains(name) || matches!(name, "packoffset" | "sampler" | "technique"),
        Target::Metal => IN_CPP.contains(name) || matches!(name, "fragment" | "kernel" | "vertex"),
        Target::Cuda | Target::Cpp => IN_CPP.contains(name),
        // The function is called `main` there.
        Target::Glsl | Target::Spirv => false,
    };
    if is_reserved {
        checker.judge_entry_point(lacking(Obstacle::Construct, "has a name that is a reserved word there: rename it"));
    }
}
