// The recogniser's learning curve: F1 by the number of marked sentences.

const [LEFT, RIGHT, TOP, BOTTOM] = [34, 345, 10, 165];

function shape(name, attributes, text = "") {
  const element = document.createElementNS("http://www.w3.org/2000/svg", name);
  for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, value);
  element.textContent = text;
  return element;
}

export function drawCurve(svg, trainings) {
  const measured = trainings.filter((point) => point.checks);
  const points = [...new Map(measured.map((point) => [point.sentences, point])).values()];
  points.sort((a, b) => a.sentences - b.sentences);
  const most = 20 * Math.ceil(Math.max(1, ...points.map((point) => point.sentences)) / 20);
  const x = (sentences) => LEFT + ((RIGHT - LEFT) * sentences) / most;
  const y = (f1) => BOTTOM - (BOTTOM - TOP) * f1;
  const line = (name, kind) => shape("polyline", { class: kind, points: points.map((p) => [x(p.sentences), y(p[name])]).join(" ") });
  const dot = (point) => {
    const circle = shape("circle", { cx: x(point.sentences), cy: y(point.f1), r: 3 });
    circle.append(shape("title", {}, `F1 ${point.f1.toFixed(2)} after ${point.sentences}, measured on ${point.checks}`));
    return circle;
  };
  svg.replaceChildren(
    ...[0, 0.25, 0.5, 0.75, 1].flatMap((f1) => [
      shape("line", { x1: LEFT, x2: RIGHT, y1: y(f1), y2: y(f1) }),
      shape("text", { x: LEFT - 5, y: y(f1) + 4, "text-anchor": "end" }, f1.toFixed(2)),
    ]),
    ...[0, 1, 2, 3, 4].map((n) => shape("text", { x: x((most * n) / 4), y: BOTTOM + 14, "text-anchor": "middle" }, (most * n) / 4)),
    shape("text", { x: (LEFT + RIGHT) / 2, y: BOTTOM + 30, "text-anchor": "middle" }, "F1 by sentences learned"),
    line("baseline", "baseline"),
    line("f1", "model"),
    ...points.map(dot),
  );
}
