// Put in front of each other file here. Prints the name of each case and its best time for one round, in milliseconds.
var report = typeof print === "function" ? print : console.log;
var sink;

function bench(name, round) {
  let best = Infinity;
  for (let attempt = 0; attempt < 3; attempt++) {
    const start = Date.now();
    let rounds = 0;
    do {
      sink = round();
      rounds++;
    } while (Date.now() - start < 30);
    best = Math.min(best, (Date.now() - start) / rounds);
  }
  report(name + "\t" + best.toFixed(4));
}

async function benchAsync(cases) {
  for (const [name, round] of cases) {
    let best = Infinity;
    for (let attempt = 0; attempt < 3; attempt++) {
      const start = Date.now();
      let rounds = 0;
      for (; Date.now() - start < 30; rounds++) sink = await round();
      best = Math.min(best, (Date.now() - start) / rounds);
    }
    report(name + "\t" + best.toFixed(4));
  }
}

function repeat(count, body) {
  return () => {
    for (let i = 0; i < count; i++) sink = body(i);
  };
}

var numbers = Array.from({ length: 1000 }, (_, i) => (i * 7919) % 1009);
var words = numbers.map((n) => (n * 104729).toString(36));
var prose = words.map((word, i) => (i % 9 ? word : word.toUpperCase() + ",")).join(" ");
