//! Each fix is applied, checked again and, where slangc is at hand, compiled. `$0` marks the cursor.

use std::sync::Arc;

use expect_test::{Expect, expect};
use portability::{Fix, Role};
use semantics::fixture::Fixture;
use syntax::{Location, Severity, TextRange, TextSize};

use crate::support::{applied, build, slangc};

const HEAD: &str = "RWByteAddressBuffer sums;\nRWStructuredBuffer<float> results;\n";
const TAIL: &str = "[shader(\"compute\")] [numthreads(1, 1, 1)] void run() { work(); }\n";

struct Case {
    flags: &'static str,
    /// Declares `work`, which the entry point calls.
    text: &'static str,
    /// Part of the fix's title.
    title: &'static str,
    expected: Expect,
}

fn offered(flags: &str, text: &str) -> (String, Vec<Fix>) {
    let around = |part: &str| part.replace('\n', syntax::line_ending(text));
    let whole = format!("{}{text}{}", around(HEAD), around(TAIL));
    let (cursor, whole) = (whole.find("$0"), whole.replace("$0", ""));
    let fixture = Fixture::new(&whole);
    let (db, module, build) = (fixture.db.upcast(), fixture.module(), build(flags));
    let fixes = match cursor {
        Some(offset) => {
            let range = TextRange::empty(TextSize::new(offset as u32));
            portability::actions(db, module, &build, Location { file: fixture.files[0], range })
        }
        None => portability::check_module(db, module, &build, Role::Root)
            .into_iter()
            .flat_map(|it| it.fixes)
            .map(Arc::unwrap_or_clone)
            .collect(),
    };
    (whole, fixes)
}

fn fixed(flags: &str, text: &str, title: &str) -> String {
    let (whole, fixes) = offered(flags, text);
    let fix = fixes.iter().find(|fix| fix.title.contains(title));
    applied(&whole, &fix.unwrap_or_else(|| panic!("no `{title}` in {fixes:?} for {text}")).edits)
}

