//! Changes to an input that mostly keep its framing, and so reach what lies behind the first check.

use std::ops::Range;

use prost::encoding::{decode_varint, encode_varint};

use super::seeds::gltf::glb;

/// The edges of number types, of the world, and of the ranges that the readers allow.
const EDGES: &str = "0 -0 1 -1 2 3 0.5 255 256 3600 65535 65536 1e6 1e7 1e9 9.9e9 -9.9e9 1e11 \
    2147483648 4294967295 18446744073709551615 1e-4 1e-9 1e-30 1e-45 1e-160 5e-324 3e38 -3e38 \
    1e160 1e308 -1e308 nan inf -inf";

/// A random source (SplitMix64) that gives the same numbers in every version.
pub(crate) struct Dice(pub(crate) u64);

impl Dice {
    /// A number under `limit`, or 0.
    pub(crate) fn below(&mut self, limit: usize) -> usize {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((mixed ^ (mixed >> 31)) % limit.max(1) as u64) as usize
    }

    fn pick<T: Clone>(&mut self, items: &[T]) -> Option<T> {
        items.get(self.below(items.len())).cloned()
    }

    fn edge(&mut self) -> &'static str {
        self.pick(&Vec::from_iter(EDGES.split(' '))).unwrap()
    }

    /// An edge, or something near `number`.
    fn instead_of(&mut self, number: f64) -> f64 {
        match self.below(4) {
            0 => number * self.pick(&[-1.0, 0.5, 0.99, 1.01, 2.0, 100.0]).unwrap(),
            1 => number + self.pick(&[-200.0, -3.0, -1.0, -0.01, 1e-5, 1.0, 3.0, 200.0]).unwrap(),
            _ => self.edge().parse().unwrap(),
        }
    }
}

/// How an input is framed.
#[derive(Clone, Copy)]
pub(crate) enum Syntax {
    Text,
    Binary,
    Glb,
    Protobuf,
}

impl Syntax {
    /// Makes one change.
    pub(crate) fn mutate(self, bytes: &mut Vec<u8>, dice: &mut Dice) {
        let changed = match self {
            _ if dice.below(10) == 0 => None,
            Self::Text => in_text(bytes, dice),
            Self::Binary => in_binary(bytes, dice),
            Self::Glb => in_glb(bytes, dice),
            Self::Protobuf => in_message(bytes, dice),
        };
        if changed.is_none() {
            anywhere(bytes, dice);
        }
    }
}

fn anywhere(bytes: &mut Vec<u8>, dice: &mut Dice) {
    let at = dice.below(bytes.len());
    let piece = at..bytes.len().min(at + 1 + dice.below(16));
    match dice.below(4) {
        0 => bytes.truncate(at),
        1 => drop(bytes.drain(piece)),
        2 => drop(bytes.splice(at..at, bytes[piece].to_vec())),
        _ => bytes.insert(at, dice.below(256) as u8),
    }
}

/// The unbroken runs of bytes that `belong`.
fn runs(bytes: &[u8], belong: impl Fn(u8) -> bool) -> Vec<Range<usize>> {
    let mut end = 0;
    let all = bytes.chunk_by(|&a, &b| belong(a) == belong(b)).map(|run| {
        end += run.len();
        end - run.len()..end
    });
    all.filter(|run| belong(bytes[run.start])).collect()
}

fn in_text(bytes: &mut Vec<u8>, dice: &mut Dice) -> Option<()> {
    let words = runs(bytes, |byte| byte.is_ascii_alphanumeric() || b"_.-".contains(&byte));
    let number = |word: &Range<usize>| str::from_utf8(&bytes[word.clone()]).ok()?.parse().ok();
    let (numbers, names): (Vec<_>, Vec<_>) = words.into_iter().partition(|it| number(it).is_some());
    let lines = runs(bytes, |byte| byte != b'\n');
    let (place, new) = match dice.below(10) {
        0 => (dice.pick(&lines)?, Vec::new()),
        1 => (dice.pick(&lines)?, bytes[dice.pick(&lines)?].to_vec()),
        2 => (dice.pick(&names)?, bytes[dice.pick(&names)?].to_vec()),
        3 => {
            let odd = dice.pick(&["\\u001b", "\\n", "\u{1b}", "é", "\"", "x"])?;
            (dice.pick(&names)?, odd.repeat(dice.pick(&[1, 2_500])?).into())
        }
        4 | 5 => (dice.pick(&numbers)?, dice.edge().into()),
        _ => {
            let place = dice.pick(&numbers)?;
            let new: f64 = dice.instead_of(number(&place)?);
            (place, format!("{new:?}").trim_end_matches(".0").into())
        }
    };
    bytes.splice(place, new);
    Some(())
}

