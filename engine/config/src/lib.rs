//! What a run of t8 is asked to do, and what it reports back.
