// Integer hashes, which live on 32-bit overflow and unsigned shifts.
function mix(hash, word) {
  hash = Math.imul(hash ^ word, 16777619);
  return ((hash << 13) | (hash >>> 19)) + 0x6b43a9b5;
}

function checksum(start, count, modulus) {
  let low = 1;
  let high = 0;
  for (let i = 0; i < (count & 15); i++) {
    low = (low + (mix(start, i) >> 24)) % modulus;
    high = (high + low) % 65521;
  }
  return ((high << 16) | low) >>> 0;
}

for (let i = 0; i < 20; i++) console.log(String(checksum(i * 7919, i, 251)));
