//! How a command ends when it could do its job.

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Exit {
    Clean,
    Findings,
}

impl Exit {
    pub fn failing_if(fails: bool) -> Self {
        if fails { Self::Findings } else { Self::Clean }
    }
}
