use crate::{check, check_kept};

#[track_caller]
fn line(before: &str, after: &str) {
    check(&format!("{before}\n"), &format!("{after}\n"));
}

#[test]
fn operators_and_separators() {
    line("x=a+b*c-(d/2)%e ;", "x = a + b * c - (d / 2) % e;");
    line("f( a ,b [ 1 ],- c,! d );", "f(a, b [1], -c, !d);");
    line("x=a?b:c<d?-1:+2;", "x = a ? b : c < d ? -1 : +2;");
    line("x>>=a>>1;y=a>=b&&c<<2!=d;", "x >>= a >> 1; y = a >= b && c << 2 != d;");
    line("for(int i=0;i<n;i ++)a[i]+=++ b;", "for (int i = 0; i < n; i++) a[i] += ++b;");
    line("return-x;", "return -x;");
    line("int   x  =  f (1) . y;", "int x = f(1).y;");
}

#[test]
fn generics_are_not_comparisons() {
    line("Array<vector<float,3>,N*2> a=make<T>( 1 );", "Array<vector<float, 3>, N * 2> a = make<T>(1);");
    line("Buffer< float > b;", "Buffer<float> b;");
    line("if(a<b&&c>0)x=a<b;", "if (a < b && c > 0) x = a < b;");
    check_kept("T f<T : IFoo, let N : int = 2>(T x) where T.Item == int;\n");
    check_kept("x = f(a < b, c > d);\n");
}

#[test]
fn semantics_and_modern_declarations() {
    line(
        "float4 main(float2 uv:TEXCOORD0):SV_Target{return 0;}",
        "float4 main(float2 uv : TEXCOORD0) : SV_Target { return 0; }",
    );
    line("func f(x:int)->int{let y:int=x;}", "func f(x: int)->int { let y: int = x; }");
    line("[[vk::binding(0,1)]]Texture2D t:register(t0);", "[[vk::binding(0, 1)]] Texture2D t : register(t0);");
}

#[test]
fn what_may_be_a_type_keeps_its_spacing() {
    check_kept("int* p; int *q; void f(T *a, T* b, Ptr<T>* c);\n");
    check_kept("x = (float)-y + (a) - b + (T*)p + (a::B) -c;\n");
    check_kept("V operator+(V a, V b); V operator<<(V a, int b); int operator()(int i);\n");
    line("x=*p* *q&&&r;", "x = *p* *q && &r;");
}

#[test]
fn tokens_are_never_split_or_joined() {
    line("x=1.#INF+1e-3- -y+1 .x+1.xxx;", "x = 1.#INF + 1e-3 - -y + 1 .x + 1.xxx;");
    check_kept("x = - -y / *p; A<B<C> > d; const ::T t;\n");
}
