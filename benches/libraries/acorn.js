/* global library, inputs */
// Parses acorn's own source, and prints the tree of each statement in its module.
const tree = library.parse(inputs[0], { ecmaVersion: "latest", locations: true });
for (const statement of tree.body[0].expression.arguments[1].body.body) print(JSON.stringify(statement));
