//! The scenarios in `real/` and `held_out/`, written by hand for their default params.

mod arena;
mod auction;
mod boardgame;
mod day;
mod driver;
mod epidemic;
mod league;
mod outpost;
mod race;
mod siege;
mod spire;
mod tricks;
mod village;

driver::workloads!(day, spire, boardgame, arena, outpost, village, epidemic, league, tricks, race, siege, auction);
