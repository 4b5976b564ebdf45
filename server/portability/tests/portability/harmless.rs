//! A fix never adds an error, wherever its call stands and whatever the build.

use std::collections::BTreeSet;
use std::sync::Arc;

use capabilities::Target;
use fastrand::Rng;
use itertools::Itertools;
use portability::{Build, Finding, Fix, Role};
use semantics::fixture::Fixture;
use syntax::{Location, Severity, TextRange, TextSize};

use crate::support::{applied, build, slangc};

const GLOBALS: &str = "\
RWByteAddressBuffer raw; RWStructuredBuffer<float> plain; RWStructuredBuffer<Atomic<float>> typed;
Texture2D<float4> colours; SamplerState nearest; static float total; static half narrow; static double wide;";

/// `x` is a `uint`.
const VALUES: &[&str] = &[
    "$0WaveRotate(x++, 1)",
    "$0WaveMatch(x).x",
    "$0WaveActiveSum(float2(x, /* weight */ 1)).y",
    "$0WaveMultiPrefixSum(x, uint4(x))",
    "uint($0QuadAny(x > 1))",
    "$0dot4add_u8packed(x, x, 0)",
    "$0getRealtimeClock().x",
    "float($0sin(double(x)))",
    "typed[x].$0add(1.0)",
    "typed[x].$0max(float(x))",
    "colours.$0Sample(nearest, (float2(x))).x",
    "colours.$0GatherRed(nearest, float2(x), int2(x)).x",
    "colours.$0CalculateLevelOfDetail(nearest, float2(x))",
];
const ACTIONS: &[&str] = &[
    "raw.$0InterlockedAddF16(x, 1.0h, narrow)",
    "raw.$0InterlockedAddF32(x,\n        1.0)",
    "raw.$0InterlockedAddF64(x, 1.0, wide)",
    "raw.$0InterlockedAdd64(x, 1)",
    "$0InterlockedAdd(plain[x], 1.0)",
    "$0abort(\"%u\", x)",
    "$0printf(\"%u\", x)",
];
/// In these three lists `@` stands for what the list before gives.
const USES: &[&str] = &["total = @", "total += 2 * @ + 1", "total = x > 1 ? @ : 0", "plain[uint(@)] = 1"];
const PLACES: &[&str] = &[
    "@; // Kept.",
    "if (x > 2)\n        @;\n    else\n        x++;",
    "for (uint i = 0; i < x; i++) @;",
    "for (; x < 4; @) x++;",
    "switch (x) { case 1: @; break; default: break; }",
    "do { @; } while (x-- > 3);",
    "{ defer @; }",
];
/// Each declares `work`.
const FUNCTIONS: &[&str] = &[
    "void work(uint x)\n{\n    @\n}",
    "float work(uint x)\n{\n    @\n    return total;\n}",
    "struct Job { static int2 run(uint x) { @\n return 1; } }\nvoid work(uint x) { Job.run(x); }",
    "namespace inner { void step<T>(T unused, uint x) { @\n } }\nvoid work(uint x) { inner::step(1, x); }",
    "struct Job { uint x; property int cost { get { uint x = this.x; @\n return 1; } } }\n\
     void work(uint x) { total = Job(x).cost; }",
    "#define value 1\n#define lane 2\nvoid work(uint x) { @\n }",
];
const ENTRY_POINTS: &[&str] = &[
    "[shader(\"compute\")] [numthreads(8, 8, 1)] void run(uint x : SV_GroupIndex) { work(x); plain[0] = total; }",
    "[shader(\"vertex\")] float4 run(uint x : X) : SV_Position { work(x); return total; }",
    "[shader(\"fragment\")] float4 run(nointerpolation uint x : X) : SV_Target { work(x); return total; }",
];
const DEVICES: &[&str] = &["", "--device vulkan-1.2", "--device vulkan-1.4", "--device roadmap-2024"];

struct Trial {
    flags: String,
    build: Build,
    fixture: Fixture,
    cursor: usize,
}

