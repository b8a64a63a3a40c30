// Why the server closes a socket. docs/protocol.md has all the codes.

export const CLOSE_CODES = { revoked: 4404, full: 4503 };

/** Whether the server refused this client, so that an immediate retry would fail too. */
export const isRefusal = (/** @type {number} */ code) =>
  [4400, 4401, 4408, 4429, CLOSE_CODES.full].includes(code);
