async function twice(n) { return (await n) * 2; }
async function* stream(end) { for (let i = 0; i < end; i++) yield i; }
benchAsync([
  ["then", () => numbers.reduce((chain, n) => chain.then((sum) => sum + n), Promise.resolve(0))],
  ["await", async () => { for (const n of numbers) sink = await twice(n); }],
  ["all", () => Promise.all(numbers.map((n) => new Promise((resolve) => resolve(n))))],
  ["for await", async () => { for await (const n of stream(1000)) sink = n; }],
]);
