// Conveniences only: every page can be read and every form sent without this file.
"use strict";

const root = document.documentElement;
root.classList.add("js");
if (localStorage.theme) root.dataset.theme = localStorage.theme;

function switchTheme() {
  const dark = root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  root.dataset.theme = localStorage.theme = dark ? "light" : "dark";
}

// The clipboard is offered only to pages on HTTPS or loopback. Elsewhere the text is selected.
async function copy(button) {
  const source = document.getElementById(button.dataset.copy);
  try {
    await navigator.clipboard.writeText(source.textContent);
    button.textContent = "Copied";
  } catch {
    source.closest("details").open = true;
    getSelection().selectAllChildren(source);
    source.scrollIntoView();
    button.textContent = "Selected: press Ctrl-C";
  }
}

// A page is not replaced under a reader who has focused or selected part of it.
async function refresh() {
  const main = document.querySelector("main[data-live]");
  const busy = () => main.contains(document.activeElement) || !getSelection().isCollapsed;
  if (!main || document.hidden || busy()) return;
  const offline = document.getElementById("offline");
  try {
    const response = await fetch(location.href);
    offline.hidden = response.ok;
    const fresh = new DOMParser().parseFromString(await response.text(), "text/html").querySelector("main");
    if (response.ok && !busy() && !fresh.isEqualNode(main)) main.replaceWith(fresh);
  } catch {
    offline.hidden = false;
  }
}
setInterval(refresh, 5000);

addEventListener("click", ({ target }) => {
  if (target.id === "theme") switchTheme();
  if (target.dataset.copy) copy(target);
});

addEventListener("keydown", (event) => {
  const search = document.getElementById("q");
  if (event.key === "/" && search && !event.target.matches("input, textarea, select")) {
    event.preventDefault();
    search.focus();
  }
});
