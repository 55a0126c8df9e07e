//! Results as JUnit XML.
