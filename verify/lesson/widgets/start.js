// Two number fields for a start, which a click on the exhibit's picture also sets.

const between = (value, [low, high]) => (value - low) / (high - low);

function clicked(event, picture) {
  const box = picture.getBoundingClientRect();
  const at = [between(event.clientX, [box.left, box.right]), between(event.clientY, [box.bottom, box.top])];
  for (const { shares, limits } of JSON.parse(picture.dataset.panels)) {
    const inside = at.map((share, axis) => between(share, shares[axis]));
    if (inside.every((share) => share >= 0 && share <= 1)) {
      return limits.map(([low, high], axis) => +(low + inside[axis] * (high - low)).toFixed(2));
    }
  }
  return [];
}

function render({ model, el }) {
  const exhibit = model.get("exhibit");
  const field = `<input type="number" step="0.1" style="width:4.5em; padding:0 0.3em; border:1px solid #8886; border-radius:4px">`;
  el.innerHTML = `Click the picture to set the start, or type it: <label>w or w₁ ${field}</label> <label>w₂ ${field}</label>`;
  const fields = [...el.querySelectorAll("input")];
  const show = () => fields.forEach((each, axis) => (each.value = model.get("start")[axis]));
  const send = (point) => {
    model.set("start", model.get("start").map((old, axis) => (Number.isFinite(point[axis]) ? point[axis] : old)));
    model.save_changes();
    show();
  };
  const onClick = (event) => {
    if (event.target.matches(`[data-exhibit="${exhibit}"] [data-panels]`)) send(clicked(event, event.target));
  };
  fields.forEach((each) => (each.onchange = () => send(fields.map((one) => one.valueAsNumber))));
  document.addEventListener("click", onClick);
  show();
  return () => document.removeEventListener("click", onClick);
}

export default { render };
