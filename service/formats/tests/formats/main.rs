//! The readers, through their public interface.

mod samples;
