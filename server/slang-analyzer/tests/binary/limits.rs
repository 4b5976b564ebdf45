//! Programs that would take for ever, or all the memory, if they were followed to the end.

use crate::folder::Folder;

const ENTRY: &str = "RWStructuredBuffer<int> output;\n[shader(\"compute\")] [numthreads(1, 1, 1)] void run()";

fn repeated(count: usize, line: impl Fn(usize, usize) -> String) -> String {
    (0..count).map(|index| line(index, index + 1)).collect()
}

/// The code and the message of each finding that speaks of a limit, under a cap on memory and time where there is one.
fn limits_met(files: &str) -> Vec<String> {
    const CHECK: &str = "check --isolated --format concise main.slang -target spirv";
    let folder = Folder::new(files);
    let mut command = folder.command(CHECK);
    if cfg!(target_os = "linux") {
        command = std::process::Command::new("prlimit");
        command.args(["--as=4000000000", "--cpu=300", crate::BINARY]).args(CHECK.split(' ')).current_dir(&folder.path);
    }
    let output = command.output().unwrap();
    let stdout = String::from_utf8(output.stdout).unwrap();
    assert!(matches!(output.status.code(), Some(0 | 1)) && !stdout.contains("internal-error"), "{stdout}");
    stdout.lines().filter(|line| line.contains(" limit ")).map(|line| line.split_once(' ').unwrap().1.into()).collect()
}

#[test]
fn nesting() {
    let text = format!("int x = {}1{};", "(".repeat(10_000), ")".repeat(10_000));
    assert_eq!(limits_met(&text), ["error[E20002]: the code nests deeper than the limit of 256 levels"]);
}

#[test]
fn include_depth() {
    let headers = repeated(300, |this, next| format!("//- h{this}.h\n#include \"h{next}.h\"\n"));
    let text = format!("#include \"h0.h\"\n{headers}");
    assert_eq!(limits_met(&text), ["error[E15300]: includes nest deeper than the limit of 200"]);
}

#[test]
fn macro_expansion() {
    let text = format!("#define TWICE(x) x x\nint y = {}1{};", "TWICE(".repeat(100), ")".repeat(100));
    assert_eq!(limits_met(&text), ["error[E15502]: macro expansion exceeds the limit of 4194304 tokens"]);
}

#[test]
fn the_size_of_a_type() {
    let aliases = repeated(100, |this, next| format!("typedef Pair<T{this}, T{this}> T{next};\n"));
    let text = format!("struct Pair<A, B> {{ A a; B b; }};\ntypedef int T0;\n{aliases}T100 value;");
    assert_eq!(limits_met(&text), ["error[E39997]: this type has more than the limit of 2000 parts"]);
}

#[test]
fn generic_specialisation() {
    let growing = "struct Box<T> { T it; };\nvoid wrap<T>(T it) { Box<T> box = { it }; wrap(box); }";
    let counting = "void count<let N : int>() { count<N + 1>(); }";
    for (declarations, call) in [(growing, "wrap(1)"), (counting, "count<0>()")] {
        let met = limits_met(&format!("{declarations}\n{ENTRY} {{ {call}; }}"));
        assert!(matches!(&met[..], [one] if one.starts_with("warning[specialisation-limit]")), "{met:?}");
    }
}

#[test]
fn what_doubles_at_each_step_is_followed_once() {
    let structs =
        repeated(100, |this, next| format!("struct S{next} : IDifferentiable {{ S{this} a; S{this} b; }};\n"));
    let calls = repeated(100, |this, next| format!("void f{next}() {{ f{this}(); f{this}(); }}\n"));
    let text = format!(
        "struct S0 : IDifferentiable {{ float a; }};\n{structs}void f0() {{}}\n{calls}\
         S100.Differential zero() {{ return S100.dzero(); }}\n{ENTRY} {{ f100(); }}"
    );
    assert_eq!(limits_met(&text), [""; 0]);
}

#[test]
fn nested_lists_are_tried_once_for_each_type() {
    let (open, close) = ("{".repeat(60), "}".repeat(60));
    assert_eq!(limits_met(&format!("{ENTRY} {{ int3 v = {open}1{close}; output[0] = v.x; }}")), [""; 0]);
}

#[test]
fn the_types_in_a_value() {
    let text = format!(
        "struct A<T> {{ T it; }};\nstruct B<T> {{ T it; }};\nstruct Tree<T> {{ Tree<A<T>>* a; Tree<B<T>>* b; int n; }};\n\
         uniform Tree<int>* root;\n{ENTRY} {{ output[0] = root.n; }}"
    );
    let met = limits_met(&text);
    assert!(met.iter().any(|it| it.contains("past the limit of 4096 types")), "{met:?}");
}

