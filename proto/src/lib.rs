//! The `surefoot.v1` gRPC API: messages, clients and server traits.
//!
//! Later versions add fields, so build messages with `..Default::default()`.

mod codec;

/// The `surefoot.v1` package.
#[allow(missing_docs, clippy::all)] // Generated code.
pub mod v1 {
    tonic::include_proto!("surefoot.v1");
}

/// The encoded `FileDescriptorSet` of the API, for gRPC reflection.
pub const FILE_DESCRIPTOR_SET: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/descriptors.bin"));
