//! The `[format]` table of `slang-analyzer.toml`.

use serde::Deserialize;

use crate::formatting::{MAX_INDENT_WIDTH, StyleLayer};

#[derive(Debug, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, rename_all = "kebab-case", expecting = "a table, as in `[format]`")]
pub(super) struct FormatTable {
    /// By default, spaces.
    indent_style: Option<IndentStyle>,
    /// The spaces of one level, or the width of a tab. By default, 4.
    #[cfg_attr(test, schemars(with = "Option<u8>", range(min = 1, max = MAX_INDENT_WIDTH)))]
    indent_width: Option<Width>,
    /// Where the opening brace of a block of several lines stands. By default, `allman`.
    braces: Option<Braces>,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
enum IndentStyle {
    Spaces,
    Tabs,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
enum Braces {
    /// On a line of its own.
    Allman,
    /// At the end of the line before.
    Attach,
    /// Where you put it.
    Keep,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(try_from = "i64")]
struct Width(usize);

impl TryFrom<i64> for Width {
    type Error = String;

    fn try_from(value: i64) -> Result<Width, String> {
        match usize::try_from(value) {
            Ok(width @ 1..=MAX_INDENT_WIDTH) => Ok(Width(width)),
            _ => Err(format!("the width must be from 1 to {MAX_INDENT_WIDTH}")),
        }
    }
}

impl FormatTable {
    pub(super) fn layer(&self) -> StyleLayer {
        let indent_style = self.indent_style.map(|style| match style {
            IndentStyle::Spaces => formatter::IndentStyle::Spaces,
            IndentStyle::Tabs => formatter::IndentStyle::Tabs,
        });
        let braces = self.braces.map(|braces| match braces {
            Braces::Allman => formatter::Braces::Allman,
            Braces::Attach => formatter::Braces::Attach,
            Braces::Keep => formatter::Braces::Keep,
        });
        let width = self.indent_width.map(|Width(width)| width);
        StyleLayer { indent_style, indent_width: width, tab_width: width, braces }
    }
}
