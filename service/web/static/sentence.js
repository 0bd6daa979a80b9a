// One sentence whose words can be chosen and labelled. Offsets count code points in the report.

export class Sentence {
  constructor(element, announcer) {
    Object.assign(this, { element, announcer, task: null });
    const wordAt = (event) => Number(event.target.closest(".word")?.dataset.at ?? NaN);
    element.addEventListener("pointerdown", (event) => {
      const at = wordAt(event);
      if (at >= 0) this.choose(event.shiftKey ? this.anchor : at, at);
    });
    element.addEventListener("pointerover", (event) => {
      const at = wordAt(event);
      if (event.buttons === 1 && at >= 0) this.choose(this.anchor, at);
    });
  }

  show(task) {
    this.task = task;
    this.letters = [...task.text];
    this.anchor = this.cursor = 0;
    this.draw();
  }

  quote(start, end) {
    return this.letters.slice(start - this.task.start, end - this.task.start).join("");
  }

  get span() {
    const { words } = this.task;
    return [words[Math.min(this.anchor, this.cursor)][0], words[Math.max(this.anchor, this.cursor)][1]];
  }

  choose(anchor, cursor) {
    Object.assign(this, { anchor, cursor });
    const [start, end] = this.span;
    this.element.querySelectorAll(".word").forEach((word, at) => {
      word.classList.toggle("chosen", start <= this.task.words[at][0] && this.task.words[at][1] <= end);
    });
    const entity = this.task.entities.find((each) => each.start < end && start < each.end);
    this.announcer.textContent = `${this.quote(start, end)}: ${entity?.category ?? "no label"}`;
  }

  move(by, extend) {
    const from = extend ? this.cursor : (by > 0 ? Math.max : Math.min)(this.anchor, this.cursor);
    const at = Math.max(0, Math.min(this.task.words.length - 1, from + by));
    this.choose(extend ? this.anchor : at, at);
  }

  /** Chooses the next or the previous entity, round the ends. */
  jump(by) {
    const [[start, end], { entities, words }] = [this.span, this.task];
    const ahead = (each) => each.start > start || (each.start === start && each.end > end);
    const entity = by > 0 ? (entities.find(ahead) ?? entities[0]) : (entities.findLast((each) => each.start < start) ?? entities.at(-1));
    if (entity) this.choose(words.findIndex((word) => word[0] === entity.start), words.findIndex((word) => word[1] === entity.end));
  }

  /** Takes the place of any entity that the chosen words touch. */
  label(category) {
    const [start, end] = this.span;
    const others = this.task.entities.filter((each) => each.end <= start || end <= each.start);
    this.task.entities = [...others, ...(category ? [{ start, end, category }] : [])].sort((a, b) => a.start - b.start);
    this.draw();
  }

  draw() {
    this.element.replaceChildren();
    let [holder, done] = [this.element, this.task.start];
    this.task.words.forEach(([start, end], at) => {
      holder.append(this.quote(done, start));
      const entity = this.task.entities.find((each) => each.start === start);
      if (entity) {
        holder = this.element.appendChild(Object.assign(document.createElement("mark"), { className: "entity" }));
        holder.dataset.category = entity.category;
      }
      const word = Object.assign(document.createElement("span"), { className: "word", textContent: this.quote(start, end) });
      holder.appendChild(word).dataset.at = at;
      if (this.task.entities.some((each) => each.end === end)) holder = this.element;
      done = end;
    });
    this.choose(this.anchor, this.cursor);
  }
}
