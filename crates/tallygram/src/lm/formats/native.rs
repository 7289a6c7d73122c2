//! A language model in our own container. `docs/model-format.md` specifies it.

use crate::Result;
use crate::input::Columns;
use crate::lm::layout::blocks::{Leaf, Node};
use crate::lm::layout::compact::PackedSections;
use crate::lm::layout::tables::{AnyLevel, Built, Tables};
use crate::lm::layout::wide::{WideLevel, is_narrow};
use crate::lm::options::{MAX_ORDER, Smoothing};
use crate::store::schema::language_model::{
    SETTINGS_KEY, SHAPES_KEY, StoredLayout, StoredLmSettings, StoredShape, StoredSmoothing,
    StoredTraining,
};
use crate::store::{Container, ModelKind, Section, StoredWords};
use crate::text::{MARKERS, Tokenizer, Vocabulary};

const MISFIT: &str = "its sections do not fit together";

/// What there is to know of a model besides its words and n-grams.
#[derive(Clone, Debug)]
pub(crate) struct Provenance {
    pub tokenizer: Tokenizer,
    /// Whether sentences start with `<s>` and end with `</s>`.
    pub boundaries: bool,
    /// Unknown for a mix, or a model from another toolkit's file.
    pub training: Option<Training>,
}

/// How a model was trained, and on how much.
#[derive(Clone, Debug)]
pub(crate) struct Training {
    pub smoothing: Smoothing,
    pub columns: Columns,
    pub sentences: u64,
    pub tokens: u64,
}

/// A container with views of its sections. A model that was just built is in one too.
#[derive(Clone, Debug)]
pub(crate) struct NativeFile {
    pub container: Container,
    pub words: StoredWords,
    /// How many n-grams each order has, without placeholders.
    pub counts: Vec<u64>,
    levels: Vec<LevelSections>,
}

#[derive(Clone, Debug)]
enum LevelSections {
    Nodes(Section<Node>),
    Leaves(Section<Leaf>),
    Packed(PackedSections),
    Wide(Section<Node>, Section<u16>),
}

impl NativeFile {
    pub fn open(container: Container) -> Result<(Self, Provenance)> {
        let settings: StoredLmSettings = container.metadata(SETTINGS_KEY)?;
        let order = settings.ngrams.len();
        if !(1..=MAX_ORDER).contains(&order) {
            return Err(container.damaged(MISFIT));
        }
        let levels = match settings.layout {
            StoredLayout::Blocks => load_blocks(&container, order)?,
            StoredLayout::Compact => load_compact(&container, order)?,
        };
        let description = Provenance {
            tokenizer: container.tokenizer()?,
            boundaries: settings.boundaries,
            training: settings.training.map(Training::from),
        };
        let file = Self {
            words: StoredWords::load(&container)?.searchable(),
            counts: settings.ngrams,
            levels,
            container,
        };
        let vocabulary_size = file.words.view().len();
        if file.tables().words() != vocabulary_size || vocabulary_size < MARKERS.len() {
            return Err(file.container.damaged(MISFIT));
        }
        Ok((file, description))
    }

    pub fn is_compact(&self) -> bool {
        matches!(self.levels[0], LevelSections::Packed(_))
    }

    pub fn tables(&self) -> Tables<'_> {
        let levels = self.levels.iter().map(|level| match level {
            LevelSections::Nodes(nodes) => AnyLevel::Nodes(nodes),
            LevelSections::Leaves(leaves) => AnyLevel::Leaves(leaves),
            LevelSections::Packed(sections) => AnyLevel::Packed(sections.view()),
            LevelSections::Wide(nodes, high_starts) => {
                AnyLevel::Wide(WideLevel { nodes, high_starts })
            }
        });
        Tables {
            levels: levels.collect(),
        }
    }
}

/// The name of one order's section in the `blocks` layout.
fn blocks_section(order: usize) -> String {
    format!("ngrams.{order}")
}

/// That of the high bits of its blocks' starts, if it is wide.
fn high_starts_section(order: usize) -> String {
    format!("high_starts.{order}")
}

/// They are loaded from the highest order down, since each level's size says whether the one below is wide.
fn load_blocks(container: &Container, highest_order: usize) -> Result<Vec<LevelSections>> {
    let mut levels = Vec::new();
    let mut slots_above = 0;
    for order in (1..=highest_order).rev() {
        let name = blocks_section(order);
        if order > 1 && order == highest_order {
            let leaves: Section<Leaf> = container.section(&name)?;
            slots_above = leaves.len();
            levels.push(LevelSections::Leaves(leaves));
            continue;
        }
        let nodes: Section<Node> = container.section(&name)?;
        if is_narrow(std::mem::replace(&mut slots_above, nodes.len())) {
            levels.push(LevelSections::Nodes(nodes));
        } else {
            let high_starts = container.section(&high_starts_section(order))?;
            levels.push(LevelSections::Wide(nodes, high_starts));
        }
    }
    levels.reverse();
    Ok(levels)
}