/// Writes a number over some bytes, so that every length stays true.
fn in_binary(bytes: &mut [u8], dice: &mut Dice) -> Option<()> {
    let number = dice.instead_of(1.0);
    let new = match dice.below(4) {
        0 => number.to_le_bytes().to_vec(),
        1 => (number as f32).to_le_bytes().to_vec(),
        2 => (number as u32).to_le_bytes().to_vec(),
        _ => vec![dice.below(256) as u8],
    };
    let at = dice.below(bytes.len());
    bytes.get_mut(at..at + new.len())?.copy_from_slice(&new);
    Some(())
}

fn in_glb(bytes: &mut Vec<u8>, dice: &mut Dice) -> Option<()> {
    let length = u32::from_le_bytes(*bytes.get(12..)?.first_chunk()?);
    let (json, rest) = bytes.get(20..)?.split_at_checked(length as usize)?;
    let (mut json, mut binary) = (json.to_vec(), rest.get(8..)?.to_vec());
    if dice.below(2) == 0 { in_text(&mut json, dice) } else { in_binary(&mut binary, dice) }?;
    *bytes = glb(&json, &binary);
    Some(())
}

const VARINT: u64 = 0;
const DOUBLE: u64 = 1;
const NESTED: u64 = 2;
const FLOAT: u64 = 5;

/// A protobuf field's key, and its value without any length.
type Field = (u64, Vec<u8>);

fn in_message(bytes: &mut Vec<u8>, dice: &mut Dice) -> Option<()> {
    let mut fields = split_message(bytes)?;
    let (at, other) = (dice.below(fields.len()), dice.below(fields.len()));
    match dice.below(24) {
        _ if fields.is_empty() => fields.push(new_field(dice)?),
        0 => fields.push(new_field(dice)?),
        1 => drop(fields.remove(at)),
        2 => fields.insert(other, fields[at].clone()),
        3 => fields.swap(at, other),
        _ => in_field(&mut fields[at], dice)?,
    }
    bytes.clear();
    for (key, value) in fields {
        encode_varint(key, bytes);
        if key & 7 == NESTED {
            encode_varint(value.len() as u64, bytes);
        }
        bytes.extend(value);
    }
    Some(())
}

/// A field at its default is absent, so it can only be changed by being added.
fn new_field(dice: &mut Dice) -> Option<Field> {
    let (kind, width) = dice.pick(&[(VARINT, 1), (DOUBLE, 8), (FLOAT, 4), (NESTED, 0)])?;
    let mut field = ((1 + dice.below(11) as u64) << 3 | kind, vec![0; width]);
    in_field(&mut field, dice)?;
    Some(field)
}

fn in_field((key, value): &mut Field, dice: &mut Dice) -> Option<()> {
    match *key & 7 {
        DOUBLE => {
            let new = dice.instead_of(f64::from_le_bytes(*value.first_chunk()?));
            *value = new.to_le_bytes().into();
        }
        FLOAT => {
            let new = dice.instead_of(f32::from_le_bytes(*value.first_chunk()?).into());
            *value = (new as f32).to_le_bytes().into();
        }
        VARINT => {
            let limit = dice.pick(&[2, 8, 32, 256, usize::MAX])?;
            value.clear();
            encode_varint(dice.below(limit) as u64, value);
        }
        _ => in_message(value, dice).unwrap_or_else(|| anywhere(value, dice)),
    }
    Some(())
}

fn split_message(mut bytes: &[u8]) -> Option<Vec<Field>> {
    let mut fields = Vec::new();
    while !bytes.is_empty() {
        let key = decode_varint(&mut bytes).ok()?;
        let length = match key & 7 {
            VARINT => 1 + bytes.iter().position(|byte| byte & 0x80 == 0)?,
            DOUBLE => 8,
            FLOAT => 4,
            NESTED => decode_varint(&mut bytes).ok()? as usize,
            _ => return None,
        };
        fields.push((key, bytes.split_off(..length)?.to_vec()));
    }
    Some(fields)
}
