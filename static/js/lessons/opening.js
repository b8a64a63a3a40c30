// Tells the style sheet how the page was opened. It is no module: those do not run from a file:// address.

document.documentElement.classList.toggle("from-file", location.protocol === "file:");
document.documentElement.classList.toggle(
  "embedded",
  window !== top || new URLSearchParams(location.search).get("embed") === "1",
);
