//! The host's copies of a program's structs, in which no padding is left to the host's compiler.

mod names;
mod text;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use semantics::Db;
use semantics::resource::MatrixOrder;
use syntax::Name;
use syntax::ast::Scalar;

use self::names::{identifier, type_name, unused};
use crate::count::Count;
use crate::packing::{BlockKind, Packing};
use crate::program::{Block, ProgramLayout};
use crate::types::{Field, Form, Number, TypeLayout};

const BYTE: Number = Number { scalar: Scalar::UInt8, bytes: 1 };

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    Cpp,
    Rust,
}

/// Source text that declares all that the host writes for these programs, and asserts each offset and size.
pub fn structs(db: &dyn Db, programs: &[&ProgramLayout], language: Language) -> String {
    let mut host = Host { db, language, structs: Vec::new(), omissions: Vec::new(), declared: FxHashMap::default() };
    for program in programs {
        for block in program.blocks.iter().filter(|block| block.kind != BlockKind::GroupShared) {
            host.block(&program.variables[block.variable].path, block);
        }
    }
    text::write(&host.structs, &host.omissions.into_iter().unique().collect_vec(), language)
}

struct Struct {
    name: String,
    /// Its name in the shader. Two layouts of one struct are told apart by a suffix.
    stem: String,
    packing: Packing,
    size: u64,
    /// What the host's compiler would give it.
    alignment: u64,
    /// A member or the end is not where the host's alignment would put it.
    is_packed: bool,
    members: Vec<Member>,
    /// An array with no length that follows it.
    tail: Option<String>,
}

#[derive(PartialEq)]
struct Member {
    name: String,
    element: Element,
    /// Outermost first.
    lengths: Vec<u64>,
    offset: u64,
    is_padding: bool,
    comment: String,
}

#[derive(Clone, Copy, PartialEq)]
enum Element {
    Number(Number),
    /// An index into [`Host::structs`].
    Struct(usize),
}

struct Host<'db> {
    db: &'db dyn Db,
    language: Language,
    /// Each after those that it holds.
    structs: Vec<Struct>,
    omissions: Vec<String>,
    /// By the address of a struct's layout, and its size on the host.
    declared: FxHashMap<(*const TypeLayout, u64), Result<usize, String>>,
}

/// A value seen as nested arrays.
struct Shape<'a> {
    element: Innermost<'a>,
    /// The length and stride of each level, outermost first.
    levels: Vec<(u64, u64)>,
}

#[derive(Clone, Copy)]
enum Innermost<'a> {
    Number(Number),
    Struct(&'a TypeLayout),
}

