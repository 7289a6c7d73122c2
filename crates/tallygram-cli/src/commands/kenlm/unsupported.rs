//! KenLM's flags whose effect tallygram lacks. To ignore one would give another model than was asked for.

use tallygram::{Error, Result};

pub(super) fn refuse_if(is_given: bool, flag: &str) -> Result<()> {
    if is_given {
        return Err(Error::Setting(format!(
            "tallygram lacks the effect of KenLM's {flag}; leave it out"
        )));
    }
    Ok(())
}
