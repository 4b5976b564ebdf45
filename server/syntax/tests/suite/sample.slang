#language slang 2026
module lighting;
import scene.lights;
__include "shadow/maps";
#define SCALE(x, ...) ((x) * 0.5h + __VA_ARGS__)
#if defined(SCALE) && 3 >> 1
[[vk::binding(0, 1)]] RWTexture2D<unorm float> target : register(u0, space1);
#endif
static const float weights[2][3] = { { 1, 2, 3 }, { 4, 5, 6 }, }, scale;
cbuffer Frame : register(b0) { float time : packoffset(c0.x); }
enum class Mode : uint { Off, On = 1 << 2 };
typedef struct { int bits : 3; } Packed;
interface IShape<T> : IBase where T : IFloat {
    associatedtype Hit : IDefault;
    property area : T { get; }
    func bounds(scale : T) throws Error -> T;
}
__generic<typename T, let N : int = 2, each Rest>
struct Grid : IShape<T> where countof(Rest) == N where optional T : IFloat, IInteger where T(int) implicit {
    __init(no_diff T first) { this.cells[0] = first; }
    __subscript(int i) -> T { get { return cells[i]; } [mutating] set(v : T) { cells[i] = v; } }
    Grid<T, N> operator>>=(int by);
    vector<vector<T, N>, (N > 1 ? 2 : 1)> cells;
}
namespace a.b { extension<T> Grid<T> : IBase { typealias Cell<U> = Ptr<U>; } }
using namespace a::b;
__target_intrinsic(hlsl, "f($0)") float fast(void) : SV_Target {
    struct Pair { int x; } pair = { 1 };
    let twice = (int v) => v * 2;
    outer: [unroll] for (int i = 0, j = 1; i < 2; i++) { if (i > j) break outer; else if (!i) continue; }
    if (let hit = shape as Sphere) discard;
    switch (pair.x) { case 'a': default: break; }
    do { throw (Error)try risky<3>(R"x(raw)x" "\n"); } catch (e : Error) { defer done(); }
    $for (k in Range(0, 4)) while (k >= 0x1p3) k >>= SCALE(1.f, sizeof(int), 2);
    __target_switch {
    case hlsl: case glsl: __intrinsic_asm "f";
    default: return spirv_asm { OpCapability Shader; %v : $$float = OpLoad &time A|B; result : $$float = OpCopyObject %v };
    }
}
