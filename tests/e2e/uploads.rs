//! Levels and profiles.

use std::net::TcpListener;

use surefoot_formats::encode_level;
use surefoot_proto::v1::upload_level_request::Part;
use surefoot_proto::v1::{Axes, LevelFormat, LevelHeader, Vector};
use surefoot_sim::{DAffine3, DVec2, DVec3, LevelSource, Shape};
use tonic::Code;

use crate::support::scene::{Script, floor, header, is_all_clean, lay_floor, one_cheat};
use crate::support::{Service, assert_refused, until};

const TRIANGLE_OBJ: &[u8] = b"v 0 0 0\nv 10 0 0\nv 0 2 30\nf 1 2 3\n";

/// A capsule 1 m taller than the stock one, so that a stock player's claims are not its own.
const TALL: &str = "[movement]\ncapsule_half_height = 138";

#[tokio::test]
async fn a_level_is_known_by_its_content_in_unreal_space() {
    let service = Service::start().await;
    let client = service.client();
    let obj = |name, axes: Axes, scale| LevelHeader {
        axes: axes.into(),
        scale,
        ..header(name, LevelFormat::Obj)
    };

    let metres = client.upload_level(obj("a", Axes::YUpM, 0.0), TRIANGLE_OBJ).await.unwrap();
    let scaled = client.upload_level(obj("b", Axes::UnrealObj, 100.0), TRIANGLE_OBJ).await.unwrap();
    let small = client.upload_level(obj("c", Axes::UnrealObj, 0.0), TRIANGLE_OBJ).await.unwrap();

    assert_eq!((metres.triangles, metres.instances), (1, 1));
    assert_eq!(metres.bounds_min, Some(Vector::default()));
    assert_eq!(metres.bounds_max, Some(Vector { x: 1_000.0, y: 3_000.0, z: 200.0 }));
    assert_eq!(metres.hash, scaled.hash);
    assert_ne!(metres.hash, small.hash);
    assert!(!small.warnings.is_empty(), "a level 30 cm across should raise a doubt");
    let honest = "SELECT count(*) FROM levels WHERE hash = encode(sha256(content), 'hex')";
    assert_eq!(service.host.number(honest).await, 2);
}

#[tokio::test]
async fn a_level_of_many_megabytes_is_stored_whole_by_rival_uploads_and_read_back_after_a_restart()
{
    let service = Service::start().await;
    // Rough, so that it cannot be packed small, and far below the floor that comes after it.
    let heights = (0..1_000_000_u64).map(|at| -5_000.0 - (at * at % 9_973) as f32 / 7.0).collect();
    let terrain =
        Shape::Heightfield { columns: 1_000, spacing: DVec2::splat(10.0), heights, holes: vec![] };
    let mut source = LevelSource::default();
    source.place(terrain, DAffine3::IDENTITY);
    let slab = Shape::Box { half_extent: DVec3::new(2e4, 2e4, 50.0) };
    source.place(slab, DAffine3::from_translation(DVec3::NEG_Z * 50.0));
    let (client, file) = (service.client(), encode_level(&source).unwrap());

    let upload = |name| client.upload_level(header(name, LevelFormat::NativeBinary), &file);
    let (one, other) = tokio::join!(upload("floor"), upload("twin"));

    assert_eq!(one.unwrap().hash, other.unwrap().hash);
    let whole =
        "SELECT length(content)::bigint FROM levels WHERE hash = encode(sha256(content), 'hex')";
    assert_eq!(service.host.number(whole).await, file.len() as i64);
    let service = service.stop().await.start().await;
    let played = service.client().submit(&Script::new("m").enter("ada").stand(8).last()).await;
    assert!(is_all_clean(&played.unwrap()));
}

#[tokio::test]
async fn an_upload_that_is_given_up_while_it_is_stored_harms_no_later_one() {
    let service = Service::start().await;
    let (client, host) = (service.client(), &service.host);
    host.execute(
        "CREATE FUNCTION dawdle() RETURNS trigger LANGUAGE plpgsql
         AS 'BEGIN PERFORM pg_sleep(2); RETURN NEW; END';
         CREATE TRIGGER slow BEFORE INSERT ON levels FOR EACH ROW EXECUTE FUNCTION dawdle()",
    )
    .await;
    let asleep = "SELECT count(*) FROM pg_stat_activity WHERE wait_event = 'PgSleep'";
    tokio::select! {
        () = lay_floor(&client) => {}
        () = until("the level is being stored", async || host.number(asleep).await == 1) => {}
    }
    host.execute("DROP TRIGGER slow ON levels").await;

    for height in 1..=20 {
        let file = floor(height.into());
        client.upload_level(header("floor", LevelFormat::NativeJson), &file).await.unwrap();
    }
    assert!(host.number("SELECT count(*) FROM levels").await >= 20);
}

