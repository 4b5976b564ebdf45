//! The compiler's built-in modules, as an index of facts that is decoded lazily, by name.
//!
//! Invariant: nothing here is kept by hand; `cargo xtask generate` writes `data/`.
//! Internal to slang-analyzer.

mod manual;
mod pack;
mod record;

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use capabilities::CapabilitySet;
pub use manual::{Manual, ManualEntry};
use once_cell::race::OnceBox;
use pack::Packed;
pub use pack::pack;
pub use record::Record;
use syntax::ast::{Body, Item, ItemId, ItemKind, Parse};
use syntax::{Name, Preprocessed};

/// The modules that come with the compiler.
pub struct Library {
    pub core: BuiltinModule,
    pub glsl: BuiltinModule,
}

/// Changes with the packed form and with what we infer, so that an index which another build cached is not read.
pub const FINGERPRINT: &str = env!("INDEX_FINGERPRINT");

static LIBRARY: OnceLock<Library> = OnceLock::new();

/// The library of this process: the embedded one, unless another was installed first.
pub fn library() -> &'static Library {
    LIBRARY.get_or_init(|| {
        let open = |bytes| BuiltinModule::from_packed(bytes).expect("the build script packed this");
        Library {
            core: open(include_bytes!(concat!(env!("OUT_DIR"), "/core.bin"))),
            glsl: open(include_bytes!(concat!(env!("OUT_DIR"), "/glsl.bin"))),
        }
    })
}

/// Replaces the embedded library. Returns false if a library is already in use.
pub fn install(library: Library) -> bool {
    LIBRARY.set(library).is_ok()
}

pub struct BuiltinModule(Storage, OnceLock<Manual>);

enum Storage {
    Packed { index: Packed<'static>, items: Box<[OnceBox<Item>]>, sets: Box<[OnceLock<CapabilitySet>]> },
    Source { source: Box<Source>, roots: BTreeMap<&'static str, Vec<ItemId>> },
}

/// A built-in module's parsed text, from which the generator makes the index.
pub struct Source {
    pub preprocessed: Preprocessed,
    pub parse: Parse,
}

impl BuiltinModule {
    pub fn from_packed(bytes: &'static [u8]) -> postcard::Result<BuiltinModule> {
        let index: Packed<'static> = postcard::from_bytes(bytes)?;
        let items = (0..index.item_count()).map(|_| OnceBox::new()).collect();
        let sets = index.sets.iter().map(|_| OnceLock::new()).collect();
        Ok(BuiltinModule(Storage::Packed { index, items, sets }, OnceLock::new()))
    }

    pub fn from_source(source: Source) -> BuiltinModule {
        let tree = &source.parse.tree;
        let mut roots: BTreeMap<&str, Vec<ItemId>> = BTreeMap::new();
        for (item, index) in tree.items.iter().zip(0..).filter(|(item, _)| pack::is_top_level(item, |id| &tree[id])) {
            roots.entry(item.name.name.as_str()).or_default().push(ItemId(index));
        }
        BuiltinModule(Storage::Source { source: Box::new(source), roots }, OnceLock::new())
    }

    pub fn item_count(&self) -> usize {
        match &self.0 {
            Storage::Packed { items, .. } => items.len(),
            Storage::Source { source, .. } => source.parse.tree.items.len(),
        }
    }

    pub fn item(&self, id: ItemId) -> &Item {
        if let Storage::Packed { items, .. } = &self.0
            && let Some(item) = items.get(id.0 as usize).and_then(OnceBox::get)
        {
            return item;
        }
        self.unread_item(id)
    }

    /// Kept apart, so that the commonest call of all saves no registers.
    #[cold]
    #[inline(never)]
    fn unread_item(&self, id: ItemId) -> &Item {
        match &self.0 {
            Storage::Packed { index, items, .. } => items[id.0 as usize].get_or_init(|| Box::new(index.decode(id))),
            Storage::Source { source, .. } => &source.parse.tree[id],
        }
    }

    /// Leaves the rest of the item undecoded. A texture has hundreds of members, of which a program calls a few.
    pub fn kind_and_name(&self, id: ItemId) -> (ItemKind, Name) {
        match &self.0 {
            Storage::Packed { index, .. } => index.kind_and_name(id),
            Storage::Source { source, .. } => (source.parse.tree[id].kind, source.parse.tree[id].name.name),
        }
    }

    /// Leaves the rest of the item undecoded.
    pub fn kind(&self, id: ItemId) -> ItemKind {
        match &self.0 {
            Storage::Packed { index, .. } => index.kind(id),
            Storage::Source { source, .. } => source.parse.tree[id].kind,
        }
    }

    /// The top-level items of that name, in order of declaration.
    pub fn named(&self, name: &str) -> Vec<ItemId> {
        match &self.0 {
            Storage::Packed { index, .. } => {
                index.roots_from(name).take_while(|root| root.0 == name).map(|root| root.1).collect()
            }
            Storage::Source { roots, .. } => roots.get(name).cloned().unwrap_or_default(),
        }
    }

    /// Every top-level item, in order of name. Nothing is decoded.
    pub fn roots(&self) -> Vec<(&'static str, ItemId)> {
        match &self.0 {
            Storage::Packed { index, .. } => index.roots_from("").collect(),
            Storage::Source { roots, .. } => {
                roots.iter().flat_map(|(name, ids)| ids.iter().map(|id| (*name, *id))).collect()
            }
        }
    }

    /// The recorded set that the item's users take on. None for a module in source form,
    /// whose sets are still to be inferred.
    pub fn requires(&self, id: ItemId) -> Option<CapabilitySet> {
        let Storage::Packed { index, sets, .. } = &self.0 else { return None };
        let parse = |set: usize| index.sets[set].parse().expect("the generator wrote this set");
        Some(index.set_index(id).map(|set| *sets[set].get_or_init(|| parse(set))).unwrap_or_default())
    }

    /// The JSON of [`Record::steps`], which is empty if there are none. None for a module in source form.
    pub fn steps(&self, id: ItemId) -> Option<&'static [u8]> {
        let Storage::Packed { index, .. } = &self.0 else { return None };
        Some(index.steps(id))
    }

    /// It changes no analysis, so it may arrive at any time. Returns false if it is of another index.
    pub fn attach(&self, manual: Manual) -> bool {
        let fits = manual.entries.len() == self.item_count();
        if fits {
            self.1.get_or_init(|| manual);
        }
        fits
    }

    pub fn manual(&self) -> Option<&Manual> {
        self.1.get()
    }

    pub fn source(&self) -> Option<&Source> {
        match &self.0 {
            Storage::Packed { .. } => None,
            Storage::Source { source, .. } => Some(source),
        }
    }

    pub fn body(&self, id: ItemId) -> Option<&Arc<Body>> {
        self.source()?.parse.bodies[id.0 as usize].as_ref()
    }
}
