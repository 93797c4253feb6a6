// Saves the lesson as it stands on the screen: one file, with no script and nothing to fetch.

// A formula is copied as its MathML, which browsers set without a style sheet or fonts of ours.
function copy(node) {
  if (node.localName === "marimo-tex") return (node.shadowRoot ?? node).querySelector("math").cloneNode(true);
  const twin = node.cloneNode(false);
  for (const child of node.childNodes) twin.append(copy(child));
  return twin;
}

function handout() {
  const page = document.implementation.createHTMLDocument(document.querySelector(".lesson-part h1").textContent);
  page.documentElement.lang = "en";
  page.head.insertAdjacentHTML("afterbegin", `<meta charset="utf-8"><meta name="viewport" content="width=device-width">`);
  page.head.append(copy(document.querySelector(".lesson-style style")));
  page.body.className = "lesson-handout";
  page.body.append(...[...document.querySelectorAll(".lesson-part")].map(copy));
  return `<!doctype html>\n${page.documentElement.outerHTML}`;
}

function render({ el }) {
  el.innerHTML = `<button style="padding:0.3em 1em; border:1px solid; border-radius:6px; cursor:pointer">Save as a handout</button>`;
  el.firstChild.onclick = () => {
    const link = document.createElement("a");
    link.href = URL.createObjectURL(new Blob([handout()], { type: "text/html" }));
    link.download = "dc-programming-handout.html";
    link.click();
    URL.revokeObjectURL(link.href);
  };
}

export default { render };