#[tokio::test]
async fn a_bad_upload_is_refused_with_its_cause_and_stores_nothing() {
    let service = Service::start().await;
    let client = service.client();
    let file = floor(0.0);
    let json = header("floor", LevelFormat::NativeJson);
    let sized = |size: usize| Part::Header(LevelHeader { size: size as u64, ..json.clone() });
    let (whole, chunk) = (sized(file.len()), Part::Chunk(file.clone()));

    for (parts, words) in [
        (vec![], "header: is missing"),
        (vec![chunk.clone()], "header: is missing"),
        (vec![whole.clone(), whole, chunk.clone()], "header: came twice"),
        (vec![sized(file.len() + 1), chunk.clone()], "the upload ended after"),
        (vec![sized(file.len() - 1), chunk], "more bytes came"),
    ] {
        assert_refused(client.upload_parts(parts).await, Code::InvalidArgument, words);
    }
    let y_up = LevelHeader { axes: Axes::YUpM.into(), ..header("floor", LevelFormat::Obj) };
    for (header, file, words) in [
        (header("", LevelFormat::NativeJson), &*file, "header.name"),
        (header("floor", LevelFormat::Unspecified), &file, "header.format"),
        (LevelHeader { axes: 99, ..json.clone() }, &file, "header.axes"),
        (LevelHeader { scale: f64::NAN, ..json.clone() }, &file, "scale"),
        (header("floor", LevelFormat::Obj), TRIANGLE_OBJ, "axes"),
        (y_up, b"v 0 0 0\nv 1 0 0\nf 1 2 9\n", "line 3"),
        (json.clone(), &file[..40], "the level file"),
        (header("floor", LevelFormat::Gltf), &file, "the level file"),
        (header("floor", LevelFormat::NativeBinary), &file, "the level file"),
    ] {
        assert_refused(client.upload_level(header, file).await, Code::InvalidArgument, words);
    }
    let huge_file = client.upload_parts(vec![sized(1 << 40)]).await;
    assert_refused(huge_file, Code::ResourceExhausted, "bytes in a level file");
    let huge_chunk = client.upload_parts(vec![sized(5 << 20), Part::Chunk(vec![0; 5 << 20])]).await;
    assert_refused(huge_chunk, Code::ResourceExhausted, "bytes in one message");

    let misspelt = client.upload_profile("p", "[movement]\nmax_walk_sped = 1").await;
    assert_refused(misspelt, Code::InvalidArgument, "max_walk_speed");
    assert_refused(client.upload_profile("stock", "").await, Code::InvalidArgument, "built in");
    assert_refused(client.upload_profile("a\0b", "").await, Code::InvalidArgument, "NUL");
    let huge_profile = client.upload_profile("p", &"\n".repeat(1 << 20)).await;
    assert_refused(huge_profile, Code::ResourceExhausted, "bytes in a profile");

    let stored = "SELECT (SELECT count(*) FROM levels) + (SELECT count(*) FROM profiles)";
    assert_eq!(service.host.number(stored).await, 0);
}

#[tokio::test]
async fn a_build_gets_its_own_level_or_else_the_general_one() {
    let service = Service::start().await;
    let client = service.client();
    lay_floor(&client).await;
    let sunken = LevelHeader { build: "v2".into(), ..header("floor", LevelFormat::NativeJson) };
    client.upload_level(sunken, &floor(-500.0)).await.unwrap();

    let stand_on = async |level: &str, build: &str| {
        let mut script = Script::new(&format!("{level} {build}"));
        (script.start.level, script.start.build) = (level.into(), build.into());
        client.submit(&script.enter("ann").stand(64).last()).await.unwrap()
    };

    let general = stand_on("floor", "v1").await;
    assert!(is_all_clean(&general) && general.warnings.is_empty(), "{general:?}");
    assert_eq!(stand_on("floor", "v2").await.incidents[0].rule, "flight");
    let missing = stand_on("cellar", "v1").await;
    assert!(missing.warnings[0].contains("\"cellar\" had not been uploaded"));
    assert_eq!(missing.details.iter().filter(|detail| detail.label == "no_level").count(), 64);
}

