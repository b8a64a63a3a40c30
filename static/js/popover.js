// Opens and closes popovers in browsers that have none: before Chrome 114, Firefox 125 and Safari 17.

/** @param {Element | null} [kept] */
function closeAllBut(kept) {
  for (const open of document.querySelectorAll("[popover].open"))
    if (open !== kept) open.classList.remove("open");
}

if (!("popover" in HTMLElement.prototype)) {
  document.documentElement.classList.add("no-popover");
  addEventListener("keydown", ({ key }) => key === "Escape" && closeAllBut());
  addEventListener("click", (event) => {
    const target = /** @type {Element} */ (event.target);
    const id = target.closest("[popovertarget]")?.getAttribute("popovertarget");
    const popover = id ? document.getElementById(id) : target.closest("[popover]");
    closeAllBut(popover);
    if (id && popover?.classList.toggle("open"))
      /** @type {HTMLElement | null} */ (popover.querySelector("[autofocus]"))?.focus();
  });
}
