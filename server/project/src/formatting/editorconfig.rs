//! The indentation that `.editorconfig` files ask for.

use std::collections::VecDeque;

use camino::Utf8Path;
use ec4rs::property::{IndentSize, IndentStyle, TabWidth};
use ec4rs::{ConfigParser, Properties, PropertiesSource};

use super::StyleLayer;
use crate::ProjectFiles;

pub(super) fn style(files: &dyn ProjectFiles, path: &Utf8Path) -> Result<StyleLayer, String> {
    let mut nearest_first = Vec::new();
    for folder in path.ancestors().skip(1) {
        let file = folder.join(".editorconfig");
        let Some(text) = files.peek(&file) else { continue };
        let parser = ConfigParser::new(VecDeque::from(text.into_bytes()))
            .map_err(|error| format!("cannot read `{file}`: {error}"))?;
        let is_root = parser.is_root;
        nearest_first.push((folder, file, parser));
        if is_root {
            break;
        }
    }
    let mut properties = Properties::new();
    for (folder, file, mut parser) in nearest_first.into_iter().rev() {
        let applied = parser.apply_to(&mut properties, path.strip_prefix(folder).unwrap_or(path));
        applied.map_err(|error| format!("cannot read `{file}`: {error}"))?;
    }
    properties.use_fallbacks();

    let mut layer = StyleLayer::default();
    if let Ok(style) = properties.get::<IndentStyle>() {
        layer.indent_style = Some(match style {
            IndentStyle::Spaces => formatter::IndentStyle::Spaces,
            IndentStyle::Tabs => formatter::IndentStyle::Tabs,
        });
    }
    if let Ok(IndentSize::Value(width)) = properties.get::<IndentSize>() {
        layer.indent_width = Some(width);
    }
    if let Ok(TabWidth::Value(width)) = properties.get::<TabWidth>() {
        layer.tab_width = Some(width);
    }
    Ok(layer)
}
