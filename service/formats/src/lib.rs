//! Readers for Surefoot's levels, profiles and move logs.
