//! Each feature on small programs. `$0` marks the cursor, and `//- /path` starts a file.

mod annotations;
mod code_actions;
mod completion;
mod glossary;
mod harmless_rename;
mod hover;
mod incremental;
mod layouts;
mod move_files;
mod navigation;
mod project;
mod references;
mod rename;
mod signature_help;
mod structure;
mod typing;
