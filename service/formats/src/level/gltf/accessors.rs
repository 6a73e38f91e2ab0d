//! Typed arrays: strided, quantised or sparse.

use super::budget::Budget;
use super::buffers::Buffers;
use super::document::{Accessor, Document, look_up};
use crate::error::{Result, quoted, refuse};

/// The type of one number in an accessor.
#[derive(Clone, Copy)]
enum Component {
    I8,
    U8,
    I16,
    U16,
    U32,
    F32,
}

impl Component {
    fn from_code(code: u32) -> Result<Self> {
        Ok(match code {
            5120 => Self::I8,
            5121 => Self::U8,
            5122 => Self::I16,
            5123 => Self::U16,
            5125 => Self::U32,
            5126 => Self::F32,
            _ => refuse!("{code} is not a glTF component type"),
        })
    }

    fn index_from_code(code: u32) -> Result<Self> {
        match Self::from_code(code)? {
            unsigned @ (Self::U8 | Self::U16 | Self::U32) => Ok(unsigned),
            _ => refuse!("indices must be unsigned integers, not of component type {code}"),
        }
    }

    fn size(self) -> usize {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 => 2,
            Self::U32 | Self::F32 => 4,
        }
    }

    /// Reads the number at the start of `bytes`. A normalised integer is a share of its range.
    fn read(self, bytes: &[u8], normalised: bool) -> f64 {
        let word = || [bytes[0], bytes[1], bytes[2], bytes[3]];
        let (value, largest): (f64, f64) = match self {
            Self::I8 => (bytes[0].cast_signed().into(), i8::MAX.into()),
            Self::U8 => (bytes[0].into(), u8::MAX.into()),
            Self::I16 => (i16::from_le_bytes([bytes[0], bytes[1]]).into(), i16::MAX.into()),
            Self::U16 => (u16::from_le_bytes([bytes[0], bytes[1]]).into(), u16::MAX.into()),
            Self::U32 => return u32::from_le_bytes(word()).into(),
            Self::F32 => return f32::from_le_bytes(word()).into(),
        };
        if normalised { (value / largest).max(-1.0) } else { value }
    }
}

/// Where some elements lie in a view, and how they are stored.
struct Layout {
    view: usize,
    offset: usize,
    count: usize,
    component: Component,
    normalised: bool,
}

pub(super) struct Accessors<'a> {
    pub(super) document: &'a Document,
    pub(super) budget: &'a Budget,
    pub(super) buffers: Buffers<'a>,
}

impl Accessors<'_> {
    /// Reads an accessor whose elements have `N` numbers.
    pub(super) fn read<const N: usize>(&self, index: usize) -> Result<Vec<[f64; N]>> {
        self.elements(look_up(&self.document.accessors, "accessors", index)?)
            .map_err(|error| error.within(format_args!("accessors[{index}]")))
    }

    pub(super) fn indices(&self, index: usize) -> Result<Vec<u32>> {
        let accessor = look_up(&self.document.accessors, "accessors", index)?;
        Component::index_from_code(accessor.component_type)?;
        Ok(self.read(index)?.into_iter().map(|[vertex]| vertex as u32).collect())
    }

    fn elements<const N: usize>(&self, accessor: &Accessor) -> Result<Vec<[f64; N]>> {
        let expected = if N == 1 { "SCALAR".to_owned() } else { format!("VEC{N}") };
        if accessor.element_type != expected {
            refuse!("its type is {}, but must be {expected}", quoted(&accessor.element_type));
        }
        let component = Component::from_code(accessor.component_type)?;
        let normalised = accessor.normalized;
        let layout = |view, offset, count| Layout { view, offset, count, component, normalised };

        let mut elements = match accessor.buffer_view {
            Some(view) => self.stored(&layout(view, accessor.byte_offset, accessor.count))?,
            None => {
                self.budget.claim(accessor.count, size_of::<[f64; N]>())?;
                vec![[0.0; N]; accessor.count]
            }
        };
        if let Some(sparse) = &accessor.sparse {
            let (indices, values) = (&sparse.indices, &sparse.values);
            let places = self.stored(&Layout {
                component: Component::index_from_code(indices.component_type)?,
                normalised: false,
                ..layout(indices.buffer_view, indices.byte_offset, sparse.count)
            })?;
            let values =
                self.stored(&layout(values.buffer_view, values.byte_offset, sparse.count))?;
            for ([place], value) in places.into_iter().zip(values) {
                let Some(element) = elements.get_mut(place as usize) else {
                    refuse!("it has {} elements, but replaces number {place}", accessor.count);
                };
                *element = value;
            }
        }
        Ok(elements)
    }

    fn stored<const N: usize>(&self, layout: &Layout) -> Result<Vec<[f64; N]>> {
        let &Layout { view, offset, count, component, normalised } = layout;
        let (bytes, stride) = self.buffers.view(view)?;
        let size = N * component.size();
        let stride = stride.filter(|&stride| stride != 0).unwrap_or(size);
        if stride < size {
            refuse!(
                "its elements take {size} bytes, but bufferViews[{view}] spaces them by {stride}"
            );
        }
        let bytes = bytes.get(offset..).unwrap_or_default();
        let room = bytes.len().checked_sub(size).map_or(0, |rest| rest / stride + 1);
        if count > room {
            refuse!("it declares {count} elements, but bufferViews[{view}] has room for {room}");
        }
        self.budget.claim(count, size_of::<[f64; N]>())?;
        let element = |bytes: &[u8]| {
            std::array::from_fn(|at| component.read(&bytes[at * component.size()..], normalised))
        };
        Ok(bytes.chunks(stride).take(count).map(element).collect())
    }
}