fn load_compact(container: &Container, highest_order: usize) -> Result<Vec<LevelSections>> {
    let shapes: Vec<StoredShape> = container.metadata(SHAPES_KEY)?;
    let mut levels = Vec::new();
    for order in 1..=highest_order {
        let Some(&shape) = shapes.get(order - 1) else {
            return Err(container.damaged(MISFIT));
        };
        let sections = PackedSections::load(shape, order, container)?;
        levels.push(LevelSections::Packed(sections));
    }
    Ok(levels)
}

impl Provenance {
    /// The container of such a model in the `blocks` layout.
    pub fn store_blocks(&self, built: Built, words: Vocabulary<'_>) -> Container {
        let mut container = self.store_without_levels(StoredLayout::Blocks, built.ngrams, words);
        let node_levels = built.levels.len();
        for (order, level) in (1..).zip(built.levels) {
            container.add(blocks_section(order), Section::new(level.nodes));
            if let Some(high_starts) = level.high_starts {
                container.require_version(2);
                container.add(high_starts_section(order), Section::new(high_starts));
            }
        }
        if let Some(leaves) = built.leaves {
            container.add(blocks_section(node_levels + 1), Section::new(leaves));
        }
        container
    }

    /// The container of such a model in the `compact` layout, with so many n-grams of each order.
    pub fn store_compact(
        &self,
        levels: Vec<PackedSections>,
        counts: Vec<u64>,
        words: Vocabulary<'_>,
    ) -> Container {
        let mut container = self.store_without_levels(StoredLayout::Compact, counts, words);
        let shapes: Vec<StoredShape> = levels.iter().map(PackedSections::stored_shape).collect();
        container.set_metadata(SHAPES_KEY, &shapes);
        for (order, level) in (1..).zip(levels) {
            level.store(order, &mut container);
        }
        container
    }

    fn store_without_levels(
        &self,
        layout: StoredLayout,
        counts: Vec<u64>,
        words: Vocabulary<'_>,
    ) -> Container {
        let settings = StoredLmSettings {
            layout,
            ngrams: counts,
            boundaries: self.boundaries,
            training: self.training.clone().map(StoredTraining::from),
        };
        let mut container = Container::new(ModelKind::LanguageModel);
        container.set_metadata(SETTINGS_KEY, &settings);
        if let Some(training) = &settings.training {
            container.require_version(training.columns.version());
        }
        container.add_tokenizer(&self.tokenizer);
        // A compact model saves the room of the words' hash table, and builds it on opening.
        let with_hash_table = layout == StoredLayout::Blocks;
        StoredWords::new(words).store(with_hash_table, &mut container);
        container
    }
}

impl From<Training> for StoredTraining {
    fn from(training: Training) -> Self {
        Self {
            smoothing: training.smoothing.into(),
            columns: training.columns.into(),
            sentences: training.sentences,
            tokens: training.tokens,
        }
    }
}

impl From<StoredTraining> for Training {
    fn from(training: StoredTraining) -> Self {
        Self {
            smoothing: training.smoothing.into(),
            columns: training.columns.into(),
            sentences: training.sentences,
            tokens: training.tokens,
        }
    }
}

impl From<Smoothing> for StoredSmoothing {
    fn from(smoothing: Smoothing) -> Self {
        match smoothing {
            Smoothing::KneserNey => Self::KneserNey,
            Smoothing::Mle => Self::Mle,
            Smoothing::AddK => Self::AddK,
            Smoothing::WittenBell => Self::WittenBell,
            Smoothing::Katz => Self::Katz,
            Smoothing::Absolute => Self::Absolute,
            Smoothing::Stupid => Self::Stupid,
        }
    }
}

impl From<StoredSmoothing> for Smoothing {
    fn from(smoothing: StoredSmoothing) -> Self {
        match smoothing {
            StoredSmoothing::KneserNey => Self::KneserNey,
            StoredSmoothing::Mle => Self::Mle,
            StoredSmoothing::AddK => Self::AddK,
            StoredSmoothing::WittenBell => Self::WittenBell,
            StoredSmoothing::Katz => Self::Katz,
            StoredSmoothing::Absolute => Self::Absolute,
            StoredSmoothing::Stupid => Self::Stupid,
        }
    }
}
