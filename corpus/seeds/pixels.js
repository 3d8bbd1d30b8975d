// Typed arrays that share a buffer, with clamping and truncation on each store.
const bytes = new Uint8ClampedArray(16);
const signed = new Int8Array(bytes.buffer);
const words = new Uint32Array(bytes.buffer);

function blend(level, alpha, index) {
  const before = words[(index >> 2) & 3];
  for (let i = 0; i < bytes.length; i += 3) bytes[i] = bytes[i] * (1 - alpha) + level * alpha;
  signed[index] -= 100;
  return [before - words[(index >> 2) & 3], signed[index], bytes[index + 1]];
}

for (let i = 0; i < 20; i++) console.log(blend(i * 30, 0.5, i).join());
