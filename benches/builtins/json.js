const rows = words.slice(0, 300).map((name, id) => ({ id, name, score: id / 7, tags: ["a\n", null, true] }));
const text = JSON.stringify(rows);
bench("parse", () => JSON.parse(text));
bench("parse with reviver", () => JSON.parse(text, (_, value) => value));
bench("stringify", () => JSON.stringify(rows));
bench("stringify indented", () => JSON.stringify(rows, null, 2));
