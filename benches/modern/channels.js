// Async functions and promises: workers that pass jobs through bounded channels.
class Channel {
  #items = [];
  #takers = [];
  #givers = [];
  async give(item) {
    while (this.#items.length >= 8) await new Promise((resolve) => this.#givers.push(resolve));
    this.#items.push(item);
    this.#takers.shift()?.();
  }
  async take() {
    while (this.#items.length === 0) await new Promise((resolve) => this.#takers.push(resolve));
    this.#givers.shift()?.();
    return this.#items.shift();
  }
  async *[Symbol.asyncIterator]() {
    for (let item; (item = await this.take()) !== null; ) yield item;
  }
}
const attempt = async (job) => {
  if (job % 97 === 0) throw new RangeError(`job ${job}`);
  return { job, result: (job * job) % 1013 };
};
async function main(count, workers) {
  const [jobs, results] = [new Channel(), new Channel()];
  const working = Array.from({ length: workers }, async () => {
    for await (const job of jobs) await results.give(await attempt(job).catch(() => ({ job, result: -1 })));
  });
  (async () => {
    for (let job = 0; job < count + workers; job++) await jobs.give(job < count ? job : null);
    await Promise.all(working);
    await results.give(null);
  })();
  let total = 0;
  for await (const { result } of results) total += result;
  return total;
}
main(120000, 4).then(print);
