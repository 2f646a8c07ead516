//! The scenarios of this folder as data in the program, for `oddsmith new` and the workbench's examples.

/// A scenario with all that it needs to run.
#[derive(Clone, Copy, Debug)]
pub struct Shipped {
    /// Its file's stem. No two are alike.
    pub name: &'static str,
    /// Its folder, such as `classics`.
    pub group: &'static str,
    /// Its own file first, and then the tables and rule sets that it reads.
    pub files: &'static [File],
}

#[derive(Clone, Copy, Debug)]
pub struct File {
    /// From the scenario's folder.
    pub path: &'static str,
    pub bytes: &'static [u8],
}

impl Shipped {
    pub fn text(&self) -> &'static str {
        std::str::from_utf8(self.files[0].bytes).expect("a scenario is UTF-8")
    }

    pub fn title(&self) -> &'static str {
        self.text().lines().find_map(|line| line.strip_prefix("title \"")?.strip_suffix('"')).unwrap_or(self.name)
    }
}

macro_rules! shipped {
    ($($group:literal { $($name:literal $(+ $needs:literal)*,)* })*) => {
        &[$($(Shipped {
            name: $name,
            group: $group,
            files: &[shipped!(@file $group, concat!($name, ".odds")), $(shipped!(@file $group, $needs)),*],
        },)*)*]
    };
    (@file $group:literal, $path:expr) => {
        File { path: $path, bytes: include_bytes!(concat!($group, "/", $path)) }
    };
}

/// Every scenario that records something, by group, and in each the simplest first.
pub static SCENARIOS: &[Shipped] = shipped! {
    "classics" {
        "ability_scores",
        "exploding_traits",
        "risk_battle",
        "loot_pity",
        "deck_builder",
        "party_vs_boss" + "party.csv" + "bosses.csv",
        "wargame_shooting" + "weapons.csv" + "targets.csv",
        "fighting_game",
        "ninety_days" + "income.csv",
        "card_reward" + "cards.csv",
        "adventuring_day" + "bestiary.csv" + "adventurers.csv",
    }
    "gieden" {
        "healing_triage",
        "gathering",
        "joined_barrier",
        "control_duel",
        "best_triage" + "battlefield.odds",
        "best_duel",
        "rank_costs" + "encounters.odds" + "battlefield.odds",
    }
    "elethian" {
        "casting_odds",
        "pushing",
        "juggling",
        "defence",
        "fireball_penalties",
        "best_rush",
        "best_build" + "build.odds",
        "delta_vs_charlie" + "build.odds",
    }
    "chariot" {
        "price_list",
        "akasha",
        "hostile_spell",
        "running_dry" + "spell_mix.odds",
        "best_magic",
    }
};
