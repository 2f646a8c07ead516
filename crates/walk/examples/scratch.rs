#[path = "../tests/twin/mod.rs"]
mod twin;
use oddsmith_check::*;
use oddsmith_walk::Halt;
struct Disk;
impl Files for Disk {
    fn read(&self, path: &std::path::Path) -> std::io::Result<Vec<u8>> {
        std::fs::read(path)
    }
    fn rule_sets(&self) -> &[(&str, &str)] {
        &[
            ("chariot", include_str!("../../rules/sets/chariot.odds")),
            ("elethian", include_str!("../../rules/sets/elethian.odds")),
            ("gieden", include_str!("../../rules/sets/gieden.odds")),
            ("gurps", include_str!("../../rules/sets/gurps.odds")),
        ]
    }
}
fn one(name: &str, text: &str) {
    let t = std::time::Instant::now();
    let s = Scenario::from_text(name, text, &Disk);
    if t.elapsed().as_millis() > 200 {
        println!("  SLOW {:?}", t.elapsed());
    }
    let show = |e: &oddsmith_syntax::Diagnostic, s: &oddsmith_syntax::Sources| {
        format!(
            "{} `{}` {} [{}]",
            e.span.map_or(0, |p| s.line(p)),
            e.span.map_or("", |p| s.snippet(p)).chars().take(30).collect::<String>(),
            e.message,
            e.help.clone().unwrap_or_default()
        )
    };
    let s = match s {
        Ok(s) => s,
        Err(r) => {
            for e in &r.errors {
                println!("  KIND {}", show(e, &r.sources));
            }
            return;
        }
    };
    let mut tw = twin::Twin::new(s.tree());
    let mut x = 88172645463325252u64;
    let mut exact = true;
    let big = text.len() > 600 || text.contains('!') || text.contains("while");
    let outs = (if big { None } else { tw.outcomes(2_000_000) }).unwrap_or_else(|| {
        exact = false;
        let mut steps = 4_000_000;
        let mut v = Vec::new();
        while v.len() < 20000 {
            match tw.trial(
                &mut |w| {
                    x ^= x << 13;
                    x ^= x >> 7;
                    x ^= x << 17;
                    let mut u = (x >> 11) as f64 / (1u64 << 53) as f64 * w.iter().sum::<f64>();
                    w.iter()
                        .position(|w| {
                            u -= w;
                            u < 0.0
                        })
                        .unwrap()
                },
                &mut steps,
            ) {
                Err(Halt::Tired(_)) => break,
                r => {
                    let bad = r.is_err();
                    v.push((1.0, r));
                    if bad {
                        break;
                    }
                }
            }
        }
        v
    });
    if let Some((_, Err(e))) = outs.iter().find(|o| o.1.is_err()) {
        match e {
            Halt::Failed(f) => println!("  VALUE {}", show(&f.diagnostic, s.sources())),
            o => println!("  HALT {o:?}"),
        };
        return;
    }
    let mut line = String::new();
    for (i, m) in s.tree().metrics.iter().enumerate() {
        let (mut n, mut a, mut b) = (0.0, 0.0, 0.0);
        for (p, r) in &outs {
            for r in r.as_ref().unwrap().iter().filter(|r| r.0 == i) {
                let v = oddsmith_walk::values::number(&r.2).map_or(f64::NAN, |n| n.approximate());
                n += p;
                a += p * v;
                b += p * v * v;
            }
        }
        let mean = a / n;
        match text.lines().find_map(|l| l.strip_prefix(&format!("#= {} ", m.name))) {
            Some(w) => {
                let w: f64 = w.parse().unwrap();
                let slack = 1e-9 * w.abs()
                    + if exact { 1e-12 } else { 5.0 * ((b / n - mean * mean).abs() / n).sqrt() + 10.0 / n };
                if !((mean - w).abs() <= slack) {
                    line += &format!(" WRONG {}={mean} not {w} (n={n})", m.name)
                }
            }
            None if name == "x.odds" => line += &format!(" {}={}", m.name, (mean * 1e6).round() / 1e6),
            None => {}
        }
    }
    println!("  ok{line}");
}
fn main() {
    std::thread::Builder::new()
        .stack_size(64 << 20)
        .spawn(|| {
            for f in std::env::args().skip(1) {
                let text = std::fs::read_to_string(&f).unwrap();
                if f.ends_with(".txt") {
                    let mut pre = "";
                    for l in text.lines().filter(|l| !l.is_empty()) {
                        if let Some(p) = l.strip_prefix('@') {
                            pre = p;
                            continue;
                        }
                        print!("{}\n  ", l.chars().take(110).collect::<String>());
                        let _ =
                            std::panic::catch_unwind(|| one("x.odds", &format!("{pre}\n{}", l.replace("\\n", "\n"))));
                    }
                } else {
                    print!("{}", f.rsplit('/').next().unwrap());
                    let _ = std::panic::catch_unwind(|| one(&f, &text));
                }
            }
        })
        .unwrap()
        .join()
        .unwrap();
}