#[test]
fn the_fields_of_an_input() {
    let structs = repeated(10, |this, next| format!("struct S{next} {{ S{this} a; S{this} b; }};\n"));
    let text = format!(
        "struct S0 {{ float a; }};\n{structs}[shader(\"fragment\")] float4 shade(S10 input) : SV_Target {{ return 0; }}"
    );
    let expected = "warning[specialisation-limit]: `shade` may not run on spirv: its inputs and outputs are not checked \
                    past the limit of 1024 fields";
    assert_eq!(limits_met(&text), [expected]);
}

#[test]
fn more_varyings_than_any_device_has_get_no_semantics() {
    let fixes_for = |count: usize| {
        let fields = repeated(count, |this, _| format!("float field{this};\n"));
        let text = format!(
            "struct In {{\n{fields}}};\n[shader(\"fragment\")] float4 shade(In input) : SV_Target {{ return 0; }}"
        );
        let output =
            Folder::new(&text).command("check --isolated --format json main.slang -target hlsl").output().unwrap();
        String::from_utf8(output.stdout).unwrap().matches("Add semantics").count()
    };
    assert_eq!((fixes_for(10), fixes_for(900)), (10, 0));
}

#[test]
fn an_input_that_holds_itself_is_laid_out_once() {
    let text = "struct In { float shade; In left; In right; };\n[shader(\"fragment\")] float4 run(In input) : SV_Target { return 0; }";
    let output =
        Folder::new(text).command("layout --isolated --format json main.slang -target spirv").output().unwrap();
    assert_eq!(String::from_utf8(output.stdout).unwrap().matches(".shade\"").count(), 1);
}

#[test]
fn a_path_of_associated_types() {
    let walk = |steps: usize| {
        format!(
            "interface INode {{ associatedtype Next : INode; Next next(); }}\nvoid walk<T : INode>(T node) {{ node{}; }}",
            ".next()".repeat(steps)
        )
    };
    assert_eq!(limits_met(&walk(12)), [""; 0]);
    let expected =
        "error[E39997]: a type that is used here is reached through more than the limit of 12 associated types";
    assert_eq!(limits_met(&walk(13)), [expected]);
}

#[test]
fn the_size_of_a_deep_struct_is_known() {
    let structs = repeated(24, |this, next| format!("struct S{next} {{ S{this} a; S{this} b; }};\n"));
    let folder = Folder::new(&format!("struct S0 {{ float a; }};\n{structs}uniform float sizes[sizeof(S24) >> 24];"));
    let layout = folder.json("layout -target cpp");
    let slots = layout["modules"][0]["targets"]["cpp"]["slots"].as_array().unwrap();
    assert_eq!(slots.iter().find(|slot| slot["path"] == "sizes").unwrap()["size"], 16);
}

#[test]
fn a_long_chain_of_branches_is_not_nesting() {
    let arms = repeated(2_000, |this, _| format!("if (output[0] == {this}) return; else "));
    let folder = Folder::new(&format!("{ENTRY} {{ {arms} output[1] = int(int64_t(output[1]) >> output[2]); }}"));
    let emits = &folder.json("caps -target spirv")["functions"][0]["targets"]["spirv"]["emits"];
    assert!(emits["capabilities"].as_array().unwrap().contains(&"Int64".into()), "{emits}");
}

#[test]
fn a_long_chain_of_choices_is_not_nesting() {
    let arms = repeated(600, |this, _| format!("output[0] == {this} ? {this} : "));
    assert_eq!(limits_met(&format!("{ENTRY} {{ output[1] = {arms} 0; }}")), [""; 0]);
}

#[test]
fn many_overloads_and_usings_resolve_as_few_do() {
    let overloads =
        repeated(100, |this, _| format!("struct S{this} {{ int a; }};\nS{this} pick(S{this} it) {{ return it; }}\n"));
    let spaces = repeated(100, |this, _| {
        format!("namespace n{this} {{ S{this} make{this}() {{ return {{}}; }} }}\nusing namespace n{this};\n")
    });
    let uses = "namespace closed { int hidden() { return 1; } }\nfloat pick(float it) { return it; }\n\
                void use() { S70 exact = pick(make70()); float converted = pick(1.0h);\nS3 wrong = pick(make4());\nhidden(); }";
    let found = Folder::new(&format!("{overloads}{spaces}{uses}")).json("check");
    let found: Vec<_> =
        found["diagnostics"].as_array().unwrap().iter().map(|it| format!("{} {}", it["line"], it["code"])).collect();
    assert_eq!(found, ["404 \"E30019\"", "405 \"E30015\""]);
}
