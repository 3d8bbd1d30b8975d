var bytes = new Uint8Array(4), words = new Int32Array(bytes.buffer);
function f(v) { const old = bytes[0]; words[0] = v; return bytes[0] - old; }
for (var i = 0; i < 10; i++) f(i);
print(f(20));
