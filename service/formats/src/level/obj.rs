//! Wavefront OBJ. Only vertices, faces and the names of their objects matter to collision.

use std::collections::HashMap;

use surefoot_sim::{DAffine3, DVec3};

use super::collision_nodes::{Node, Scene};
use super::mesh::{MeshBuilder, triangulate};
use super::names::Names;
use crate::error::{FormatError, Result, quoted, refuse};

/// No coordinate is this large in any unit, and below it products cannot overflow.
const LARGEST_COORDINATE: f64 = 1e15;

/// Statements that end in a name or a path, where a last backslash is no continuation.
const NAMING: [&str; 4] = ["o", "g", "usemtl", "mtllib"];

/// The other statements of the format, which hold nothing solid.
const IGNORED: &str = "vt vn vp s l p mg cstype deg bmat step curv curv2 parm trim hole scrv sp \
    end con bevel c_interp d_interp lod maplib usemap shadow_obj trace_obj ctech stech";

#[derive(Default)]
struct Model {
    points: Vec<DVec3>,
    /// The corners of all faces, one face after another.
    corners: Vec<u32>,
    /// Each face's line, and its number of corners.
    faces: Vec<(u64, usize)>,
    runs: Vec<Run>,
    /// The first statement that may have been solid but was not read, and its line.
    skipped: Option<(u64, String)>,
}

/// The faces from one `o` or `g` to the next.
#[derive(Default)]
struct Run {
    first_face: usize,
    object: Names,
    /// `None` straight after an `o`.
    group: Option<Names>,
}

impl Run {
    /// What its mesh is called, and whether its own statement said so.
    fn names(&self, goes_by_objects: bool) -> (Names, bool) {
        let is_collider = |names: &Names| names.collider().is_some();
        match &self.group {
            Some(group)
                if !goes_by_objects || (is_collider(group) && !is_collider(&self.object)) =>
            {
                (group.clone(), true)
            }
            None if !goes_by_objects => (Names::default(), true),
            group => (self.object.clone(), group.is_none()),
        }
    }
}

pub(super) fn parse(text: &str, warnings: &mut Vec<String>) -> Result<Scene> {
    let mut model = Model::default();
    let mut lines = (1..).zip(text.lines().map(without_comment));
    let mut words = Vec::new();
    while let Some((line, mut rest)) = lines.next() {
        words.clear();
        while let Some(start) = rest.strip_suffix('\\') {
            words.extend(start.split_whitespace());
            let names = words.first().is_some_and(|keyword| NAMING.contains(keyword));
            rest = if names { "" } else { lines.next().map_or("", |(_, next)| next) };
        }
        words.extend(rest.split_whitespace());
        if let [keyword, arguments @ ..] = words.as_slice() {
            model.read(line, keyword, arguments).map_err(|error| error.on_line(line))?;
        }
    }
    if let Some((line, keyword)) = &model.skipped {
        warnings.push(format!(
            "line {line}: skipped {keyword}, and any other statement like it; only `v` and `f` \
             make collision"
        ));
    }
    model.into_scene()
}

fn without_comment(line: &str) -> &str {
    line.split_once('#').map_or(line, |(statement, _)| statement).trim_end()
}

impl Model {
    fn read(&mut self, line: u64, keyword: &str, arguments: &[&str]) -> Result<()> {
        match (keyword, arguments) {
            ("v" | "V", [x, y, z, ..]) => {
                self.points.push(DVec3::new(coordinate(x)?, coordinate(y)?, coordinate(z)?));
            }
            ("v" | "V", _) => refuse!("a vertex needs three numbers, as in `v 0 1.5 2`"),
            ("f" | "F" | "fo", [_, _, _, ..]) => {
                for argument in arguments {
                    self.corners.push(corner(argument, self.points.len())?);
                }
                self.faces.push((line, arguments.len()));
            }
            ("f" | "F" | "fo", _) => refuse!("a face needs three corners, as in `f 1 2 3`"),
            ("o" | "O", _) => {
                let object = names(arguments, false);
                self.runs.push(Run { first_face: self.faces.len(), object, group: None });
            }
            ("g" | "G", _) => {
                let object = self.runs.last().map(|run| run.object.clone()).unwrap_or_default();
                let group = Some(names(arguments, true));
                self.runs.push(Run { first_face: self.faces.len(), object, group });
            }
            _ => {
                let mut harmless = IGNORED.split(' ').chain(NAMING);
                if !harmless.any(|known| known.eq_ignore_ascii_case(keyword)) {
                    self.skipped.get_or_insert_with(|| (line, quoted(keyword)));
                }
            }
        }
        Ok(())
    }

