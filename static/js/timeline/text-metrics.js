// Measures text without laying it out.

const canvas = /** @type {CanvasRenderingContext2D} */ (document.createElement("canvas").getContext("2d"));

/**
 * An element's font size, and a function that measures text in its font.
 * @param {Element} element
 * @returns {{em: number, measure: import("./labels.js").Measure}}
 */
export function textMetricsOf(element) {
  const { fontSize, fontFamily } = getComputedStyle(element);
  return {
    em: parseFloat(fontSize),
    measure(text, bold) {
      canvas.font = `${bold ? 700 : 400} ${fontSize} ${fontFamily}`;
      return canvas.measureText(text).width;
    },
  };
}
