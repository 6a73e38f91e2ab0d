//! Matching the names that people type to the ones that a format knows.

/// A name without its letter case and word separators: `MaxWalkSpeed` and `max_walk_speed` agree.
pub(crate) fn fold(name: &str) -> String {
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// The known name that is most like `name`.
pub(crate) fn nearest<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    // Comparing costs the product of the lengths, and no real name is this long.
    let name: String = fold(name).chars().take(100).collect();
    let likeness = |known: &str| strsim::jaro_winkler(&name, &fold(known));
    known.into_iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b)))
}

/// The known name that `name` is one slip of the finger away from.
pub(crate) fn misspelling_of<'a>(name: &str, known: &[&'a str]) -> Option<&'a str> {
    // Short names are all one slip apart: `x` and `w`, `dt` and `dx`.
    const SHORTEST: usize = 5;
    let name = fold(name);
    known.iter().copied().find(|known| {
        let known = fold(known);
        known.len() >= SHORTEST
            && known.len().abs_diff(name.len()) <= 1
            && strsim::osa_distance(&name, &known) == 1
    })
}
