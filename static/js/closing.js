// Why the server closes a socket. docs/protocol.md has all the codes.

export const CLOSING = { revoked: 4404, full: 4503 };

/** @param {number} code whether the server turned this client away, so that trying again at once is no use */
export const isRefusal = (code) => [4400, 4401, 4408, 4429, CLOSING.full].includes(code);
