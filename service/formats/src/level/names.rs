//! What a node is called, and whether that makes it a collider.

use super::fitting::Kind;

/// Ends one of Maya's namespaces, or a parent in a path.
const SCOPE_ENDS: [char; 2] = [':', '|'];

/// Any may be empty.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(super) struct Names {
    pub(super) own: String,
    pub(super) mesh: String,
    /// Whether `own` follows an OBJ's `g`, and so is a list of groups or else one name with spaces.
    pub(super) may_be_list: bool,
}

/// A name such as `kit:UCX_Crate_01`, taken apart.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Collider<'a> {
    pub(super) kind: Kind,
    /// What comes before the prefix.
    pub(super) scope: &'a str,
    /// What comes after it.
    pub(super) target: &'a str,
    /// The start of `target`, if the rest may be other groups.
    pub(super) listed_target: Option<&'a str>,
}

impl Names {
    pub(super) fn collider(&self) -> Option<Collider<'_>> {
        if !self.may_be_list {
            return Collider::named(&self.own).or_else(|| Collider::named(&self.mesh));
        }
        let mut start = 0;
        self.own.split(' ').find_map(|word| {
            let at = start;
            start += word.len() + 1;
            let listed = Collider::named(word)?;
            let target = &self.own[at + word.len() - listed.target.len()..];
            // The number of a part ends a name, as in `UCX_My Crate_01`.
            let is_one_name = !is_part(listed.target) && is_part(target);
            Some(Collider {
                target,
                listed_target: (!is_one_name).then_some(listed.target),
                ..listed
            })
        })
    }

    /// The groups that it may be in.
    pub(super) fn groups(&self) -> impl Iterator<Item = &str> {
        self.own.split(' ').filter(|_| self.may_be_list)
    }
}

impl<'a> Collider<'a> {
    fn named(name: &'a str) -> Option<Self> {
        let starts = name.match_indices(SCOPE_ENDS).map(|(at, _)| at + 1);
        [0].into_iter().chain(starts).find_map(|start| {
            let (scope, rest) = name.split_at(start);
            let (prefix, target) = rest.split_at_checked(4)?;
            let kind = match &*prefix.to_ascii_uppercase() {
                // A box's hull is the box, however it is turned.
                "UCX_" | "UBX_" => Kind::Hull,
                "USP_" => Kind::Sphere,
                "UCP_" => Kind::Capsule,
                _ => return None,
            };
            Some(Self { kind, scope, target, listed_target: None })
        })
    }
}

/// What a target may be the name of, likeliest first. It may end in `_01` for one of several
/// parts, and then in `.001` for a copy.
pub(super) fn readings(scope: &str, target: &str) -> [String; 4] {
    let original = without_number(target, '.');
    let (whole, copy) = (without_number(original, '_'), &target[original.len()..]);
    [[target, ""], [whole, copy], [original, ""], [whole, ""]]
        .map(|[name, ending]| format!("{scope}{name}{ending}"))
}

/// `None` if it has no scope.
pub(super) fn without_scope(name: &str) -> Option<&str> {
    name.rsplit_once(SCOPE_ENDS).map(|(_, rest)| rest)
}

fn is_part(name: &str) -> bool {
    let original = without_number(name, '.');
    without_number(original, '_') != original
}

fn without_number(name: &str, separator: char) -> &str {
    let is_number = |text: &str| !text.is_empty() && text.bytes().all(|it| it.is_ascii_digit());
    name.rsplit_once(separator).filter(|(_, end)| is_number(end)).map_or(name, |(start, _)| start)
}
