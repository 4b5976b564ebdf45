//! The rules' own examples, and the page that is made from them.

use expect_test::expect_file;
use itertools::Itertools;
use portability::{Code, RULES};
use semantics::fixture::Fixture;

use crate::support::build;

const INTRODUCTION: &str = "\
<!-- Generated from server/portability/src/rules: run `UPDATE_EXPECT=1 cargo test -p portability rules`. -->

# Rules

These findings go beyond the compiler's [capability check](capabilities.md). They are read from what each entry point
[needs](needs.md) on each target. `slang-analyzer explain CODE` prints a section of this page. The settings can
[change a rule's level](settings.md#levels-and-suppression), and a comment can suppress a finding.
";

#[test]
fn the_page_is_current() {
    expect_file!["../../../../docs/rules.md"].assert_eq(&format!("{INTRODUCTION}\n{}", RULES.iter().join("\n")));
}

#[test]
fn each_example_breaks_its_rule_and_no_other() {
    for rule in RULES {
        let (fixture, build) = (Fixture::new(rule.example), build(rule.flags));
        let of_flags = portability::check_request(&build).into_iter().map(|fault| fault.finding);
        let findings = portability::check_module(&fixture.db, fixture.module(), &build, true);
        let owners =
            of_flags.chain(findings).map(|it| portability::Rule::named(&it.code.to_string()).map(|it| it.name));
        assert_eq!(owners.dedup().collect_vec(), [Some(rule.name)]);
    }
}

#[test]
fn the_settings_know_every_rule_with_a_code_of_its_own() {
    let names = RULES.iter().filter(|rule| rule.compiler_codes.is_empty()).map(|rule| rule.name);
    assert_eq!(names.sorted().collect_vec(), Code::RULES);
}
