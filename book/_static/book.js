// What the theme leaves undone.
"use strict";

// Paper is white, so a dark page is printed in its light colours.
addEventListener("beforeprint", () => {
  const page = document.documentElement.dataset;
  const onScreen = page.theme;
  page.theme = "light";
  addEventListener("afterprint", () => (page.theme = onScreen), { once: true });
});

// On a phone, "On this page" is a drawer, which would stay over the section that it led to.
addEventListener("click", ({ target }) => {
  if (target.closest(".bd-sidebar-secondary a")) {
    document.getElementById("pst-secondary-sidebar-checkbox").checked = false;
  }
});

// The search button has words of its own, which a label would hide from voice control.
addEventListener("DOMContentLoaded", () => {
  document.querySelector(".search-button-field")?.removeAttribute("aria-label");
});

// From disk, a browser shows a linked notebook as JSON, but it does save what a script has made.
addEventListener("click", (event) => {
  const link = event.target.closest("a[href*='_sources/'][href$='.ipynb']");
  if (!link) return;
  event.preventDefault();
  const [, folder, path] = link.href.match(/(.*_sources\/)(.*)/);
  const save = (href) => {
    const download = path.replace(/^exercises\/(.*)\./, "$1_exercises.");
    Object.assign(document.createElement("a"), { href, download }).click();
  };
  if (location.protocol !== "file:") return save(link.href);
  const script = Object.assign(document.createElement("script"), { src: `${folder}notebooks.js` });
  const type = "application/x-ipynb+json";
  script.onload = () => save(URL.createObjectURL(new Blob([notebooks[path]], { type })));
  document.head.append(script);
});
