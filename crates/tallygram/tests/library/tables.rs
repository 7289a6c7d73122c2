//! Tables in memory as datasets.
