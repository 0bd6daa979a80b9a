// Calling the JSON API from a page.

/** `body` is a form or a value to send as JSON. An answer that is an error is thrown with its message. */
export async function call(method, path, body) {
  const headers = { Accept: "application/json", "X-CSRFToken": document.querySelector("meta[name=csrf-token]").content };
  if (body && !(body instanceof FormData)) [body, headers["Content-Type"]] = [JSON.stringify(body), "application/json"];
  const response = await fetch(path, { method, body, headers });
  const answer = response.status === 204 ? {} : await response.json().catch(() => ({ error: response.statusText }));
  if (!response.ok) throw new Error(answer.error);
  return answer;
}
