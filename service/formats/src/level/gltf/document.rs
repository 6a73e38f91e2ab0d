//! The parts of a glTF document that bear on geometry.
//!
//! The rest is never looked at, so a broken material or a missing texture is no obstacle. Numbers
//! are kept in f64, since a node may stand kilometres from the origin.

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::whole;
use crate::error::{Result, refuse};

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Document {
    pub(super) asset: Asset,
    pub(super) extensions_required: Vec<String>,
    #[serde(default, deserialize_with = "whole::optional")]
    pub(super) scene: Option<usize>,
    pub(super) scenes: Vec<Scene>,
    pub(super) nodes: Vec<Node>,
    pub(super) meshes: Vec<Mesh>,
    pub(super) accessors: Vec<Accessor>,
    pub(super) buffer_views: Vec<View>,
    pub(super) buffers: Vec<Buffer>,
}

/// Follows a reference from one part of the document to another.
pub(super) fn look_up<'a, T>(list: &'a [T], name: &str, index: usize) -> Result<&'a T> {
    match list.get(index) {
        Some(item) => Ok(item),
        None => refuse!("{name}[{index}] is used but does not exist; export the level again"),
    }
}

#[derive(Default, Deserialize)]
pub(super) struct Asset {
    pub(super) version: String,
}

#[derive(Deserialize)]
pub(super) struct Scene {
    #[serde(default, deserialize_with = "whole::list")]
    pub(super) nodes: Vec<usize>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Node {
    pub(super) name: Name,
    #[serde(deserialize_with = "whole::list")]
    pub(super) children: Vec<usize>,
    #[serde(default, deserialize_with = "whole::optional")]
    pub(super) mesh: Option<usize>,
    pub(super) matrix: Option<Box<[f64; 16]>>,
    pub(super) translation: [f64; 3],
    pub(super) rotation: Option<[f64; 4]>,
    pub(super) scale: Option<[f64; 3]>,
    pub(super) extensions: NodeExtensions,
}

/// One that is not text counts as none, since a level is whole without it.
#[derive(Default, Deserialize)]
pub(super) struct Name(serde_json::Value);

impl Name {
    /// Cut short, since many nodes may share one mesh's.
    pub(super) fn text(&self) -> String {
        self.0.as_str().unwrap_or_default().trim().chars().take(256).collect()
    }
}

#[derive(Default, Deserialize)]
pub(super) struct NodeExtensions {
    #[serde(rename = "EXT_mesh_gpu_instancing")]
    pub(super) instancing: Option<Instancing>,
}

#[derive(Deserialize)]
pub(super) struct Instancing {
    pub(super) attributes: InstanceAttributes,
}

#[derive(Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub(super) struct InstanceAttributes {
    #[serde(default, deserialize_with = "whole::optional")]
    pub(super) translation: Option<usize>,
    #[serde(default, deserialize_with = "whole::optional")]
    pub(super) rotation: Option<usize>,
    #[serde(default, deserialize_with = "whole::optional")]
    pub(super) scale: Option<usize>,
}

#[derive(Deserialize)]
pub(super) struct Mesh {
    #[serde(default)]
    pub(super) name: Name,
    pub(super) primitives: Vec<Primitive>,
}

#[derive(Deserialize)]
pub(super) struct Primitive {
    pub(super) attributes: VertexAttributes,
    #[serde(default, deserialize_with = "whole::optional")]
    pub(super) indices: Option<usize>,
    #[serde(default, deserialize_with = "whole::optional")]
    pub(super) mode: Option<u32>,
    #[serde(default)]
    pub(super) extensions: PrimitiveExtensions,
}

#[derive(Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub(super) struct VertexAttributes {
    #[serde(default, deserialize_with = "whole::optional")]
    pub(super) position: Option<usize>,
}

#[derive(Default, Deserialize)]
pub(super) struct PrimitiveExtensions {
    #[serde(rename = "KHR_draco_mesh_compression")]
    pub(super) draco: Option<IgnoredAny>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Accessor {
    #[serde(default, deserialize_with = "whole::optional")]
    pub(super) buffer_view: Option<usize>,
    #[serde(default, deserialize_with = "whole::one")]
    pub(super) byte_offset: usize,
    #[serde(deserialize_with = "whole::one")]
    pub(super) component_type: u32,
    #[serde(default)]
    pub(super) normalized: bool,
    #[serde(deserialize_with = "whole::one")]
    pub(super) count: usize,
    #[serde(rename = "type")]
    pub(super) element_type: String,
    pub(super) sparse: Option<Sparse>,
}

#[derive(Deserialize)]
pub(super) struct Sparse {
    #[serde(deserialize_with = "whole::one")]
    pub(super) count: usize,
    pub(super) indices: SparsePart,
    pub(super) values: SparsePart,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct SparsePart {
    #[serde(deserialize_with = "whole::one")]
    pub(super) buffer_view: usize,
    #[serde(default, deserialize_with = "whole::one")]
    pub(super) byte_offset: usize,
    #[serde(default, deserialize_with = "whole::one")]
    pub(super) component_type: u32,
}

/// A run of bytes in a buffer.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Span {
    #[serde(deserialize_with = "whole::one")]
    pub(super) buffer: usize,
    #[serde(default, deserialize_with = "whole::one")]
    pub(super) byte_offset: usize,
    #[serde(deserialize_with = "whole::one")]
    pub(super) byte_length: usize,
    #[serde(default, deserialize_with = "whole::optional")]
    pub(super) byte_stride: Option<usize>,
}

#[derive(Deserialize)]
pub(super) struct View {
    #[serde(flatten)]
    pub(super) span: Span,
    #[serde(default)]
    pub(super) extensions: ViewExtensions,
}

#[derive(Default, Deserialize)]
pub(super) struct ViewExtensions {
    #[serde(rename = "EXT_meshopt_compression", alias = "KHR_meshopt_compression")]
    pub(super) meshopt: Option<Meshopt>,
}

#[derive(Deserialize)]
pub(super) struct Meshopt {
    #[serde(flatten)]
    pub(super) span: Span,
    #[serde(deserialize_with = "whole::one")]
    pub(super) count: usize,
    pub(super) mode: String,
    pub(super) filter: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Buffer {
    pub(super) uri: Option<String>,
    #[serde(deserialize_with = "whole::one")]
    pub(super) byte_length: usize,
}
