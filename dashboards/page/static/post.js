import { h } from "./dom.js";
import { capital, moment, networkName, short } from "./format.js";
import { choices, labelOptions, note, postsLink } from "./parts.js";

const KINDS = { repost: "Repost", copy: "Pasted copy" };

function body(post) {
  return [
    h("header", null,
      post.author ? postsLink({ brand: post.brand, author: post.author, source: post.source }, post.author) : h("span", null, "Unknown author"),
      h("span.meta", null, [networkName(post.source), moment(post.time)].filter(Boolean).join(" · "))),
    h("p", { dir: "auto", lang: post.language, class: post.text == null && "meta" }, post.text ?? "The text is no longer kept."),
  ];
}

function facts(post, brandName) {
  const shown = [
    brandName,
    KINDS[post.kind],
    post.followers != null && `${short(post.followers)} followers`,
    post.engagement > 0 && `${short(post.engagement)} ${post.engagement === 1 ? "reaction" : "reactions"}`,
  ];
  return h("span.meta", null, shown.filter(Boolean).join(" · "));
}

/** A list that moves as posts arrive, so it has links and no controls. */
export function feed(posts) {
  if (!posts.length) return note("No posts in this range.");
  return h(".feed", null, posts.map((post) => {
    const label = postsLink({ brand: post.brand, from: post.time, to: post.time + 1 }, capital(post.label ?? "unscored"));
    label.classList.add("pill", post.label ?? "neutral");
    label.title = "Open this post, to correct it or mark it as spam";
    return h("article.post", { "data-key": post.key }, body(post), h("footer", null, label, facts(post)));
  }));
}

export function editablePost(post, brandName) {
  const byModel = ["", post.corrected ? `Model's label (${post.model_label ?? "unscored"})` : "Unscored"];
  const options = [...labelOptions(), ...(post.corrected || !post.label ? [byModel] : [])];
  const certainty = post.corrected ? "Corrected" : post.confidence != null && `${post.confidence}% sure`;
  const action = (name, text) => h("button.quiet", { type: "button", "data-action": name }, text);
  return h("article.post", { "data-key": postKey(post) },
    body(post),
    facts(post, brandName),
    h("footer", null,
      h("select.pill", { class: post.label ?? "neutral", "aria-label": `Sentiment towards ${brandName}`, "data-action": "label" },
        choices(options, post.label)),
      h("span.meta.grow", null, certainty),
      /^https?:\/\//i.test(post.url ?? "") && h("a.quiet", { href: post.url, target: "_blank", rel: "noopener noreferrer" }, "Original"),
      !post.spam_author && action("post", post.spam ? "Not spam" : "Mark as spam"),
      post.author && action("author", post.spam_author ? "Restore author" : "Mark author as spam")));
}

export const postKey = (post) => `${post.key} ${post.brand}`;
