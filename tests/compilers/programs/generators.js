// A resume jumps into loops and handlers that the first call also reaches.
function* grid(size) {
  let sent = 0;
  for (let row = 0; row < size; row++) {
    try {
      for (let column = 0; column < size; column++) sent += (yield [row, , column * 0.5]) ?? 0;
    } catch (error) {
      yield `caught ${error}`;
    } finally {
      sent++;
    }
  }
  return sent;
}
for (let round = 0; round < 3; round++) {
  const cells = grid(3), seen = [];
  for (let step = cells.next(); ; step = seen.length === 4 ? cells.throw(round) : cells.next(seen.length)) {
    seen.push(step.value);
    if (step.done) break;
  }
  print(seen.join("|"));
}
async function sum(values) {
  let total = 0;
  for (const value of values) total += await value;
  return total;
}
for (let i = 0; i < 6; i++) sum([1, Promise.resolve(i), i > 4 ? "s" : 2]).then(print);
