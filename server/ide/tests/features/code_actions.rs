//! Code actions. The first is applied, and its result checked for errors.

use expect_test::{Expect, expect};
use ide::{CodeAction, Edit, Judging, Outcome, TextRange};

use crate::project::{Project, lines};

fn edits(action: &CodeAction) -> &[Edit] {
    match &action.outcome {
        Outcome::Edits(edits) => edits,
        other => panic!("{other:?}"),
    }
}

fn check(text: &str, expected: Expect) {
    let mut project = Project::new(text);
    let actions = project.document().code_actions(TextRange::empty(project.offset), &project, Judging::All);
    let result = actions.first().map(|action| project.apply(edits(action))).unwrap_or_default();
    expected.assert_eq(&(lines(actions.into_iter().map(|action| action.title)) + &result));
}

#[test]
fn missing_import() {
    check(
        "// Licence.

/// Shades.
void f(Li$0ght light) {}
//- /scene/point-light.slang
struct Light {}
//- /other.slang
module other; struct Light {}",
        expect![[r#"
    Add `import scene.point_light;`
    //- /main.slang
    // Licence.

    import scene.point_light;

    /// Shades.
    void f(Light light) {}
"#]],
    );
    check(
        "import a; // First.
int b = val$0ue;
//- /a.slang
//- /lib.slang
module lib; __include part;
//- /part.slang
implementing lib; public int value;",
        expect![[r#"
    Add `import lib;`
    //- /main.slang
    import a; // First.
    import lib;
    int b = value;
"#]],
    );
}

#[test]
fn misspelt_name() {
    check(
        "int f(int count) { return cou$0tn; }",
        expect![[r#"
        Change to `count`
        //- /main.slang
        int f(int count) { return count; }
    "#]],
    );
    check(
        "struct S { int count; }; int f(S s) { return s.cou$0tn; }",
        expect![[r#"
        Change to `count`
        //- /main.slang
        struct S { int count; }; int f(S s) { return s.count; }
    "#]],
    );
}

#[test]
fn missing_members() {
    check(
        "
interface IShape<T>
{
    associatedtype Hit;
    static const int sides;
    property size : T { get; set; }
    [mutating] void grow(T by);
    bool meets<let N : int>(This other, out Hit hit);
    int done();
}
struct Square : ISh$0ape<float>
{
    int done() { return 1; }
}",
        expect![[r#"
            Add the 5 missing members
            //- /main.slang
            interface IShape<T>
            {
                associatedtype Hit;
                static const int sides;
                property size : T { get; set; }
                [mutating] void grow(T by);
                bool meets<let N : int>(This other, out Hit hit);
                int done();
            }
            struct Square : IShape<float>
            {
                int done() { return 1; }

                typealias Hit = int;

                static const int sides = 0;

                property size : float
                {
                    get { return 0; }
                    set {}
                }

                [mutating]
                void grow(float by)
                {
                }

                bool meets<let N : int>(Square other, out Hit hit)
                {
                    return false;
                }
            }
        "#]],
    );
}

/// What the rewrites say and do is tested where they are made.
#[test]
fn rewrite_on_a_call_without_a_finding() {
    let mut project =
        Project::new("RWByteAddressBuffer b;\nvoid f(half v) { half old; b.Interlocked$0AddF16(0, v, old); }");
    let actions = project.document().code_actions(TextRange::empty(project.offset), &project, Judging::All);
    assert_eq!(actions[0].fixes, None);
    assert!(project.apply(edits(&actions[0])).contains("b.InterlockedAddF16Emulated(0, v, old);"));
}

#[test]
fn hidden_declaration() {
    check(
        "import lights; float f() { return po$0wer(); }
//- /lights.slang
module lights;
[ForceInline]
float power() { return 1; }",
        expect![[r#"
            Make `power` public
            //- /lights.slang
            module lights;
            [ForceInline]
            public float power() { return 1; }
        "#]],
    );
    check(
        "struct Lamp { static private int count; }; int f() { return Lamp.co$0unt; }",
        expect![[r#"
            Make `count` internal
            //- /main.slang
            struct Lamp { static internal int count; }; int f() { return Lamp.count; }
        "#]],
    );
}

#[test]
fn an_unknown_argument_chooses_no_deprecated_constructor() {
    let project = Project::new("float4 f() { return float4(absent(), 1); }");
    assert_eq!(lines(project.document().diagnostics().iter().map(|it| it.code.to_string())), "E30015\n");
}

#[test]
fn members_of_an_enum_go_in_an_extension() {
    check(
        "interface I { float f(); }\nenum E : $0I { A, B }; // Two.\nint after;",
        expect![[r#"
            Add the missing member `f`
            //- /main.slang
            interface I { float f(); }
            enum E : I { A, B }; // Two.

            extension E
            {
                float f()
                {
                    return 0;
                }
            }
            int after;
        "#]],
    );
}

#[test]
fn placeholders_fit_their_types() {
    check(
        "interface IHit { This nearer(This other); }
enum Kind { Flat }
struct Plain { float a[2]; }
interface IShape
{
    associatedtype Hit : IHit;
    associatedtype Real : IFloat;
    Kind kind();
    Plain plain();
    Texture2D texture(int result);
    T same<T>(T value);
}
struct S : $0IShape {}",
        expect![[r#"
            Add the 6 missing members
            //- /main.slang
            interface IHit { This nearer(This other); }
            enum Kind { Flat }
            struct Plain { float a[2]; }
            interface IShape
            {
                associatedtype Hit : IHit;
                associatedtype Real : IFloat;
                Kind kind();
                Plain plain();
                Texture2D texture(int result);
                T same<T>(T value);
            }
            struct S : IShape {
                struct Hit : IHit
                {
                    Hit nearer(Hit other)
                    {
                        return this;
                    }
                }

                typealias Real = float;

                Kind kind()
                {
                    return Kind.Flat;
                }

                Plain plain()
                {
                    return {};
                }

                Texture2D<float4> texture(int result)
                {
                    Texture2D<float4> result_;
                    return result_;
                }

                T same<T>(T value)
                {
                    return value;
                }
            }
        "#]],
    );
}

#[test]
fn a_public_signature_needs_public_types() {
    check(
        "import lights; void f() { br$0ightest(); }
//- /lights.slang
module lights;
struct Light {}
struct List<T> {}
List<Light> brightest() { return {}; }",
        expect![[r#"
            Make `brightest` public, and with it `Light`, `List`
            //- /lights.slang
            module lights;
            public struct Light {}
            public struct List<T> {}
            public List<Light> brightest() { return {}; }
        "#]],
    );
}

#[test]
fn a_harmful_fix_is_withheld_with_the_reason() {
    let project = Project::new(
        "int g(float x) { return 1; }\nint f() { return g(1) + val$0ue; }\n//- /lib.slang\nint value; int g(int x) { return 2; }",
    );
    let actions = project.document().code_actions(TextRange::empty(project.offset), &project, Judging::All);
    let reason = "the `g` at main.slang:2 would then stand for the declaration at lib.slang:1";
    assert_eq!(
        (actions[0].title.as_str(), &actions[0].outcome),
        ("Add `import lib;`", &Outcome::Withheld(reason.into()))
    );
    assert!(!actions[0].is_preferred);
}

/// `apply` checks that no error is left.
#[test]
fn members_for_builtin_generic_and_namespaced_interfaces() {
    let cases = [
        ("struct S : $0IArithmetic { float v; }", "bool lessThan(S other)"),
        ("struct S : $0IArithmetic { float v; }", "__init(S value)"),
        ("struct S : $0IFloat { float v; }", "[Differentiable]\n    S add(S other)"),
        ("struct S : $0IFunc<float, int, bool> {}", "float operator()(int p0, bool p1)"),
        ("interface I<T> { void g<U : IArray<T>>(U u); }\nstruct S : $0I<int> {}", "where U : IArray<int>"),
        ("namespace n { enum K { A }\ninterface I { K k(); } }\nstruct S : n.$0I {}", "return n.K.A;"),
    ];
    for (text, part) in cases {
        let mut project = Project::new(text);
        let actions = project.document().code_actions(TextRange::empty(project.offset), &project, Judging::All);
        let result = project.apply(edits(&actions[0]));
        assert!(result.contains(part), "{result}");
    }
}

#[test]
fn a_public_member_needs_a_public_extension() {
    check(
        "import lamp; void f(Lamp lamp) { lamp.di$0m(); }
//- /lamp.slang
module lamp;
public struct Lamp {}
extension Lamp { void dim() {} }",
        expect![[r#"
            Make `dim` public, and with it its extension
            //- /lamp.slang
            module lamp;
            public struct Lamp {}
            public extension Lamp { public void dim() {} }
        "#]],
    );
}
