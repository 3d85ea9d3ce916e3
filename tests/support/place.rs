//! What the generators of models must know of the place of a statement.

#[derive(Clone, Copy, Default)]
pub struct Place {
    pub depth: u32,
    /// Whether it is the first statement of an option or an escape.
    pub is_guard: bool,
    /// Spin takes no `else` beside a guard that uses a channel.
    pub avoids_channels: bool,
    pub in_loop: bool,
    pub in_atomic: bool,
    pub in_d_step: bool,
}

impl Place {
    /// The place of the statements that follow in the same sequence.
    pub fn later(self) -> Self {
        Self { is_guard: false, avoids_channels: false, ..self }
    }

    pub fn deeper(self) -> Self {
        Self { depth: self.depth + 1, ..self }
    }
}
