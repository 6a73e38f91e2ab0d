//! Small statistics that outliers do not move.

/// The value that the share `rank` of `values` lie below. It reorders them.
pub(crate) fn quantile(values: &mut [f64], rank: f64) -> Option<f64> {
    let index = (values.len().checked_sub(1)? as f64 * rank).round() as usize;
    Some(*values.select_nth_unstable_by(index, f64::total_cmp).1)
}

/// The median of the most values that lie within `width` of each other, and how many those are.
pub(crate) fn densest(values: &mut [f64], width: f64) -> Option<(f64, usize)> {
    values.sort_by(f64::total_cmp);
    let from = |first: usize| values[first..].partition_point(|it| it - values[first] <= width);
    let (first, count) = (0..values.len()).map(|at| (at, from(at))).max_by_key(|it| it.1)?;
    Some((values[first + count / 2], count))
}

/// At most `most` of `items`, evenly spread.
pub(crate) fn spread<T: Copy>(items: &[T], most: usize) -> Vec<T> {
    let count = items.len().min(most);
    (0..count).map(|index| items[index * items.len() / count]).collect()
}

/// The number with the fewest digits within `tolerance` of `value`. People type round numbers.
pub(crate) fn roundest(value: f64, tolerance: f64) -> f32 {
    let rounded = |digits: usize| format!("{value:.digits$e}").parse::<f64>().ok();
    let near = (0..7).filter_map(rounded).find(|it| (it - value).abs() <= tolerance);
    if value.abs() <= tolerance { 0.0 } else { near.unwrap_or(value) as f32 }
}

pub(crate) fn share(part: usize, whole: usize) -> f64 {
    part as f64 / whole.max(1) as f64
}
