//! What a project may choose.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Style {
    pub indent_style: IndentStyle,
    /// The columns of one level, when indenting with spaces.
    pub indent_width: usize,
    /// The columns between tab stops. Never zero.
    pub tab_width: usize,
    pub braces: Braces,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IndentStyle {
    Spaces,
    /// Tabs for levels, and spaces for alignment.
    Tabs,
}

/// Where the opening brace of a block of several lines stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Braces {
    /// On a line of its own.
    Allman,
    /// At the end of the line before.
    Attach,
    /// Where the author put it.
    Keep,
}

impl Default for Style {
    fn default() -> Style {
        Style { indent_style: IndentStyle::Spaces, indent_width: 4, tab_width: 4, braces: Braces::Allman }
    }
}

impl Style {
    pub(crate) fn level_width(&self) -> usize {
        match self.indent_style {
            IndentStyle::Spaces => self.indent_width,
            IndentStyle::Tabs => self.tab_width,
        }
    }
}
