// Builds elements. Strings become text nodes, so a post can never be markup.

const languageNames = new Intl.DisplayNames(["en"], { type: "language" });
let toastTimer;

export const byId = (id) => document.getElementById(id);

export function el(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.filter(Boolean));
  return element;
}

export function postText({ text, lang, keywords = [] }) {
  // Offsets count code points, which JavaScript's own indices do not.
  const characters = Array.from(text);
  const heaviest = Math.max(...keywords.map((keyword) => keyword.weight), 0.001);
  const post = el("p", { className: "post", dir: "auto", lang: lang ?? "" });
  let done = 0;
  for (const { start, end, weight } of [...keywords].sort((a, b) => a.start - b.start)) {
    const mark = el("mark", {}, characters.slice(start, end).join(""));
    mark.style.setProperty("--weight", (0.08 + (0.62 * weight) / heaviest).toFixed(2));
    post.append(characters.slice(done, start).join(""), mark);
    done = end;
  }
  post.append(characters.slice(done).join(""));
  return post;
}

export function language(code) {
  if (!code || code === "unknown" || code === "und") return "Language unknown";
  try {
    return languageNames.of(code);
  } catch {
    return code;
  }
}

export function age(time) {
  const minutes = Math.floor((Date.now() - Date.parse(time)) / 60_000);
  if (minutes < 1) return "just now";
  if (minutes < 60) return `${minutes} min ago`;
  return minutes < 48 * 60 ? `${Math.floor(minutes / 60)} h ago` : `${Math.floor(minutes / 1440)} days ago`;
}

export function counted(number, noun) {
  return `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
}

// Leaves an unchanged element alone, so that a screen reader does not repeat it.
export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

export function toast(message) {
  Object.assign(byId("toast"), { textContent: message, hidden: false });
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => (byId("toast").hidden = true), 8000);
}
