//! Results as a table for spreadsheets.