impl Trial {
    fn new(seed: u64) -> Trial {
        let mut random = Rng::with_seed(seed);
        let is_action = random.usize(..VALUES.len() + ACTIONS.len()) < ACTIONS.len();
        let mut pick = |choices: &[&'static str]| choices[random.usize(..choices.len())];
        let expression = if is_action { pick(ACTIONS).to_owned() } else { pick(USES).replace('@', pick(VALUES)) };
        let function = pick(FUNCTIONS).replace('@', &pick(PLACES).replace('@', &expression));
        let text = format!("{GLOBALS}\n{function}\n{}\n", pick(ENTRY_POINTS));
        let (text, device) = (text.replace('\n', pick(&["\n", "\r\n"])), pick(DEVICES));
        let flag = |target| format!("-target {target} {}", if target == Target::Spirv { device } else { "" });
        let flags = Target::ALL.into_iter().filter(|_| random.bool()).map(flag).join(" ");
        let (fixture, cursor) = (Fixture::new(&text.replace("$0", "")), text.find("$0").unwrap());
        Trial { build: build(&flags), flags, fixture, cursor }
    }

    fn text(&self) -> &str {
        self.fixture.db.upcast().text(self.fixture.files[0])
    }

    fn findings(&self, fixture: &Fixture) -> Vec<Finding> {
        portability::check_module(&fixture.db, fixture.module(), &self.build, Role::Root)
    }

    /// Each fix that is offered, with the program that it leaves.
    fn outcomes(&self) -> impl Iterator<Item = (Fix, Fixture)> {
        let at = Location { file: self.fixture.files[0], range: TextRange::empty(TextSize::new(self.cursor as u32)) };
        let actions = portability::actions(&self.fixture.db, self.fixture.module(), &self.build, at);
        let fixes = self
            .findings(&self.fixture)
            .into_iter()
            .flat_map(|finding| finding.fixes)
            .map(Arc::unwrap_or_clone)
            .chain(actions);
        fixes.unique().map(|fix| (fix.clone(), Fixture::new(&applied(self.text(), &fix.edits))))
    }
}

/// The targets with errors; none stands for an error that holds on all. One error hides later ones on its target, so
/// errors cannot be compared one by one.
fn failing(findings: &[Finding]) -> BTreeSet<Option<Target>> {
    let targets = |finding: &Finding| match finding.targets.as_slice() {
        [] => vec![None],
        targets => targets.iter().copied().map(Some).collect(),
    };
    findings.iter().filter(|finding| finding.severity == Severity::Error).flat_map(targets).collect()
}

#[test]
fn no_fix_breaks_a_target() {
    let mut count = 0;
    for seed in 0..300 {
        let trial = Trial::new(seed);
        let before = failing(&trial.findings(&trial.fixture));
        assert!(!before.contains(&None), "seed {seed} makes a faulty program:\n{}", trial.text());
        for (fix, fixed) in trial.outcomes() {
            let (after, text) = (trial.findings(&fixed), fixed.db.upcast().text(fixed.files[0]));
            let messages = after.iter().map(|finding| &finding.message).join("\n");
            assert!(failing(&after).is_subset(&before), "{seed}: {}\n{}\n{text}\n{messages}", trial.flags, fix.title);
            assert_eq!(text.contains("// Kept."), trial.text().contains("// Kept."), "{text}");
            count += 1;
        }
    }
    assert!(count > 200, "only {count} fixes were offered");
}

#[test]
#[ignore = "run by cargo xtask external"]
fn the_compiler_takes_what_a_fix_leaves_without_errors() {
    let mut faults = Vec::new();
    for trial in (0..60).map(Trial::new) {
        for (fix, fixed) in trial.outcomes() {
            let failing = failing(&trial.findings(&fixed));
            for target in trial.build.targets.iter().map(|it| it.target).filter(|it| !failing.contains(&Some(*it))) {
                let (compiles, messages) = slangc(&fixed, &format!("-target {target} -entry run -O0 -o out"));
                faults.extend((!compiles).then(|| format!("{}, on {target}:\n{}{messages}", fix.title, trial.text())));
            }
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}
