/* Asking the page's own server (gpr/web/app.py) for JSON. */

/** The server said no. */
export class Refusal extends Error {
  constructor(message, status) {
    super(message);
    /** What the request is about has changed; the server is another project's; it cannot store anything now. */
    Object.assign(this, { isConflict: status === 409, isOtherProject: status === 410, isUnavailable: status === 503 });
  }
}

/** The server did not answer. */
export class Silence extends Error {}

/** A GET, or with a `body` a POST. Throws a Refusal or a Silence. */
export async function ask(path, body) {
  const headers = { "Content-Type": "application/json", "GPR-Project": document.documentElement.dataset.project };
  let response, content;
  try {
    response = await fetch(path, { headers, method: body ? "POST" : "GET", body: body && JSON.stringify(body) });
    content = await response.json();
  } catch (error) {
    throw new Silence(error.message);
  }
  if (!response.ok) throw new Refusal(content.error, response.status);
  return content;
}
