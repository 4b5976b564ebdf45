//! The rules' own examples, and the page that is made from them.

use expect_test::expect_file;
use itertools::Itertools;
use portability::registry;
use semantics::fixture::Fixture;
use syntax::{Code, Example, Input};

use crate::support::build;

const INTRODUCTION: &str = "\
<!-- Generated from server/portability/src/codes: run `UPDATE_EXPECT=1 cargo test -p portability rules`. -->

# Rules

These findings go beyond the compiler's [capability check](capabilities.md). They are read from what each entry point
[needs](needs.md) on each target. `slang-analyzer explain CODE` prints a section of this page. The settings can
[change a rule's level](settings.md#levels-and-suppression), and a comment can suppress a finding.
";

#[test]
fn the_page_is_current() {
    let rules = registry::declarations().filter(|it| matches!(it.code, Code::Rule(_)));
    let page = format!("{INTRODUCTION}\n{}", rules.map(registry::section).join("\n"));
    expect_file!["../../../../docs/rules.md"].assert_eq(&page);
}

#[test]
fn each_example_gives_its_code_and_no_other() {
    for declaration in registry::declarations() {
        let Some(Example { input: Input::Text(text), flags }) = declaration.example else { continue };
        let (fixture, build) = (Fixture::new(text), build(flags));
        let of_flags = portability::check_request(&build).into_iter().map(|fault| fault.finding);
        let findings = portability::check_module(&fixture.db, fixture.module(), &build, true);
        assert_eq!(of_flags.chain(findings).map(|it| it.code).dedup().collect_vec(), [declaration.code]);
    }
}
