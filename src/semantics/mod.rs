//! What a model means, beyond its syntax: names, types, values, and what each step does.

mod access;
mod behaviour;
mod channels;
mod claims;
mod condition;
mod definitions;
mod effects;
mod evaluate;
pub mod flow;
mod guards;
mod independence;
mod initial;
mod jumps;
mod labels;
mod model;
mod mtypes;
mod names;
mod optimisations;
mod place;
mod population;
mod scalars;
mod types;
mod undefined;

pub use behaviour::{
    can_block, can_jump_out, counts_up, first_statement, has_preemption, is_inlined,
    is_interruptible, last_statement, offers_choice, only_jumps, plain_select_width,
};
pub use channels::{Channels, Rendezvous};
pub use claims::claims;
pub use condition::Condition;
pub use evaluate::Leaves;
pub use independence::{Independence, is_query, waits_to_be_last};
pub use labels::LabelKind;
pub use model::Model;
pub use mtypes::{Mtype, Mtypes};
pub use names::{Names, PREDEFINED_VARIABLES, scope_end};
pub use optimisations::{Hazard, Merging, Remedy, Watch, hazards};
pub use place::{Index, Place, Segment};
pub use population::Population;
pub use scalars::Scalar;
pub use types::Type;
