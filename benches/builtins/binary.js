const floats = Float64Array.from(numbers);
const view = new DataView(floats.buffer.slice());
bench("construct", repeat(500, () => new Uint8Array(64)));
bench("convert", () => new Int32Array(floats).length + new Float32Array(numbers).length);
bench("set, subarray, slice", repeat(500, (i) => floats.slice(0, 64).set(floats.subarray(i, i + 32))));
bench("fill, indexOf", repeat(10, (i) => new Int32Array(1000).fill(i).indexOf(-1)));
bench("map, reduce", () => floats.map((n) => n / 2).reduce((a, b) => a + b));
bench("sort", () => floats.toSorted());
bench("DataView", repeat(2000, (i) => view.setUint32(i, view.getUint16(i + 1, true))));