#[tokio::test]
async fn a_match_keeps_its_level_and_profiles_through_new_uploads_and_a_crash() {
    let service = Service::start().await;
    let client = service.client();
    lay_floor(&client).await;
    let plain = client.upload_profile("scout", "").await.unwrap();
    assert_eq!(client.upload_profile("medic", "# the same\n").await.unwrap(), plain);

    let mut script = Script::new("pinned");
    script.start.profile = "scout".into();
    let batches =
        [script.enter("ann").stand(64).batch(), script.enter_as("bob", "medic").stand(64).batch()];
    client.play(&batches).await;

    for name in ["scout", "medic"] {
        assert_ne!(client.upload_profile(name, TALL).await.unwrap(), plain);
    }
    let mut later = Script::new("later");
    let changed = client.submit(&later.enter_as("cy", "scout").stand(64).last()).await.unwrap();
    assert!(!is_all_clean(&changed), "the new profile should make a difference");
    client.upload_level(header("floor", LevelFormat::NativeJson), &floor(-500.0)).await.unwrap();

    let service = service.kill().await.start().await;
    let client = service.client();
    client.play(&batches).await;
    assert!(is_all_clean(&client.submit(&script.stand(64).last()).await.unwrap()));
    assert_eq!(client.report("bob").await.unwrap().verdicts.unwrap().clean, 128);
}

#[tokio::test]
async fn a_level_of_render_meshes_is_approximate_and_so_say_its_incidents() {
    let service = Service::start().await;
    let (client, folder) = (service.client(), tempfile::TempDir::new().unwrap());
    let (file, log) = (folder.path().join("floor.obj"), folder.path().join("moves.csv"));
    let (file_name, log_name) = (file.to_str().unwrap(), log.to_str().unwrap());
    std::fs::write(
        &log,
        "timestamp,x,y,z\n0.02,0,0,90.15\n0.04,0,0,90.15\n0.06,0,0,90.15\n0.08,5000,0,90.15",
    )
    .unwrap();
    let slab = "v -9000 -9000 0\nv 9000 -9000 0\nv 9000 9000 0\nv -9000 9000 0\nv 0 0 -90\nf 1 2 3 4\nf 1 2 5";

    for (object, is_approximate) in [("Floor", true), ("UCX_Floor", false)] {
        std::fs::write(&file, format!("o {object}\n{slab}")).unwrap();
        let stored = service.json(&["level", "upload", file_name, "--axes", "unreal"]);
        let answer = client.submit(&one_cheat(object, object)).await.unwrap();
        let checked =
            service.cli(&["check", "--level", file_name, "--axes", "unreal", log_name]).output();

        assert_eq!(stored["approximate"], is_approximate);
        assert_eq!(answer.incidents[0].approximate_level, is_approximate);
        for text in [
            service.command(&["report", object]),
            String::from_utf8(checked.unwrap().stdout).unwrap(),
        ] {
            assert!(
                text.contains("teleport") && text.contains("approximate") == is_approximate,
                "{text}"
            );
        }
        let header = LevelHeader { axes: Axes::Unreal.into(), ..header("raw", LevelFormat::Obj) };
        let raw = client.upload_level(header, &std::fs::read(&file).unwrap()).await.unwrap();
        assert_eq!((raw.approximate, &raw.hash.into()), (is_approximate, &stored["hash"]));
    }
}

#[tokio::test]
async fn an_uploaded_gltf_reads_no_file_and_no_url() {
    let service = Service::start().await;
    let (folder, web) =
        (tempfile::TempDir::new().unwrap(), TcpListener::bind("127.0.0.1:0").unwrap());
    let file = folder.path().join("corners.bin");
    std::fs::write(&file, [0; 36]).unwrap();
    let (path, url) = (file.to_str().unwrap(), format!("http://{}/a", web.local_addr().unwrap()));

    for uri in [path, &format!("../../../../../..{path}"), &format!("file://{path}"), &url] {
        let gltf = serde_json::json!({
            "asset": {"version": "2.0"},
            "nodes": [{"mesh": 0}],
            "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
            "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}],
            "bufferViews": [{"buffer": 0, "byteLength": 36}],
            "buffers": [{"byteLength": 36, "uri": uri}],
            "images": [{"uri": url}],
        });
        let (client, gltf) = (service.client(), gltf.to_string());
        let answer = client.upload_level(header("a", LevelFormat::Gltf), gltf.as_bytes()).await;
        assert_refused(answer, Code::InvalidArgument, "an upload must hold all its data");
    }
    web.set_nonblocking(true).unwrap();
    assert_eq!(web.accept().unwrap_err().kind(), std::io::ErrorKind::WouldBlock);
}
