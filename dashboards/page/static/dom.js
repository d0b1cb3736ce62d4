// Views are functions from data to elements. A string child is always a text node, so a post stays text.

export function h(selector, attributes, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag || "div");
  if (classes.length) element.classList.add(...classes);
  for (const [name, value] of Object.entries(attributes ?? {})) {
    if (value === false || value == null) continue;
    if (name === "class") element.classList.add(value);
    else element.setAttribute(name, value === true ? "" : value);
  }
  element.append(...present(children));
  return element;
}

/** Gives `parent` these children by changing only what differs, so that focus, scroll and hover survive. */
export function render(parent, ...children) {
  const wanted = present(children);
  wanted.forEach((child, index) => {
    const next = child instanceof Node ? child : document.createTextNode(child);
    const key = next.dataset?.key;
    const current = parent.childNodes[index];
    const same = key ? [...parent.children].find((node) => node.dataset.key === key) : current;
    if (same?.nodeName !== next.nodeName || same.dataset?.key !== key) {
      parent.insertBefore(next, current ?? null);
    } else {
      if (same !== current) parent.insertBefore(same, current);
      update(same, next);
    }
  });
  while (parent.childNodes.length > wanted.length) parent.lastChild.remove();
}

function update(node, next) {
  if (node instanceof Text) {
    if (node.data !== next.data) node.data = next.data;
    return;
  }
  if ("figure" in node) {
    node.setAttribute("aria-label", next.getAttribute("aria-label"));
    node.figure = next.figure;
    return;
  }
  if (node.tagName === "DETAILS") next.open = node.open;
  for (const { name } of [...node.attributes]) if (!next.hasAttribute(name)) node.removeAttribute(name);
  for (const { name, value } of next.attributes) if (node.getAttribute(name) !== value) node.setAttribute(name, value);
  const chosen = next.value;
  render(node, ...next.childNodes);
  if (node.tagName === "SELECT" && node.value !== chosen) node.value = chosen;
}

function present(children) {
  return children.flat(Infinity).filter((child) => child != null && child !== false && child !== "");
}
