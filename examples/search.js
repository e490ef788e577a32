// For the search tool, or `witmoot search examples/search.js`: how do I explore an alternative?
catalog
  .find("branch")
  .slice(0, 2)
  .map(({ name, typescript }) => ({ name, typescript }));
