bench("push, pop", () => {
  const stack = [];
  for (let i = 0; i < 5000; i++) stack.push(i);
  while (stack.length) stack.pop();
});
bench("shift, unshift", () => {
  const queue = numbers.slice();
  for (let i = 0; i < 1000; i++) queue.unshift(queue.shift());
});
bench("map, filter, reduce", () => numbers.map((n) => n * 2).filter((n) => n % 3).reduce((a, b) => a + b));
bench("forEach, some, find", () => [numbers.forEach(() => {}), numbers.some((n) => n < 0), numbers.find((n) => n < 0)]);
bench("indexOf, includes", repeat(20, (i) => numbers.indexOf(-i) + words.includes("none")));
bench("slice, concat", repeat(1000, (i) => numbers.slice(i, i + 8).concat([1, 2], 3)));
bench("splice", () => {
  const list = numbers.slice(0, 100);
  for (let i = 0; i < 1000; i++) list.splice(i % 100, 1, ...list.splice(3, 2));
});
bench("sort with comparator", () => numbers.slice().sort((a, b) => a - b));
bench("sort strings", () => words.slice().sort());
bench("join", () => numbers.join() + words.join(""));
bench("fill, reverse", repeat(10, (i) => new Array(1000).fill(i).reverse()));
bench("from, flat", () => Array.from(numbers, (n) => [n, n]).flat());
bench("entries", () => {
  for (const [index, value] of numbers.entries()) sink = index + value;
});
