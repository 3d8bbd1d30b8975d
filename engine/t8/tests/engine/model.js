// Seeded operations on strings, arrays and maps, each checked against a model that has none of their representations.
let state = 1;
const below = (bound) => ((state = (Math.imul(state, 1664525) + 1013904223) >>> 0) >>> 8) % bound;
function check(what, actual, expected) {
  if (actual !== expected) throw new Error(`${what}: ${actual} is not ${expected}`);
}

// Ropes, slices and buffers that grow in place, several of them from one start.
const strings = [["", []]];
for (let step = 0; step < 3000; step++) {
  const [text, units] = strings[Math.max(0, strings.length - 1 - below(3))];
  const added = Array.from({ length: below(30) }, () => (below(400) ? 97 + below(3) : 0x100));
  const cut = units.length > 600 ? 300 + below(300) : 0;
  const pair = [text.slice(cut) + String.fromCharCode(...added), [...units.slice(cut), ...added]];
  if (below(3)) pair[0].charCodeAt(0);
  strings.push(pair);
}
for (const [text, units] of strings) check("string", text, String.fromCharCode(...units));

// Elements that turn sparse and dense again.
for (let round = 0; round < 40; round++) {
  const [object, model, span] = [round % 2 ? [] : {}, new Map(), 1500 + below(3000)];
  object.before = "named";
  for (let step = 0; step < 1200; step++) {
    const [index, value] = [below(span), [step, step / 3, "text"][below(1 + (round % 3))]];
    if (below(8)) model.set(index, (object[index] = value));
    else if (model.delete(index)) delete object[index];
  }
  const indices = [...model.keys()].sort((a, b) => a - b);
  check("keys", String(Object.keys(object)), `${indices},before`);
  check("values", String(Object.values(object)), `${indices.map((index) => model.get(index))},named`);
}

// A Map read from the front while it changes.
const [queue, order] = [new Map(), []];
for (let step = 0; step < 5000; step++) {
  if (below(2)) order.push(queue.set(step, step) && step);
  else queue.delete(order.splice(below(4) ? 0 : below(order.length + 1), 1)[0]);
  check("front", queue.keys().next().value, order[0]);
}
print("ok");
