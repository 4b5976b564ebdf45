//! The embedded form of the index, which opens without being read.

use std::collections::BTreeMap;
use std::error::Error;

use serde::{Deserialize, Serialize};
use syntax::Name;
use syntax::ast::{Item, ItemId, ItemKind};

use super::record::Record;

/// Tables hold little-endian `u32`s, to be read in place.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Packed<'a> {
    /// Each item, encoded alone.
    items: &'a [u8],
    /// For each item: its offset, the index of its set plus one, and the bounds of its steps.
    item_table: &'a [u8],
    /// JSON, held as bytes so that opening does not validate it.
    steps: &'a [u8],
    names: &'a str,
    /// For each top-level item, in order of name: the bounds of its name, and its index.
    root_table: &'a [u8],
    #[serde(borrow)]
    pub(crate) sets: Vec<&'a str>,
}

fn rows<const WIDTH: usize>(table: &[u8]) -> &[[[u8; 4]; WIDTH]] {
    table.as_chunks().0.as_chunks().0
}

fn number(cell: [u8; 4]) -> usize {
    u32::from_le_bytes(cell) as usize
}

impl<'a> Packed<'a> {
    pub(crate) fn item_count(&self) -> usize {
        rows::<4>(self.item_table).len()
    }

    pub(crate) fn decode(&self, id: ItemId) -> Item {
        self.leading_fields(id)
    }

    /// The first two fields of an item, which cost far less to decode than all.
    pub(crate) fn kind_and_name(&self, id: ItemId) -> (ItemKind, Name) {
        self.leading_fields(id)
    }

    pub(crate) fn kind(&self, id: ItemId) -> ItemKind {
        self.leading_fields(id)
    }

    /// As many of an item's fields as `T` has.
    fn leading_fields<T: Deserialize<'a>>(&self, id: ItemId) -> T {
        let [offset, _, _, _] = rows(self.item_table)[id.0 as usize];
        postcard::from_bytes(&self.items[number(offset)..]).expect("`pack` wrote an item here")
    }

    pub(crate) fn set_index(&self, id: ItemId) -> Option<usize> {
        let [_, set, _, _] = rows(self.item_table)[id.0 as usize];
        number(set).checked_sub(1)
    }

    pub(crate) fn steps(&self, id: ItemId) -> &'a [u8] {
        let [_, _, start, end] = rows(self.item_table)[id.0 as usize];
        &self.steps[number(start)..number(end)]
    }

    fn root(&self, [start, end, id]: [[u8; 4]; 3]) -> (&'a str, ItemId) {
        (&self.names[number(start)..number(end)], ItemId(u32::from_le_bytes(id)))
    }

    /// Top-level items in order of name, starting at `first`.
    pub(crate) fn roots_from(&self, first: &str) -> impl Iterator<Item = (&'a str, ItemId)> + use<'_, 'a> {
        let table = rows(self.root_table);
        table[table.partition_point(|row| self.root(*row).0 < first)..].iter().map(|row| self.root(*row))
    }
}

/// Packs the lines of one module's records, given the table of sets: a key and a set on each line.
pub fn pack(records: &str, sets: &str) -> Result<Vec<u8>, Box<dyn Error>> {
    let sets: BTreeMap<&str, &str> = sets.lines().filter_map(|line| line.split_once(' ')).collect();
    let keys: Vec<&str> = sets.keys().copied().collect();
    let mut items: Vec<(Item, [usize; 3])> = Vec::new();
    let mut steps = Vec::new();
    let mut ancestors: Vec<ItemId> = Vec::new();
    for line in records.lines() {
        let record: Record = serde_json::from_str(line)?;
        let id = ItemId(items.len().try_into()?);
        ancestors.truncate(record.depth);
        let item = Item { parent: ancestors.last().copied(), ..record.to_item()? };
        if let Some(parent) = item.parent {
            items[parent.0 as usize].0.children.push(id);
        }
        let set = match &record.requires {
            Some(key) => 1 + keys.binary_search(&key.as_str()).map_err(|_| format!("no set has the key {key}"))?,
            None => 0,
        };
        let start = steps.len();
        if !record.steps.is_empty() {
            serde_json::to_writer(&mut steps, &record.steps)?;
        }
        items.push((item, [set, start, steps.len()]));
        ancestors.push(id);
    }

    let (mut encoded, mut item_table, mut root_table, mut names) = (Vec::new(), Vec::new(), Vec::new(), String::new());
    let push =
        |table: &mut Vec<u8>, row: &[usize]| table.extend(row.iter().flat_map(|cell| (*cell as u32).to_le_bytes()));
    let mut roots = Vec::new();
    for (index, (item, [set, start, end])) in items.iter().enumerate() {
        push(&mut item_table, &[encoded.len(), *set, *start, *end]);
        encoded = postcard::to_extend(item, encoded)?;
        if is_top_level(item, |id| &items[id.0 as usize].0) {
            roots.push((item.name.name, index));
        }
    }
    roots.sort();
    for overloads in roots.chunk_by(|a, b| a.0 == b.0) {
        let start = names.len();
        names.push_str(&overloads[0].0);
        overloads.iter().for_each(|(_, index)| push(&mut root_table, &[start, names.len(), *index]));
    }
    let sets = sets.into_values().collect();
    Ok(postcard::to_stdvec(&Packed {
        items: &encoded,
        item_table: &item_table,
        steps: &steps,
        names: &names,
        root_table: &root_table,
        sets,
    })?)
}

/// Whether the item is found from the module's scope, as an extension is wherever it stands.
pub(crate) fn is_top_level<'a>(item: &Item, get: impl Fn(ItemId) -> &'a Item) -> bool {
    item.kind == ItemKind::Extension
        || item.parent.map(get).is_none_or(|parent| {
            let is_transparent =
                parent.kind == ItemKind::Buffer || parent.decorations.attribute("UnscopedEnum").is_some();
            is_transparent && parent.parent.is_none()
        })
}