    /// It is one mesh, unless colliders need its parts told apart.
    fn into_scene(mut self) -> Result<Scene> {
        let mut runs = std::mem::take(&mut self.runs);
        // Meshes go by the names of objects, or of groups if that is where the colliders are named.
        let goes_by_objects = runs.iter().any(|run| run.object.collider().is_some());
        if !goes_by_objects
            && runs.iter().flat_map(|run| &run.group).all(|it| it.collider().is_none())
        {
            runs.clear();
        }
        runs.insert(0, Run::default());
        let ends = runs.iter().skip(1).map(|run| run.first_face).chain([self.faces.len()]);

        let mut meshes = Meshes::default();
        let mut corners = self.corners.as_slice();
        for (run, end) in runs.iter().zip(ends) {
            let triangles = self.cut_up(&self.faces[run.first_face..end], &mut corners)?;
            let (names, is_restated) = run.names(goes_by_objects);
            meshes
                .for_run(names, is_restated, triangles.as_flattened())
                .add(&self.points, triangles)?;
        }

        let mut scene = Scene::default();
        for (names, mesh) in meshes.all {
            let (Some(shape), at) = (mesh.finish(), scene.nodes.len()) else { continue };
            scene.level.place(shape, DAffine3::IDENTITY);
            scene.nodes.push(Node { names, frame: DAffine3::IDENTITY, instances: at..at + 1 });
        }
        Ok(scene)
    }

    /// Faces are cut up last, because they may come before their vertices.
    fn cut_up(&self, faces: &[(u64, usize)], corners: &mut &[u32]) -> Result<Vec<[u32; 3]>> {
        let mut triangles = Vec::new();
        for &(line, length) in faces {
            let face;
            (face, *corners) = corners.split_at(length);
            let count = self.points.len();
            if let Some(&missing) = face.iter().find(|&&corner| corner as usize >= count) {
                let number = u64::from(missing) + 1;
                let message = format!(
                    "the face uses vertex {number}, but the file has only {count}; export it again"
                );
                return Err(FormatError::new(message).on_line(line));
            }
            triangulate(&self.points, face, &mut triangles).map_err(|error| error.on_line(line))?;
        }
        Ok(triangles)
    }
}

#[derive(Default)]
struct Meshes {
    all: Vec<(Names, MeshBuilder)>,
    /// The first and the latest mesh of each name.
    by_name: HashMap<Names, (usize, usize)>,
    /// By the first mesh of a collider's name, and a vertex: the mesh of that name that has it.
    by_vertex: HashMap<(usize, u32), usize>,
}

impl Meshes {
    /// A name comes again where an exporter has sorted faces by their material. But a collider's
    /// that is stated again, for other vertices, is another collider.
    fn for_run(&mut self, names: Names, is_restated: bool, corners: &[u32]) -> &mut MeshBuilder {
        let new = self.all.len();
        let (first, latest) = self.by_name.entry(names.clone()).or_insert((new, new));
        if names.collider().is_some() {
            if is_restated {
                let known = corners.iter().find_map(|&it| self.by_vertex.get(&(*first, it)));
                *latest = known.copied().unwrap_or(new);
            }
            self.by_vertex.extend(corners.iter().map(|&it| ((*first, it), *latest)));
        }
        if *latest == new {
            self.all.push((names, MeshBuilder::default()));
        }
        &mut self.all[*latest].1
    }
}

/// Cut short, since each group repeats its object's.
fn names(words: &[&str], may_be_list: bool) -> Names {
    Names { own: words.join(" ").chars().take(256).collect(), mesh: String::new(), may_be_list }
}

fn coordinate(word: &str) -> Result<f64> {
    // Some exporters follow the machine's locale, and write a decimal comma.
    match word.parse::<f64>().or_else(|_| word.replacen(',', ".", 1).parse()) {
        Ok(number) if number.abs() < LARGEST_COORDINATE => Ok(number),
        _ => refuse!("{} is not a coordinate; write a finite number such as -1.25", quoted(word)),
    }
}

/// The vertex, counted from 0, of a corner such as `7`, `7/2/3` or `-1`.
fn corner(word: &str, vertices_so_far: usize) -> Result<u32> {
    let number = word.split_once('/').map_or(word, |(vertex, _)| vertex).parse::<i64>();
    let index = match number {
        Ok(number @ 1..) => number - 1,
        Ok(number @ ..=-1) => number + vertices_so_far as i64,
        _ => -1,
    };
    u32::try_from(index).or_else(|_| {
        refuse!(
            "{} names no vertex; count from 1, or back from -1 through the {vertices_so_far} so far",
            quoted(word)
        )
    })
}
