// A ring buffer whose elements change kind, with holes and indexes at both ends.
function createQueue(capacity) {
  const items = new Array(capacity);
  let head = 0;
  let size = 0;
  return {
    put(item) {
      items[(head + size) % capacity] = item;
      if (size < capacity) size++;
      else head = (head + 1) % capacity;
    },
    peek: (offset) => items[head + offset],
  };
}

function churn(first, second, offset) {
  const queue = createQueue(4);
  for (let i = 0; i < 3; i++) queue.put(i & 1 ? first : second + i);
  return [queue.peek(offset), queue.peek(offset - 1), queue.peek(3)];
}

for (let i = 0; i < 20; i++) console.log(churn(i, i > 12 ? i / 4 : i, i % 5).join());
