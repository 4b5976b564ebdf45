//! The first place at which several layouts of one type disagree.

use itertools::Itertools;
use layout::{Count, Field, Form, TypeLayout};
use semantics::resource::MatrixOrder;
use smallvec::SmallVec;

use crate::requires::deeper;
use crate::wording::all;

/// One value for each layout.
type OfTargets<T> = SmallVec<[T; 8]>;

/// Each variant has one value for each layout.
#[derive(Debug, PartialEq)]
pub(super) enum Difference {
    Offset(Vec<u64>),
    /// Of a `bool`, or of a vector's components.
    ScalarSize(Vec<u64>),
    /// From one element of an array or a buffer to the next.
    Stride(Vec<u64>),
    MatrixOrder(Vec<MatrixOrder>),
    /// From one row or column to the next.
    MatrixStride(MatrixOrder, Vec<u64>),
    /// The cause lies in a struct inside, and is reported there.
    Nested,
}

pub(super) struct Found<'a> {
    /// As the first layout has it. None for the stride of the whole, and in a type that has no fields.
    pub(super) field: Option<&'a Field>,
    pub(super) difference: Difference,
}

/// Whether the distance from one value to the next matters.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Repetition {
    Single,
    Repeated,
}

/// Numbers that are not known never differ.
pub(super) fn first_difference<'a>(layouts: &[&'a TypeLayout], repetition: Repetition) -> Option<Found<'a>> {
    let first = layouts.first()?;
    for (position, field) in
        first.fields().iter().enumerate().filter(|(_, field)| field.layout.has_bytes() && !is_padding(field))
    {
        let Some(fields) =
            layouts.iter().map(|layout| counterpart(layout, position, field)).collect::<Option<OfTargets<_>>>()
        else {
            continue;
        };
        let inner: OfTargets<_> = fields.iter().map(|field| &*field.layout).collect();
        let moved = differing(fields.iter().map(|field| field.offset)).map(Difference::Offset);
        if let Some(difference) = moved.or_else(|| inner_difference(&inner)) {
            return Some(Found { field: Some(field), difference });
        }
    }
    let mut difference = if matches!(first.form, Form::Struct(_)) { None } else { inner_difference(layouts) };
    if difference.is_none() && repetition == Repetition::Repeated {
        difference = differing(layouts.iter().map(|layout| layout.stride())).map(Difference::Stride);
    }
    Some(Found { field: None, difference: difference? })
}

/// Nothing reads `_pad0` or `padding`, so it matters only by what it moves.
fn is_padding(field: &Field) -> bool {
    let word = field.name.trim_matches(|letter: char| !letter.is_ascii_alphabetic());
    word.eq_ignore_ascii_case("pad") || word.eq_ignore_ascii_case("padding")
}

/// The implicit buffers have more fields where resources are data.
fn counterpart<'a>(layout: &'a TypeLayout, position: usize, field: &Field) -> Option<&'a Field> {
    let is_same = |other: &&Field| other.name == field.name && other.def == field.def;
    layout.fields().get(position).filter(is_same).or_else(|| layout.fields().iter().find(is_same))
}

/// A difference inside a value, which no choice of its offset removes.
pub(super) fn inner_difference(layouts: &[&TypeLayout]) -> Option<Difference> {
    match layouts.first()?.form {
        Form::Struct(_) => deeper(|| first_difference(layouts, Repetition::Single)).map(|_| Difference::Nested),
        Form::Array { .. } => array_difference(layouts),
        Form::Matrix { .. } => scalar_difference(layouts).or_else(|| matrix_difference(layouts)),
        Form::Scalar(_) | Form::Vector { .. } => scalar_difference(layouts),
        Form::Pointer { .. } | Form::Buffer(_) | Form::Opaque => None,
    }
}

fn scalar_difference(layouts: &[&TypeLayout]) -> Option<Difference> {
    let sizes = layouts.iter().filter_map(|layout| match layout.form {
        Form::Scalar(element) | Form::Vector { element, .. } | Form::Matrix { element, .. } => Some(element.bytes),
        _ => None,
    });
    let sizes: OfTargets<_> = sizes.collect();
    (sizes.len() == layouts.len() && !sizes.iter().all_equal()).then(|| Difference::ScalarSize(sizes.to_vec()))
}

