// Measures text without laying it out.

const canvas = /** @type {CanvasRenderingContext2D} */ (document.createElement("canvas").getContext("2d"));

/**
 * The size of an element's type, and a way to measure text in it.
 * @param {Element} element
 * @returns {{em: number, measure: import("./labels.js").Measure}}
 */
export function rulerFor(element) {
  const { fontSize, fontFamily } = getComputedStyle(element);
  return {
    em: parseFloat(fontSize),
    measure(text, bold) {
      canvas.font = `${bold ? 700 : 400} ${fontSize} ${fontFamily}`;
      return canvas.measureText(text).width;
    },
  };
}
