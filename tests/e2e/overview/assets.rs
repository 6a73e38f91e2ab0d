//! Levels and profiles.

use surefoot_formats::parse_profile;
use surefoot_proto::v1::*;
use tonic::Code;

use super::call;
use crate::support::scene::{Script, floor, header};
use crate::support::{Service, assert_refused};

#[tokio::test]
async fn levels_are_listed_by_name_and_build_with_their_matches() {
    let service = Service::start().await;
    let client = service.client();
    for (name, build, approximate) in
        [("mine", "", true), ("floor", "v2", false), ("floor", "", false)]
    {
        let header = LevelHeader {
            build: build.into(),
            approximate,
            ..header(name, LevelFormat::NativeJson)
        };
        client.upload_level(header, &floor(0.0)).await.unwrap();
    }
    for build in ["v1", "v2", "v3"] {
        let mut script = Script::new(build);
        script.start.build = build.into();
        client.submit(&script.enter("ann").stand(1).last()).await.unwrap();
    }
    let page = async |page_token| {
        call!(client, list_levels, ListLevelsRequest { page_size: 2, page_token }).unwrap()
    };

    let first = page(String::new()).await;
    let rest = page(first.next_page_token).await;

    let levels = first.levels.iter().chain(&rest.levels);
    assert_eq!(
        Vec::from_iter(levels.map(|it| (&*it.name, &*it.build, it.matches, it.approximate))),
        [("floor", "", 2, false), ("floor", "v2", 1, false), ("mine", "", 0, true)]
    );
    assert_eq!(rest.next_page_token, "");
    let stored = service.host.number("SELECT octet_length(content)::bigint FROM levels").await;
    assert_eq!(rest.levels[0].size, stored as u64);
}

#[tokio::test]
async fn a_preview_is_the_level_or_as_much_of_it_as_was_asked_for() {
    let service = Service::start().await;
    let client = service.client();
    let level = serde_json::json!({
        "shapes": {
            "slab": {"box": {"half_extent": [500, 400, 50]}},
            "leaf": {"mesh": {"vertices": [[0,0,0], [9,0,0], [0,9,0]], "triangles": [[0,1,2]]}},
        },
        "instances": [
            {"shape": "leaf", "location": [1e6, 0, 0]}, {"shape": "slab", "location": [1e6, 0, -50]},
        ],
    });
    let level = level.to_string().into_bytes();
    let hash =
        client.upload_level(header("l", LevelFormat::NativeJson), &level).await.unwrap().hash;
    let preview = async |hash: &str, max_triangles| {
        call!(
            client,
            get_level_preview,
            GetLevelPreviewRequest { hash: hash.into(), max_triangles }
        )
    };

    let (whole, part) = (preview(&hash, 0).await.unwrap(), preview(&hash, 12).await.unwrap());

    assert_eq!((whole.triangle_count, whole.instances), (1, 2));
    assert_eq!(whole.bounds_min, Some(Vector { x: 1e6 - 500.0, y: -400.0, z: -100.0 }));
    assert_eq!(whole.bounds_max, Some(Vector { x: 1e6 + 500.0, y: 400.0, z: 0.0 }));
    let [whole, part] = [whole, part].map(|it| it.triangles.unwrap());
    assert_eq!((whole.corners.len(), whole.simplified), (13 * 36, false));
    let Vector { x, y, z } = whole.origin.unwrap();
    let numbers = whole.corners.as_chunks().0.iter().zip([x, y, z].repeat(3));
    let leaf = numbers.map(|(&bytes, origin)| f64::from(f32::from_le_bytes(bytes)) + origin);
    assert_eq!(Vec::from_iter(leaf), [1e6, 0.0, 0.0, 1e6 + 9.0, 0.0, 0.0, 1e6, 9.0, 0.0]);
    assert_eq!((&part.corners[..], part.simplified), (&whole.corners[36..], true));
    assert_refused(preview("0123", 0).await, Code::NotFound, "0123");
}

#[tokio::test]
async fn built_in_profiles_are_listed_and_given_among_the_uploaded_ones() {
    let service = Service::start().await;
    let client = service.client();
    let hash = client.upload_profile("quick", "[movement]\nmax_walk_speed = 777").await.unwrap();
    let page = async |page_token| {
        call!(client, list_profiles, ListProfilesRequest { page_size: 3, page_token }).unwrap()
    };
    let get =
        async |name: &str| call!(client, get_profile, GetProfileRequest { name: name.into() });

    let first = page(String::new()).await;
    let listed = [first.profiles, page(first.next_page_token).await.profiles].concat();

    assert_eq!(
        Vec::from_iter(listed.iter().map(|it| (&*it.name, &*it.hash, it.upload_time.is_some()))),
        [
            ("parkour", "", false),
            ("quick", &*hash, true),
            ("stock", "", false),
            ("third-person", "", false)
        ]
    );
    for summary in listed {
        let profile = get(&summary.name).await.unwrap();
        parse_profile(&profile.toml).unwrap();
        assert_eq!(profile.toml.contains("max_walk_speed = 777"), summary.name == "quick");
        assert_eq!(profile.summary, Some(summary));
    }
    assert_refused(get("slow").await, Code::NotFound, "slow");
}
