//! The signed file that proves an incident. `docs/evidence.md` gives its layout.

use std::collections::BTreeSet;
use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use prost::Message;
use ring::signature::{ED25519, Ed25519KeyPair, KeyPair, UnparsedPublicKey};
use surefoot_formats::{decode_level, encode_level};
use surefoot_proto::v1 as wire;
use surefoot_sim::{Level, LevelSource};

use crate::clip::Clip;
use crate::packing::{pack, unpack};
use crate::{EvidenceError, Result, bodies, unreadable};

/// The high bit and the line end show up a transfer that took the file for text.
const MAGIC: [u8; 8] = *b"\x89SFEVD\r\n";

/// Every version has the magic, its number and the key in front and the signature at the end, so
/// that any release can check any bundle's signature.
const VERSION: u32 = 1;

const SIGNATURE_BYTES: usize = 64;

/// How much of the level is kept around the pawn's path, in cm. The first that changes no result is
/// used, and the last is the whole world.
const MARGINS: [f64; 4] = [1_000.0, 4_000.0, 16_000.0, 4.0 * surefoot_sim::WORLD_LIMIT];

/// What a bundle holds.
#[derive(Clone, PartialEq, Message)]
pub struct Bundle {
    /// As the database had it at the export. It may have gone on after the clip.
    #[prost(message, optional, tag = "1")]
    pub incident: Option<wire::Incident>,
    /// The level's name.
    #[prost(string, tag = "2")]
    pub level: String,
    /// The game's build.
    #[prost(string, tag = "3")]
    pub build: String,
    /// The identity of the whole level. Empty if the match had none.
    #[prost(string, tag = "4")]
    pub level_hash: String,
    /// The collision near the clip, in the binary level format.
    #[prost(bytes, tag = "5")]
    pub collision: Vec<u8>,
    /// The moves, the starting state and the profile.
    #[prost(message, optional, tag = "6")]
    pub clip: Option<Clip>,
}

impl Bundle {
    /// The level that the clip is judged on.
    pub fn nearby_level(&self) -> Result<Option<Arc<Level>>> {
        let read = || prepare(&decode_level(&self.collision).map_err(unreadable)?);
        (!self.collision.is_empty()).then(read).transpose()
    }
}

impl Clip {
    /// A small part of `source`, in the binary level format, on which the clip comes out as it does
    /// on the whole. `level` is `source`, prepared.
    pub fn nearby_collision(&self, source: &LevelSource, level: Arc<Level>) -> Result<Vec<u8>> {
        let (expected, path) = self.rerun_along(Some(level))?;
        let bodies: BTreeSet<_> = bodies::named_in(self);
        for margin in MARGINS {
            let excerpt = source.excerpt(&path.grown(margin), &bodies).map_err(unreadable)?;
            if self.rerun(Some(prepare(&excerpt)?))? == expected {
                return encode_level(&excerpt).map_err(unreadable);
            }
        }
        encode_level(source).map_err(unreadable)
    }
}

fn prepare(source: &LevelSource) -> Result<Arc<Level>> {
    Level::new(source).map(Arc::new).map_err(unreadable)
}

/// The half of a signing key that checks a signature.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct PublicKey([u8; 32]);

impl FromStr for PublicKey {
    type Err = EvidenceError;

    fn from_str(digits: &str) -> Result<Self> {
        let mut key = [0; 32];
        hex::decode_to_slice(digits.trim(), &mut key).map_err(|_| EvidenceError::NotAKey)?;
        Ok(Self(key))
    }
}

impl fmt::Display for PublicKey {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&hex::encode(self.0))
    }
}

/// Signs bundles with Ed25519.
pub struct Signer {
    pair: Ed25519KeyPair,
    public: PublicKey,
}

impl Signer {
    /// From 32 secret random bytes.
    pub fn new(seed: &[u8]) -> Result<Self> {
        let pair = Ed25519KeyPair::from_seed_unchecked(seed).map_err(|_| EvidenceError::NotAKey)?;
        let public = pair.public_key().as_ref().try_into().map_err(|_| EvidenceError::NotAKey)?;
        Ok(Self { pair, public: PublicKey(public) })
    }

    /// The key that checks its signatures.
    pub fn public_key(&self) -> PublicKey {
        self.public
    }

    /// The bytes of the file.
    pub fn seal(&self, bundle: &Bundle) -> Vec<u8> {
        let mut file = [&MAGIC[..], &VERSION.to_le_bytes(), &self.public.0, &pack(bundle)].concat();
        let signature = self.pair.sign(&file);
        file.extend(signature.as_ref());
        file
    }
}

/// A file whose signature fits the key that it names. Whether to trust that key is up to the reader.
pub struct Sealed<'a> {
    /// Who signed it.
    pub key: PublicKey,
    version: u32,
    content: &'a [u8],
}

impl<'a> Sealed<'a> {
    /// Checks the signature, and reads nothing of the content.
    pub fn check(file: &'a [u8]) -> Result<Self> {
        if !file.starts_with(&MAGIC) {
            return Err(EvidenceError::NotABundle);
        }
        let parts = || {
            let (signed, signature) = file.split_last_chunk::<SIGNATURE_BYTES>()?;
            let (version, rest) = signed.strip_prefix(&MAGIC)?.split_first_chunk()?;
            let (&key, content) = rest.split_first_chunk()?;
            UnparsedPublicKey::new(&ED25519, key).verify(signed, signature).ok()?;
            Some(Self { key: PublicKey(key), version: u32::from_le_bytes(*version), content })
        };
        parts().ok_or(EvidenceError::Altered)
    }

    /// Reads the content.
    pub fn open(&self) -> Result<Bundle> {
        if self.version > VERSION {
            return Err(EvidenceError::TooNew(self.version));
        }
        unpack(self.content)
    }
}
