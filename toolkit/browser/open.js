// Browser keeps its favourites in local storage. Ours are renewed there; the analyst's own are kept.
const folder = "moneytrail";

function renew(key, ours) {
  const others = JSON.parse(localStorage.getItem(key) || "[]").filter((item) => !String(item.id).startsWith(folder));
  localStorage.setItem(key, JSON.stringify([...others, ...ours]));
}

try {
  renew("neo4j.folders", [{ id: folder, name: folder }]);
  renew("neo4j.documents", favourites.map(({ name, content }) => ({ id: `${folder}: ${name}`, folder, content })));
} finally {
  // Whoever has not signed in from this browser is first told where the password is.
  const browser = `../${location.search}`;
  document.getElementById("continue").href = browser;
  if (/"password":"[^"]/.test(localStorage.getItem("neo4j.connections") || "")) location.replace(browser);
}
