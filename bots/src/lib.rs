//! Honest and cheating players for Surefoot's demo and tests.
