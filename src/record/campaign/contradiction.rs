//! What a check of a count's files finds, if it finds anything.

/// Two things that cannot both be right, and what to do about it, in words. It is a finding and not
/// an error: the files were read, and this is what they say.
pub(super) struct Contradiction(pub String);
