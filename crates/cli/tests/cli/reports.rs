//! `report` and `diff`.
