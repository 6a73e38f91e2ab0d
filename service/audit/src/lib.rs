//! Writes the audit report.
