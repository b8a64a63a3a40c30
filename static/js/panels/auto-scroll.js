// Keeps a panel at its newest line, as lines are added and as its size changes, until the reader scrolls up.

const AT_END_PX = 24;

export class AutoScroll {
  #following = true;
  #top = 0;
  #element;

  /** @param {HTMLElement} element */
  constructor(element) {
    this.#element = element;
    element.addEventListener("scroll", () => this.#notePosition());
    new ResizeObserver(() => this.around(() => {})).observe(element);
  }

  /** @param {() => void} change to the panel's content */
  around(change) {
    this.#notePosition();
    change();
    if (this.#following) this.#element.scrollTop = this.#element.scrollHeight;
    this.#top = this.#element.scrollTop;
  }

  /** A resize also moves the end out of view, so only a move upwards stops the following. */
  #notePosition() {
    const { scrollTop, scrollHeight, clientHeight } = this.#element;
    if (scrollHeight - scrollTop - clientHeight < AT_END_PX) this.#following = true;
    else if (scrollTop < this.#top) this.#following = false;
    this.#top = scrollTop;
  }
}