fn array_difference(layouts: &[&TypeLayout]) -> Option<Difference> {
    let (mut elements, mut strides) = (Vec::new(), Vec::new());
    for layout in layouts {
        let Form::Array { element, length, stride } = &layout.form else { return None };
        elements.push(&**element);
        if *length != Count::ONE {
            strides.push(*stride);
        }
    }
    if let Some(difference) = inner_difference(&elements) {
        return Some(difference);
    }
    let strides = differing(strides)?;
    let is_struct = matches!(elements[0].form, Form::Struct(_)) && !elements[0].ty.is_builtin();
    Some(if is_struct { Difference::Nested } else { Difference::Stride(strides) })
}

fn matrix_difference(layouts: &[&TypeLayout]) -> Option<Difference> {
    let (mut orders, mut strides) = (Vec::new(), Vec::new());
    for layout in layouts {
        let Form::Matrix { rows, columns, order, stride, .. } = layout.form else { return None };
        orders.push(order);
        let vectors = if order == MatrixOrder::RowMajor { rows } else { columns };
        if vectors > 1 {
            strides.push(stride);
        }
    }
    match orders.iter().all_equal_value() {
        Ok(order) => Some(Difference::MatrixStride(*order, differing(strides)?)),
        Err(_) => Some(Difference::MatrixOrder(orders)),
    }
}

/// The numbers, if all are known and some differ.
pub(super) fn differing(counts: impl IntoIterator<Item = Count>) -> Option<Vec<u64>> {
    let numbers: Vec<u64> = counts.into_iter().map(Count::known).collect::<Option<_>>()?;
    if numbers.iter().all_equal() { None } else { Some(numbers) }
}

impl Difference {
    /// Each layout's value, in words. Empty if the cause is nested.
    pub(super) fn values(&self) -> Vec<String> {
        let in_bytes = |count: &u64| if *count == 1 { "1 byte".to_owned() } else { format!("{count} bytes") };
        match self {
            Difference::Offset(offsets) => offsets.iter().map(|offset| format!("at {offset}")).collect(),
            Difference::ScalarSize(sizes) => sizes.iter().map(in_bytes).collect(),
            Difference::Stride(strides) | Difference::MatrixStride(_, strides) => {
                strides.iter().map(|stride| format!("{} apart", in_bytes(stride))).collect()
            }
            Difference::MatrixOrder(orders) => orders.iter().map(|order| order.keyword().replace('_', "-")).collect(),
            Difference::Nested => Vec::new(),
        }
    }

    /// What comes before the values in a sentence about `subject`.
    pub(super) fn lead(&self, subject: &str) -> String {
        match self {
            Difference::Offset(_) | Difference::MatrixOrder(_) | Difference::Nested => format!("{subject} is"),
            Difference::ScalarSize(_) => format!("a scalar of {subject} takes"),
            Difference::Stride(_) => format!("the elements of {subject} are"),
            Difference::MatrixStride(MatrixOrder::RowMajor, _) => format!("the rows of {subject} are"),
            Difference::MatrixStride(MatrixOrder::ColumnMajor, _) => format!("the columns of {subject} are"),
        }
    }
}

/// "at 16 on spirv and wgsl, but at 4 on hlsl".
pub(super) fn by_target<'a>(values: impl IntoIterator<Item = (&'a str, &'a String)>) -> String {
    let mut groups: Vec<(&String, Vec<&str>)> = Vec::new();
    for (label, value) in values {
        match groups.iter_mut().find(|(other, _)| *other == value) {
            Some((_, labels)) => labels.push(label),
            None => groups.push((value, vec![label])),
        }
    }
    let phrases =
        groups.iter().map(|(value, labels)| format!("{value} on {}", all(labels.iter().unique()))).collect_vec();
    match phrases.as_slice() {
        [first, rest @ ..] if !rest.is_empty() => format!("{first}, but {}", rest.join(", and ")),
        _ => phrases.concat(),
    }
}
