//! One version of one file, and the answers about it.

use std::ops::Range;
use std::path::{Path, PathBuf};

use oddsmith_check::{Draft, Files};
use oddsmith_syntax::Piece;

use crate::about::{About, sentence};
use crate::answer::{Category, Choice, Colour, Completions, Hover};
use crate::choices::Choices;
use crate::keywords;
use crate::names::Names;
use crate::symbol::{Place, Symbol};
use crate::utf16::Utf16;

/// Stands where a name is still to be typed, so that the parser can say what goes there.
const STAND_IN: &str = "_";

/// Make one for each version of the text, and of the other files.
pub struct Analysis {
    main: PathBuf,
    path: PathBuf,
    text: String,
    offsets: Utf16,
    draft: Draft,
    pieces: Vec<(Range<usize>, Piece)>,
    names: Names,
}

impl Analysis {
    /// `text` is what the file at `path` holds now, whatever `files` has for it. That file is the scenario at `main`,
    /// or a rule set that it uses. Any other is read by itself.
    pub fn new(main: &Path, path: &Path, text: &str, files: &dyn Files) -> Self {
        let draft = Draft::read(main, path, text, files);
        let text = draft.sources.text(draft.modules[draft.typed].source).to_owned();
        let (pieces, names) = (oddsmith_syntax::pieces(&text), Names::of(&draft));
        Self { main: main.into(), path: path.into(), offsets: Utf16::of(&text), text, draft, pieces, names }
    }

    /// In the order of the text. None overlaps another.
    pub fn colours(&self) -> Vec<Colour> {
        let colour = |(range, piece): &(Range<usize>, Piece)| {
            let kind = match piece {
                Piece::Number => Category::Number,
                Piece::Dice => Category::Dice,
                Piece::Text => Category::Label,
                Piece::Comment => Category::Comment,
                Piece::Description => Category::Description,
                Piece::Reserved => Category::Keyword,
                Piece::Name => match (self.symbol(range), self.names.at(range.start).map(|it| &it.place)) {
                    (Some(symbol), _) => symbol.category(&self.draft),
                    (None, Some(Place::FieldOf(_) | Place::AnyField(_))) => Category::Field,
                    (None, _) => return None,
                },
            };
            let (from, to) = self.offsets.ends(range);
            Some(Colour { from, to, kind })
        };
        self.pieces.iter().filter_map(colour).collect()
    }

    /// For a cursor at `at`. Where no word has been begun, this reads the text once more, with a stand-in for one.
    pub fn complete(&self, at: usize, files: &dyn Files) -> Option<Completions> {
        let at = self.text.floor_char_boundary(self.offsets.byte(at));
        let word = match at.checked_sub(1).and_then(|before| self.piece(before)) {
            Some((range, Piece::Name)) => return self.choices(range.start, files),
            Some((range, Piece::Text)) if !self.text[range.start..at].ends_with('{') => {
                let is_past = at == range.end && range.len() > 1 && self.text[..at].ends_with('"');
                let place = &self.names.at(range.start).filter(|_| !is_past)?.place;
                return self.offer(range.start + 1, |choices| choices.at(place, files));
            }
            Some((range, Piece::Reserved)) => range.clone(),
            Some((_, Piece::Comment | Piece::Description | Piece::Number | Piece::Dice)) => return None,
            Some((_, Piece::Text)) | None => at..at,
        };
        let text = [&self.text[..word.start], STAND_IN, &self.text[word.end..]].concat();
        Self::new(&self.main, &self.path, &text, files).choices(word.start, files)
    }

    /// Of what has the letter at `at`, or else ends there.
    pub fn hover(&self, at: usize) -> Option<Hover> {
        let at = self.offsets.byte(at);
        let (range, piece) = self.piece(at).or_else(|| self.piece(at.checked_sub(1)?))?;
        if *piece == Piece::Dice {
            let term = self.names.dice.iter().rfind(|term| term.span.range().contains(&range.start))?;
            let words = oddsmith_check::dice_in_words(term, &self.draft.sources)?;
            let (from, to) = self.offsets.ends(&term.span.range());
            let title = self.draft.sources.snippet(term.span).into();
            return Some(Hover { from, to, title, doc: sentence(&words) });
        }
        let symbol = self.symbol(range).filter(|_| matches!(piece, Piece::Name | Piece::Reserved))?;
        let About { title, doc, .. } = About::of(&symbol, &self.draft);
        // Its title is its example already.
        let doc = if let Symbol::Keyword(keyword) = symbol { keyword.help.into() } else { doc };
        let (from, to) = self.offsets.ends(range);
        Some(Hover { from, to, title, doc })
    }

    fn piece(&self, offset: usize) -> Option<&(Range<usize>, Piece)> {
        let next = self.pieces.partition_point(|(range, _)| range.end <= offset);
        self.pieces.get(next).filter(|(range, _)| range.start <= offset)
    }

    /// A keyword that is not reserved is one wherever it means nothing else.
    fn symbol(&self, word: &Range<usize>) -> Option<Symbol> {
        let keyword = || keywords::find(&self.text[word.clone()]).map(Symbol::Keyword);
        match self.names.at(word.start) {
            Some(mention) if matches!(mention.place, Place::Value { .. }) => mention.symbol.clone().or_else(keyword),
            Some(mention) => mention.symbol.clone(),
            None => keyword(),
        }
    }

    /// For the word that starts at `from`.
    fn choices(&self, from: usize, files: &dyn Files) -> Option<Completions> {
        self.offer(from, |choices| match self.names.at(from) {
            Some(mention) => choices.at(&mention.place, files),
            None => choices.keywords(&self.text[..from]),
        })
    }

    fn offer(&self, from: usize, options: impl FnOnce(Choices) -> Vec<Choice>) -> Option<Completions> {
        let options = options(Choices { draft: &self.draft, names: &self.names, from });
        (!options.is_empty()).then_some(Completions { from: self.offsets.units(from), options })
    }
}
