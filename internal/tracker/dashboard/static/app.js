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

// patch changes only what differs, so the reader's focus, selection and scrolling stay.
function patch(node, fresh) {
  if (node.isEqualNode(fresh)) return;
  if (node.nodeName !== fresh.nodeName || node.nodeType !== Node.ELEMENT_NODE) return node.replaceWith(fresh);
  for (const name of node.getAttributeNames()) if (!fresh.hasAttribute(name)) node.removeAttribute(name);
  for (const { name, value } of fresh.attributes) if (node.getAttribute(name) !== value) node.setAttribute(name, value);
  const old = [...node.childNodes], wanted = [...fresh.childNodes];
  wanted.forEach((child, i) => (old[i] ? patch(old[i], child) : node.append(child)));
  old.slice(wanted.length).forEach((child) => child.remove());
}

const pause = 5000;

async function refresh() {
  const main = document.querySelector("main[data-live]");
  if (!main) return;
  if (!document.hidden) {
    const offline = document.getElementById("offline");
    try {
      // A server that is stopped, not gone, accepts the connection and never answers.
      const response = await fetch(location.origin + location.pathname + location.search, { signal: AbortSignal.timeout(2 * pause) });
      if (!response.ok) throw new Error(response.statusText);
      patch(main, new DOMParser().parseFromString(await response.text(), "text/html").querySelector("main"));
      offline.hidden = true;
    } catch {
      offline.hidden = false;
    }
  }
  setTimeout(refresh, pause);
}
setTimeout(refresh, pause);

// A page that the browser kept for Back would show the bugs as they were.
addEventListener("pageshow", (event) => event.persisted && location.reload());

// Leaving a page would lose what was typed for triage.
let unsaved = false;
addEventListener("input", ({ target }) => (unsaved ||= target.matches(".triage :is(textarea, input:not([type]))")));
addEventListener("submit", ({ target }) => (unsaved &&= !target.matches(".triage")));
addEventListener("beforeunload", (event) => unsaved && event.preventDefault());

addEventListener("click", ({ target }) => {
  if (target.id === "theme") switchTheme();
  if (target.id === "tick-all") for (const box of document.querySelectorAll("td.tick input")) box.checked = target.checked;
  if (target.dataset.copy) copy(target);
});

function step(rows) {
  const links = [...document.querySelectorAll(".bugs td.title a")];
  const at = links.findIndex((link) => link.closest("tr").contains(document.activeElement));
  links[Math.max(0, Math.min(links.length - 1, at + rows))]?.focus();
}

const listKeys = {
  j: () => step(1),
  k: () => step(-1),
  x: () => document.activeElement.closest("tr")?.querySelector("td.tick input")?.click(),
};

// An element with data-key is used by that key: a field takes the focus, and anything else is clicked too.
addEventListener("keydown", (event) => {
  const typing = (element) => element.matches("textarea, select, input:not([type=radio], [type=checkbox])");
  if (typing(event.target)) {
    if (event.key === "Escape") event.target.blur();
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) event.target.form.querySelector(".primary").click();
    return;
  }
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const element = [...document.querySelectorAll("[data-key]")].find((e) => e.dataset.key === event.key && e.checkVisibility());
  if (element) {
    event.preventDefault();
    element.focus();
    if (!typing(element)) element.click();
  } else if (Object.hasOwn(listKeys, event.key)) {
    listKeys[event.key]();
  }
});
