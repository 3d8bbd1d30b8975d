// New objects that only old ones point to, stored in every way that compiled code can.
var global;
let captured;
const holder = { field: null };
const wide = Object.fromEntries(Array.from({ length: 60 }, (_, index) => [`p${index}`, null]));
const list = Array.from({ length: 300 }, () => null);
const grown = [];
function* keeper() {
  for (let kept; ; ) {
    const next = yield kept?.round;
    kept = { round: next };
  }
}
const keeping = keeper();
function nothing() {}
function store(round) {
  const fresh = { inner: null };
  nothing();
  fresh.inner = { round };
  global = { round };
  captured = { round };
  holder.field = fresh;
  wide.p59 = { round };
  list[(round * 37) % 300] = { round };
  grown.push({ round });
  return keeping.next(round).value;
}
let total = 0;
for (let round = 0; round < 40; round++) {
  total += store(round) ?? 0;
  // Enough garbage for a minor collection now and then.
  new Array(20000).fill(0);
  total += global.round + captured.round + holder.field.inner.round + wide.p59.round;
}
print(total, list.map(item => item?.round).join(""), grown.map(item => item.round).join(""));