impl Host<'_> {
    fn block(&mut self, path: &str, block: &Block) {
        let layout = &*block.layout;
        let stem = type_name(self.db, layout.ty, path);
        let declared = match &layout.form {
            Form::Struct(fields) => self.structure(layout, &stem, fields, layout.stride(), block.packing),
            Form::Scalar(_) | Form::Pointer { .. } => return,
            Form::Vector { element, length } if layout.stride() == Count::Known(element.bytes * length) => return,
            _ => {
                let value = [Field::new(Name::new("value"), None, block.layout.clone())];
                self.declare(&format!("{}_element", identifier(path)), &value, layout.stride(), block.packing)
            }
        };
        if let Err(reason) = declared {
            self.omissions.push(format!("`{path}` is left out: {reason}."));
        }
    }

    fn structure(
        &mut self,
        layout: &TypeLayout,
        stem: &str,
        fields: &[Field],
        size: Count,
        packing: Packing,
    ) -> Result<usize, String> {
        let key = (std::ptr::from_ref(layout), size.known().unwrap_or(0));
        if let Some(declared) = self.declared.get(&key) {
            return declared.clone();
        }
        let declared = self.declare(stem, fields, size, packing);
        self.declared.insert(key, declared.clone());
        declared
    }

    fn known(&self, count: Count) -> Result<u64, String> {
        match count {
            Count::Known(value) => Ok(value),
            Count::Unbounded => Err("it has no fixed size".to_owned()),
            Count::Unknown(dependency) => Err(dependency.describe(self.db)),
        }
    }

    fn declare(&mut self, stem: &str, fields: &[Field], size: Count, packing: Packing) -> Result<usize, String> {
        let mut fields = fields.iter().filter(|field| field.layout.has_bytes()).collect_vec();
        fields.sort_by_key(|field| field.offset.known().unwrap_or(u64::MAX));
        let (size, tail) = match fields.pop_if(|last| last.layout.size == Count::Unbounded) {
            Some(last) => (self.known(last.offset)?, Some(self.tail(last, packing)?)),
            None => (self.known(size)?, None),
        };
        if size == 0 {
            return Err(tail.unwrap_or_default());
        }

        let mut members = Vec::new();
        for (index, field) in fields.iter().enumerate() {
            let offset = self.known(field.offset)?;
            let limit = fields.get(index + 1).map_or(Ok(size), |next| self.known(next.offset))?;
            if offset + self.known(field.layout.size)? > limit {
                return Err(format!("the field `{}` overlaps the next", field.name));
            }
            let shape = self.shape(&field.layout)?;
            let member = Member {
                name: identifier(&field.name),
                element: Element::Number(BYTE),
                lengths: Vec::new(),
                offset,
                is_padding: false,
                comment: self.comment(&field.layout),
            };
            self.push_members(&mut members, member, shape, limit - offset, packing)?;
        }
        let members = self.padded(members, size);
        let alignment = members.iter().map(|member| self.alignment(member.element)).max().unwrap_or(1);
        let is_packed =
            size % alignment != 0 || members.iter().any(|member| member.offset % self.alignment(member.element) != 0);
        let alignment = if is_packed { 1 } else { alignment };
        let stem = stem.to_owned();
        Ok(self.add(Struct { name: String::new(), stem, packing, size, alignment, is_packed, members, tail }))
    }

    /// Declares its element, and says where the array starts.
    fn tail(&mut self, field: &Field, packing: Packing) -> Result<String, String> {
        let Form::Array { element, stride, .. } = &field.layout.form else {
            return Err(format!("the field `{}` has no fixed size", field.name));
        };
        let inner = element.without_arrays();
        if let Form::Struct(fields) = &inner.form {
            self.structure(inner, &type_name(self.db, inner.ty, &field.name), fields, inner.stride(), packing)?;
        }
        let (name, ty) = (field.name, element.ty.display(self.db));
        Ok(format!("any number of `{ty}` follow as `{name}`, from byte {}, one every {stride} bytes", field.offset))
    }

    fn shape<'a>(&self, mut layout: &'a TypeLayout) -> Result<Shape<'a>, String> {
        let mut levels = Vec::new();
        // On CUDA and the CPU, an array with no length is a handle.
        while let Form::Array { element, length: Count::Known(length), stride } = &layout.form {
            levels.push((*length, self.known(*stride)?));
            layout = element;
        }
        let size = self.known(layout.size)?;
        let element = match layout.form {
            Form::Struct(_) => Innermost::Struct(layout),
            Form::Scalar(number) => Innermost::Number(number),
            Form::Vector { element, length } => {
                levels.push((length, element.bytes));
                Innermost::Number(element)
            }
            Form::Matrix { element, rows, columns, order, stride } => {
                let (vectors, length) = if order == MatrixOrder::RowMajor { (rows, columns) } else { (columns, rows) };
                levels.extend([(vectors, self.known(stride)?), (length, element.bytes)]);
                Innermost::Number(element)
            }
            _ => {
                let word = match layout.alignment {
                    Count::Known(8) => Number { scalar: Scalar::UInt64, bytes: 8 },
                    _ => BYTE,
                };
                levels.extend((size != word.bytes).then_some((size / word.bytes, word.bytes)));
                Innermost::Number(word)
            }
        };
        Ok(Shape { element, levels })
    }

    /// Adds one member, in which each level is widened to the stride of the level around it. Where the next field
    /// starts inside the padding of an array's last element, that element becomes a member of its own.
    fn push_members(
        &mut self,
        members: &mut Vec<Member>,
        member: Member,
        mut shape: Shape<'_>,
        room: u64,
        packing: Packing,
    ) -> Result<(), String> {
        if let Some(&(length, stride)) = shape.levels.first()
            && length * stride > room
        {
            let last = Member {
                name: format!("{}_last", member.name),
                offset: member.offset + (length - 1) * stride,
                comment: format!("the last of {length}, without its padding"),
                lengths: Vec::new(),
                ..member
            };
            if length > 1 {
                let levels = std::iter::once((length - 1, stride)).chain(shape.levels[1..].iter().copied()).collect();
                self.push_members(members, member, Shape { levels, ..shape }, room, packing)?;
            }
            shape.levels.remove(0);
            return self.push_members(members, last, shape, room - (length - 1) * stride, packing);
        }

        let mut lengths = Vec::from_iter(shape.levels.first().map(|(length, _)| *length));
        lengths.extend(shape.levels.iter().tuple_windows().map(|((_, outer), (_, inner))| outer / inner));
        let stride = shape.levels.last().map(|(_, stride)| *stride);
        let element = match shape.element {
            Innermost::Struct(layout) => {
                let whole = self.known(layout.stride())?;
                let size = stride.unwrap_or(if whole <= room { whole } else { self.known(layout.size)? });
                let stem = type_name(self.db, layout.ty, &member.name);
                Element::Struct(self.structure(layout, &stem, layout.fields(), Count::Known(size), packing)?)
            }
            Innermost::Number(number) => {
                lengths.extend(stride.filter(|stride| *stride != number.bytes).map(|stride| stride / number.bytes));
                Element::Number(number)
            }
        };
        members.push(Member { element, lengths, ..member });
        Ok(())
    }

    /// The shader's type, unless the host's says as much.
    fn comment(&self, layout: &TypeLayout) -> String {
        let ty = layout.ty.display(self.db);
        match layout.without_arrays().form {
            Form::Matrix { order: MatrixOrder::RowMajor, .. } => format!("{ty}, row by row"),
            Form::Matrix { .. } => format!("{ty}, column by column"),
            Form::Struct(_) => String::new(),
            _ if matches!(layout.ty.as_scalar(), None | Some(Scalar::Bool | Scalar::Half)) => ty.to_string(),
            _ => String::new(),
        }
    }

    fn alignment(&self, element: Element) -> u64 {
        match element {
            Element::Number(number) => number.bytes,
            Element::Struct(index) => self.structs[index].alignment,
        }
    }

    fn size(&self, member: &Member) -> u64 {
        let element = match member.element {
            Element::Number(number) => number.bytes,
            Element::Struct(index) => self.structs[index].size,
        };
        member.lengths.iter().product::<u64>() * element
    }

    /// Fills the gaps, and gives each member a name that the language allows.
    fn padded(&self, members: Vec<Member>, size: u64) -> Vec<Member> {
        // In C++ a member must not hide a type that its struct uses.
        let mut taken: FxHashSet<String> = FxHashSet::default();
        for member in &members {
            if let (Element::Struct(index), Language::Cpp) = (member.element, self.language) {
                taken.insert(self.structs[index].name.clone());
            }
        }
        let named = members.into_iter().map(|it| Member { name: unused(&it.name, &mut taken, self.language), ..it });
        let named = named.collect_vec();

        let (mut all, mut end) = (Vec::<Member>::new(), 0);
        for member in named.into_iter().map(Some).chain([None]) {
            let offset = member.as_ref().map_or(size, |member| member.offset);
            if offset > end {
                let name = unused(&format!("_pad{end}"), &mut taken, self.language);
                let (element, lengths) = (Element::Number(BYTE), vec![offset - end]);
                all.push(Member { name, element, lengths, offset: end, is_padding: true, comment: String::new() });
            }
            if let Some(member) = member {
                end = offset + self.size(&member);
                all.push(member);
            }
        }
        all
    }

    /// Reuses an equal struct.
    fn add(&mut self, new: Struct) -> usize {
        let is_equal = |old: &Struct| old.stem == new.stem && old.members == new.members && old.tail == new.tail;
        if let Some(index) = self.structs.iter().position(is_equal) {
            return index;
        }
        let wanted = match self.structs.iter().find(|old| old.stem == new.stem) {
            Some(first) if first.packing != new.packing => format!("{}_{}", new.stem, new.packing.name()),
            _ => new.stem.clone(),
        };
        let mut taken = self.structs.iter().map(|old| old.name.clone()).collect();
        self.structs.push(Struct { name: unused(&wanted, &mut taken, self.language), ..new });
        self.structs.len() - 1
    }
}
