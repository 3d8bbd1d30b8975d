// Entering in the middle of three nested loops, then leaving through a type change and a labelled break.
function nested(limit) {
  let total = 0;
  outer: for (let i = 0; ; i++) {
    for (let j = 0; j < 4; j++) {
      const seen = [];
      for (let k = 0; k < 25; k++) {
        total += i === 2 && k === 7 ? 0.5 : k;
        seen.push(() => k);
        if (total > limit) break outer;
      }
      total += seen[j]();
    }
  }
  return total;
}
print(nested(4000), nested(10));
let steps = 0;
do steps += steps % 3 ? 1 : 2; while (steps < 200);
print(steps);
