//! glTF files: quantised and sparse, with collision nodes, and packed with meshopt.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use optimesh::{indexcodec, vertexcodec};
use serde_json::{Value, json};

const CORNERS: [[f32; 3]; 4] = [[0., 0., 0.], [4., 0., 0.], [0., 0., 4.], [4., 1., 4.]];
const INDICES: [u32; 6] = [0, 1, 2, 2, 1, 3];

pub(crate) fn texts() -> Vec<Vec<u8>> {
    let embed = |(mut document, buffer): (Value, Vec<u8>)| {
        document["buffers"][0]["uri"] =
            format!("data:application/gltf-buffer;base64,{}", BASE64_STANDARD.encode(buffer))
                .into();
        document.to_string().into()
    };
    [plain(), with_colliders(), packed()].map(embed).into()
}

pub(crate) fn binaries() -> Vec<Vec<u8>> {
    [plain(), with_colliders(), packed()]
        .map(|(json, buffer)| glb(json.to_string().as_bytes(), &buffer))
        .into()
}

pub(crate) fn glb(json: &[u8], binary: &[u8]) -> Vec<u8> {
    let word = |number: usize| (number as u32).to_le_bytes();
    let chunks = [&word(json.len()), b"JSON", json, &word(binary.len()), b"BIN\0", binary].concat();
    [b"glTF".as_slice(), &word(2), &word(12 + chunks.len()), &chunks].concat()
}

fn corner_bytes() -> Vec<u8> {
    CORNERS.as_flattened().iter().flat_map(|number| number.to_le_bytes()).collect()
}

fn plain() -> (Value, Vec<u8>) {
    let buffer = [corner_bytes(), INDICES.map(|index| index as u8).into()].concat();
    let sparse = json!({
        "count": 2,
        "indices": {"bufferView": 1, "byteOffset": 1, "componentType": 5121},
        "values": {"bufferView": 0, "byteOffset": 12},
    });
    let document = json!({
        "asset": {"version": "2.0"},
        "extensionsRequired": ["KHR_mesh_quantization", "KHR_materials_unlit"],
        "scene": 0,
        "scenes": [{"nodes": [0, 2]}],
        "nodes": [
            {"mesh": 0, "children": [1], "translation": [1, 0, 2], "scale": [1, 2, -1]},
            {"mesh": 1, "matrix": [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 5, 0, 0, 1]},
            {"mesh": 0, "rotation": [0, 0.6, 0, 0.8]},
        ],
        "meshes": [
            {"primitives": [{"attributes": {"POSITION": 0}, "indices": 1, "mode": 4}]},
            {"primitives": [
                {"attributes": {"POSITION": 2}, "mode": 5},
                {"attributes": {"POSITION": 3}, "mode": 6},
            ]},
        ],
        "accessors": [
            {"bufferView": 0, "componentType": 5126, "count": 4, "type": "VEC3"},
            {"bufferView": 1, "componentType": 5121, "count": 6, "type": "SCALAR"},
            {"componentType": 5126, "count": 3, "type": "VEC3", "sparse": sparse},
            {"bufferView": 0, "componentType": 5122, "normalized": true, "count": 4, "type": "VEC3"},
        ],
        "bufferViews": [
            {"buffer": 0, "byteLength": 48, "byteStride": 12},
            {"buffer": 0, "byteOffset": 48, "byteLength": 6},
        ],
        "buffers": [{"byteLength": buffer.len()}],
    });
    (document, buffer)
}

fn with_colliders() -> (Value, Vec<u8>) {
    let (mut document, buffer) = plain();
    let instancing = json!({"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": 0}}});
    document["scenes"][0]["nodes"] = json!([0, 1, 2, 4, 5]);
    document["nodes"] = json!([
        {"name": "rock", "mesh": 1, "extensions": instancing},
        {"name": "UCX_rock_01", "mesh": 0, "translation": [0, 1, 0]},
        {"name": "tree.001", "mesh": 1, "scale": [1, 3, 1], "children": [3]},
        {"name": "UCP_tree.001", "mesh": 0},
        {"name": "USP_lost", "mesh": 0, "scale": [2, 2, 2]},
        {"name": "copy", "mesh": 1, "translation": [9, 0, 0]},
    ]);
    (document, buffer)
}

fn packed() -> (Value, Vec<u8>) {
    let mut buffer = Vec::new();
    let mut view =
        |mode, filter, count: usize, stride: usize, pack: &dyn Fn(&mut [u8]) -> usize| {
            let mut room = [0; 1024];
            let length = pack(&mut room);
            let meshopt = json!({
                "buffer": 0, "byteOffset": buffer.len(), "byteLength": length, "byteStride": stride,
                "count": count, "mode": mode, "filter": filter,
            });
            buffer.extend(&room[..length]);
            let extensions = json!({"EXT_meshopt_compression": meshopt});
            json!({"buffer": 1, "byteLength": count * stride, "extensions": extensions})
        };
    let mut attributes = |filter, bytes: &[u8], stride, version| {
        let count = bytes.len() / stride;
        view("ATTRIBUTES", filter, count, stride, &|room| {
            vertexcodec::encode_vertex_buffer_level(room, bytes, count, stride, 2, version)
        })
    };
    let turns = [0_i16, 0, 0, 0x7fff, 9000, 0, 0, 0x7fff].map(i16::to_le_bytes);
    let places = [0_u32, 0, 0, 9, 1, 0].map(u32::to_le_bytes);
    let views = [
        attributes("NONE", &corner_bytes(), 12, 0),
        attributes("QUATERNION", turns.as_flattened(), 8, 1),
        attributes("EXPONENTIAL", places.as_flattened(), 12, 1),
        view("TRIANGLES", "NONE", 6, 2, &|room| indexcodec::encode_index_buffer(room, &INDICES)),
        view("INDICES", "NONE", 6, 4, &|room| indexcodec::encode_index_sequence(room, &INDICES)),
    ];
    let instancing = json!({"attributes": {"ROTATION": 1, "TRANSLATION": 2}});
    let document = json!({
        "asset": {"version": "2.0"},
        "nodes": [{"mesh": 0, "extensions": {"EXT_mesh_gpu_instancing": instancing}}],
        "meshes": [{"primitives": [
            {"attributes": {"POSITION": 0}, "indices": 3},
            {"attributes": {"POSITION": 0}, "indices": 4},
        ]}],
        "accessors": [
            {"bufferView": 0, "componentType": 5126, "count": 4, "type": "VEC3"},
            {"bufferView": 1, "componentType": 5122, "normalized": true, "count": 2, "type": "VEC4"},
            {"bufferView": 2, "componentType": 5126, "count": 2, "type": "VEC3"},
            {"bufferView": 3, "componentType": 5123, "count": 6, "type": "SCALAR"},
            {"bufferView": 4, "componentType": 5125, "count": 6, "type": "SCALAR"},
        ],
        "bufferViews": views,
        "buffers": [{"byteLength": buffer.len()}, {"byteLength": 0}],
    });
    (document, buffer)
}
