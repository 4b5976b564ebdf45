//! A map from small numbers, whose copies share what they have in common.
//!
//! It is a radix tree. Copying takes constant time; comparing and joining skip the shared subtrees, so they cost only
//! as much as two states differ. The published persistent maps have no such join.

use std::rc::Rc;

const BITS: u32 = 3;
const WIDTH: usize = 1 << BITS;

/// Maps that are joined must have been made with the same capacity.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Slots<T: Eq> {
    root: Tree<T>,
    /// How many levels lie above the leaves.
    height: u32,
}

/// `Rc` compares by address first, given `Eq`.
type Tree<T> = Option<Rc<Node<T>>>;

#[derive(Clone, Debug, PartialEq, Eq)]
enum Node<T: Eq> {
    Leaf([Option<T>; WIDTH]),
    Inner([Tree<T>; WIDTH]),
}

/// What a join does with a slot that only one side fills.
#[derive(Clone, Copy)]
enum Unpaired {
    Keep,
    Drop,
}

impl<T: Copy + Eq> Slots<T> {
    pub fn new(capacity: usize) -> Slots<T> {
        Slots { root: None, height: capacity.saturating_sub(1).max(1).ilog2() / BITS }
    }

    pub fn get(&self, slot: usize) -> Option<T> {
        let (mut node, mut level) = (self.root.as_deref()?, self.height);
        loop {
            match node {
                Node::Leaf(values) => return values[digit(slot, 0)],
                Node::Inner(children) => node = children[digit(slot, level)].as_deref()?,
            }
            level -= 1;
        }
    }

    pub fn insert(&mut self, slot: usize, value: T) {
        self.set(slot, Some(value));
    }

    pub fn remove(&mut self, slot: usize) {
        self.set(slot, None);
    }

    pub fn clear(&mut self) {
        self.root = None;
    }

    fn set(&mut self, slot: usize, value: Option<T>) {
        if self.get(slot) != value {
            set(&mut self.root, self.height, slot, value);
        }
    }

    /// The slots that both fill. `resolve` is asked only where they differ.
    pub fn intersection(&self, other: &Self, mut resolve: impl FnMut(usize, T, T) -> T) -> Self {
        Slots { root: join(&self.root, &other.root, 0, Unpaired::Drop, &mut resolve), height: self.height }
    }

    /// The slots that either fills. `resolve` is asked only where both do, and differ.
    pub fn union(&self, other: &Self, mut resolve: impl FnMut(usize, T, T) -> T) -> Self {
        Slots { root: join(&self.root, &other.root, 0, Unpaired::Keep, &mut resolve), height: self.height }
    }
}

fn digit(slot: usize, level: u32) -> usize {
    (slot >> (level * BITS)) % WIDTH
}

impl<T: Eq> Node<T> {
    /// No tree holds an empty node, so that equal maps have equal trees.
    fn is_empty(&self) -> bool {
        match self {
            Node::Leaf(values) => values.iter().all(Option::is_none),
            Node::Inner(children) => children.iter().all(Option::is_none),
        }
    }
}

fn set<T: Copy + Eq>(tree: &mut Tree<T>, level: u32, slot: usize, value: Option<T>) {
    let empty = || Rc::new(if level == 0 { Node::Leaf([None; WIDTH]) } else { Node::Inner([const { None }; WIDTH]) });
    let node = Rc::make_mut(tree.get_or_insert_with(empty));
    match node {
        Node::Leaf(values) => values[digit(slot, 0)] = value,
        Node::Inner(children) => set(&mut children[digit(slot, level)], level - 1, slot, value),
    }
    if node.is_empty() {
        *tree = None;
    }
}

/// `prefix` holds the digits that lead to these trees.
fn join<T: Copy + Eq>(
    left: &Tree<T>,
    right: &Tree<T>,
    prefix: usize,
    unpaired: Unpaired,
    resolve: &mut impl FnMut(usize, T, T) -> T,
) -> Tree<T> {
    let (left, right) = match (left, right, unpaired) {
        (Some(left), Some(right), _) if Rc::ptr_eq(left, right) => return Some(left.clone()),
        (Some(left), Some(right), _) => (left, right),
        (_, _, Unpaired::Keep) => return left.clone().or_else(|| right.clone()),
        (_, _, Unpaired::Drop) => return None,
    };
    let joined = match (&**left, &**right) {
        (Node::Leaf(left), Node::Leaf(right)) => {
            Node::Leaf(std::array::from_fn(|digit| match (left[digit], right[digit], unpaired) {
                (Some(left), Some(right), _) if left == right => Some(left),
                (Some(left), Some(right), _) => Some(resolve(prefix * WIDTH + digit, left, right)),
                (left, right, Unpaired::Keep) => left.or(right),
                (_, _, Unpaired::Drop) => None,
            }))
        }
        (Node::Inner(left), Node::Inner(right)) => Node::Inner(std::array::from_fn(|digit| {
            join(&left[digit], &right[digit], prefix * WIDTH + digit, unpaired, resolve)
        })),
        _ => unreachable!("joined maps have the same capacity"),
    };
    if joined == **left {
        Some(left.clone())
    } else if joined == **right {
        Some(right.clone())
    } else if joined.is_empty() {
        None
    } else {
        Some(Rc::new(joined))
    }
}

#[cfg(test)]
mod tests {
    use super::Slots;

    #[test]
    fn a_join_looks_only_at_what_differs() {
        let mut base = Slots::new(1000);
        (0..999).for_each(|slot| base.insert(slot, slot));
        let (mut left, mut right) = (base.clone(), base.clone());
        left.insert(7, 0);
        left.insert(999, 1);
        right.insert(512, 0);
        right.remove(64);

        let mut asked = Vec::new();
        let both = left.intersection(&right, |slot, left, right| {
            asked.push(slot);
            left.max(right)
        });
        assert_eq!(asked, [7, 512]);
        assert_eq!([7, 64, 512, 999].map(|slot| both.get(slot)), [Some(7), None, Some(512), None]);

        let mut either = left.union(&right, |_, left, right| left.max(right));
        assert_eq!([64, 999].map(|slot| either.get(slot)), [Some(64), Some(1)]);
        either.remove(999);
        assert_eq!(either, base);
    }
}