fn cases() -> Vec<Case> {
    let case = |flags, title, text, expected| Case { flags, text, title, expected };
    vec![
        case(
            "-target spirv",
            "Make `Hit` differentiable",
            "struct Hit { float far; };\nHit trace(float x) { return { x }; }\n[Differentiable] float fade(float x) { return trace(x).far; }\nvoid work() { results[0] = fwd_diff(fade)(diffPair(1.0, 1.0)).d; }\n",
            expect![[r#"
                struct Hit : IDifferentiable { float far; };
                [Differentiable]
                Hit trace(float x) { return { x }; }
                [Differentiable] float fade(float x) { return trace(x).far; }
                void work() { results[0] = fwd_diff(fade)(diffPair(1.0, 1.0)).d; }
            "#]],
        ),
        case(
            "-target spirv",
            "with `detach`",
            "struct Hit { float far; };\n[Differentiable] float fade(float x) { Hit hit = { x * 2 }; return hit.far; }\nvoid work() { results[0] = fade(1); }\n",
            expect![[r#"
                struct Hit { float far; };
                [Differentiable] float fade(float x) { Hit hit = { detach(x * 2) }; return hit.far; }
                void work() { results[0] = fade(1); }
            "#]],
        ),
        case(
            "-target spirv",
            "Use `InterlockedAddF16Emulated`",
            "void work() { half old; sums.$0InterlockedAddF16(0, /* weight */ 1.0h, old); }\n",
            expect![[r#"
                void work() { half old; sums.InterlockedAddF16Emulated(0, /* weight */ 1.0h, old); }
            "#]],
        ),
        case(
            "-target spirv",
            "emulate it elsewhere",
            "void work()\n{\n  half old;\n  for (uint i = 0; i < 4; i++)\n    sums.$0InterlockedAddF16(2 * i,\n        1.0h, old); // One each.\n}\n",
            expect![[r#"
                void work()
                {
                  half old;
                  for (uint i = 0; i < 4; i++)
                    __target_switch
                    {
                    case spvAtomicFloat16AddEXT:
                      sums.InterlockedAddF16(2 * i,
                          1.0h, old); // One each.
                      break;
                    default:
                      sums.InterlockedAddF16Emulated(2 * i,
                          1.0h, old);
                      break;
                    }
                }
            "#]],
        ),
        case(
            "-target wgsl -target metal -target spirv",
            "Skip the statement",
            "void work()\n{\n\thalf old;\n\t// Counts.\n\tsums.InterlockedAddF16(0, 1.0h, old);\n}\n",
            expect![[r#"
                void work()
                {
                	half old;
                	// Counts.
                	__target_switch
                	{
                	case metal:
                	case wgsl:
                		// `InterlockedAddF16` is not available here.
                		break;
                	default:
                		sums.InterlockedAddF16(0, 1.0h, old);
                		break;
                	}
                }
            "#]],
        ),
        case(
            "-target cpp -target spirv",
            "Use zero",
            "void work()\n{\n    let total = WaveActiveSum(1.0) * 2;\n    results[0] = total;\n}\n",
            expect![[r#"
                void work()
                {
                    float total = {};
                    __target_switch
                    {
                    case cpp:
                        // `WaveActiveSum` is not available here.
                        break;
                    default:
                        total = WaveActiveSum(1.0) * 2;
                        break;
                    }
                    results[0] = total;
                }
            "#]],
        ),
        case(
            "-target cpp -target spirv",
            "Use zero",
            "float total()\n{\n    return $0WaveActiveSum(1.0);\n}\nvoid work() { results[0] = total(); }\n",
            expect![[r#"
                float total()
                {
                    __target_switch
                    {
                    case cpp:
                        // `WaveActiveSum` is not available here.
                        return {};
                    default:
                        return WaveActiveSum(1.0);
                    }
                }
                void work() { results[0] = total(); }
            "#]],
        ),
        case(
            "-target cpp -target spirv",
            "Skip the statement",
            "void work()\n{\n    if (WaveIsFirstLane())\n    {\n        results[0] = 1;\n    }\n}\n",
            expect![[r#"
                void work()
                {
                    __target_switch
                    {
                    case cpp:
                        // `WaveIsFirstLane` is not available here.
                        break;
                    default:
                        if (WaveIsFirstLane())
                        {
                            results[0] = 1;
                        }
                        break;
                    }
                }
            "#]],
        ),
        case(
            "-target spirv",
            "Write the requirement",
            "struct Sums\n{\n    /// Adds one.\n    [ForceInline]\n    static void $0add() { half old; sums.InterlockedAddF16(0, 1.0h, old); }\n};\nvoid work() { Sums.add(); }\n",
            expect![[r#"
                struct Sums
                {
                    /// Adds one.
                    [require(cuda_hlsl_spirv, sm_5_0)]
                    [ForceInline]
                    static void add() { half old; sums.InterlockedAddF16(0, 1.0h, old); }
                };
                void work() { Sums.add(); }
            "#]],
        ),
        case(
            "-target hlsl",
            "Correct the requirement",
            "[require(hlsl, sm_6_6)] void modern() {}\n[require(hlsl)] // Desktop.\n[require(metal)]\nvoid work() { modern(); }\n",
            expect![[r#"
                [require(hlsl, sm_6_6)] void modern() {}
                [require(hlsl, sm_6_6)] // Desktop.
                void work() { modern(); }
            "#]],
        ),
        case(
            "-target hlsl",
            "Correct the requirement",
            "[require(hlsl, sm_6_6)] void modern() {}\n[ForceInline, require(hlsl)] void work() { modern(); }\n",
            expect![[r#"
                [require(hlsl, sm_6_6)] void modern() {}
                [ForceInline, require(hlsl, sm_6_6)] void work() { modern(); }
            "#]],
        ),
    ]
}

#[test]
fn fixes_keep_the_layout_and_leave_no_error() {
    for Case { flags, text, title, expected } in cases() {
        let whole = fixed(flags, text, title);
        expected.assert_eq(whole.strip_prefix(HEAD).unwrap().strip_suffix(TAIL).unwrap());
        let fixture = Fixture::new(&whole);
        let findings = portability::check_module(&fixture.db, fixture.module(), &build(flags), Role::Root);
        assert!(findings.iter().all(|finding| finding.severity != Severity::Error), "{whole}{findings:?}");
    }
}

#[test]
fn line_ends_are_kept() {
    for Case { flags, text, title, .. } in cases() {
        let with_crlf = fixed(flags, &text.replace('\n', "\r\n"), title);
        assert_eq!(with_crlf, fixed(flags, text, title).replace('\n', "\r\n"));
    }
}

#[test]
fn nothing_is_offered_that_would_change_other_code() {
    for text in [
        "#define ADD sums.InterlockedAddF16(0, 1.0h, old);\nvoid work() { half old; $0ADD }\n",
        "void work() { for (;;) { if ($0WaveIsFirstLane()) break; } }\n",
        "void work() { float a = $0WaveActiveSum(1.0), b = 2; results[0] = a + b; }\n",
        "void work() { float b = 2, a = $0WaveActiveSum(1.0); results[0] = a + b; }\n",
        "void work() { results[0] = $0sin(1.0); }\n",
    ] {
        // A fallback replaces only the call's name.
        let mut fixes = offered("-target cpp", text).1;
        fixes.retain(|fix| !fix.title.contains("a wave of one lane"));
        assert_eq!(fixes, [], "{text}");
    }
}

#[test]
#[ignore = "run by cargo xtask external"]
fn fixed_programs_compile() {
    for Case { flags, text, title, .. } in cases() {
        let whole = fixed(flags, text, title);
        for request in build(flags).targets {
            let (succeeds, output) =
                slangc(&Fixture::new(&whole), &format!("-target {} -entry run -O0 -o out", request.target));
            assert!(succeeds, "{}: {whole}{output}", request.target);
        }
    }
}
